// What a model needs, beside its predictor, to go on learning.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "../settings.hpp"
#include "../train/weights.hpp"
#include "early_rows.hpp"
#include "pace.hpp"
#include "review_sums.hpp"
#include "summaries.hpp"

namespace pydr::detail {

struct ClassHistory {
    /// The part of the class's bias that its share of the rows accounts for.
    [[nodiscard]] double log_mass() const { return std::log(mass + 0.1); }
    /// The part of its bias that neither its share nor its class weight accounts for.
    [[nodiscard]] double learnt_part(double bias) const { return bias - log_mass() - log_weight; }

    /// The weight of its rows so far.
    double mass = 0;
    /// The part of its bias that its class weight accounts for.
    double log_weight = 0;
    /// The rows since it last had one, and the most that it has lately come back after.
    double absence = 0;
    double longest_absence = 0;
    /// The part of its mass that came among the other classes, and not in lopsided batches.
    double mixed_mass = 0;
    /// The share of its latest rows in lopsided batches that the model got wrong even at their
    /// odds.
    double surprise = 0;
};

/// A feature's range, as the newest views see it, and a sample of its numbers since they were
/// checked.
struct WatchedRange {
    Source curve;
    /// Sorted, so that the features' samples do not make rows.
    std::vector<double> recent;
    /// Whether it has had views drawn for it since the fit.
    bool is_renewed = false;
};

class ChunkLearner;

struct LearningState {
    /// A larger step would overflow a weight.
    static constexpr double max_step = 100;

    [[nodiscard]] std::size_t bytes() const {
        std::size_t total = weights.bytes() + summaries.bytes() + early_rows.bytes() +
                            review.bytes() + history.size() * sizeof(ClassHistory);
        for (const WatchedRange& range : ranges)
            total += sizeof range + range.recent.size() * sizeof(double);
        for (const auto& squares : effect_squares) total += squares.size() * sizeof(float);
        return total + (linear_squares.size() + sparse_squares.size()) * sizeof(float);
    }

    /// Whether most of its rows have come as updates, or are expected to.
    [[nodiscard]] bool lives_on_updates(std::uint64_t total_rows) const {
        return is_stream || total_rows > 2 * designed_rows;
    }

    /// The share of its rows that have come since its views were drawn.
    [[nodiscard]] double share_of_updates(std::uint64_t total_rows) const {
        return std::max(
            1 - static_cast<double>(designed_rows) / static_cast<double>(total_rows + 1), 0.0);
    }

    /// A stream has no end at which the step could fall to nothing, so it takes half of the
    /// search's. The caution that a search called for fades once its rows are far outgrown.
    [[nodiscard]] double steady_step(std::uint64_t total_rows) const {
        const auto rows = static_cast<double>(total_rows + 1);
        const double outgrown =
            1 - settings::growth_between_fits * static_cast<double>(designed_rows) / rows;
        const double earned = outgrown * std::min(settings::most_earned_step,
                                                  settings::step_earned_by_a_row * std::sqrt(rows));
        // A few rows more must not move a model that many have shaped.
        const double caution = is_stream || renewals > 0
                                   ? 1
                                   : std::clamp(2 * std::sqrt(share_of_updates(total_rows)),
                                                settings::least_caution, 1.0);
        return std::max(caution * step / 2, earned);
    }

    [[nodiscard]] bool has_copies() const { return copies > 1.05; }

    /// Whether its views were drawn on so few rows that they will be drawn again.
    [[nodiscard]] bool awaits_design() const {
        return is_stream && searched_rows == 0 && designed_rows < settings::rows_to_design_a_stream;
    }

    /// Of the large views.
    Weights weights;
    double step = 0;
    /// About how often the rows of its rounds come, judging by the copies in its sample.
    double copies = 1;
    /// Of the rows learnt.
    double mean_weight = 1;
    /// By slot.
    std::vector<ClassHistory> history;
    /// Without frames if the model was saved before there were any.
    Summaries summaries;

    /// Whether it began with `partial_fit`, and so expects to learn mostly from updates.
    bool is_stream = false;
    /// What it had seen when its views were drawn.
    std::uint64_t designed_rows = 0;
    std::uint32_t designed_classes = 0;
    /// The rows that its last search was made on, and whether there is to be no other.
    std::uint64_t searched_rows = 0;
    bool is_settled = false;
    EarlyRows early_rows;
    std::uint32_t renewals_when_held = 0;

    /// For each feature, though only numbers use theirs.
    std::vector<WatchedRange> ranges;
    std::uint32_t watched_rows = 0;
    /// How often views have been drawn for numbers that left their range.
    std::uint32_t renewals = 0;

    /// The squared gradients that each bin, source and place of the update terms has seen.
    std::vector<std::vector<float>> effect_squares;
    std::vector<float> linear_squares;
    std::vector<float> sparse_squares;

    /// The curvatures that recent rows gave the predictor's two factors.
    double temperature_evidence = 0;
    double share_evidence = 0;
    Pace pace;
    ReviewSums review;

    /// Kept from one single row to the next, which spares each the making of its buffers.
    std::shared_ptr<ChunkLearner> row_learner;
};

} // namespace pydr::detail
