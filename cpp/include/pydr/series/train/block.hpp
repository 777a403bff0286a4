// The standardised features of some examples, and their products with each other and with weights.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "../../detail/parallel.hpp"
#include "../../learn/grid.hpp"
#include "../encoder.hpp"
#include "../feature_rows.hpp"
#include "examples.hpp"
#include "settings.hpp"

namespace pydr::detail {

/// A standardised feature is its distance from its mean, times its gain.
struct Standardiser {
    Standardiser(const SeriesViews& views, const FeatureRows& rows, std::size_t count)
        : means(rows.features()), gains(rows.features(), 1) {
        static_assert(series_settings::most_exact_series * largest_feature * largest_feature <
                      1U << 31);
        const std::size_t features = rows.features();
        std::vector<std::int32_t> sums(features);
        std::vector<std::int32_t> squares(features);
        std::vector<std::int16_t> highest(features);
        for (std::size_t row = 0; row < count; ++row) {
            const std::int16_t* values = rows[row];
            for (std::size_t f = 0; f < features; ++f) {
                sums[f] += values[f];
                squares[f] += values[f] * values[f];
                highest[f] = std::max(highest[f], values[f]);
            }
        }
        const auto n = static_cast<std::int64_t>(count);
        std::vector<double> deviations(views.sliding_features());
        for (std::size_t f = 0; f < features; ++f)
            means[f] = static_cast<std::int16_t>((sums[f] + n / 2) / n);
        for (std::size_t f = 0; f < deviations.size(); ++f) {
            const std::int64_t scatter = n * squares[f] - std::int64_t{sums[f]} * sums[f];
            deviations[f] = std::sqrt(static_cast<double>(scatter)) / static_cast<double>(n);
        }
        set_sliding_gains(views, deviations);
        for (std::size_t f = 0; f < deviations.size(); ++f) {
            const int farthest = std::max({highest[f] - means[f], int{means[f]}, 1});
            gains[f] = std::min(gains[f], float{largest_feature} / static_cast<float>(farthest));
        }
    }

    void standardise(std::int16_t* values) const {
        const std::int16_t* centres = means.data();
        const float* factors = gains.data();
        for (std::size_t f = 0, end = means.size(); f < end; ++f) {
            const auto distance = static_cast<std::int16_t>(values[f] - centres[f]);
            const auto scaled =
                static_cast<std::int16_t>(static_cast<float>(distance) * factors[f]);
            values[f] = std::clamp<std::int16_t>(scaled, -largest_feature, largest_feature);
        }
    }

    std::vector<std::int16_t> means;
    /// Below 32, so that a scaled distance fits 16 bits.
    std::vector<float> gains;

private:
    void set_sliding_gains(const SeriesViews& views, const std::vector<double>& deviations) {
        namespace settings = series_settings;
        const auto mean_deviation = [&](std::size_t first, std::size_t count) {
            const double* start = deviations.data() + first;
            return std::accumulate(start, start + count, 0.0) / static_cast<double>(count);
        };
        const auto floor =
            static_cast<float>(settings::overall_deviation * mean_deviation(0, deviations.size()));
        std::size_t f = 0;
        for (const SlidingView& view : views.sliding) {
            // A view with more windows counts for more, but not in proportion.
            const double units = 48 / std::sqrt(std::sqrt(view.windows));
            for (std::size_t group = 0; group < std::size_t{2} * view.windows; ++group) {
                const auto shared =
                    static_cast<float>(settings::window_deviation * mean_deviation(f, view_sets));
                for (const std::size_t end = f + view_sets; f < end; ++f) {
                    const auto own = static_cast<float>(settings::own_deviation * deviations[f]);
                    gains[f] = static_cast<float>(units / std::max(own + shared + floor, 1.6F));
                }
            }
        }
    }
};

class SeriesBlock {
public:
    SeriesBlock(const SeriesViews& views, const SeriesExamples& examples, std::size_t capacity,
                const Execution& execution)
        : views_(views), examples_(examples), execution_(execution),
          rows_(capacity, views.features()) {}

    /// Takes these examples, and returns the scales that it found for them.
    Standardiser load_and_measure(std::vector<std::uint32_t> listed) {
        encode(std::move(listed), nullptr);
        Standardiser scales(views_, rows_, size());
        parallel_for(size(), size() * rows_.features() / 16, execution_,
                     [&](std::size_t row) { scales.standardise(rows_[row]); });
        return scales;
    }

    void load(std::vector<std::uint32_t> listed, const Standardiser& scales) {
        encode(std::move(listed), &scales);
    }

    [[nodiscard]] std::size_t size() const { return listed_.size(); }
    [[nodiscard]] const std::vector<std::uint32_t>& listed() const { return listed_; }

    /// The upper triangle of the rows' products with each other.
    [[nodiscard]] Grid gram(FeatureRange range) const {
        return products(rows_, size(), range, true);
    }

    /// `[output][row]`.
    [[nodiscard]] Grid votes(const FeatureRows& weights, FeatureRange range) const {
        return products(weights, weights.rows(), range, false);
    }

    /// Adds `factors[output][row]` times each row to `weights[output]`.
    void add_rows(const Grid& factors, FeatureRange range, Grid& weights) const {
        constexpr std::size_t columns = 256;
        constexpr std::size_t slab = 32;
        const std::size_t steps = size() * range.count / 64 * (4 + factors.lines());
        for_each_block(range.count, columns, steps / range.count, execution_, [&] {
            return [&, wide = Grid(slab, columns)](std::size_t offset, std::size_t width) mutable {
                for (std::size_t first = 0; first < size(); first += slab) {
                    const std::size_t depth = std::min(slab, size() - first);
                    for (std::size_t k = 0; k < depth; ++k)
                        std::copy_n(rows_[first + k] + range.first + offset, width, wide[k]);
                    arithmetic().add_product({factors.data() + first, factors.stride(), 1,
                                              wide.data(), wide.stride(),
                                              weights.data() + range.first + offset,
                                              weights.stride(), factors.lines(), depth, width});
                }
            };
        });
    }

private:
    void encode(std::vector<std::uint32_t> listed, const Standardiser* scales) {
        listed_ = std::move(listed);
        const std::size_t steps = size() * SeriesEncoder::steps(views_, views_.typical_length);
        for_each_task(size(), steps, execution_, [&] {
            return [&, encoder = SeriesEncoder(views_)](std::size_t row) mutable {
                encoder(examples_.series(listed_[row]), rows_[row]);
                if (scales != nullptr) scales->standardise(rows_[row]);
            };
        });
    }

    [[nodiscard]] Grid products(const FeatureRows& left, std::size_t height, FeatureRange range,
                                bool is_symmetric) const {
        constexpr std::size_t tile = 32;
        Grid result(height, size());
        const std::size_t across = divide_up(size(), tile);
        const std::size_t steps = height * size() * range.count / 1024;
        parallel_for(divide_up(height, tile) * across, steps, execution_, [&](std::size_t task) {
            const std::size_t top = task / across * tile;
            const std::size_t first = task % across * tile;
            if (is_symmetric && first < top) return;
            const std::size_t lines = std::min(tile, height - top);
            const std::size_t width = std::min(tile, size() - first);
            std::int64_t sums[tile][tile] = {};
            series_kernels().add_dots({left[top] + range.first, left.stride(),
                                       rows_[first] + range.first, rows_.stride(), sums[0], tile,
                                       lines, width, range.count});
            for (std::size_t i = 0; i < lines; ++i) {
                for (std::size_t j = 0; j < width; ++j)
                    result[top + i][first + j] = static_cast<float>(sums[i][j]);
            }
        });
        return result;
    }

    const SeriesViews& views_;
    const SeriesExamples& examples_;
    const Execution& execution_;
    std::vector<std::uint32_t> listed_;
    FeatureRows rows_;
};

} // namespace pydr::detail
