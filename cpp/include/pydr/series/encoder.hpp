// Turns series into features with the vector kernels.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "../kernels/series.hpp"
#include "plain.hpp"
#include "prepared.hpp"
#include "views.hpp"

namespace pydr::detail {

/// Each thread needs its own.
class SeriesEncoder {
public:
    explicit SeriesEncoder(const SeriesViews& views,
                           const SeriesKernels& kernels = series_kernels())
        : views_(views), kernels_(kernels), placements_(views.sliding.size()) {}

    /// The work for one series, in the steps that `threads_for` takes.
    static std::size_t steps(const SeriesViews& views, std::size_t length) {
        return views.sliding.size() * (16 + length / 8) + views.inputs.size() * length;
    }

    /// Writes `views.features()` numbers, from 0 to `largest_feature`.
    void operator()(const Matrix& series, std::int16_t* features) {
        series_.read(series, views_.inputs);
        if (series_.length() != windows_[0].length()) place_views();
        for (std::size_t i = 0; i < views_.sliding.size(); ++i) {
            slide(views_.sliding[i], placements_[i], features);
            features += views_.sliding[i].windows * window_features;
        }
        if (views_.fixed.empty()) return;
        write_profile(views_, series_, profile_);
        write_fixed_features(views_, profile_, features);
    }

    /// The series that was encoded last.
    [[nodiscard]] const PreparedSeries& prepared() const { return series_; }

private:
    void place_views() {
        const std::size_t length = series_.length();
        signals_.resize(view_channels * (length + position_slack));
        for (std::size_t i = 0; i < placements_.size(); ++i)
            placements_[i] = Placement(views_.sliding[i], length, views_.typical_length);
        for (std::size_t i = 0; i < most_windows; ++i) windows_[i] = Windows(i + 1, length);
    }

    void slide(const SlidingView& view, const Placement& placement, std::int16_t* features) {
        SlideJob job;
        job.placement = &placement;
        job.windows = &windows_[view.windows - 1];
        job.order = view.order;
        job.has_one_input = view.has_one_input();
        job.scratch = signals_.data();
        job.features = features;
        for (std::size_t c = 0; c < (job.has_one_input ? 1 : view_channels); ++c) {
            job.sums[c] = series_.sums(view.inputs[c]) - placement.before;
            job.gains[c] = channel_gain(view, c, placement, series_);
        }
        for (std::size_t c = 0; c < view_channels; ++c) {
            job.flips[c] = static_cast<std::int16_t>(view.is_flipped(c) ? -1 : 0);
            job.offsets[c] = channel_offset(view, c, series_);
        }
        kernels_.slide(job);
    }

    const SeriesViews& views_;
    const SeriesKernels& kernels_;
    PreparedSeries series_;
    std::vector<Placement> placements_;
    Windows windows_[most_windows];
    std::vector<std::int16_t> signals_;
    std::vector<float> profile_;
};

} // namespace pydr::detail
