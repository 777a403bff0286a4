// All that an ensemble knows.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "../description.hpp"
#include "../detail/roster.hpp"
#include "attribution.hpp"
#include "calibration.hpp"
#include "examples.hpp"
#include "options.hpp"
#include "training.hpp"

namespace pydr::detail {

struct EnsembleState {
    EnsembleState(std::size_t features, EnsembleOptions chosen) : options(std::move(chosen)) {
        if (features == 0 || features > max_features) {
            fail("Found rows with ", features, " features, but the limit is 1 to ", max_features,
                 ". Select or pool features first.");
        }
        check_options(options);
        influence.resize(features);
    }

    [[nodiscard]] std::size_t features() const { return influence.size(); }
    [[nodiscard]] std::size_t bytes() const {
        return views.bytes() + weights.bytes() + votes.bytes();
    }
    [[nodiscard]] bool has_views() const { return views.count() > 0; }
    [[nodiscard]] double logit_per_vote() const { return votes.logit_per_vote() * sharpness.value; }

    void check_can_learn() const {
        if (!has_views()) fail("The model holds no rows. Call fit or partial_fit first.");
        if (weights.empty()) {
            fail("The model was saved for predicting only, so it cannot learn more. Train it "
                 "again, and save it without predict_only.");
        }
    }

    /// Adds to `influence` for some rows, each of which stands for `share` rows.
    void note_influence(const Matrix& rows, const RowNumber* numbers, std::size_t count,
                        double share) {
        const std::size_t block = std::min(count, Attribution::block_rows);
        Attribution attribute(views, votes, block);
        std::vector<std::size_t> columns(block);
        std::vector<double> bases(block);
        for (std::size_t first = 0; first < count; first += block) {
            const std::size_t taken = std::min(block, count - first);
            std::vector<double> parts(taken * features());
            attribute(
                rows, taken, [&](std::size_t i) { return numbers[first + i]; }, 1, columns.data(),
                bases.data(), parts.data());
            for (std::size_t i = 0; i < parts.size(); ++i)
                influence[i % features()] += std::abs(parts[i]) * share;
        }
    }

    EnsembleOptions options;
    Description description;
    /// Weights are kept by column, not by id.
    Roster roster;
    std::uint64_t total_rows = 0;

    Views views;
    Votes votes;
    Sharpness sharpness;
    /// For each feature, the size of its part in the scores of the rows learnt.
    std::vector<double> influence;

    // What only learning needs. A model that only predicts has no weights.
    Weights weights;
    Schedule schedule = {};
    /// Of the rows learnt, with their classes' weights.
    double mean_weight = 1;
};

} // namespace pydr::detail
