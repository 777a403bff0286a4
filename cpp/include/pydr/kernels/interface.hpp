// What every kernel provides. Kernels only do arithmetic on memory that they are handed.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../detail/network.hpp"
#include "view_jobs.hpp"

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

/// A class's running score: levels hit in the top 16 bits, the sum of their counts below. With
/// under 2^16 levels and counts under 2^32, neither part can overflow.
using Score = std::uint64_t;
inline constexpr int hit_shift = 48;
inline constexpr Score one_hit = Score{1} << hit_shift;

/// A record of class counts to add to one row's scores.
struct RecordHit {
    const std::uint32_t* record;
    Score* scores;
};

struct Kernel {
    /// Returns a bit for each lane in which two values were too close to tell apart.
    unsigned (*sort_tile)(const SortJob& job);
    /// Writes `keys[level * stride + lane]`. Level 0 gets a hash of the whole order.
    void (*set_keys)(const std::uint16_t* order, std::size_t features, std::uint64_t* keys,
                     std::size_t stride);
    /// Whether the same features reach `cut` in two rankings.
    bool (*same_set)(const std::uint16_t* ranks, const std::uint16_t* other_ranks,
                     std::size_t features, std::uint16_t cut);
    /// A row has `width` scores, a multiple of 8. A set that classes share adds `shared_hit`.
    void (*add_records)(const RecordHit* hits, std::size_t count, std::size_t width,
                        Score shared_hit);
    std::uint64_t (*common_bits)(const std::uint64_t* words, const std::uint64_t* other_words,
                                 std::size_t count);

    void (*scale_tile)(const ScaleJob& job);
    void (*find_cells)(const ViewJob& job, Cell* cells, std::size_t stride);
    void (*vote)(const ViewJob& job, VoteTable table, PairSums sums);
    /// Adds cells that have been found already to one row's sums.
    void (*add_cells)(const SmallWeight* const* cells, std::size_t count, PairSums sums);
    /// Adds to `sums[row * width + class]`.
    void (*add_weights)(const CellJob& job, const Weight* table, std::size_t rows, Weight* sums);
    /// AdaGrad: a cell moves by `steps[row * width + class]` over the root of 1 plus the
    /// squared gradients that it has seen.
    void (*correct_weights)(const CellJob& job, Weight* table, const Correction* corrections,
                            std::size_t count, const float* steps);
};

} // namespace pydr::detail
