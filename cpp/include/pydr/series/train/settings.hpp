// The series classifier's settings. All were chosen by cross-validation on the training series of
// twenty sets from the UCR and UEA archives, where accuracy is flat around each, and on generated
// ones.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "../../limits.hpp"

namespace pydr::detail::series_settings {

/// 128 views gain about a third of a point over 96, and take a third longer. More inputs need more
/// views, so that each is read at several spacings.
constexpr std::size_t sliding_views(std::size_t inputs) {
    return std::min<std::size_t>(88 + 8 * inputs, 1024);
}

constexpr std::size_t fixed_views(std::size_t sliding) {
    return std::min(sliding * 4 / 3, max_views);
}

// The shares of the sliding views that are of each kind.
inline constexpr double first_differences = 0.4;
inline constexpr double second_differences = 0.1;
inline constexpr double relative = 0.25;
inline constexpr double elastic = 0.5;
inline constexpr double flipped = 0.25;
/// Offset so that its channels tie at some position of a training series.
inline constexpr double anchored = 0.33;
inline constexpr double across_inputs = 0.4;
/// Of those across inputs.
inline constexpr double paired = 0.6;
/// Views take these numbers of windows in turn.
inline constexpr std::uint8_t windows[] = {1, 2, 3};

/// The widest view's span, as a share of the typical length.
inline constexpr double widest_span = 0.8;
/// A signal's gain makes its mean gap this, so gaps are cut off at four times their mean.
inline constexpr double mean_gap = 16;
/// Random offsets reach this far. With them, counts also tell a pattern's size.
inline constexpr std::int32_t offset_noise = 9;
/// Coarse views have offsets that only rare, large patterns overcome.
inline constexpr double coarse = 0.15;
inline constexpr double coarse_mean_gap = 6;
inline constexpr std::int32_t coarse_offset_noise = 28;

/// A fixed view's units in one deviation of its place.
inline constexpr double fixed_gain = 20'000;
/// Fixed views cost time, so they stay only if they lower the held-out loss by this much: over all
/// series, and as a share of it.
inline constexpr double least_fixed_gain = 1.5;
inline constexpr double least_fixed_share = 0.01;

/// A feature is divided by this mix of its own deviation, its window's mean one, and the mean of
/// all.
inline constexpr double own_deviation = 0.3;
inline constexpr double window_deviation = 0.5;
inline constexpr double overall_deviation = 0.05;

/// Penalties are relative to a series' mean squared norm. The search steps from the first by a
/// factor.
inline constexpr float first_penalty = 0.05F;
inline constexpr float penalty_factor = 4;
inline constexpr float least_penalty = 0.002F;
inline constexpr float largest_penalty = 20;
/// The series that choose the penalty.
inline constexpr std::size_t pilot_series = 512;
/// Up to this many, ridge regression is solved exactly. Past it, blocks cost less for each series.
inline constexpr std::size_t most_exact_series = 1024;
inline constexpr std::size_t block_series = 256;
inline constexpr std::size_t most_calibrating_series = 4096;

/// Passes over many series. The last one includes those that calibrated.
constexpr std::size_t epochs(std::size_t series) {
    return std::clamp<std::size_t>(2 + 20'000 / series, 2, 4);
}

/// A class's target. It puts the inverse temperature near 1.
inline constexpr float target = 8;

} // namespace pydr::detail::series_settings
