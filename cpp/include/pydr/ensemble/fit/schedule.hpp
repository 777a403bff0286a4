// The one schedule by which `fit`, large files and clusters all train.
//
// A model is searched for on a sample. If there are more rows, it then learns all of them in
// rounds. A few are held back from the rounds until the step has fallen to nothing, so that they
// calibrate the final weights, and are then learnt with a step too small to undo that.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../settings.hpp"

namespace pydr {

/// Rows are in random order, and the sample is the first of them.
struct Round {
    /// Its rows, as shares of all.
    double first = 0;
    double last = 1;
    /// How far the training has come, from 0 to 1, at its start and its end.
    double start = 0;
    double stop = 1;
    /// Whether it calibrates on its rows before it learns them. It then needs them in one place.
    bool calibrates = false;
    /// Whether no round or search has seen its rows yet.
    bool is_first_sight = false;
};

/// The rows that a search is worth making on, if they can be brought together.
inline std::size_t sample_rows(std::size_t features) {
    return detail::settings::sample_rows(features);
}

/// The rounds that follow a search on `sampled` of `rows`, with each pass cut into `parts`.
inline std::vector<Round> plan_rounds(std::uint64_t rows, std::uint64_t sampled,
                                      std::size_t parts) {
    std::vector<Round> rounds;
    if (sampled >= rows) return rounds;
    const auto all = static_cast<double>(rows);
    const double learnt =
        1 - std::min({50'000.0, all / 20, (all - static_cast<double>(sampled)) / 2}) / all;
    const std::size_t passes = rows < 200'000 ? 3 : 2;
    parts = std::max<std::size_t>(parts, 1);
    // The sample has just been learnt, so the first pass leaves it out.
    for (std::size_t number = 0; number < passes * parts; ++number) {
        const double from = number < parts ? static_cast<double>(sampled) / all : 0;
        const auto place = [&](std::size_t part) {
            return from + (learnt - from) * static_cast<double>(part) / static_cast<double>(parts);
        };
        const auto progress = [&](std::size_t done) {
            return static_cast<double>(done) / static_cast<double>(passes * parts);
        };
        rounds.push_back({place(number % parts), place(number % parts + 1), progress(number),
                          progress(number + 1), false, number < parts});
    }
    rounds.push_back({learnt, 1, 1, 1, true, true});
    return rounds;
}

} // namespace pydr
