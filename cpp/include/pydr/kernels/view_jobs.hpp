// What the ensemble hands to the kernels. They compute in integers, or in floats with no product
// that is then added, so that fused instructions cannot make two kernels differ.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../limits.hpp"
#include "arithmetic.hpp"

namespace pydr::detail {

/// A value is an integer whose lowest bits are free for the number of a channel.
using Value = std::int32_t;
inline constexpr Value channel_bits = 15;
/// The value of one deviation from a column's middle.
inline constexpr Value value_unit = 1 << 24;
inline constexpr Value missing_value = -4 * value_unit;

/// Turns one feature into values. `(x - centre) * unit` fits a float at any scale. A raw source
/// keeps the order of that; any other maps it through a rising line of a few straight pieces.
struct Source {
    static constexpr std::size_t pieces = 8;

    std::uint32_t feature = 0;
    bool raw = false;
    /// Whether the centre and the unit follow the mean and the deviation of a stream.
    bool follows = false;
    double centre = 0;
    double unit = 1;
    /// The value of the column's median.
    Value typical = 0;
    Value lowest = 0;
    float knots[pieces + 1] = {};
    float slopes[pieces] = {};
};

struct ScaleJob {
    /// `group_rows` numbers for each feature in use.
    const double* tile;
    const Source* sources;
    /// Each source's feature in the tile, counted from the first source's.
    const std::uint32_t* places;
    std::size_t count;
    /// Receives `values[source * stride + row]`.
    Value* values;
    std::size_t stride;
};

/// A view ranks `(value ^ flip) + offset` of each channel.
struct Channel {
    std::uint32_t source = 0;
    /// 0, or all bits but `channel_bits` to negate.
    Value flip = 0;
    /// Has no `channel_bits`.
    Value offset = 0;
};

/// One view of a block of rows.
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
inline constexpr int weight_shift = 22;

/// The cells that a batch has in one view, and that view's table. A cell has `width` words: a
/// weight for each class, and in the last a float, the squared gradients that it has seen.
struct CellJob {
    const Cell* cells;
    std::size_t levels;
    std::size_t stride;
    std::size_t width;
};

/// A row to learn from.
struct Correction {
    std::uint32_t row;
    float squared_norm;
};

/// A weight for classifying. Four of them add up within a byte.
using SmallWeight = std::uint8_t;
inline constexpr int max_small_weight = 63;

/// Running sums of small weights, `width / 2` of each kind for a row. A pair of classes adds as one
/// 16-bit word, which may wrap; the odd class's own sum then gives the even one's back.
struct PairSums {
    std::uint16_t* pairs;
    std::uint16_t* odds;
    /// 16, 32, or a multiple of 64. A cell's weights may be read this far.
    std::size_t width;
};

/// One view's small weights. Its cell 0, which is no set, holds zeros.
struct VoteTable {
    const SmallWeight* cells;
    std::size_t cell_bytes;
    /// The next view's table, of which each row starts to fetch `lines_ahead` cache lines.
    const SmallWeight* next;
    const SmallWeight* next_end;
    std::size_t lines_ahead;
};

} // namespace pydr::detail
