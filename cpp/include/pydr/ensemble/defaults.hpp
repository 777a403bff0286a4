// How large an ensemble the data wants, and how much training.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "../detail/parallel.hpp"

namespace pydr::detail {

/// What the defaults keep a model to: about 100 MB.
inline constexpr std::size_t usual_weights = std::size_t{1} << 24;

inline std::size_t default_views(std::uint64_t rows, std::size_t features, std::size_t classes) {
    // Few rows cost little, and gain most from the smoothing of many views.
    const std::size_t usual = rows < 5'000 && classes < 8     ? 256
                              : rows < 30'000 && classes < 16 ? 128
                                                              : 64;
    // Wide rows need more views to see most of their features.
    const std::size_t covering = features > 400 ? 256 : features > 100 ? 128 : 0;
    return std::max(usual, classes <= 64 ? covering : covering / 2);
}

inline std::size_t default_view_size(std::size_t views, std::size_t classes) {
    std::size_t size = 12;
    while (size > 6 && (views * classes << size) > usual_weights) --size;
    return size;
}

inline std::size_t default_epochs(std::uint64_t rows) {
    return rows < 25'000 ? 8 : rows < 1'000'000 ? 5 : 3;
}

/// The rows that trials can afford, where many views or classes make each dear.
inline std::size_t trial_rows(std::size_t lookups, std::size_t classes) {
    constexpr std::size_t usual_lines = 1408;
    const std::size_t cache_lines = lookups * divide_up(classes + 1, 16);
    return 12'000 * usual_lines / std::max(usual_lines, cache_lines);
}

} // namespace pydr::detail
