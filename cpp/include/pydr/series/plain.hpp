// A series' features, one position and one comparison at a time. It defines what the kernels must
// give, and explanations use it to see each position.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "prepared.hpp"
#include "views.hpp"

namespace pydr::detail {

using ViewValues = std::array<std::int32_t, view_channels>;

/// For each level, the set of the largest channels and its gap to the next channel.
struct RankedSets {
    /// Of equal channels, the later ranks higher.
    explicit RankedSets(const ViewValues& values) {
        std::size_t places[view_channels] = {};
#pragma GCC unroll 8
        for (std::size_t c = 0; c < view_channels; ++c) {
#pragma GCC unroll 8
            for (std::size_t later = c + 1; later < view_channels; ++later) {
                const std::size_t is_larger = values[c] > values[later] ? 1 : 0;
                places[later] += is_larger;
                places[c] += 1 - is_larger;
            }
        }
        std::size_t by_place[view_channels] = {};
        for (std::size_t c = 0; c < view_channels; ++c) by_place[places[c]] = c;
        for (std::size_t level = 0, set = 0; level < view_levels; ++level) {
            sets[level] = set |= std::size_t{1} << by_place[level];
            gaps[level] = values[by_place[level]] - values[by_place[level + 1]];
        }
    }

    std::size_t sets[view_levels] = {};
    std::int32_t gaps[view_levels] = {};
};

/// The sum of a box of samples, or the first or second difference of such sums.
inline std::int32_t channel_sum(const SlidingView& view, std::size_t channel,
                                const Placement& placement, const PreparedSeries& series,
                                std::size_t position) {
    const std::uint32_t* sums =
        series.sums(view.inputs[channel]) - placement.before + position + placement.lags[channel];
    const auto box = [&](std::size_t i) {
        return static_cast<std::int32_t>(sums[(i + 1) * placement.width] -
                                         sums[i * placement.width]);
    };
    return view.order == 0   ? box(0)
           : view.order == 1 ? box(1) - box(0)
                             : box(2) - 2 * box(1) + box(0);
}

inline RankedSets sliding_levels(const SlidingView& view, const Placement& placement,
                                 const PreparedSeries& series, std::size_t position) {
    ViewValues values{};
    for (std::size_t c = 0; c < view_channels; ++c) {
        const auto sum = static_cast<float>(channel_sum(view, c, placement, series, position));
        const std::int32_t signal =
            whole_within(sum * channel_gain(view, c, placement, series), largest_signal);
        values[c] = (view.is_flipped(c) ? ~signal : signal) + channel_offset(view, c, series);
    }
    RankedSets levels(values);
    for (std::int32_t& gap : levels.gaps) gap = std::min<std::int32_t>(gap, largest_gap);
    return levels;
}

/// `profile[input * points + point]`.
inline void write_profile(const SeriesViews& views, const PreparedSeries& series,
                          std::vector<float>& profile) {
    const std::size_t points = views.profile_points;
    profile.resize(views.inputs.size() * points);
    for (std::size_t point = 0; point < points; ++point) {
        const auto [first, width] = series.profile_box(point, points);
        for (std::size_t input = 0; input < views.inputs.size(); ++input)
            profile[input * points + point] = series.box_mean(input, first, width);
    }
}

/// A fixed view has one feature for each set: the root of its gap, or 0 if it does not occur.
inline void write_fixed_features(const SeriesViews& views, const std::vector<float>& profile,
                                 std::int16_t* features) {
    std::fill_n(features, views.fixed.size() * view_sets, 0);
    for (const FixedView& view : views.fixed) {
        ViewValues values{};
        for (std::size_t c = 0; c < view_channels; ++c) {
            values[c] = whole_within((profile[view.places[c]] - view.anchors[c]) * view.gains[c],
                                     Windows::largest_square / 2);
        }
        const RankedSets levels(values);
        for (std::size_t level = 0; level < view_levels; ++level)
            features[levels.sets[level]] = rough_root(static_cast<float>(levels.gaps[level]));
        features += view_sets;
    }
}

/// One window's counts, then its summed gaps.
inline std::array<std::int32_t, window_features>
window_totals(const std::vector<RankedSets>& positions, const Windows& windows,
              std::size_t window) {
    std::array<std::int32_t, window_features> totals{};
    for (std::size_t t = windows.cuts[window]; t < windows.cuts[window + 2]; ++t) {
        for (std::size_t level = 0; level < view_levels; ++level) {
            totals[positions[t].sets[level]] += 1;
            totals[view_sets + positions[t].sets[level]] += positions[t].gaps[level];
        }
    }
    return totals;
}

inline std::vector<RankedSets> levels_by_position(const SlidingView& view,
                                                  const Placement& placement,
                                                  const PreparedSeries& series) {
    std::vector<RankedSets> positions;
    positions.reserve(series.length());
    for (std::size_t t = 0; t < series.length(); ++t)
        positions.push_back(sliding_levels(view, placement, series, t));
    return positions;
}

inline std::vector<std::int16_t> plain_features(const SeriesViews& views,
                                                const PreparedSeries& series) {
    std::vector<std::int16_t> features(views.features());
    std::int16_t* next = features.data();
    for (const SlidingView& view : views.sliding) {
        const Placement placement(view, series.length(), views.typical_length);
        const Windows windows(view.windows, series.length());
        const auto positions = levels_by_position(view, placement, series);
        for (std::size_t window = 0; window < windows.count; ++window) {
            const auto totals = window_totals(positions, windows, window);
            for (std::size_t i = 0; i < window_features; ++i) {
                *next++ = rough_root(static_cast<float>(totals[i]) *
                                     windows.scales[window][i / view_sets]);
            }
        }
    }
    std::vector<float> profile;
    write_profile(views, series, profile);
    write_fixed_features(views, profile, next);
    return features;
}

} // namespace pydr::detail
