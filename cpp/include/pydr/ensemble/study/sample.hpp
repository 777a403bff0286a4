// The rows that a fit searches on, and the folds that judge what it finds.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "../../learn/calibration.hpp"
#include "../settings.hpp"
#include "copies.hpp"

namespace pydr::detail {

/// Some rows' logits, from those of all.
inline Grid columns_of(const Grid& logits, RowSpan rows) {
    Grid some(logits.lines(), rows.count);
    for (std::size_t output = 0; output < some.lines(); ++output) {
        for (std::size_t i = 0; i < rows.count; ++i) some[output][i] = logits[output][rows[i]];
    }
    return some;
}

/// A part of a model is trained once without each judged fold, and once on all rows.
class Sample {
public:
    /// Training without this is training on all rows.
    static constexpr std::size_t no_fold = 255;

    /// `chosen` is in random order, and `known` has its classes and weights.
    Sample(const Table& whole, RowSpan chosen, Truth known)
        : table(whole), truth(0, 0), held_truth(0, 0) {
        merge_copies(table, chosen, known);
        RowList places;
        for (RowNumber i = 0; i < chosen.count; ++i) {
            if (known.weights[i] == 0) continue;
            places.push_back(i);
            rows.push_back(static_cast<RowNumber>(chosen[i]));
        }
        truth = subset(known, places);
        const double usual = truth.total_weight() / static_cast<double>(size());
        for (float& weight : truth.weights) weight = static_cast<float>(weight / usual);
        priors = truth.prior_logits();
        deal_folds();
    }

    [[nodiscard]] std::size_t size() const { return rows.size(); }
    [[nodiscard]] std::size_t classes() const { return truth.classes; }
    [[nodiscard]] std::size_t outputs() const { return truth.outputs(); }

    /// For the first `count` rows, with no weight on the fold's.
    [[nodiscard]] Truth without(std::size_t fold, std::size_t count = ~std::size_t{0}) const {
        Truth learnt(classes(), std::min(count, size()));
        for (std::size_t row = 0; row < learnt.rows; ++row) {
            learnt.class_of_row[row] = truth.class_of_row[row];
            learnt.weights[row] = is_learnt(row, fold) ? truth.weights[row] : 0;
        }
        return learnt;
    }

    [[nodiscard]] bool is_learnt(std::size_t row, std::size_t fold) const {
        return fold_of_row[row] != fold;
    }

    /// Among the first `count` folds, the one whose training has not learnt the row, or else the
    /// first.
    [[nodiscard]] std::size_t fold_without(std::size_t row, std::size_t count) const {
        return fold_of_row[row] < count ? fold_of_row[row] : 0;
    }

    /// The places in `held` of a fold's rows.
    [[nodiscard]] RowSpan held_by(std::size_t fold) const {
        return {held_starts_[fold], held_starts_[fold + 1] - held_starts_[fold], held.data()};
    }

    [[nodiscard]] Grid prior_logits(std::size_t count) const {
        Grid logits(outputs(), count);
        for (std::size_t output = 0; output < outputs(); ++output)
            std::fill_n(logits[output], count, priors[output]);
        return logits;
    }

    /// Copies a fold's rows from logits of all rows to those of the held ones, less the priors.
    void collect(std::size_t fold, const Grid& logits, Grid& held_logits) const {
        const RowSpan span = held_by(fold);
        for (std::size_t output = 0; output < outputs(); ++output) {
            for (std::size_t i = 0; i < span.count; ++i)
                held_logits[output][span.first + i] = logits[output][span[i]] - priors[output];
        }
    }

    [[nodiscard]] Calibration calibrate(const Grid& held_logits) const {
        return Calibrator({&held_logits}, held_truth, priors)({1}, {0.1});
    }

    static Truth subset(const Truth& all, const RowList& places) {
        Truth some(all.classes, places.size());
        for (std::size_t i = 0; i < places.size(); ++i) {
            some.class_of_row[i] = all.class_of_row[places[i]];
            some.weights[i] = all.weights[places[i]];
        }
        return some;
    }

    Table table;
    /// The table's rows. Everything else numbers rows by their place here.
    RowList rows;
    Truth truth;
    std::vector<float> priors;

    std::size_t folds = 0;
    /// The first so many folds judge. 0 if the rows are too few.
    std::size_t judged = 0;
    /// `folds` for a row that no fold has.
    std::vector<std::uint8_t> fold_of_row;
    /// The judged folds' rows, fold by fold.
    RowList held;
    Truth held_truth;

private:
    /// A fold's number, and the one after the last, fit a byte below `no_fold`.
    static constexpr std::size_t most_folds = 200;

    /// Each fold gets its share of every class. A class's only row is never held out.
    void deal_folds() {
        std::vector<std::size_t> counts(classes());
        for (std::size_t row = 0; row < size(); ++row) ++counts[truth.class_of_row[row]];
        const std::size_t minority = size() - *std::max_element(counts.begin(), counts.end());
        const std::size_t affordable = settings::most_held_rows(outputs());
        folds = std::clamp(divide_up(size(), affordable), settings::least_folds(size(), minority),
                           most_folds);
        std::vector<std::size_t> next(classes());
        std::exclusive_scan(counts.begin(), counts.end(), next.begin(), std::size_t{0});
        for (std::size_t row = 0; row < size(); ++row) {
            const std::size_t c = truth.class_of_row[row];
            fold_of_row.push_back(
                static_cast<std::uint8_t>(counts[c] > 1 ? next[c]++ % folds : folds));
        }
        const auto wants_more = [&] {
            return held.size() < settings::held_rows ||
                   minority * judged < settings::held_minority_rows * folds;
        };
        for (; minority > 0 && judged < folds && wants_more() && held.size() < affordable;
             ++judged) {
            for (RowNumber row = 0; row < size(); ++row) {
                if (fold_of_row[row] == judged) held.push_back(row);
            }
            held_starts_.push_back(held.size());
        }
        if (held.size() < settings::least_held_rows) {
            judged = 0;
            held.clear();
        }
        held_truth = subset(truth, held);
    }

    std::vector<std::size_t> held_starts_ = {0};
};

} // namespace pydr::detail
