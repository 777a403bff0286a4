// The kernels that read the commonest arrays, of floats and of doubles, into lines of features.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../detail/tile.hpp"
#include "squares.hpp"

namespace pydr::detail {

/// Copies some columns of `tile_rows` rows whose numbers lie side by side.
struct TileJob {
    const char* const* rows;
    /// The numbers in a row, which are at least `tile_rows`.
    std::size_t width;
    /// `count` columns, best in rising order, and the line of each.
    const std::uint32_t* columns;
    const std::uint32_t* lines;
    std::size_t count;
    /// Receives `[line * stride + row]`.
    double* numbers;
    std::size_t stride;
};

struct ReadingKernels {
    void (*read_float_tile)(const TileJob& job);
    void (*read_double_tile)(const TileJob& job);
    /// The floats need not be aligned.
    void (*widen)(const char* floats, std::size_t count, double* numbers);
};

} // namespace pydr::detail

#define PYDR_KERNEL_SOURCE "reading.inc"
#include "each_target.inc"

namespace pydr::detail {

inline const ReadingKernels& reading_kernels() {
    return for_chosen_target(PYDR_EACH_TARGET(reading_kernels));
}

} // namespace pydr::detail
