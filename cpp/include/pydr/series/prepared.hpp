// One series as views read it: gaps filled, and each input as running sums of small integers.
//
// No product here is added to, so a compiler that fuses the two cannot change a result.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../data/series.hpp"
#include "../kernels/series.hpp"
#include "views.hpp"

namespace pydr::detail {

/// Copies one input. Gaps become straight lines, and missing ends repeat the nearest value.
/// Returns false if it has no value at all.
inline bool read_input(const Matrix& series, std::size_t input, std::vector<double>& values) {
    // Sums of such values cannot overflow.
    constexpr double largest = 1e300;
    std::size_t filled = 0;
    series.visit([&](auto zero) {
        for (std::size_t t = 0; t < std::min(values.size(), series.features()); ++t) {
            auto value =
                static_cast<double>(read_unaligned<decltype(zero)>(series.address(input, t)));
            if (!(std::abs(value) <= largest)) {
                if (!std::isfinite(value)) continue;
                value = std::copysign(largest, value);
            }
            values[t] = value;
            for (std::size_t gap = filled; gap < t; ++gap) {
                const double from = filled == 0 ? value : values[filled - 1];
                values[gap] = from + (value - from) * static_cast<double>(gap + 1 - filled) /
                                         static_cast<double>(t + 1 - filled);
            }
            filled = t + 1;
        }
    });
    for (std::size_t t = filled; filled > 0 && t < values.size(); ++t) values[t] = values[t - 1];
    return filled > 0;
}

/// Exact for a constant series, which therefore has no deviation.
inline double mean_of(const std::vector<double>& values) {
    double sum = 0;
    for (const double value : values) sum += value - values[0];
    return values[0] + sum / static_cast<double>(values.size());
}

class PreparedSeries {
public:
    /// What turns an input's integers into deviations.
    struct Units {
        /// One integer step, in the training series' deviations and in this series' own.
        float absolute;
        float relative;
        /// This series' mean, in the training series' deviations from their centre.
        float mean;
    };

    /// The series must have passed `check_series`.
    void read(const Matrix& series, const std::vector<InputScale>& scales) {
        given_length_ = series_length(series);
        values_.resize(std::max(given_length_, min_series_length));
        sums_.resize(scales.size() * stride());
        units_.resize(scales.size());
        for (std::size_t input = 0; input < scales.size(); ++input) {
            if (!read_input(series, input, values_))
                std::fill(values_.begin(), values_.end(), scales[input].centre);
            for (std::size_t t = length(); given_length_ < length() && t-- > 0;)
                values_[t] = values_[given_sample(t)];
            units_[input] = sum_input(scales[input], &sums_[input * stride()]);
        }
    }

    /// At least `min_series_length`, which a shorter series reaches by repeating samples.
    [[nodiscard]] std::size_t length() const { return values_.size(); }
    [[nodiscard]] std::size_t given_length() const { return given_length_; }
    [[nodiscard]] std::size_t given_sample(std::size_t t) const {
        return t * given_length_ / length();
    }
    [[nodiscard]] const Units& units(std::size_t input) const { return units_[input]; }

    /// Element t is the sum of the samples before t, less the mean, modulo 2^32. It goes on for the
    /// series' length past either end, as if the samples there were the mean.
    [[nodiscard]] const std::uint32_t* sums(std::size_t input) const {
        return &sums_[input * stride() + length()];
    }

    /// The first sample and the number of samples under one of a profile's points.
    [[nodiscard]] std::pair<std::size_t, std::size_t> profile_box(std::size_t point,
                                                                  std::size_t points) const {
        const std::size_t width = std::clamp<std::size_t>(length() / points, 1, widest_box);
        return {point * (length() - width) / (points - 1), width};
    }

    /// The mean of some samples, in the training series' deviations from their centre.
    [[nodiscard]] float box_mean(std::size_t input, std::size_t first, std::size_t width) const {
        const auto sum = static_cast<std::int32_t>(sums(input)[first + width] - sums(input)[first]);
        return static_cast<float>(sum) * units_[input].absolute / static_cast<float>(width) +
               units_[input].mean;
    }

private:
    [[nodiscard]] std::size_t stride() const { return 3 * length() + position_slack; }

    Units sum_input(const InputScale& scale, std::uint32_t* sums) const {
        const double mean = mean_of(values_);
        double farthest = 1e-290;
        for (const double value : values_) farthest = std::max(farthest, std::abs(value - mean));
        // A second difference of boxes has four widths of samples, and must fit 31 bits.
        const double steps = 0x1p28 / static_cast<double>(std::min(length(), widest_box));
        const double steps_per_unit = steps / farthest;

        std::uint32_t sum = 0;
        std::int64_t magnitudes = 0;
        sums = std::fill_n(sums, length(), sum);
        for (const double value : values_) {
            const auto sample = static_cast<std::int32_t>((value - mean) * steps_per_unit);
            *sums++ = sum;
            sum += static_cast<std::uint32_t>(sample);
            magnitudes += std::abs(sample);
        }
        std::fill_n(sums, length() + position_slack, sum);

        const auto narrow = [](double x) { return static_cast<float>(std::clamp(x, -1e12, 1e12)); };
        if (magnitudes == 0) return {0, 0, narrow((mean - scale.centre) / scale.deviation)};
        return {narrow(farthest / scale.deviation / steps),
                narrow(static_cast<double>(length()) / static_cast<double>(magnitudes)),
                narrow((mean - scale.centre) / scale.deviation)};
    }

    std::size_t given_length_ = 0;
    std::vector<double> values_;
    std::vector<std::uint32_t> sums_;
    std::vector<Units> units_;
};

inline std::int32_t whole_within(float value, float limit) {
    return static_cast<std::int32_t>(std::max(std::min(value, limit), -limit));
}

/// What a channel multiplies its sum of samples by.
inline float channel_gain(const SlidingView& view, std::size_t channel, const Placement& placement,
                          const PreparedSeries& series) {
    const auto& units = series.units(view.inputs[channel]);
    return view.gain * (view.is_relative ? units.relative : units.absolute) /
           static_cast<float>(placement.width);
}

/// What a channel adds to its signal. The series' mean comes in here, since the sums lack it.
inline std::int16_t channel_offset(const SlidingView& view, std::size_t channel,
                                   const PreparedSeries& series) {
    if (!view.sees_mean()) return view.offsets[channel];
    const std::int32_t mean =
        whole_within(view.gain * series.units(view.inputs[channel]).mean, 1e9F);
    return static_cast<std::int16_t>(
        std::clamp<std::int32_t>(view.offsets[channel] + (view.is_flipped(channel) ? -mean : mean),
                                 -largest_signal, largest_signal));
}

} // namespace pydr::detail
