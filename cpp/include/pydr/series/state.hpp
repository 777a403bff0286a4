// What a series classifier holds: its options, its classes and its predictor.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "../class_weights.hpp"
#include "../description.hpp"
#include "../detail/roster.hpp"
#include "../limits.hpp"
#include "predictor.hpp"

namespace pydr {

struct SeriesOptions {
    /// The sliding views, or 0 to suit the channels. Time and memory are in proportion to it.
    std::size_t views = 0;
    std::uint64_t seed = 0;
    ClassWeights class_weights = {};
};

namespace detail {

struct SeriesState {
    SeriesState(std::size_t channel_count, SeriesOptions chosen)
        : channels(channel_count), options(std::move(chosen)) {
        if (channels == 0 || channels > max_features) {
            fail("The series have ", channels, " channels. Pass from 1 to ", max_features,
                 ", with time as the last axis.");
        }
        if (options.views > max_views)
            fail("Asked for ", options.views, " views, past the limit of ", max_views,
                 ". Use fewer.");
        for (const auto& entry : options.class_weights.by_label)
            check_weight(entry.second, "class");
    }

    /// A description names the channels.
    [[nodiscard]] std::size_t features() const { return channels; }
    [[nodiscard]] std::size_t bytes() const { return predictor.bytes(); }

    void check_fitted() const {
        if (total_rows == 0) fail("The model holds no series. Call fit first.");
    }

    std::size_t channels;
    SeriesOptions options;
    Description description;
    Roster roster;
    std::uint64_t total_rows = 0;
    SeriesPredictor predictor;
};

} // namespace detail
} // namespace pydr
