// Ridge regression of the classes on one range of the features, a block of series at a time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "../../learn/ridge.hpp"
#include "block.hpp"
#include "linear.hpp"
#include "settings.hpp"

namespace pydr::detail {

class SeriesRegression {
public:
    SeriesRegression(const SeriesExamples& examples, FeatureRange features,
                     const Execution& execution)
        : range(features), examples_(examples), execution_(execution) {}

    /// Chooses the penalty by leave-one-out on the block's leading series, and solves for all of
    /// them.
    KernelRidge tune(const SeriesBlock& block, const Grid& targets) {
        namespace settings = series_settings;
        Grid gram = block.gram(range);
        double trace = 0;
        for (std::size_t i = 0; i < block.size(); ++i) trace += gram[i][i];
        inverse_norm_ =
            static_cast<float>(static_cast<double>(block.size()) / std::max(trace, 1.0));
        normalise(gram);

        const std::size_t pilot = std::min(block.size(), settings::pilot_series);
        KernelRidge best = solve(block, gram, targets, pilot, penalty);
        double least_error = error(block, best, targets);
        for (const float factor : {1 / settings::penalty_factor, settings::penalty_factor}) {
            while (true) {
                const float next = penalty * factor;
                if (next < settings::least_penalty || next > settings::largest_penalty) break;
                KernelRidge tried = solve(block, gram, targets, pilot, next);
                const double found = error(block, tried, targets);
                if (!(found < least_error)) break;
                best = std::move(tried);
                least_error = found;
                penalty = next;
            }
            if (penalty != settings::first_penalty) break;
        }
        if (pilot == block.size()) return best;
        return solve(block, gram, targets, block.size(), penalty);
    }

    /// The duals that fit `residuals` under a penalty of `damping`.
    [[nodiscard]] Grid step(const SeriesBlock& block, const Grid& residuals, float damping) const {
        Grid gram = block.gram(range);
        normalise(gram);
        return solve(block, gram, residuals, block.size(), damping).duals;
    }

    /// Adds the weights that some duals stand for, on standardised features.
    void add(const SeriesBlock& block, Grid duals, Grid& weights,
             std::vector<double>& bases) const {
        for (std::size_t output = 0; output < duals.lines(); ++output) {
            for (std::size_t i = 0; i < block.size(); ++i) bases[output] += duals[output][i];
        }
        duals.scale(inverse_norm_);
        block.add_rows(duals, range, weights);
    }

    FeatureRange range;
    float penalty = series_settings::first_penalty;

private:
    /// Adding 1 gives every series a constant feature, whose weight is the base.
    void normalise(Grid& gram) const {
        const float norm = 1 / inverse_norm_;
        for (std::size_t i = 0; i < gram.lines(); ++i) {
            for (std::size_t j = i; j < gram.lines(); ++j) gram[i][j] = gram[i][j] / norm + 1;
        }
    }

    [[nodiscard]] KernelRidge solve(const SeriesBlock& block, const Grid& gram, const Grid& targets,
                                    std::size_t count, float strength) const {
        std::vector<float> penalties(count);
        for (std::size_t i = 0; i < count; ++i) {
            penalties[i] = std::max(strength / examples_.weight(block.listed()[i]),
                                    series_settings::least_penalty / 4 * gram[i][i]);
        }
        return {gram, penalties, targets, execution_};
    }

    [[nodiscard]] double error(const SeriesBlock& block, const KernelRidge& fit,
                               const Grid& targets) const {
        Grid misses = fit.held_out;
        Grid weighted = misses;
        for (std::size_t i = 0; i < misses.length(); ++i) {
            const std::size_t example = block.listed()[i];
            const float weight = examples_.can_be_judged(example) ? examples_.weight(example) : 0;
            for (std::size_t output = 0; output < misses.lines(); ++output)
                weighted[output][i] = weight * (misses[output][i] -= targets[output][i]);
        }
        return dot(misses, weighted);
    }

    const SeriesExamples& examples_;
    const Execution& execution_;
    float inverse_norm_ = 1;
};

} // namespace pydr::detail
