// What one row asks of the large views' weights.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

#include "weights.hpp"

namespace pydr::detail {

/// Logits less the class `own`'s, since only differences survive a sum that wrapped.
inline void write_logits(const Weight* sums, std::size_t classes, std::size_t own, float* logits) {
    for (std::size_t i = 0; i < classes; ++i) {
        logits[i] = static_cast<float>(as_signed(sums[i] - sums[own])) * float{logit_per_weight};
    }
}

/// Of a logit at most 0, to within 1%.
inline float rough_exp(float logit) {
    constexpr float per_logit = 64;
    static const auto table = [] {
        std::array<float, 1024> values = {};
        for (std::size_t i = 0; i + 1 < values.size(); ++i) {
            values[i] = static_cast<float>(std::exp(-static_cast<double>(i) / per_logit));
        }
        return values;
    }();
    return table[static_cast<std::size_t>(std::min(1023.0F, -logit * per_logit))];
}

/// The change to each cell's weight by which a row would move its own score `logits` far.
inline float step_of_a_cell(double logits, const Views& views) {
    return static_cast<float>(logits / logit_per_weight / static_cast<double>(views.lookups()));
}

/// Writes `step` times the gradient of a row's softmax loss, downhill. Returns the gradient's
/// squared norm, or 0 if the row is not worth a correction.
inline float write_steps(const float* logits, std::size_t classes, std::size_t own,
                         float row_weight, float step, float* steps) {
    const float top = *std::max_element(logits, logits + classes);
    float total = 0;
    for (std::size_t i = 0; i < classes; ++i) total += steps[i] = rough_exp(logits[i] - top);
    steps[own] -= total;
    const float weight = row_weight / total;
    // A row that is nearly certain would change little, and most rows soon are.
    constexpr float least_error = 0.01F;
    if (-steps[own] * std::max(weight, 1 / total) < least_error) return 0;
    float norm = 0;
    for (std::size_t i = 0; i < classes; ++i) {
        const float gradient = steps[i] * weight;
        norm += gradient * gradient;
        steps[i] = -gradient * step;
    }
    return norm;
}

} // namespace pydr::detail
