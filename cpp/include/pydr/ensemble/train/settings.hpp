// The ensemble's sizes and rates. They were chosen by cross-validation on the training rows of
// public tables, and on generated ones.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "../../detail/parallel.hpp"

#define TUNE(name, value)                                                                          \
    ([] {                                                                                          \
        static const double v = std::getenv(#name) ? std::atof(std::getenv(#name)) : (value);      \
        return v;                                                                                  \
    }())

namespace pydr::detail::settings {

// The sample.

/// The rows that one fit searches on. It learns any others in rounds.
inline std::size_t sample_rows(std::size_t features) {
    return std::clamp<std::size_t>((std::size_t{16} << 20) / features, 10'000, 1'000'000);
}

/// Folds are judged until so many rows have been held out, and so many outside the largest class.
inline constexpr std::size_t held_rows = 2500;
inline constexpr std::size_t held_minority_rows = 400;
/// With fewer held-out rows than this, nothing can be judged.
inline constexpr std::size_t least_held_rows = 8;
/// The views of a sparse table read only so many of its columns.
inline constexpr std::size_t sparse_features = 192;

// Choosing among the parts of a model.

/// A part must lower the log of the loss by this much for each factor of e that it adds to the
/// time to classify.
inline double price_of_time() { return TUNE(PRICE, 0.003); }
/// A loss is taken to be this much larger, so that gains near perfection count for less.
inline constexpr double loss_floor = 0.01;

// Small views.

inline std::size_t most_small_views(std::size_t outputs) {
    return outputs == 1 ? TUNE(SV2, 800) : outputs <= 20 ? TUNE(SVM, 2400) / (outputs + 1) : 0;
}

/// Updates cannot change small views, so a stream gets none unless its first batch has so many
/// rows.
inline constexpr std::size_t rows_to_fit_a_stream = 5000;

/// A stream is not fitted again once it has been on so many rows, or on rows of so many bytes.
inline constexpr std::uint64_t settled_stream_rows = 8000;
inline constexpr std::size_t early_bytes = std::size_t{32} << 20;
/// The rows that a stream is expected to bring.
inline constexpr std::uint64_t stream_rows = 100'000;

// Large views.

/// What the defaults keep the large views' weights to: about 100 MB.
inline constexpr std::size_t usual_weights = std::size_t{1} << 24;

inline std::size_t large_views(std::uint64_t rows, std::size_t features, std::size_t classes) {
    if (classes == 2) return features > 100 || rows < 1000 ? 64 : 32;
    // Wide rows need more views to see most of their features.
    const std::size_t covering = features > 400 ? 256 : features > 100 ? 128 : 0;
    const std::size_t usual = classes >= 16 || rows >= 30'000 ? 64 : rows < 3000 ? 192 : 128;
    return std::max(usual, classes <= 64 ? covering : covering / 2);
}

inline constexpr std::size_t large_views_alone = 128;

inline std::size_t large_view_size(std::uint64_t rows, std::size_t features, std::size_t views,
                                   std::size_t classes) {
    // Few rows cannot fill a large table, unless there are many features to put in order.
    const bool is_small = rows < 3000 && (classes > 2 || features < 24);
    std::size_t size = !is_small ? 12 : rows < 200 && features < 8 ? 8 : 10;
    while (size > 6 && (views * classes << size) > usual_weights) --size;
    if (is_small && size == 10 && views > 64 && classes > 7) --size;
    return size;
}

inline std::size_t epochs(std::uint64_t rows) {
    return rows < 25'000 ? 8 : rows < 1'000'000 ? 5 : 3;
}

/// The rows that breeding can afford, where many views or classes make each dear.
inline std::size_t trial_rows(std::size_t lookups, std::size_t classes) {
    constexpr std::size_t usual_lines = 1408;
    const std::size_t cache_lines = lookups * divide_up(classes + 1, 16);
    return 12'000 * usual_lines / std::max(usual_lines, cache_lines);
}

} // namespace pydr::detail::settings
