// A sliding view, and where it lies on a series of a given length.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace pydr::detail {

/// Five channels have 30 sets, which fit one vector of 16-bit sums.
inline constexpr std::size_t view_channels = 5;
inline constexpr std::size_t view_levels = view_channels - 1;
/// A set is the mask of its channels. The empty and the full one never occur.
inline constexpr std::size_t view_sets = 32;
/// Each set's count, then each set's summed gap to the next channel.
inline constexpr std::size_t window_features = 2 * view_sets;
inline constexpr std::size_t most_windows = 4;
inline constexpr std::size_t highest_order = 2;

/// A signal and an offset are each within this, so their sum fits 16 bits.
inline constexpr std::int16_t largest_signal = 16383;
inline constexpr std::uint16_t largest_gap = 63;
inline constexpr std::size_t widest_box = 4096;
/// Spacings and widths are fixed-point numbers, in which this is 1.
inline constexpr std::uint64_t fixed_one = 256;

/// Ranks five evenly spaced readings of a smoothed series, at every position.
struct SlidingView {
    /// The samples from one channel to the next, in fixed point.
    std::uint32_t spacing;
    /// The width of the box that smooths the series, as a fixed-point share of the spacing.
    std::uint8_t smoothing;
    /// 0 reads the boxes' means, 1 the differences of neighbouring boxes, 2 their differences.
    std::uint8_t order;
    /// The overlapping stretches of the series that each get their own features.
    std::uint8_t windows;
    /// A bit for each channel that is negated.
    std::uint8_t flips;
    /// Whether the spacing grows with the series' length.
    bool is_elastic;
    /// Whether it measures a series by its own deviation, and not by that of the training series.
    bool is_relative;
    /// Whether its channels read two at a time, which shows how two inputs move together.
    bool is_paired;
    /// The signal's units in one deviation.
    float gain;
    std::array<std::uint16_t, view_channels> inputs;
    std::array<std::int16_t, view_channels> offsets;

    [[nodiscard]] bool has_one_input() const {
        return std::equal(inputs.begin() + 1, inputs.end(), inputs.begin());
    }
    /// For other views, a series' mean moves all channels alike or not at all.
    [[nodiscard]] bool sees_mean() const {
        return order == 0 && !is_relative && (flips != 0 || !has_one_input());
    }
    [[nodiscard]] bool is_flipped(std::size_t channel) const { return (flips >> channel & 1) != 0; }
};

/// A sliding view in whole samples. At position t, channel c reads boxes from t - before + lags[c].
struct Placement {
    Placement() = default;

    Placement(const SlidingView& view, std::size_t length, std::size_t typical_length) {
        const std::uint64_t wanted =
            view.is_elastic ? std::uint64_t{view.spacing} * length / typical_length : view.spacing;
        const std::uint64_t spacing =
            std::clamp(wanted, fixed_one, fixed_one * length / view_levels);
        for (std::size_t c = 0; c < view_channels; ++c)
            lags[c] = (view.is_paired ? c - c % 2 : c) * spacing / fixed_one;
        constexpr std::uint64_t unit = fixed_one * fixed_one;
        width =
            std::clamp<std::size_t>((spacing * view.smoothing + unit / 2) / unit, 1, widest_box);
        span = lags[view_levels] + (view.order + std::size_t{1}) * width;
        before = (span - 1) / 2;
    }

    std::size_t lags[view_channels] = {};
    std::size_t width = 0;
    /// The samples under the view. It never reaches more than the length past either end.
    std::size_t span = 0;
    std::size_t before = 0;
};

/// Cuts the positions into one segment more than there are windows. A window is two neighbours.
struct Windows {
    Windows() = default;

    Windows(std::size_t windows, std::size_t length) : count(windows) {
        for (std::size_t i = 0; i <= count + 1; ++i) cuts[i] = i * length / (count + 1);
        for (std::size_t i = 0; i < count; ++i) {
            scales[i][0] = largest_square / static_cast<float>(cuts[i + 2] - cuts[i]);
            scales[i][1] = scales[i][0] / largest_gap;
        }
    }

    [[nodiscard]] std::size_t length() const { return cuts[count + 1]; }

    /// A feature is the root of a number up to this.
    static constexpr float largest_square = 1e6F;

    std::size_t count = 0;
    std::size_t cuts[most_windows + 2] = {};
    /// What a window's counts and summed gaps are multiplied by.
    float scales[most_windows][2] = {};
};

inline constexpr std::uint32_t half_exponent_bias = 0x1FC00000;

/// Within 6% of the square root, by halving the exponent. It is quick, and needs no library.
inline std::int16_t rough_root(float square) {
    std::uint32_t bits = 0;
    std::memcpy(&bits, &square, sizeof bits);
    bits = (bits >> 1) + half_exponent_bias;
    std::memcpy(&square, &bits, sizeof bits);
    return static_cast<std::int16_t>(square);
}

} // namespace pydr::detail
