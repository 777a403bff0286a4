// Softmax for answers, in double precision.
#pragma once

#include <algorithm>
#include <cstddef>

#include "../detail/parallel.hpp"
#include "../kernels/arithmetic.hpp"

namespace pydr::detail {

/// The doubles that `write_probabilities` needs for this many logits.
constexpr std::size_t logit_room(std::size_t logits) { return round_up(logits, 8); }

/// Uses `logits[row * classes + class]` as scratch.
inline void write_probabilities(double* logits, std::size_t rows, std::size_t classes,
                                double* probabilities) {
    double* const end = logits + rows * classes;
    for (double* row = logits; row != end; row += classes) {
        const double top = *std::max_element(row, row + classes);
        for (std::size_t c = 0; c < classes; ++c) row[c] -= top;
    }
    std::fill(end, logits + logit_room(rows * classes), 0);
    arithmetic().exponentials(logits, logit_room(rows * classes));
    for (const double* row = logits; row != end; row += classes) {
        double total = 0;
        for (std::size_t c = 0; c < classes; ++c) total += row[c];
        const double inverse = 1 / total;
        for (std::size_t c = 0; c < classes; ++c) *probabilities++ = row[c] * inverse;
    }
}

} // namespace pydr::detail
