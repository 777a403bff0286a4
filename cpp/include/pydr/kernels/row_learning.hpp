// The kernels that teach the large views a single row. Their lanes hold views.
#pragma once

#include <cstddef>

#include "learning.hpp"
#include "row.hpp"

namespace pydr::detail {

/// A row's cells are numbered over all views. Lanes past the last view hold cell 0, which is no
/// set.
struct RowLearningKernels {
    /// Writes each view's sums, `[view * width + class]`, and the row's cells, whose number it
    /// returns. Both need room for a multiple of 16 views, and the cells for 4 channels more.
    std::size_t (*sum_views)(const LargeRowJob& job, const Weight* weights, std::size_t width,
                             Value* cells, Weight* sums);
    /// As `correct_weights`.
    void (*correct_cells)(const Value* cells, std::size_t count, Weight* weights, std::size_t width,
                          const float* steps, float squared_norm);
};

} // namespace pydr::detail

#define PYDR_KERNEL_SOURCE "row_learning.inc"
#include "each_target.inc"

namespace pydr::detail {

inline const RowLearningKernels& row_learning_kernels() {
    return for_chosen_target(PYDR_EACH_TARGET(row_learning_kernels));
}

} // namespace pydr::detail
