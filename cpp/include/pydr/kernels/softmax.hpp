// The softmax loss and its derivatives, with one row in each lane.
#pragma once

#include <cstddef>
#include <cstdint>

#include "arithmetic.hpp"

namespace pydr::detail {

/// Two classes need one logit, the second's log odds. Otherwise each class has its own.
constexpr std::size_t outputs_for(std::size_t classes) { return classes == 2 ? 1 : classes; }

/// Logits and results are `[output * stride + row]`.
struct SoftmaxJob {
    const float* logits;
    std::size_t stride;
    std::size_t classes;
    std::size_t rows;
    const std::uint32_t* class_of_row;
    const float* weights;
    /// Receives weight × (truth - probability), which points downhill.
    float* residuals;
    /// Receives weight × p × (1 - p), unless it is null.
    float* curvatures;
    /// Receives each row's loss, without its weight, unless it is null.
    float* losses;
};

struct SoftmaxKernels {
    void (*differentiate)(const SoftmaxJob& job);
    /// `count` is a multiple of `group_rows`.
    double (*dot)(const float* a, const float* b, std::size_t count);
};

} // namespace pydr::detail

#define PYDR_KERNEL_SOURCE "softmax.inc"
#include "each_target.inc"

namespace pydr::detail {

inline const SoftmaxKernels& softmax_kernels() {
    return for_chosen_target(PYDR_EACH_TARGET(softmax_kernels));
}

} // namespace pydr::detail
