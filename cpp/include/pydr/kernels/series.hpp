// The kernels of the series classifier: sliding a view along a series, and integer products.
#pragma once

#include <cstddef>
#include <cstdint>

#include "sliding_view.hpp"
#include "target.hpp"

namespace pydr::detail {

/// Kernels may read and write this many elements past the end of a run of positions.
inline constexpr std::size_t position_slack = 32;

struct SlideJob {
    const Placement* placement;
    const Windows* windows;
    /// For each channel, the running sums that it reads, from the view's start at position 0.
    const std::uint32_t* sums[view_channels];
    float gains[view_channels];
    /// All bits are set for a channel that is negated.
    std::int16_t flips[view_channels];
    std::int16_t offsets[view_channels];
    std::size_t order;
    /// Whether all channels read the same sums, so that one signal serves them all.
    bool has_one_input;
    /// Room for `view_channels` times the length and the slack.
    std::int16_t* scratch;
    /// Receives `window_features` for each window.
    std::int16_t* features;
};

/// The largest magnitudes in a DotJob's two matrices. Either may be the one with the larger.
inline constexpr int largest_feature = 1023;
inline constexpr int largest_weight = 4095;

/// `sums[i][j] += left[i] · right[j]`, exactly. Strides count elements.
struct DotJob {
    const std::int16_t* left;
    std::size_t left_stride;
    const std::int16_t* right;
    std::size_t right_stride;
    std::int64_t* sums;
    std::size_t sums_stride;
    /// The ends of i and j.
    std::size_t height;
    std::size_t width;
    /// The elements in a product, a multiple of `view_sets`.
    std::size_t depth;
};

struct SeriesKernels {
    void (*slide)(const SlideJob& job);
    void (*add_dots)(const DotJob& job);
};

/// What each of the 120 orders of a view's channels means. An order's number has a digit for each
/// channel, of falling radix, which counts the later channels that it is larger than.
struct OrderTables {
    static constexpr std::size_t orders = 120;

    constexpr OrderTables() {
        for (std::size_t order = 0; order < orders; ++order) {
            std::size_t above[view_channels] = {};
            for (std::size_t channel = view_channels, rest = order; channel-- > 0;) {
                const std::size_t radix = view_channels - channel;
                above[channel] = radix - 1 - rest % radix;
                rest /= radix;
                for (std::size_t later = channel + 1; later < view_channels; ++later)
                    above[later] += above[later] >= above[channel] ? 1 : 0;
            }
            for (auto& shuffle : shuffles[order]) {
                for (std::uint16_t& lane : shuffle) lane = 0x8080;
            }
            for (std::size_t level = 0; level < view_levels; ++level) {
                std::uint8_t& set = sets[order][level];
                for (std::size_t channel = 0; channel < view_channels; ++channel)
                    set |= static_cast<std::uint8_t>(above[channel] <= level ? 1U << channel : 0);
                shuffles[order][0][set] = static_cast<std::uint16_t>(0x0100 + 0x0202 * level);
                shuffles[order][1][set] = static_cast<std::uint16_t>(0x0908 + 0x0202 * level);
            }
        }
    }

    /// Byte shuffles that move each level's 16 bits to the lane of its set, and clear the others.
    /// They read the first or the second of two positions.
    alignas(64) std::uint16_t shuffles[orders][2][view_sets] = {};
    std::uint8_t sets[orders][view_levels] = {};
};

inline constexpr OrderTables order_tables{};

} // namespace pydr::detail

#define PYDR_KERNEL_SOURCE "series.inc"
#include "each_target.inc"

namespace pydr::detail {

inline const SeriesKernels& series_kernels() {
    return for_chosen_target(PYDR_EACH_TARGET(series_kernel_group));
}

} // namespace pydr::detail
