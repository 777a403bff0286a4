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
        : inputs(std::max(sums.lines.stride(), sums.interactions.stride())), sums_(sums),
          part_logits_(classes * sums.parts.stride()), expected_(sums.parts.stride()),
          part_slopes_(expected_.size()), residuals_(classes),
          folded_(ReviewSums::most_interaction_outputs),
          scaled_(std::max(inputs.size(), expected_.size())), squares_(inputs.size()) {}

    /// The row has these probabilities, and the caller has filled in `inputs`.
    /// `write_parts(slot, logits)` writes each part's logit for a class, less that for `own`.
    template <class WriteParts>
    void add(const double* shares, std::size_t own, float row_weight, const WriteParts& write_parts,
             Random& random) {
        find_part_slopes(shares, own, write_parts);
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
        add_lines(weight * curvature / (residuals_.size() > 2 ? 2.0F : 1.0F));
    }

    /// The row's input to each line of the update terms.
    std::vector<float> inputs;

private:
    const float* scaled(const float* values, std::size_t count, float factor) {
        for (std::size_t i = 0; i < count; ++i) scaled_[i] = values[i] * factor;
        return scaled_.data();
    }

    template <class WriteParts>
    void find_part_slopes(const double* shares, std::size_t own, const WriteParts& write_parts) {
        const std::size_t stride = expected_.size();
        const auto matters = [&](std::size_t slot) {
            return slot == own || shares[slot] > settings::least_noted_residual / 16;
        };
        std::fill(expected_.begin(), expected_.end(), 0.0F);
        // Among thousands of classes, none need have much of the probability.
        double total = 1e-9;
        for (std::size_t slot = 0; slot < residuals_.size(); ++slot)
            total += matters(slot) ? shares[slot] : 0;
        for (std::size_t slot = 0; slot < residuals_.size(); ++slot) {
            if (!matters(slot)) continue;
            float* logits = &part_logits_[slot * stride];
            slot == own ? static_cast<void>(std::fill_n(logits, stride, 0.0F))
                        : write_parts(slot, logits);
            const float* means = &sums_.part_means[slot * stride];
            const auto share = static_cast<float>(shares[slot] / total);
            for (std::size_t i = 0; i < sums_.parts.inputs; ++i)
                expected_[i] += share * (logits[i] -= means[i]);
        }
        for (std::size_t i = 0; i < stride; ++i)
            part_slopes_[i] = part_logits_[own * stride + i] - expected_[i];
        for (std::size_t slot = 0; slot < residuals_.size(); ++slot) {
            if (!matters(slot)) continue;
            const auto rate = static_cast<float>(settings::rate_of_part_means * shares[slot]);
            for (std::size_t i = 0; i < stride; ++i)
                sums_.part_means[slot * stride + i] +=
                    rate * (part_logits_[slot * stride + i] - expected_[i]);
        }
    }

    /// The squares of the slopes stand in for the curvatures, which spares a sum over classes.
    void add_parts(float weight) {
        NewtonSums& parts = sums_.parts;
        const float* weighted = scaled(part_slopes_.data(), parts.inputs, weight);
        for (std::size_t i = 0; i < parts.inputs; ++i) parts.slopes[i] += weighted[i];
        add_outer_product(weighted, parts.inputs, part_slopes_.data(), parts.stride(),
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
    /// `[slot * stride + part]`, less their means.
    std::vector<float> part_logits_;
    std::vector<float> expected_;
    /// For each part, its logit for the row's class less its expected logit.
    std::vector<float> part_slopes_;
    std::vector<float> residuals_;
    std::vector<float> folded_;
    std::vector<float> scaled_;
    std::vector<float> squares_;
};

} // namespace pydr::detail
