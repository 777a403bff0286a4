// A classifier's counts and classes, changed together.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "../description.hpp"
#include "../detail/roster.hpp"
#include "combining.hpp"
#include "learning.hpp"
#include "set_counts.hpp"

namespace pydr::detail {

struct ClassifierState {
    explicit ClassifierState(std::size_t features) : counts(features) {}

    [[nodiscard]] std::size_t features() const { return counts.features; }
    [[nodiscard]] std::size_t bytes() const { return counts.bytes(); }
    [[nodiscard]] ModelSize size_with(std::uint64_t more_rows) const {
        return {total_rows + more_rows, roster.id_limit(), counts.witnesses.size()};
    }

    void learn(const Matrix& rows, const Targets& targets, const Execution& execution) {
        check_features(rows, counts.features);
        check_targets(rows, targets);
        admit(targets, rows_by_label(targets), [&](const std::vector<ClassId>& ids) {
            learn({rows, targets.codes.data(), ids.data()}, execution);
        });
    }

    /// The rows' classes are in the roster, and their rows stay within the limit.
    void learn(const LabelledRows& labelled, const Execution& execution) {
        Learner(counts, labelled, total_rows, roster.id_limit())
            .run(execution, [&](std::size_t first, std::size_t count) {
                for (std::size_t row = first; row < first + count; ++row) {
                    roster.rows(labelled.id(row)) += labelled.count(row);
                    total_rows += labelled.count(row);
                }
            });
    }

    void merge(const ClassifierState& other, const std::string& label_type,
               const Execution& execution) {
        check_same_columns(other);
        Targets targets = other.roster.as_targets();
        targets.type =
            label_type.empty() && roster.size() == 0 ? other.roster.classes()->type : label_type;
        const auto rows = other.roster.rows_by_column();
        admit(targets, rows, [&](const std::vector<ClassId>& ids) {
            std::vector<ClassId> ours(other.roster.id_limit());
            for (std::size_t i = 0; i < ids.size(); ++i) ours[other.roster.ids()[i]] = ids[i];
            if (counts.is_wide()) {
                learn(other.counts.rankings(execution).labelled(counts.features, ours), execution);
                return;
            }
            add_narrow(counts, other.counts, ours, size_with(other.total_rows), execution);
            for (std::size_t i = 0; i < ids.size(); ++i) roster.rows(ids[i]) += rows[i];
            total_rows += other.total_rows;
        });
    }

    void forget(const Matrix& rows, const Targets& targets, const Execution& execution) {
        check_features(rows, counts.features);
        check_targets(rows, targets);
        const auto ids = roster.ids_of(targets.labels);
        const auto removed_rows = rows_by_label(targets);
        Roster left = roster;
        for (std::size_t i = 0; i < ids.size(); ++i) {
            if (left.rows(ids[i]) < removed_rows[i]) refuse_to_forget();
            left.rows(ids[i]) -= removed_rows[i];
        }
        left = left.without_empty();

        // Counting the rows first shows whether all can go before any does.
        const LabelledRows labelled = {rows, targets.codes.data(), ids.data()};
        SetCounts removed(counts.features, counts.is_wide());
        Learner(removed, labelled, 0, roster.id_limit())
            .run(execution, [](std::size_t, std::size_t) {});
        if (counts.is_wide()) {
            const auto own_ids = same_ids(roster.id_limit());
            check_learnt(counts, removed.rankings(execution).labelled(counts.features, own_ids),
                         execution);
            forget_wide(labelled, execution);
        } else {
            subtract_narrow(counts, removed, execution);
            total_rows -= rows.rows();
        }
        roster = std::move(left);
        release_forgotten(counts, size_with(0), rows.rows(), execution);
    }

    SetCounts counts;
    Roster roster;
    std::uint64_t total_rows = 0;
    Description description;

private:
    /// This takes as long as learning, so it can be stopped, with the first rows forgotten.
    void forget_wide(const LabelledRows& labelled, const Execution& execution) {
        try {
            subtract_wide(counts, labelled, execution, [&](std::size_t first, std::size_t count) {
                for (std::size_t row = first; row < first + count; ++row)
                    --roster.rows(labelled.id(row));
                total_rows -= count;
            });
        } catch (...) {
            roster = roster.without_empty();
            throw;
        }
    }

    void check_same_columns(const ClassifierState& other) const {
        if (other.counts.features != counts.features) {
            fail("One model has ", counts.features, " features and the other ",
                 other.counts.features, ". Merge models that learnt from the same columns.");
        }
        const auto& ours = description.feature_names;
        const auto& theirs = other.description.feature_names;
        if (ours.empty() != theirs.empty()) {
            fail("Only one of the models has column names, so their columns cannot be matched. "
                 "Name the features of both, or of neither.");
        }
        const auto [mine, others] = std::mismatch(ours.begin(), ours.end(), theirs.begin());
        if (mine != ours.end()) {
            fail("Column ", mine - ours.begin() + 1, " is '", *mine, "' in one model and '",
                 *others,
                 "' in the other. Merge models that learnt from the same columns, in one order.");
        }
    }

    /// Lists the batch's classes and calls `add` with their ids. If that fails, only the classes
    /// that it gave rows stay listed.
    template <class Add>
    void admit(const Targets& targets, const std::vector<std::uint64_t>& rows, const Add& add) {
        const auto add_within_limit = [&] {
            const auto ids = roster.ids_of(targets.labels);
            for (std::size_t i = 0; i < ids.size(); ++i) {
                if (roster.rows(ids[i]) + rows[i] > max_rows_per_class) {
                    fail("The class '", to_string(targets.labels[i]), "' would pass the limit of ",
                         max_rows_per_class, " rows. Forget some rows, or start another model.");
                }
            }
            add(ids);
        };
        if (!roster.lacks(targets)) return add_within_limit();
        Roster before = std::exchange(roster, roster.with(targets, max_classes));
        const std::uint64_t rows_before = total_rows;
        try {
            add_within_limit();
        } catch (...) {
            roster = total_rows == rows_before ? std::move(before) : roster.without_empty();
            throw;
        }
    }
};

} // namespace pydr::detail
