// Tries views and a schedule on a sample of the rows, by cross-validation.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "training.hpp"
#include "validation.hpp"

namespace pydr::detail {

struct Fold {
    static constexpr std::size_t count = 4;

    Fold(const RowList& rows, std::size_t number) {
        for (std::size_t i = 0; i < rows.size(); ++i)
            (i % count == number ? kept_out : learnt).push_back(rows[i]);
    }

    RowList learnt;
    RowList kept_out;
};

/// Where a method takes `worth`, it adds each view's worth to it, unless it is null.
class Trials {
public:
    /// Folds are tried until `enough` rows have been held out.
    Trials(const Examples& examples, std::size_t enough, const Execution& execution)
        : examples_(examples), enough_(enough), execution_(execution) {}

    /// Equal `random` gives equal folds.
    TrialFit cross_validate(const Views& views, Schedule schedule, RowList sample, Random random,
                            std::vector<double>* worth = nullptr) {
        random.shuffle(sample.data(), sample.size());
        HeldOut all(examples_.classes);
        for (std::size_t number = 0; number < Fold::count && all.size() < enough_; ++number) {
            all.append(hold_out(views, schedule, Fold(sample, number), random, worth));
        }
        return all.calibrate();
    }

    HeldOut hold_out(const Views& views, Schedule schedule, Fold fold, Random& random,
                     std::vector<double>* worth = nullptr) {
        start_afresh(views);
        train(views, weights_, examples_, fold.learnt, schedule, 0, schedule.epochs, random,
              execution_);
        Validation validation(views, weights_, examples_, std::move(fold.kept_out), execution_);
        HeldOut held(examples_.classes);
        validation.add_to(held);
        if (worth != nullptr) validation.add_worth(held, *worth);
        return held;
    }

private:
    void start_afresh(const Views& views) {
        if (weights_.cells() == views.count() * views.cells()) return weights_.clear();
        // The old table goes first, so that the two are never held at once.
        weights_ = {};
        weights_ = Weights(views, examples_.classes);
    }

    const Examples& examples_;
    std::size_t enough_;
    const Execution& execution_;
    Weights weights_;
};

} // namespace pydr::detail
