// Dense arithmetic. Every sum is taken in one fixed order, so all kernels give the same bits.
#pragma once

#include <cstddef>
#include <cstdint>

#include "target.hpp"

namespace pydr::detail {

/// Kernels take rows in groups of this many, and may read and write a whole last group.
inline constexpr std::size_t group_rows = 16;

/// `sums[i][j] += left(i, k) * right[k][j]`, with k rising. Strides count floats.
struct ProductJob {
    const float* left;
    std::size_t left_stride;
    /// From `left(i, k)` to `left(i, k + 1)`.
    std::size_t left_step;
    const float* right;
    std::size_t right_stride;
    float* sums;
    std::size_t sums_stride;
    /// The ends of i, k and j. The last is a multiple of 4.
    std::size_t height;
    std::size_t depth;
    std::size_t width;
};

struct ArithmeticKernels {
    void (*add_product)(const ProductJob& job);
    /// In place, for numbers up to 0 and a multiple of 8 of them. No result is below e^-700, since
    /// a probability of 0 has no logarithm.
    void (*exponentials)(double* numbers, std::size_t count);
};

} // namespace pydr::detail

#define PYDR_KERNEL_SOURCE "arithmetic.inc"
#include "each_target.inc"

namespace pydr::detail {

inline const ArithmeticKernels& arithmetic() {
    return for_chosen_target(PYDR_EACH_TARGET(arithmetic_kernels));
}

} // namespace pydr::detail
