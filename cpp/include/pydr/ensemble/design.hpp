// The defaults: how large an ensemble the data wants, which views, and how to train them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "options.hpp"
#include "search.hpp"

namespace pydr::detail {

struct Design {
    Views views;
    Schedule schedule;
    /// Known if the search saw most of the rows.
    std::optional<double> sharpness;
};

/// The rows that an ensemble is to be designed for.
struct Outlook {
    std::uint64_t rows;
    /// Whether the rows at hand are too few or too alike to speak for them.
    bool open_ended;
};

inline std::size_t default_views(std::uint64_t rows, std::size_t features, std::size_t classes) {
    // Few rows cost little, and gain most from the smoothing of many views.
    const std::size_t usual = rows < 10'000 && classes <= 16 ? 128 : 64;
    // Wide rows need more views to see most of their features.
    const std::size_t covering = features > 400 ? 256 : features > 100 ? 128 : 0;
    return std::max(usual, classes <= 64 ? covering : covering / 2);
}

inline std::size_t default_view_size(std::size_t views, std::size_t classes) {
    constexpr std::size_t usual_weights = std::size_t{1} << 25;
    std::size_t size = 12;
    while (size > 6 && (views * classes << size) > usual_weights) --size;
    return size;
}

inline std::size_t default_epochs(std::uint64_t rows) {
    return rows < 50'000 ? 8 : rows < 1'000'000 ? 5 : 3;
}

/// The rows that the search can afford, where many views or classes make each dear.
inline std::size_t search_rows(std::size_t lookups, std::size_t classes) {
    const std::size_t cache_lines = lookups * divide_up(classes + 1, 16);
    return 12'000 * std::size_t{4096} / std::max<std::size_t>(4096, cache_lines);
}

/// Tries smaller steps while they do better, which is early stopping, or else larger ones.
inline HeldOut::Fit choose_step(Search& search, Schedule& schedule, const Random& folds) {
    HeldOut::Fit best = search.try_out(schedule, false, folds).fit;
    const double start = schedule.step;
    for (const double factor : {1 / 3., 3.}) {
        for (int tries = factor < 1 ? 2 : 1; tries > 0; --tries) {
            const auto fit =
                search.try_out({schedule.step * factor, schedule.epochs}, false, folds).fit;
            if (fit.loss >= best.loss * (factor < 1 ? 1. : 1.)) break;
            best = fit;
            schedule.step *= factor;
        }
        if (schedule.step != start) break;
    }
    return best;
}

/// `rows` is in random order.
inline Design design(const Examples& examples, const RowList& rows, const EnsembleOptions& options,
                     Outlook outlook, Random& random, const Execution& execution) {
    const std::size_t classes = examples.classes;
    const std::size_t views = options.views != 0
                                  ? options.views
                                  : default_views(outlook.rows, examples.rows.features(), classes);
    const std::size_t size =
        options.view_size != 0 ? options.view_size : default_view_size(views, classes);
    check_table_size(views, size, classes);

    // A small ensemble is the best of a larger one.
    const std::size_t candidates = std::max(views, std::min<std::size_t>(3 * views, 48));
    const std::size_t sampled =
        std::min(rows.size(), search_rows(candidates * (size - 1), classes));
    const bool searches = !outlook.open_ended && classes > 1 &&
                          sampled >= (sampled < rows.size() ? 10 * classes : 12);
    const ColumnStudy study(examples, rows, outlook.open_ended, execution);
    const auto sample_end =
        rows.begin() +
        static_cast<std::ptrdiff_t>(searches ? sampled : std::min<std::size_t>(rows.size(), 1000));
    Search search(study, examples, {rows.begin(), sample_end}, searches ? candidates : views, size,
                  outlook.open_ended, random, execution);
    Schedule schedule{10., default_epochs(outlook.rows)};
    if (!searches) return {search.views(), {2 * schedule.step, schedule.epochs}, std::nullopt};

    const int generations = sampled < 300 ? 2 : 5;
    for (int left = generations; left > 0; --left) {
        const auto trial = search.try_out({10., size_t(3)}, true, Random(random.next()));
        search.breed(trial.worth, left > 1 ? candidates : views);
    }
    Schedule tried{schedule.step, sampled * 2 < rows.size() ? 3 : schedule.epochs};
    const HeldOut::Fit fit = choose_step(search, tried, Random(random.next()));
    schedule.step = tried.step;
    if (sampled * 2 >= outlook.rows) return {search.views(), schedule, fit.sharpness * 1.};
    return {search.views(), schedule, std::nullopt};
}

} // namespace pydr::detail
