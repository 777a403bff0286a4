// Shares a class's score among a series' samples.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "plain.hpp"
#include "predictor.hpp"

namespace pydr::detail {

/// A feature's votes go to the positions at which its set occurs, and the votes that its mean would
/// get are taken evenly from its window. A position's share goes to the samples under the view.
class SeriesAttribution {
public:
    /// Explains `class_index`'s logit less the mean of all.
    SeriesAttribution(const SeriesPredictor& model, std::size_t classes, std::size_t class_index)
        : model_(model), weights_(model.means.size()) {
        for (std::size_t output = 0; output < model.outputs(); ++output) {
            const bool is_own = output + classes - model.outputs() == class_index;
            const double share =
                ((is_own ? 1 : 0) - 1 / static_cast<double>(classes)) * model.logit_per_vote;
            for (std::size_t f = 0; f < weights_.size(); ++f)
                weights_[f] += share * model.weights[output][f];
            base_ += share * static_cast<double>(model.base_votes(output));
        }
    }

    [[nodiscard]] double base() const { return base_; }

    /// `parts[input * length + sample]`, which add up to the score less the base.
    [[nodiscard]] std::vector<double> parts(const PreparedSeries& series,
                                            const std::int16_t* features) const {
        const SeriesViews& views = model_.views;
        Changes changes{series.length(),
                        std::vector<double>(views.inputs.size() * series.length())};
        std::size_t feature = 0;
        for (const SlidingView& view : views.sliding) {
            add_sliding(view, series, features, feature, changes);
            feature += view.windows * window_features;
        }
        for (const FixedView& view : views.fixed) {
            double part = 0;
            for (const std::size_t end = feature + view_sets; feature < end; ++feature)
                part += weights_[feature] * (features[feature] - model_.means[feature]);
            for (const std::uint32_t place : view.places) {
                const auto [first, width] =
                    series.profile_box(place % views.profile_points, views.profile_points);
                changes.spread(place / views.profile_points, first, first + width,
                               part / view_channels);
            }
        }
        std::vector<double> parts(views.inputs.size() * series.given_length());
        for (std::size_t input = 0; input < views.inputs.size(); ++input) {
            double part = 0;
            for (std::size_t t = 0; t < series.length(); ++t) {
                part += changes.values[input * series.length() + t];
                parts[input * series.given_length() + series.given_sample(t)] += part;
            }
        }
        return parts;
    }

private:
    /// How each sample's part differs from the one before.
    struct Changes {
        void spread(std::size_t input, std::size_t first, std::size_t end, double part) {
            const double each = part / static_cast<double>(end - first);
            values[input * length + first] += each;
            if (end < length) values[input * length + end] -= each;
        }
        std::size_t length;
        std::vector<double> values;
    };

    void add_sliding(const SlidingView& view, const PreparedSeries& series,
                     const std::int16_t* features, std::size_t feature, Changes& changes) const {
        const Placement placement(view, series.length(), model_.views.typical_length);
        const Windows windows(view.windows, series.length());
        const auto positions = levels_by_position(view, placement, series);
        std::vector<double> parts(series.length());
        for (std::size_t window = 0; window < windows.count; ++window) {
            const auto totals = window_totals(positions, windows, window);
            const std::size_t first = windows.cuts[window];
            const std::size_t end = windows.cuts[window + 2];
            double rates[window_features];
            double expected = 0;
            for (std::size_t i = 0; i < window_features; ++i, ++feature) {
                rates[i] = weights_[feature] * features[feature] / std::max(totals[i], 1);
                expected +=
                    weights_[feature] * model_.means[feature] / static_cast<double>(end - first);
            }
            for (std::size_t t = first; t < end; ++t) {
                parts[t] -= expected;
                for (std::size_t level = 0; level < view_levels; ++level) {
                    const std::size_t set = positions[t].sets[level];
                    parts[t] += rates[set] + rates[view_sets + set] * positions[t].gaps[level];
                }
            }
        }
        for (std::size_t t = 0; t < parts.size(); ++t) {
            const std::size_t first = t - std::min(t, placement.before);
            const std::size_t end = std::min(t + placement.span - placement.before, parts.size());
            for (const std::size_t input : view.inputs)
                changes.spread(input, first, end, parts[t] / view_channels);
        }
    }

    const SeriesPredictor& model_;
    /// Logits for each unit of a feature.
    std::vector<double> weights_;
    double base_ = 0;
};

} // namespace pydr::detail
