// The kernels that round the large views' weights to votes, as `round_cell` defines it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "views.hpp"

namespace pydr::detail {

/// A cell has `width` words, a power of two from 4 or a multiple of 16. Its last is 0 while the
/// cell is unused.
struct RoundingJob {
    const Weight* weights;
    std::size_t width;
    std::size_t classes;
    Vote* votes;
    std::size_t cell_bytes;
    /// Votes for each 2^32 of weight.
    std::uint32_t rate;
};

struct RoundingKernels {
    /// Of the first `count` cells, the most by which two weights of one differ.
    std::uint32_t (*widest_cell)(const RoundingJob& job, std::size_t count);
    /// These return false if some cell has outgrown the rate. Its votes are then of no use.
    bool (*round_range)(const RoundingJob& job, std::size_t first, std::size_t count);
    bool (*round_listed)(const RoundingJob& job, const Value* cells, std::size_t count);
};

} // namespace pydr::detail

#define PYDR_KERNEL_SOURCE "rounding.inc"
#include "each_target.inc"

namespace pydr::detail {

inline const RoundingKernels& rounding_kernels() {
    return for_chosen_target(PYDR_EACH_TARGET(rounding_kernels));
}

} // namespace pydr::detail
