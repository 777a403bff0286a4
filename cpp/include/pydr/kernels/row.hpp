// The kernels that classify a single row. Their lanes hold views, where the others' hold rows.
#pragma once

#include <cstddef>
#include <cstdint>

#include "views.hpp"

namespace pydr::detail {

/// The channels of 64 small views, `[channel][view]`.
struct alignas(64) SmallViewGroup {
    static constexpr std::size_t views = 64;
    /// Only if there are no more than `max_shuffled_lines`.
    std::uint8_t lines[small_view_size][views];
    std::int8_t offsets[small_view_size][views];
};

inline constexpr std::size_t max_shuffled_lines = 256;

struct SmallRowJob {
    const SmallChannel* channels;
    const SmallViewGroup* groups;
    std::size_t views;
    /// `[view][set][output]`, with blank views up to a multiple of 16, and then 16 bytes more.
    const std::int8_t* votes;
    std::size_t outputs;
    const std::uint32_t* multipliers;
    /// The row's byte of each line. They may be read up to a multiple of 16.
    const std::int8_t* bytes;
    std::size_t lines;
};

struct LargeRowJob {
    const Channel* channels;
    std::size_t views;
    std::size_t size;
    /// By source, without `channel_bits`.
    const Value* values;
    const Vote* cells;
    std::size_t cell_bytes;
    std::size_t classes;
};

/// Both add to a total for each output or class, and may change those up to a multiple of 16.
struct RowKernels {
    void (*vote_small)(const SmallRowJob& job, std::int32_t* totals);
    void (*vote_large)(const LargeRowJob& job, std::int32_t* totals);
};

} // namespace pydr::detail

#define PYDR_KERNEL_SOURCE "row.inc"
#include "each_target.inc"

namespace pydr::detail {

inline const RowKernels& row_kernels() { return for_chosen_target(PYDR_EACH_TARGET(row_kernels)); }

} // namespace pydr::detail
