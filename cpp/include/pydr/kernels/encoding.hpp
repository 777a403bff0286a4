// The kernels that turn features into bins and values. Features lie `[feature * stride + row]`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "arithmetic.hpp"

namespace pydr::detail {

/// A number's place among its feature's edges, or a category's level.
using Bin = std::uint32_t;

/// A value is an integer whose lowest bits are free for the number of a channel.
using Value = std::int32_t;
inline constexpr Value channel_bits = 15;
/// The value of one deviation from a feature's middle.
inline constexpr Value value_unit = 1 << 24;
/// Small views read a value's byte, which spans four deviations each way.
inline constexpr int byte_shift = 19;

/// Turns one feature into the values that channels and linear terms read.
struct Source {
    enum class Form : std::uint8_t {
        /// `(x - centre) * unit`, which fits a float, through a rising line of straight pieces.
        curve,
        /// Keeps the order of `(x - centre) * unit`.
        raw,
        /// `lowest + bin * step`.
        rank,
        /// The bin's byte in `table`, whose first also serves the bins past its end.
        table,
    };
    static constexpr std::size_t max_pieces = 8;

    [[nodiscard]] bool reads_bins() const { return form == Form::rank || form == Form::table; }

    std::uint32_t feature = 0;
    Form form = Form::curve;
    double centre = 0;
    double unit = 1;
    /// Explanations draw the values of random rows with this middle and deviation.
    Value typical = 0;
    Value spread = value_unit;
    /// The value of NaN.
    Value missing = 0;
    Value lowest = 0;
    Value step = 0;
    std::size_t pieces = 0;
    float knots[max_pieces + 1] = {};
    float slopes[max_pieces] = {};
    std::vector<std::int8_t> table;
};

inline constexpr Value lowest_missing = -4 * value_unit;
inline constexpr Value lowest_missing_raw = -0x7FF00000;

/// A binary search through a feature's edges, as floats.
struct BinSearch {
    static constexpr std::size_t max_depth = 8;

    /// A heap from index 1: a number above node i goes on to node 2i + 1, any other to 2i. It has
    /// at least 32 floats.
    const float* tree;
    std::size_t depth;
    Bin missing;
};

struct ScaleJob {
    const Source* sources;
    std::size_t count;
    const double* numbers;
    const Bin* bins;
    std::size_t stride;
    std::size_t rows;
    /// From one line of results to the next.
    std::size_t line_stride;
};

struct EncodingKernels {
    void (*find_bins)(const BinSearch& search, const double* numbers, std::size_t rows, Bin* bins);
    /// These write a line for each source.
    void (*write_values)(const ScaleJob& job, Value* lines);
    /// In deviations.
    void (*write_floats)(const ScaleJob& job, float* lines);
    /// Two lines for each source: its bytes, and their complements.
    void (*write_bytes)(const ScaleJob& job, std::int8_t* lines);
    /// Adds each row's bin's `width` weights to its sums. Bins from `known` on count as bin 0.
    void (*add_effects)(const Bin* bins, std::size_t rows, const float* weights, std::size_t known,
                        std::size_t width, float* sums);
};

} // namespace pydr::detail

#define PYDR_KERNEL_SOURCE "encoding.inc"
#include "each_target.inc"

namespace pydr::detail {

inline const EncodingKernels& encoding_kernels() {
    return for_chosen_target(PYDR_EACH_TARGET(encoding_kernels));
}

} // namespace pydr::detail
