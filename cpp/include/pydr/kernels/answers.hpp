// The kernels that turn a block's sums into logits, classes and probabilities, with one row in each
// lane. They round as the scalar predictor does.
#pragma once

#include <cstddef>
#include <cstdint>

#include "arithmetic.hpp"
#include "squares.hpp"

namespace pydr::detail {

/// The most rows or classes that these kernels take at once.
inline constexpr std::size_t answer_lanes = 8;

/// One part of the logits: `scale` times `sums[row * width + output]`.
template <class T>
struct LogitPart {
    /// Rows may be read up to a multiple of `answer_lanes`, and so may each row's outputs.
    const T* sums;
    std::size_t width;
    /// 0 if there is no such part. If the width is 1, the one output is the log odds of the second
    /// slot against the first. Otherwise each is a slot's logit.
    std::size_t outputs;
    double scale;
};

struct AnswerJob {
    static constexpr std::size_t scratch_for(std::size_t classes) {
        return (2 * classes + answer_lanes) * answer_lanes;
    }

    std::size_t rows;
    std::size_t classes;
    /// Each class's, in label order.
    const std::uint32_t* slots;
    /// By slot.
    const double* biases;
    LogitPart<std::int32_t> votes;
    LogitPart<float> terms[2];
    /// On a cache line's boundary.
    double* scratch;
};

/// They write nothing past the last row, and classes in label order.
struct AnswerKernels {
    /// `[row * classes + class]`.
    void (*write_logits)(const AnswerJob& job, double* logits);
    void (*write_probabilities)(const AnswerJob& job, double* probabilities);
    /// The first of those with the largest logit.
    void (*write_classes)(const AnswerJob& job, std::size_t* classes);
};

} // namespace pydr::detail

#define PYDR_KERNEL_SOURCE "answers.inc"
#include "each_target.inc"

namespace pydr::detail {

inline const AnswerKernels& answer_kernels() {
    return for_chosen_target(PYDR_EACH_TARGET(answer_kernels));
}

} // namespace pydr::detail
