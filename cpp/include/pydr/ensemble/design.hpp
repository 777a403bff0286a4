// The defaults: how large an ensemble the data wants, which views, and how to train them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "breeding.hpp"
#include "options.hpp"
#include "trials.hpp"

namespace pydr::detail {

struct Design {
    Views views;
    Schedule schedule;
    /// Known if the trials saw most of the rows.
    std::optional<Calibration> calibration;
};

/// What the defaults keep a model to: about 100 MB.
inline constexpr std::size_t usual_weights = std::size_t{1} << 24;
inline constexpr Schedule trial_schedule = {10, 3};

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

/// Breeds the population down to `views`, keeping more of each generation than of the last.
inline void choose_views(Population& population, Trials& trials, std::size_t views,
                         std::size_t rows, Random& random) {
    const int generations = rows < 300 ? 1 : 5;
    const double trust = std::min(1.0, std::sqrt(static_cast<double>(rows) / 2000));
    for (int generation = 1; generation <= generations; ++generation) {
        const Views tried = population.views();
        std::vector<double> worth(tried.count());
        trials(tried, trial_schedule, Random(random.next()), &worth);
        const double kept = 0.2 + 0.6 * generation / generations;
        population.breed(worth, generation < generations ? tried.count() : views, kept, trust);
    }
}

/// Tries smaller steps while they do better, which is early stopping, or else a larger one.
inline Calibration choose_step(const Views& views, Trials& trials, Schedule& schedule,
                               const Random& folds) {
    Calibration best = trials(views, schedule, folds);
    const auto improves = [&](double factor) {
        Calibration tried = trials(views, {schedule.step * factor, schedule.epochs}, folds);
        if (tried.loss >= best.loss) return false;
        best = std::move(tried);
        schedule.step *= factor;
        return true;
    };
    int cuts = 0;
    while (cuts < 3 && improves(1.0 / 3)) ++cuts;
    if (cuts == 0) improves(3);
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
    const std::size_t epochs = default_epochs(outlook.rows);
    const ColumnStudy study(examples, rows, outlook, execution);

    // A small ensemble is the best of a larger one.
    const std::size_t candidates =
        std::max(views, std::min({3 * views, std::size_t{48}, usual_weights / classes >> size}));
    const std::size_t affordable = trial_rows(candidates * (size - 1), classes);
    const bool tries = !outlook.open_ended && classes > 1 && rows.size() >= 12 &&
                       affordable >= std::min(rows.size(), 10 * classes);
    if (!tries) {
        const Population untried(study, examples.rows, rows, views, size, outlook.open_ended,
                                 random);
        return {untried.views(), {2 * trial_schedule.step, epochs}, std::nullopt};
    }

    const RowList sample(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(
                                                          std::min(rows.size(), affordable)));
    Trials trials(examples, sample, divide_up(affordable, 6), execution);
    Population population(study, examples.rows, sample, candidates, size, false, random);
    choose_views(population, trials, views, sample.size(), random);

    const bool saw_most = 2 * sample.size() >= outlook.rows;
    Design chosen{population.views(),
                  {trial_schedule.step, saw_most ? epochs : trial_schedule.epochs},
                  std::nullopt};
    Calibration calibration =
        choose_step(chosen.views, trials, chosen.schedule, Random(random.next()));
    if (saw_most) chosen.calibration = std::move(calibration);
    // Rows that wanted a small step are noisy, so more passes must not fit them any harder.
    if (chosen.schedule.step < trial_schedule.step) {
        chosen.schedule.step *=
            static_cast<double>(chosen.schedule.epochs) / static_cast<double>(epochs);
    }
    chosen.schedule.epochs = epochs;
    return chosen;
}

} // namespace pydr::detail
