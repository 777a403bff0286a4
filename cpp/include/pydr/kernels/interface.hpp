// What every kernel provides. Kernels only do arithmetic on memory that they are handed.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../detail/network.hpp"
#include "../matrix.hpp"

namespace pydr::detail {

struct SortJob {
    /// `tile_rows` values for each of the features, padded to whole runs. Used as scratch.
    double* tile;
    std::size_t features;
    const Comparator* network;
    std::size_t comparators;
    /// Values of this magnitude or more may have been rounded on their way into the tile.
    double exact_below;
    /// Receives each lane's features, largest first: `order[place * tile_rows + lane]`.
    std::uint16_t* order;
};

/// A point in a search: a slot, and a bound. The slot comes before the one sought, and is called
/// early, if the 64-bit word at its address is above the bound.
struct Probe {
    char* slot;
    std::uint64_t ceiling;
};

/// A search reads so many slots at once, and may touch so many bytes even if they are short.
inline constexpr std::size_t probe_window = 8;
inline constexpr std::size_t probe_bytes = 64;

/// One step of a binary search: moves a probe past so many slots if the last of them is early.
/// Whether it is cannot be predicted, so this is arithmetic.
[[gnu::always_inline]] inline Probe skip_if_early(Probe probe, std::size_t slots,
                                                  std::size_t slot_bytes, std::uint64_t step) {
    const auto word = read_unaligned<std::uint64_t>(probe.slot + (slots - 1) * slot_bytes);
    const std::uint64_t early = 0 - std::uint64_t{word > probe.ceiling + (slots - 1) * step};
    return {probe.slot + (slots * slot_bytes & early), probe.ceiling + (slots * step & early)};
}

[[gnu::always_inline]] inline void prefetch_window(Probe probe) {
    __builtin_prefetch(probe.slot);
    __builtin_prefetch(probe.slot + probe_bytes - 1);
}

/// Moves each probe past the early slots of its window, or past all but the last of them.
struct ProbeJob {
    Probe* probes;
    /// As many other probes, whose slots are fetched meanwhile.
    const Probe* upcoming;
    std::size_t count;
    /// What a probe's two parts gain from one slot to the next.
    std::size_t slot_bytes;
    std::uint64_t step;
};

/// A class's running score: levels hit in the top 16 bits, the sum of their counts below. With
/// under 2^16 levels and counts under 2^32, neither part can overflow.
using Score = std::uint64_t;
inline constexpr int hit_shift = 48;
inline constexpr Score one_hit = Score{1} << hit_shift;

/// A row's scores come in multiples of this many.
inline constexpr std::size_t score_lanes = 16;

/// A tally in the low half, the place that it has in its row at bit 32, and the row at bit 48.
using Hit = std::uint64_t;

/// Sorts some rows' tallies by their low bits, and drops those that are zero. Each list has room
/// for `score_lanes` items past its end.
struct SplitJob {
    /// Each row has `width` tallies, a multiple of 8.
    const std::uint32_t* tallies;
    std::size_t rows, width;
    /// A tally that ends in three ones is, without them, a number of bytes past `bases[place]`.
    const std::uint32_t* const* bases;
    /// Those addresses are appended to one list, and its length after each row is noted.
    const std::uint32_t** dense_end;
    std::uint32_t* dense_ends;
    /// The other tallies are appended to these lists, by their lowest bit.
    Hit* even_end;
    Hit* odd_end;
};

/// Sums the dense class counts that some rows have hit.
struct CountsJob {
    /// Each hit's words: the number of counts, the number of them above zero, and the counts.
    /// `score_lanes` words past them can be read, and so can `lead` pointers past the last hit.
    const std::uint32_t* const* hits;
    static constexpr std::size_t lead = 16;
    /// Where each row's hits end.
    const std::uint32_t* ends;
    std::size_t rows;
    /// Receives `scores[row * width + class]`.
    Score* scores;
    std::size_t classes, width;
    /// A set is a hit only if at most this many classes have it.
    std::uint32_t most_sharing;
};

/// Orders classes by `(score & mask) >> shift`, and then by their sums of counts times `weights`.
struct LeaderJob {
    Score mask;
    int shift;
    /// So small that each product is below one. Their number is a multiple of `score_lanes`.
    const double* weights;
    std::size_t classes;
};

struct Kernel {
    /// Returns a bit for each lane in which two values were too close to tell apart.
    unsigned (*sort_tile)(const SortJob& job);
    /// The same for lane 0 alone, whose values lie side by side. Its time is quadratic.
    unsigned (*sort_row)(const SortJob& job);
    /// Writes `keys[level * stride + lane]` from level 1: the set's mask, scrambled in `bits`.
    void (*mask_keys)(const std::uint16_t* order, std::size_t features, int bits,
                      std::uint64_t* keys, std::size_t stride);
    /// The same with a hash of the set. Level 0 gets a hash of the whole order.
    void (*hash_keys)(const std::uint16_t* order, std::size_t features, int bits,
                      std::uint64_t* keys, std::size_t stride);
    /// Whether the same features reach `cut` in two rankings.
    bool (*same_set)(const std::uint16_t* ranks, const std::uint16_t* other_ranks,
                     std::size_t features, std::uint16_t cut);
    void (*skip_early)(const ProbeJob& job);
    void (*split_tallies)(SplitJob& job);
    void (*sum_counts)(const CountsJob& job);
    /// The first class in the job's order, or `job.classes` if rounding may hide which that is.
    std::size_t (*clear_leader)(const LeaderJob& job, const Score* scores);
    std::uint64_t (*common_bits)(const std::uint64_t* words, const std::uint64_t* other_words,
                                 std::size_t count);
};

} // namespace pydr::detail
