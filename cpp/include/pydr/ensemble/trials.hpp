// Tries views and a schedule on a sample of the rows, by cross-validation.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "training.hpp"
#include "validation.hpp"

namespace pydr::detail {

class Trials {
public:
    /// Folds are tried until `enough` rows have been held out.
    Trials(const Examples& examples, const RowList& sample, std::size_t enough,
           const Execution& execution)
        : examples_(examples), sample_(sample), enough_(enough), execution_(execution) {}

    /// Equal `random` gives equal folds. Each view's worth is added to `worth`, unless that is
    /// null.
    Calibration operator()(const Views& views, Schedule schedule, Random random,
                           std::vector<double>* worth = nullptr) {
        constexpr std::size_t folds = 4;
        RowList order = sample_;
        random.shuffle(order.data(), order.size());
        HeldOut all(examples_.classes);
        for (std::size_t fold = 0; fold < folds && all.size() < enough_; ++fold) {
            RowList learnt;
            RowList kept_out;
            for (std::size_t i = 0; i < order.size(); ++i)
                (i % folds == fold ? kept_out : learnt).push_back(order[i]);
            start_afresh(views);
            train(views, weights_, examples_, learnt, schedule, 0, schedule.epochs, random,
                  execution_);
            Validation validation(views, weights_, examples_, std::move(kept_out), execution_);
            HeldOut held(examples_.classes);
            validation.add_to(held);
            if (worth != nullptr) validation.add_worth(held, *worth);
            all.append(held);
        }
        return all.calibrate();
    }

private:
    void start_afresh(const Views& views) {
        if (weights_.cells() == views.count() * views.cells()) return weights_.clear();
        weights_ = {};
        weights_ = Weights(views, examples_.classes);
    }

    const Examples& examples_;
    const RowList& sample_;
    std::size_t enough_;
    const Execution& execution_;
    Weights weights_;
};

} // namespace pydr::detail
