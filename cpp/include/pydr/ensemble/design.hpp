// Chooses an ensemble's views, step and calibration, by trials on a sample of the rows.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "breeding.hpp"
#include "defaults.hpp"
#include "options.hpp"
#include "trials.hpp"

namespace pydr::detail {

struct Blueprint {
    Views views;
    Schedule schedule;
    /// Known if the trials saw most of the rows.
    std::optional<TrialFit> calibration;
};

class Designer {
public:
    Designer(const Examples& examples, const EnsembleOptions& options, Outlook outlook,
             Random& random, const Execution& execution)
        : examples_(examples), outlook_(outlook), random_(random), execution_(execution),
          views_(options.views != 0
                     ? options.views
                     : default_views(outlook.rows, examples.rows.features(), examples.classes)),
          size_(options.view_size != 0 ? options.view_size
                                       : default_view_size(views_, examples.classes)),
          // A small ensemble is the best of a larger one.
          candidates_(std::max(views_, std::min({3 * views_, std::size_t{48},
                                                 usual_weights / examples.classes >> size_}))),
          affordable_(trial_rows(candidates_ * (size_ - 1), examples.classes)),
          trials_(examples, divide_up(affordable_, 6), execution) {
        check_table_size(views_, size_, examples.classes);
    }

    /// `rows` is in random order.
    Blueprint operator()(const RowList& rows) {
        const std::size_t epochs = default_epochs(outlook_.rows);
        const ColumnStudy study(examples_, rows, outlook_, execution_);
        const std::size_t classes = examples_.classes;
        if (outlook_.open_ended || classes < 2 || rows.size() < 12 ||
            affordable_ < std::min(rows.size(), 10 * classes)) {
            const Population untried(study, examples_.rows, rows, views_, size_,
                                     outlook_.open_ended, random_);
            return {untried.views(), {2 * brief.step, epochs}, std::nullopt};
        }

        const RowList sample(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(
                                                              std::min(rows.size(), affordable_)));
        const bool saw_most = 2 * sample.size() >= outlook_.rows;
        Blueprint chosen{choose_views(study, sample),
                         {brief.step, saw_most ? epochs : brief.epochs},
                         std::nullopt};
        Schedule& schedule = chosen.schedule;
        TrialFit calibration = choose_step(chosen.views, sample, schedule);
        if (saw_most) chosen.calibration = checked(std::move(calibration), sample, schedule);
        // Rows that wanted a small step are noisy, so more passes must not fit them any harder.
        if (schedule.step < brief.step)
            schedule.step *= static_cast<double>(schedule.epochs) / static_cast<double>(epochs);
        schedule.epochs = epochs;
        return chosen;
    }

private:
    static constexpr Schedule brief = {10, 3};

    /// Breeds the candidates down to the views, keeping more of each generation than of the last.
    Views choose_views(const ColumnStudy& study, const RowList& sample) {
        Population population(study, examples_.rows, sample, candidates_, size_, false, random_);
        const int generations = sample.size() < 300 ? 1 : 5;
        const double trust = std::min(1.0, std::sqrt(static_cast<double>(sample.size()) / 2000));
        for (int generation = 1; generation <= generations; ++generation) {
            std::vector<double> worth(candidates_);
            trials_.cross_validate(population.views(), brief, sample, Random(random_.next()),
                                   &worth);
            const double kept = 0.2 + 0.6 * generation / generations;
            population.breed(worth, generation < generations ? candidates_ : views_, kept, trust);
        }
        return population.views();
    }

    /// Tries smaller steps while they do better, which is early stopping, or else a larger one.
    TrialFit choose_step(const Views& views, const RowList& sample, Schedule& schedule) {
        const Random folds(random_.next());
        TrialFit best = trials_.cross_validate(views, schedule, sample, folds);
        const auto improves = [&](double factor) {
            TrialFit tried = trials_.cross_validate(
                views, {schedule.step * factor, schedule.epochs}, sample, folds);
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

    /// Among many features, some suit any few rows by chance, so trials on the rows that chose the
    /// views look too good. Then views are chosen again, without the rows that judge them.
    TrialFit checked(TrialFit calibration, const RowList& sample, Schedule schedule) {
        const std::size_t features = examples_.rows.features();
        if (features < 40 || sample.size() >= 5 * features) return calibration;
        HeldOut judged(examples_.classes);
        for (std::size_t number = 0; number < Fold::count && judged.size() < 150; ++number) {
            Fold fold(sample, number);
            const ColumnStudy study(examples_, fold.learnt, outlook_, execution_);
            const Views views = choose_views(study, fold.learnt);
            judged.append(trials_.hold_out(views, schedule, std::move(fold), random_));
        }
        TrialFit honest = judged.calibrate();
        return honest.sharpness < calibration.sharpness ? honest : calibration;
    }

    const Examples& examples_;
    Outlook outlook_;
    Random& random_;
    const Execution& execution_;
    std::size_t views_;
    std::size_t size_;
    std::size_t candidates_;
    std::size_t affordable_;
    Trials trials_;
};

} // namespace pydr::detail
