// Keeps a batch that lacks some classes from crowding them out.
//
// Rows drawn from the summaries fill in for those classes. The mix then still differs from the
// classes' true shares, so while it is learnt each logit is shifted by the log of their ratio. That
// leaves the model with the odds of all the rows that it has seen.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "../search/lottery.hpp"
#include "learning_state.hpp"

namespace pydr::detail {

struct ClassMix {
    /// Whether some class has stayed away far longer than it used to.
    bool misses_a_class;
    /// Whether the batch is unlike the rows before: by its own shares, or by what it misses.
    bool is_lopsided;
};

/// Notes which classes a batch has.
inline ClassMix note_class_mix(std::vector<ClassHistory>& history,
                               const std::vector<double>& masses, std::size_t rows) {
    double known = 0;
    double total = 0;
    for (std::size_t slot = 0; slot < masses.size(); ++slot) {
        known += history[slot].mass + 0.1;
        total += masses[slot];
    }
    // In rows sorted by time, a class can well be away for this long.
    constexpr double longest_usual_absence = 100;
    const auto count = static_cast<double>(rows);
    double divergence = 0;
    double overdue = 0;
    for (std::size_t slot = 0; slot < masses.size(); ++slot) {
        ClassHistory& own = history[slot];
        const double share = (own.mass + 0.1) / known;
        if (masses[slot] > 0) {
            divergence += masses[slot] / total * std::log(masses[slot] / total / share);
            own.longest_absence =
                std::max(own.longest_absence * 0.99,
                         std::min(std::exchange(own.absence, 0), longest_usual_absence));
        } else {
            own.absence += count;
            overdue += own.absence > 6 / share + 2 * own.longest_absence ? share : 0;
        }
    }
    // The shares of a young model are themselves a sample.
    const double evidence = divergence * count * known / (known + total);
    return {overdue > 0, overdue > 0.1 || (evidence > 8 + static_cast<double>(masses.size()) &&
                                           divergence > 0.02)};
}

class Rehearsal {
public:
    /// The history includes the batch, which has `masses`.
    Rehearsal(const LearningState& learner, const std::vector<double>& masses, std::size_t rows)
        : odds(masses.size()), shifts(masses.size()) {
        const bool is_sparse = !learner.summaries.bags.empty();
        least_step = is_sparse ? settings::step_for_sparse_news : settings::step_for_news;
        double total = 0;
        double known = 0;
        double largest_part = 0;
        double newest = 0;
        for (std::size_t slot = 0; slot < masses.size(); ++slot) {
            total += masses[slot];
            known += learner.history[slot].mass + 0.1;
            largest_part = std::max(largest_part, masses[slot]);
            if (masses[slot] > 0 && is_young(learner.history[slot], masses[slot])) {
                teaches_a_class = true;
                newest = std::max(newest, masses[slot] / learner.history[slot].mass);
            }
        }
        // Every other class is filled up towards the batch's largest.
        std::vector<double> wants(masses.size());
        double wanted = 0;
        for (std::size_t slot = 0; slot < masses.size(); ++slot) {
            if (!learner.summaries.clusters[slot].empty())
                wanted += wants[slot] = (largest_part - masses[slot]) / total;
        }
        drawn_per_row = std::min(
            wanted, std::max(settings::drawn_for_each_row,
                             settings::least_drawn_for_a_batch / static_cast<double>(rows)));
        double shift_of_drawn = 0;
        for (std::size_t slot = 0; slot < masses.size(); ++slot) {
            const double drawn = wanted > 0 ? wants[slot] * drawn_per_row / wanted : 0;
            const double mixed = masses[slot] / total + drawn + 1e-4;
            // By its share alone, a class of a few rows would not be predicted even for those.
            const ClassHistory& own = learner.history[slot];
            const double least =
                masses[slot] > 0 && own.mixed_mass == 0
                    ? settings::least_share_of_new_class / static_cast<double>(masses.size())
                    : 0;
            shifts[slot] = std::log(mixed / std::max((own.mass + 0.1) / known, least));
            if (wanted > 0) shift_of_drawn += shifts[slot] * wants[slot] / wanted;
            odds[slot] = drawn / mixed;
        }
        for (std::size_t slot = 0; wanted > 0 && !is_sparse && slot < masses.size(); ++slot) {
            if (masses[slot] > 0 && is_young(learner.history[slot], masses[slot]))
                shifts[slot] -= std::clamp(shifts[slot] - shift_of_drawn, 0.0,
                                           settings::credit_for_a_new_class);
        }
        // A class that is mostly new has all to learn, and one pass would not do.
        const std::size_t usual_passes =
            is_sparse ? settings::passes_for_a_sparse_class : settings::passes_for_a_class;
        passes = newest > 0.2 ? std::clamp<std::size_t>(32 / rows, usual_passes, 16) : 1;
        classes = Lottery(std::move(wants));
    }

    /// Whether it has hardly been seen among other classes.
    static bool is_young(const ClassHistory& history, double in_batch) {
        return history.mixed_mass < std::min(50.0, history.mass + in_batch) / 2;
    }

    bool teaches_a_class = false;
    double drawn_per_row = 0;
    std::size_t passes = 1;
    double least_step = 0;
    Lottery classes{{}};
    /// For each slot, the share of its rows in the mix that are drawn.
    std::vector<double> odds;
    std::vector<double> shifts;
};

} // namespace pydr::detail
