// The kernels that rank views and add up their sets' votes. They compute in integers.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../detail/buffer.hpp"
#include "../limits.hpp"
#include "encoding.hpp"
#include "pairs.hpp"
#include "two_classes.hpp"

namespace pydr::detail {

/// A large view ranks `(value ^ flip) + offset` of each channel.
struct Channel {
    std::uint32_t source = 0;
    /// 0, or all bits but `channel_bits` to negate.
    Value flip = 0;
    /// Has no `channel_bits`.
    Value offset = 0;
};

/// One large view of a block of rows.
struct ViewJob {
    const Channel* channels;
    std::size_t size;
    const Value* values;
    std::size_t stride;
    std::size_t rows;
    /// A source whose values are all 0.
    std::uint32_t zero_source;
};

/// A set of a view's channels, as a mask: `cells[level * stride + row]`.
using Cell = std::uint16_t;

/// A weight for learning, in fixed point. Sums wrap, so their order does not matter.
using Weight = std::uint32_t;

/// A weight for classifying.
using Vote = std::uint8_t;
inline constexpr int max_vote = 63;
inline constexpr std::size_t votes_in_a_byte = 0xFF / max_vote;

inline constexpr std::size_t word_classes = sizeof(std::uint64_t) / sizeof(Vote);

/// Running sums of votes, `width / 2` of each kind for a row. A pair of classes adds as one
/// 16-bit word, which may wrap; the odd class's own sum then gives the even one's back.
struct PairSums {
    std::uint16_t* pairs;
    std::uint16_t* odds;
    /// 2, 8, 16, 32, or a multiple of 64. A cell's votes may be read this far.
    std::size_t width;
};

/// One view's votes. Its cell 0, which is no set, holds zeros.
struct VoteTable {
    const Vote* cells;
    std::size_t cell_bytes;
    /// The next view's table, of which each row starts to fetch `lines_ahead` cache lines.
    const Vote* next;
    const Vote* next_end;
    std::size_t lines_ahead;
};

/// Small views take rows in runs of this many, and may read a whole last run.
inline constexpr std::size_t byte_run = 64;

/// A small view ranks the sum of a line's byte and an offset, held to a byte's range.
struct SmallChannel {
    SmallChannel() = default;
    SmallChannel(std::size_t line_number, int offset)
        : line(static_cast<std::uint32_t>(line_number)),
          offsets(static_cast<std::uint8_t>(offset) * 0x01010101U) {}

    [[nodiscard]] int offset() const { return static_cast<std::int8_t>(offsets); }

    std::uint32_t line = 0;
    /// The offset in each byte, since a word is the least that a load can broadcast.
    std::uint32_t offsets = 0;
};

/// A small view's vote is within this of 0, so that its six add up within a byte.
inline constexpr int max_small_vote = 21;
/// So many small views in a row share a multiplier.
inline constexpr std::size_t views_per_multiplier = 16;
inline constexpr std::size_t max_small_outputs = 32;

struct SmallVoteJob {
    const SmallChannel* channels;
    std::size_t views;
    /// `[view][output][channel][outcomes]`: the vote plus `max_small_vote`.
    const std::uint8_t* tables;
    std::size_t outputs;
    const std::uint32_t* multipliers;
    /// `[line * stride + row]`.
    const std::int8_t* bytes;
    std::size_t stride;
    std::size_t rows;
    /// Receives `[output * stride + row]`: the tables' entries times their multipliers, summed.
    std::uint32_t* totals;
};

/// For two classes and views of `shuffled_view_size`. It may read a whole last `byte_run` of rows.
struct ShuffledVoteJob {
    /// Of the first view. The others follow it.
    ViewJob view;
    std::size_t views;
    /// Each view's cells as PackedLevels lays them out: the second class's vote less the first's.
    /// One of the two is always 0.
    const std::int8_t* differences;
    /// Receives `[row * width + class]`.
    std::int32_t* totals;
    std::size_t width;
};

struct ViewKernels {
    void (*find_cells)(const ViewJob& job, Cell* cells, std::size_t stride);
    void (*vote)(const ViewJob& job, VoteTable table, PairSums sums);
    /// Adds cells that have been found already to one row's sums.
    void (*add_cells)(const Vote* const* cells, std::size_t count, PairSums sums);
    void (*vote_small)(const SmallVoteJob& job);
    /// Null if the target has no shuffle.
    void (*vote_shuffled)(const ShuffledVoteJob& job);
};

} // namespace pydr::detail

#define PYDR_KERNEL_SOURCE "views.inc"
#include "each_target.inc"

namespace pydr::detail {

inline const ViewKernels& view_kernels() {
    return for_chosen_target(PYDR_EACH_TARGET(view_kernels));
}

} // namespace pydr::detail
