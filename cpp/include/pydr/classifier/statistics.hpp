// What a classifier's counts say about how it will treat new rows. Each training row stands in for
// a new one by being left out of the counts, so these figures need no data.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <numeric>
#include <utility>
#include <vector>

#include "../detail/parallel.hpp"
#include "importances.hpp"
#include "state.hpp"

namespace pydr {

struct LevelStatistics {
    std::uint64_t sets = 0;
    /// The pairs of a set and a class that has it.
    std::uint64_t entries = 0;
    /// The rows that have the level's commonest set.
    std::uint64_t commonest_rows = 0;
    /// The rows whose set no other row has.
    std::uint64_t unseen_rows = 0;
    /// The rows whose set other rows have, all of the row's own class.
    std::uint64_t own_class_rows = 0;
    /// The rows whose set other rows of every class have, if there are several classes.
    std::uint64_t every_class_rows = 0;
};

struct Statistics {
    /// Pairs of classes cost the square of their number, so only the largest are compared.
    static constexpr std::size_t most_compared = 256;

    std::shared_ptr<const Classes> classes;
    std::vector<std::uint64_t> class_rows;
    std::size_t bytes = 0;
    /// From level 1.
    std::vector<LevelStatistics> levels;
    /// See Classifier::importances.
    std::vector<double> importances;

    /// The columns of the compared classes, in order. The next two are square, by place in this.
    std::vector<std::size_t> compared;
    /// At (a, b): the mean `presence` score that a row of class a, left out, gives class b.
    std::vector<double> hits;
    /// At (a, b): the share that the two classes' distributions of sets have in common, at the
    /// level where it is least. It is 1 if their rows have the same orders equally often.
    std::vector<double> overlap;
};

namespace detail {

/// Goes through a model's levels, which threads may share. It adds in integers, so the order in
/// which they finish changes nothing.
class Survey {
public:
    explicit Survey(const ClassifierState& state)
        : state_(state), places_(state.roster.id_limit(), not_compared) {
        result_.classes = state.roster.classes();
        result_.class_rows = state.roster.rows_by_column();
        result_.bytes = state.bytes();
        result_.levels.resize(state.features() - 1);
        choose_classes();
        hits_.resize(rows_.size() * rows_.size());
        for (const std::uint64_t a : rows_) {
            for (const std::uint64_t b : rows_) overlap_.push_back(a * b);
        }
    }

    void add_level(std::size_t k) {
        const Level& level = state_.counts.levels[k];
        LevelStatistics figures;
        Pairs pairs{std::vector<std::uint64_t>(hits_.size()),
                    std::vector<std::uint64_t>(hits_.size())};
        std::vector<Sighting> sightings;
        level.table.for_each([&](const Slot& slot) {
            std::uint64_t rows = 0;
            std::uint64_t lone_rows = 0;
            sightings.clear();
            level.tallies.for_each(slot.tally, [&](ClassId id, std::uint32_t count) {
                rows += count;
                lone_rows += static_cast<std::uint64_t>(count == 1);
                if (places_[id] != not_compared) sightings.push_back({places_[id], count});
            });
            const std::size_t classes = level.tallies.classes(slot.tally);
            ++figures.sets;
            figures.entries += classes;
            figures.commonest_rows = std::max(figures.commonest_rows, rows);
            if (rows == 1) {
                ++figures.unseen_rows;
                return;
            }
            if (classes == 1) {
                figures.own_class_rows += rows;
            } else if (classes == learnt_classes_) {
                figures.every_class_rows += rows - lone_rows;
            }
            add_pairs(sightings, pairs);
        });
        const std::lock_guard<std::mutex> lock(adding_);
        result_.levels[k - 1] = figures;
        for (std::size_t pair = 0; pair < hits_.size(); ++pair) {
            hits_[pair] += pairs.hits[pair];
            overlap_[pair] = std::min(overlap_[pair], pairs.overlap[pair]);
        }
    }

    Statistics finish() && {
        for (std::size_t a = 0, pair = 0; a < rows_.size(); ++a) {
            for (std::size_t b = 0; b < rows_.size(); ++b, ++pair) {
                const auto both = static_cast<double>(rows_[a] * rows_[b]);
                result_.hits.push_back(static_cast<double>(hits_[pair]) /
                                       static_cast<double>(rows_[a]));
                result_.overlap.push_back(a == b ? 1 : static_cast<double>(overlap_[pair]) / both);
            }
        }
        return std::move(result_);
    }

private:
    static constexpr std::size_t not_compared = Statistics::most_compared;

    struct Sighting {
        std::size_t place;
        std::uint64_t rows;
    };
    /// An overlap is kept times the rows of both classes, which have 32 bits each.
    struct Pairs {
        std::vector<std::uint64_t> hits, overlap;
    };

    void choose_classes() {
        const auto& rows = result_.class_rows;
        auto& compared = result_.compared;
        for (std::size_t column = 0; column < rows.size(); ++column) {
            if (rows[column] > 0) compared.push_back(column);
        }
        learnt_classes_ = compared.size();
        std::stable_sort(compared.begin(), compared.end(),
                         [&](std::size_t a, std::size_t b) { return rows[a] > rows[b]; });
        compared.resize(std::min(compared.size(), Statistics::most_compared));
        std::sort(compared.begin(), compared.end());
        for (const std::size_t column : compared) {
            places_[state_.roster.ids()[column]] = rows_.size();
            rows_.push_back(rows[column]);
        }
    }

    void add_pairs(const std::vector<Sighting>& sightings, Pairs& pairs) const {
        for (const Sighting a : sightings) {
            for (const Sighting b : sightings) {
                const std::size_t pair = a.place * rows_.size() + b.place;
                if (a.place != b.place || a.rows > 1) pairs.hits[pair] += a.rows;
                pairs.overlap[pair] += std::min(a.rows * rows_[b.place], b.rows * rows_[a.place]);
            }
        }
    }

    const ClassifierState& state_;
    std::size_t learnt_classes_ = 0;
    /// Each class id's place among the compared classes, and each place's rows.
    std::vector<std::size_t> places_;
    std::vector<std::uint64_t> rows_;
    std::vector<std::uint64_t> hits_, overlap_;
    std::mutex adding_;
    Statistics result_;
};

inline Statistics survey(const ClassifierState& state, const Execution& execution) {
    Survey levels(state);
    parallel_for(state.features() - 1, 4 * state.counts.levels.sets(), execution,
                 [&](std::size_t task) { levels.add_level(task + 1); });
    Statistics result = std::move(levels).finish();
    result.importances = rank_importances(state, execution);
    return result;
}

} // namespace detail
} // namespace pydr
