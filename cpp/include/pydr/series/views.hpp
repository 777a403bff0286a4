// The views of a series model.
//
// An input is one of the series' own channels. A channel, as elsewhere, is one of the numbers that
// a view ranks.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../kernels/sliding_view.hpp"

namespace pydr::detail {

inline constexpr std::uint32_t most_profile_points = 256;

/// Ranks five places of the profile: the series, shrunk or stretched to a set number of points.
struct FixedView {
    /// `input * profile_points + point`.
    std::array<std::uint32_t, view_channels> places;
    std::array<float, view_channels> anchors;
    std::array<float, view_channels> gains;
};

/// What is typical of one input over the training series.
struct InputScale {
    double centre;
    double deviation;
};

/// All that turns a series into features: those of each sliding view, then of each fixed one.
struct SeriesViews {
    std::vector<InputScale> inputs;
    /// The length at which an elastic view has its stated spacing.
    std::uint32_t typical_length = 0;
    std::uint32_t profile_points = 0;
    std::vector<SlidingView> sliding;
    std::vector<FixedView> fixed;

    [[nodiscard]] std::size_t sliding_features() const {
        std::size_t windows = 0;
        for (const SlidingView& view : sliding) windows += view.windows;
        return windows * window_features;
    }
    [[nodiscard]] std::size_t features() const {
        return sliding_features() + fixed.size() * view_sets;
    }
};

} // namespace pydr::detail
