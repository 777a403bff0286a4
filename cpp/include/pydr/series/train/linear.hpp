// Logits that are linear in the features, in floating point, and their rounding into a predictor.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../../learn/grid.hpp"
#include "../predictor.hpp"

namespace pydr::detail {

/// Rounds `weights[output][feature]` into `rounded`, and returns what one unit then stands for.
inline float round_weights(const Grid& weights, FeatureRows& rounded) {
    // Magnitudes are ordered like their bits, and the largest integer is found in vectors.
    std::uint32_t largest_bits = 0;
    for (std::size_t i = 0; i < weights.size(); ++i)
        largest_bits =
            std::max(largest_bits, read_unaligned<std::uint32_t>(weights.data() + i) << 1);
    largest_bits >>= 1;
    // With a smaller unit, biases might not fit 64 bits.
    const float unit =
        std::max(read_unaligned<float>(&largest_bits) / (largest_weight - 1), 1e-12F);
    for (std::size_t output = 0; output < weights.lines(); ++output) {
        const float* from = weights[output];
        std::int16_t* to = rounded[output];
        for (std::size_t f = 0, end = rounded.features(); f < end; ++f)
            to[f] = static_cast<std::int16_t>(from[f] / unit + std::copysign(0.5F, from[f]));
    }
    return unit;
}

/// An output's logit is its base plus its weights times the features less their means.
struct LinearLogits {
    LinearLogits(std::size_t outputs, std::size_t features)
        : weights(outputs, features), bases(outputs) {}

    /// A predictor's, measured from the given means. Features that it lacks get no weight.
    LinearLogits(const SeriesPredictor& model, const std::vector<std::int16_t>& means)
        : LinearLogits(model.outputs(), means.size()) {
        for (std::size_t output = 0; output < bases.size(); ++output) {
            std::int64_t votes = model.biases[output];
            for (std::size_t f = 0; f < model.means.size(); ++f) {
                weights[output][f] =
                    static_cast<float>(model.weights[output][f] * model.logit_per_vote);
                votes += std::int64_t{model.weights[output][f]} * means[f];
            }
            bases[output] = static_cast<double>(votes) * model.logit_per_vote;
        }
    }

    /// Sets the weights and biases of a predictor that has its views and means.
    void round_into(SeriesPredictor& model) const {
        model.weights = FeatureRows(bases.size(), model.means.size());
        model.logit_per_vote = round_weights(weights, model.weights);
        model.biases.assign(bases.size(), 0);
        for (std::size_t output = 0; output < bases.size(); ++output)
            model.biases[output] =
                std::llround(bases[output] / model.logit_per_vote) - model.base_votes(output);
    }

    Grid weights;
    std::vector<double> bases;
};

} // namespace pydr::detail
