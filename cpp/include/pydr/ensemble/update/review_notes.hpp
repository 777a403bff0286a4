// Adds a row to the sums for a stream's next review.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "../../detail/random.hpp"
#include "../settings.hpp"
#include "review_sums.hpp"

namespace pydr::detail {

class ReviewNotes {
public:
    ReviewNotes(ReviewSums& sums, std::size_t classes)
        : part_slopes(sums.parts.stride()),
          inputs(std::max(sums.lines.stride(), sums.interactions.stride())), sums_(sums),
          residuals_(classes), folded_(ReviewSums::most_interaction_outputs),
          scaled_(std::max(inputs.size(), part_slopes.size())), squares_(inputs.size()) {}

    /// The row has these probabilities, and the caller has filled in `part_slopes` and `inputs`.
    void add(const double* shares, std::size_t own, float row_weight, Random& random) {
        const float weight = std::min(row_weight, settings::heaviest_reviewed_row);
        float curvature = 0;
        for (std::size_t slot = 0; slot < residuals_.size(); ++slot) {
            const auto share = static_cast<float>(shares[slot]);
            const float residual = static_cast<float>(slot == own) - share;
            residuals_[slot] = weight * residual;
            // A model that is sure and wrong has almost no curvature, and would leap.
            curvature += (share * (1 - share) + residual * residual) / 2;
        }
        // The sums are saved, and those of a single row would give it back.
        if (sums_.rows_noted++ < settings::blurred_rows) {
            for (float& input : inputs) input += static_cast<float>(random.bell());
        }
        add_parts(weight);
        add_interactions();
        // One class may have most of the curvature, so it is hardly shared out among them.
        add_lines(weight * curvature / (residuals_.size() > 2 ? 2 : 1));
    }

    /// For each part, its logit for the row's class less its expected logit.
    std::vector<float> part_slopes;
    /// The row's input to each line of the update terms.
    std::vector<float> inputs;

private:
    const float* scaled(const float* values, std::size_t count, float factor) {
        for (std::size_t i = 0; i < count; ++i) scaled_[i] = values[i] * factor;
        return scaled_.data();
    }

    /// The squares of the slopes stand in for the curvatures, which spares a sum over classes.
    void add_parts(float weight) {
        NewtonSums& parts = sums_.parts;
        const float* weighted = scaled(part_slopes.data(), parts.inputs, weight);
        for (std::size_t i = 0; i < parts.inputs; ++i) parts.slopes[i] += weighted[i];
        add_outer_product(weighted, parts.inputs, part_slopes.data(), parts.stride(),
                          parts.curvatures.data());
    }

    void add_interactions() {
        InteractionSums& sums = sums_.interactions;
        if (sums.numbers == 0) return;
        std::fill(folded_.begin(), folded_.end(), 0.0F);
        // With one output, the other classes' residuals would cancel the first's.
        const std::size_t classes = sums.outputs == 1 ? 1 : residuals_.size();
        for (std::size_t slot = 0; slot < classes; ++slot)
            folded_[slot % sums.outputs] += residuals_[slot];
        float norm = 0;
        for (std::size_t output = 0; output < sums.outputs; ++output) {
            norm += folded_[output] * folded_[output];
            if (std::abs(folded_[output]) < settings::least_noted_residual) continue;
            add_outer_product(scaled(inputs.data(), sums.numbers, folded_[output]), sums.numbers,
                              inputs.data(), sums.stride(), &sums.slope(output, 0, 0));
        }
        for (std::size_t i = 0; i < sums.numbers; ++i) squares_[i] = inputs[i] * inputs[i];
        add_outer_product(scaled(squares_.data(), sums.numbers, norm), sums.numbers,
                          squares_.data(), sums.stride(), sums.variances.data());
    }

    void add_lines(float curvature) {
        NewtonSums& lines = sums_.lines;
        if (lines.inputs == 0) return;
        inputs[lines.inputs - 1] = 1;
        add_outer_product(residuals_.data(), lines.outputs, inputs.data(), lines.stride(),
                          lines.slopes.data());
        add_outer_product(scaled(inputs.data(), lines.inputs, curvature), lines.inputs,
                          inputs.data(), lines.stride(), lines.curvatures.data());
        std::fill(inputs.begin(), inputs.end(), 0.0F);
    }

    ReviewSums& sums_;
    std::vector<float> residuals_;
    std::vector<float> folded_;
    std::vector<float> scaled_;
    std::vector<float> squares_;
};

} // namespace pydr::detail
