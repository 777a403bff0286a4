// Draws views at random, and sets their gains and offsets from a sample of series. It sees no
// labels, so a series that is left out of the regression is truly held out.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <numeric>
#include <utility>
#include <vector>

#include "../../detail/parallel.hpp"
#include "../../detail/random.hpp"
#include "../plain.hpp"
#include "settings.hpp"

namespace pydr::detail {

/// Reorders the values.
template <class T>
T quantile_of(std::vector<T>& values, double share) {
    const auto place =
        values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size()));
    std::nth_element(values.begin(), place, values.end());
    return *place;
}

/// A typical size of magnitudes, which neither outliers nor a majority of zeros upset.
inline double typical_magnitude(std::vector<double> magnitudes, double otherwise) {
    magnitudes.erase(std::remove(magnitudes.begin(), magnitudes.end(), 0.0), magnitudes.end());
    return magnitudes.empty() ? otherwise : quantile_of(magnitudes, 0.6);
}

inline InputScale measure_input(const SeriesSet& sample, std::size_t input) {
    std::vector<double> means;
    std::vector<double> deviations;
    std::vector<double> values;
    for (std::size_t i = 0; i < sample.size(); ++i) {
        values.resize(series_length(sample[i]));
        if (!read_input(sample[i], input, values)) continue;
        means.push_back(mean_of(values));
        double distances = 0;
        for (const double value : values) distances += std::abs(value - means.back());
        deviations.push_back(distances / static_cast<double>(values.size()));
    }
    if (means.empty()) return {0, 1};
    const double centre = quantile_of(means, 0.5);
    for (double& mean : means) mean = std::abs(mean - centre);
    const double deviation = typical_magnitude(deviations, 0) + typical_magnitude(means, 0);
    return {centre, deviation > 1e-290 ? deviation : 1};
}

class SeriesViewSampler {
public:
    /// The series that it looks at. They should be in random order.
    static constexpr std::size_t most_series = 48;

    SeriesViewSampler(const SeriesSet& sample, std::uint64_t seed, const Execution& execution)
        : random_(seed, 1), execution_(execution) {
        std::vector<std::size_t> lengths;
        for (std::size_t i = 0; i < sample.size(); ++i) lengths.push_back(series_length(sample[i]));
        views_.typical_length = static_cast<std::uint32_t>(quantile_of(lengths, 0.5));
        views_.profile_points = std::min(views_.typical_length, most_profile_points);
        for (std::size_t input = 0; input < sample[0].rows(); ++input)
            views_.inputs.push_back(measure_input(sample, input));

        prepared_.resize(std::min(sample.size(), gauging_series));
        profiles_.resize(sample.size());
        for (std::size_t i = 0; i < sample.size(); ++i) {
            poll(execution);
            PreparedSeries& series = prepared_[i % prepared_.size()];
            series.read(sample[i], views_.inputs);
            write_profile(views_, series, profiles_[i]);
        }
    }

    /// Takes the number of sliding views.
    SeriesViews draw(std::size_t count) && {
        for (double& phase : phases_) phase = random_.uniform();
        std::vector<std::uint16_t> turns(views_.inputs.size());
        for (std::size_t i = 0; i < count; ++i) {
            poll(execution_);
            if (i % turns.size() == 0) {
                std::iota(turns.begin(), turns.end(), 0);
                random_.shuffle(turns.data(), turns.size());
            }
            SlidingView view = shape(i, count, turns[i % turns.size()]);
            gauge(view, is_among(series_settings::anchored, i, 5),
                  is_among(series_settings::coarse, i, 6));
            views_.sliding.push_back(view);
        }
        for (std::size_t i = 0; i < series_settings::fixed_views(count); ++i)
            views_.fixed.push_back(fixed_view(i));
        return std::move(views_);
    }

private:
    static constexpr std::size_t gauging_series = 12;
    static constexpr std::size_t gauging_positions = 8;

    /// For each trait, an evenly spread sequence, so that few views already have all mixes.
    [[nodiscard]] double spread(std::size_t view, std::size_t trait) const {
        constexpr double primes[] = {2, 3, 5, 7, 11, 13, 17};
        const auto step = static_cast<std::uint64_t>(std::sqrt(primes[trait]) * 0x1p32);
        const auto start = static_cast<std::uint64_t>(phases_[trait] * 0x1p32);
        return static_cast<std::uint32_t>(start + view * step) * 0x1p-32;
    }

    [[nodiscard]] bool is_among(double share, std::size_t view, std::size_t trait) const {
        return spread(view, trait) < share;
    }

    /// `largest` to a power from 0 to 1, by square roots, which every machine rounds alike.
    static double power(double largest, double exponent) {
        double result = 1;
        for (auto bits = static_cast<std::uint16_t>(exponent * 65535); bits != 0; bits <<= 1) {
            largest = std::sqrt(largest);
            if (bits >= 0x8000) result *= largest;
        }
        return result;
    }

    SlidingView shape(std::size_t index, std::size_t count, std::uint16_t input) {
        namespace settings = series_settings;
        SlidingView view{};
        const double widest =
            std::max(1.0, settings::widest_span * views_.typical_length / view_levels);
        const double place =
            (static_cast<double>(index) + random_.uniform()) / static_cast<double>(count);
        view.spacing = static_cast<std::uint32_t>(power(widest, place) * fixed_one);
        view.order =
            is_among(settings::second_differences, index, 0)                                 ? 2
            : is_among(settings::second_differences + settings::first_differences, index, 0) ? 1
                                                                                             : 0;
        view.smoothing = static_cast<std::uint8_t>(random_.below(view.order == 0 ? 256 : 192));
        view.windows = settings::windows[index % std::size(settings::windows)];
        view.is_relative = is_among(settings::relative, index, 1);
        view.is_elastic = is_among(settings::elastic, index, 2);
        if (is_among(settings::flipped, index, 3))
            view.flips = static_cast<std::uint8_t>(1 + random_.below(view_sets - 2));
        view.inputs.fill(input);
        if (views_.inputs.size() > 1 && is_among(settings::across_inputs, index, 4))
            mix_inputs(view);
        return view;
    }

    void mix_inputs(SlidingView& view) {
        const std::size_t inputs = views_.inputs.size();
        view.is_paired = random_.chance(series_settings::paired);
        for (std::size_t c = 1; c < view_channels; ++c) {
            view.inputs[c] = static_cast<std::uint16_t>(
                view.is_paired && c % 2 == 1
                    ? (view.inputs[c - 1] + 1 + random_.below(inputs - 1)) % inputs
                    : random_.below(inputs));
        }
    }

    using Reading = std::array<float, view_channels>;

    /// The channels at a random position, for a gain of 1. Raises `largest` to their signals' size.
    Reading read(const SlidingView& view, const Placement& placement, const PreparedSeries& series,
                 double& largest) {
        const std::size_t position = random_.below(series.length());
        Reading reading{};
        for (std::size_t c = 0; c < view_channels; ++c) {
            const auto& units = series.units(view.inputs[c]);
            const float signal =
                static_cast<float>(channel_sum(view, c, placement, series, position)) *
                (view.is_relative ? units.relative : units.absolute) /
                static_cast<float>(placement.width);
            const float value = signal + (view.sees_mean() ? units.mean : 0);
            largest = std::max<double>({largest, std::abs(signal), std::abs(value)});
            reading[c] = view.is_flipped(c) ? -value : value;
        }
        return reading;
    }

    void gauge(SlidingView& view, bool is_anchored, bool is_coarse) {
        const auto placement_on = [&](const PreparedSeries& series) {
            return Placement(view, series.length(), views_.typical_length);
        };
        Reading anchor{};
        if (double ignored = 0; is_anchored) {
            const PreparedSeries& series = prepared_[random_.below(prepared_.size())];
            anchor = read(view, placement_on(series), series, ignored);
        }
        std::vector<double> gaps(prepared_.size());
        std::vector<double> sizes(prepared_.size());
        for (std::size_t i = 0; i < prepared_.size(); ++i) {
            const Placement placement = placement_on(prepared_[i]);
            for (std::size_t tried = 0; tried < gauging_positions; ++tried) {
                Reading reading = read(view, placement, prepared_[i], sizes[i]);
                for (std::size_t c = 0; c < view_channels; ++c) reading[c] -= anchor[c];
                const auto [low, high] = std::minmax_element(reading.begin(), reading.end());
                gaps[i] += (*high - *low) / (view_levels * gauging_positions);
            }
        }
        const double mean_gap =
            is_coarse ? series_settings::coarse_mean_gap : series_settings::mean_gap;
        const double gain = std::min({mean_gap / typical_magnitude(gaps, 0.1),
                                      largest_signal / 4.0 / typical_magnitude(sizes, 1), 1e12});
        view.gain = static_cast<float>(gain);
        const std::int32_t noise =
            is_coarse ? series_settings::coarse_offset_noise : series_settings::offset_noise;
        for (std::size_t c = 0; c < view_channels; ++c) {
            view.offsets[c] = static_cast<std::int16_t>(
                static_cast<std::int32_t>(random_.below(2 * noise + 1)) - noise -
                whole_within(anchor[c] * view.gain, static_cast<float>(largest_signal - noise)));
        }
    }

    /// Three in four read neighbouring places, and the others any five.
    FixedView fixed_view(std::size_t index) {
        const std::size_t places = profiles_[0].size();
        const std::size_t first = random_.below(places);
        const auto spacing = static_cast<std::size_t>(power(4, random_.uniform()));
        const auto& anchor = profiles_[random_.below(profiles_.size())];
        FixedView view{};
        std::vector<double> distances(profiles_.size());
        for (std::size_t c = 0; c < view_channels; ++c) {
            const std::size_t place =
                index % 4 == 3 ? random_.below(places) : (first + c * spacing) % places;
            for (std::size_t i = 0; i < distances.size(); ++i) distances[i] = profiles_[i][place];
            const double centre = quantile_of(distances, 0.5);
            for (double& distance : distances) distance = std::abs(distance - centre);
            view.places[c] = static_cast<std::uint32_t>(place);
            view.anchors[c] = anchor[place];
            view.gains[c] = static_cast<float>(series_settings::fixed_gain /
                                               (quantile_of(distances, 0.85) + 0.01));
        }
        return view;
    }

    Random random_;
    const Execution& execution_;
    SeriesViews views_;
    std::vector<PreparedSeries> prepared_;
    std::vector<std::vector<float>> profiles_;
    double phases_[7] = {};
};

} // namespace pydr::detail
