// The ensemble's sizes and rates. They were chosen by cross-validation on the training rows of
// public tables, and on generated ones.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "../../detail/parallel.hpp"
#include "../../kernels/views.hpp"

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

struct ViewShape {
    std::size_t count;
    std::size_t size;
};

/// For two classes that only large views can tell apart.
inline constexpr ViewShape views_alone = {128, 12};

/// A number of views or a size that is not 0 in `asked` is kept.
inline ViewShape large_views(ViewShape asked, std::uint64_t rows, std::size_t features, std::size_t classes, bool is_stream) {
    const bool is_small = rows < 3000;
    const bool is_tiny = rows < 200 && features < 8;
    // Wide rows need more views to see most of their features.
    const std::size_t covering = (features > 400 ? 256 : features > 100 ? 128 : 0) / (classes > 64 ? 2 : 1);
    const bool is_shuffled = classes == 2 && !is_stream;
    const std::size_t usual = is_shuffled ? (is_small ? TUNE(LV2S, 128) : TUNE(LV2, 64)) : classes >= 16 || rows >= 30'000 ? 64 : is_small && !is_tiny ? 192 : 128;
    ViewShape shape = {asked.count != 0 ? asked.count : std::max(usual, covering), asked.size};
    if (shape.size != 0) return shape;
    // Few rows cannot fill a large table.
    shape.size = is_shuffled || is_tiny ? shuffled_view_size : !is_small ? 12 : classes < 8 ? 10 : 9;
    while (shape.size > 6 && (shape.count * classes << shape.size) > usual_weights) --shape.size;
    return shape;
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
