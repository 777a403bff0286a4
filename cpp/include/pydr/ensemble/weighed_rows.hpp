// Checks a batch of labelled rows and weighs them, before an ensemble changes at all.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "../detail/random.hpp"
#include "../detail/roster.hpp"
#include "examples.hpp"
#include "options.hpp"

namespace pydr::detail {

struct WeighedRows {
    /// `roster` has the batch's classes, and its rows too if `counted`. `row_weights` may be null.
    WeighedRows(const Matrix& rows, const Targets& targets, const double* row_weights,
                const Roster& roster, const ClassWeights& class_weights, bool counted,
                Random& random)
        : examples{rows, roster.size(), std::vector<std::uint32_t>(targets.rows()), {}} {
        check_targets(rows, targets);
        if (rows.rows() > std::numeric_limits<RowNumber>::max()) {
            fail("Found ", rows.rows(),
                 " rows in one batch, past the limit of 2^32 - 1. Pass them to partial_fit in "
                 "parts.");
        }
        const auto batch_rows = rows_by_label(targets);
        std::vector<std::uint32_t> columns;
        for (const Label& label : targets.labels)
            columns.push_back(static_cast<std::uint32_t>(roster.column_of(label)));
        for (std::size_t row = 0; row < rows.rows(); ++row)
            examples.columns[row] = columns[targets.codes[row]];

        if (row_weights != nullptr || class_weights.balanced || !class_weights.by_label.empty()) {
            auto class_rows = roster.rows_by_column();
            for (std::size_t i = 0; !counted && i < columns.size(); ++i)
                class_rows[columns[i]] += batch_rows[i];
            factors_ = class_factors(class_weights, *roster.classes(), class_rows);
            row_weights_ = row_weights;
        }
        order.reserve(rows.rows());
        for (RowNumber row = 0; row < rows.rows(); ++row) {
            if (row_weights != nullptr) check_weight(row_weights[row], "sample");
            check_weight(weight(row), "sample times class");
            if (weight(row) > 0) order.push_back(row);
        }
        if (!factors_.empty()) {
            mean_weight = 0;
            for (const RowNumber row : order)
                mean_weight += weight(row) / static_cast<double>(order.size());
        }
        random.shuffle(order.data(), order.size());
    }

    /// Makes `usual` the weight that counts as 1.
    void scale_weights(double usual) {
        if (factors_.empty() && usual == 1) return;
        examples.weights.resize(examples.columns.size());
        for (const RowNumber row : order)
            examples.weights[row] =
                static_cast<float>(std::clamp(weight(row) / usual, 1e-12, 1e12));
    }

    Examples examples;
    /// The rows that have any weight, shuffled.
    RowList order;
    double mean_weight = 1;

private:
    [[nodiscard]] double weight(RowNumber row) const {
        if (factors_.empty()) return 1;
        return factors_[examples.columns[row]] * (row_weights_ != nullptr ? row_weights_[row] : 1);
    }

    std::vector<double> factors_;
    const double* row_weights_ = nullptr;
};

} // namespace pydr::detail
