// Checks a batch of labelled rows, before an ensemble changes at all.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "../../data/table.hpp"
#include "../../detail/random.hpp"
#include "../../detail/roster.hpp"
#include "../../learn/loss.hpp"
#include "../options.hpp"

namespace pydr::detail {

struct LabelledBatch {
    /// `roster` has the batch's classes, and `slots` their slots in label order. `row_weights` may
    /// be null.
    LabelledBatch(const Table& rows, const Targets& targets, const double* row_weights,
                  const Roster& roster, const std::vector<std::uint32_t>& slots,
                  const ClassWeights& class_weights, Random& random)
        : table(rows), classes(roster.size()), codes_(targets.codes), weights_(row_weights) {
        check_targets(rows, targets);
        if (rows.rows() > std::numeric_limits<RowNumber>::max()) {
            fail("Found ", rows.rows(),
                 " rows in one batch, past the limit of 2^32 - 1. Pass them to partial_fit in "
                 "parts.");
        }
        check_codes(targets);
        for (const Label& label : targets.labels) {
            const std::size_t column = roster.column_of(label);
            of_code_.push_back({roster.ids()[column], slots[column], class_weights.of(label) == 0});
        }
        order.reserve(rows.rows());
        for (RowNumber row = 0; row < rows.rows(); ++row) {
            check_weight(weight(row), "sample");
            if (weight(row) > 0 && !of_code_[codes_[row]].is_left_out) order.push_back(row);
        }
        if (row_weights != nullptr) {
            mean_weight = 0;
            for (const RowNumber row : order)
                mean_weight += weight(row) / static_cast<double>(order.size());
        }
        random.shuffle(order.data(), order.size());
    }

    [[nodiscard]] std::uint32_t slot(std::size_t row) const { return of_code_[codes_[row]].slot; }
    /// In the roster.
    [[nodiscard]] ClassId id(std::size_t row) const { return of_code_[codes_[row]].id; }
    [[nodiscard]] double weight(std::size_t row) const {
        return weights_ != nullptr ? weights_[row] : 1;
    }

    /// With `usual` as the weight that counts as 1.
    [[nodiscard]] float relative_weight(std::size_t row, double usual) const {
        return static_cast<float>(std::clamp(weight(row) / usual, 1e-12, 1e12));
    }

    [[nodiscard]] Truth truth(RowSpan rows, double usual_weight) const {
        Truth found(classes, rows.count);
        for (std::size_t i = 0; i < rows.count; ++i) {
            found.class_of_row[i] = slot(rows[i]);
            found.weights[i] = relative_weight(rows[i], usual_weight);
        }
        return found;
    }

    void check_some_weight() const {
        if (table.rows() == 0) fail("Found no rows to learn from. Pass at least one.");
        if (order.empty() || mean_weight == 0)
            fail("Every row's weight is zero. Give some rows a positive weight.");
    }

    Table table;
    std::size_t classes;
    /// The rows that have any weight, shuffled.
    RowList order;
    double mean_weight = 1;

private:
    struct BatchClass {
        ClassId id;
        std::uint32_t slot;
        bool is_left_out;
    };

    const std::vector<std::uint32_t>& codes_;
    std::vector<BatchClass> of_code_;
    const double* weights_;
};

} // namespace pydr::detail
