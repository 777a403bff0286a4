// Takes a stream's batches. While the model is young, it is fitted again each time that it has
// several times the rows that it was designed on.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "fitting.hpp"

namespace pydr::detail {

/// Whether neighbours share their class more than by chance, as in rows sorted by time or by class.
inline bool is_in_some_order(const Targets& targets) {
    const auto rows = static_cast<double>(targets.rows());
    double chance = 0;
    for (const std::uint64_t count : rows_by_label(targets))
        chance += std::pow(static_cast<double>(count) / rows, 2);
    double same = 0;
    for (std::size_t row = 1; row < targets.rows(); ++row)
        same += targets.codes[row] == targets.codes[row - 1] ? 1 : 0;
    return same - chance * rows > 4 * std::sqrt(rows * chance * (1 - chance));
}

/// Whether a fit of so many rows would know more than the stream does.
inline bool is_worth_a_fit(const EnsembleState& state, std::size_t rows, std::uint64_t all_rows) {
    const std::uint64_t searched = state.learner->searched_rows;
    return rows >= std::max(settings::least_rows_to_fit_again,
                            settings::growth_between_fits * searched) &&
           (2 * rows >= all_rows ||
            (rows >= settings::settled_stream_rows && 8 * rows >= all_rows));
}

/// Whether the rows have their share of each class that the stream knows.
inline bool speaks_for(const EnsembleState& state, const Targets& targets) {
    const auto rows = rows_by_label(targets);
    const Classes& known = *state.roster.classes();
    auto missing = state.roster.rows_by_column();
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const std::size_t column = known.find(targets.labels[i]);
        if (column < known.size() &&
            2 * rows[i] * std::max<std::uint64_t>(state.total_rows, targets.rows()) >=
                missing[column] * targets.rows())
            missing[column] = 0;
    }
    return rows.size() > 1 &&
           std::all_of(missing.begin(), missing.end(), [](auto count) { return count == 0; });
}

/// A fit of these rows, with the model's classes, kinds and counts. Those have the rows already if
/// `are_counted`.
inline EnsembleState fitted_again(const EnsembleState& state, const Table& table,
                                  const Targets& targets, const double* row_weights,
                                  bool are_counted, const Execution& execution) {
    EnsembleState fresh(state.features(), state.options);
    fresh.roster = state.roster;
    for (const ClassId id : fresh.roster.ids()) fresh.roster.rows(id) = 0;
    fresh.predictor.encoder.kinds = state.predictor.encoder.kinds;
    fit(fresh, table, targets, row_weights, true, execution);
    for (const ClassId id : state.roster.ids())
        fresh.roster.rows(id) = state.roster.rows(id) + (are_counted ? 0 : fresh.roster.rows(id));
    fresh.total_rows = state.total_rows + (are_counted ? 0 : fresh.total_rows);
    fresh.description = state.description;
    fresh.learner->designed_rows = fresh.total_rows;
    fresh.learner->pace.step_factor = state.learner->pace.step_factor;
    return fresh;
}

/// Where the rule drifts, a stream does better on its latest rows than a fit can on all. It also
/// seems to where rows come again, but only by knowing them.
inline bool is_stale(const LearningState& fitted, const LearningState& stream) {
    return !fitted.has_copies() &&
           fitted.pace.usual_loss + settings::loss_floor >
               settings::loss_of_a_stale_fit * (stream.pace.usual_loss + settings::loss_floor);
}

/// A new fit forgets the rows of the last one, so those of `fit` must have been few.
inline bool is_young(const EnsembleState& state) {
    const LearningState& learner = *state.learner;
    return !learner.is_settled &&
           learner.searched_rows <
               (learner.is_stream ? settings::settled_stream_rows : settings::settled_fit_rows);
}

/// The state has learnt the batch.
inline void hold_early_rows(EnsembleState& state, const Table& table, const Targets& targets,
                            const double* row_weights, const Execution& execution) {
    LearningState& learner = *state.learner;
    if (!is_young(state) || table.sparse() != nullptr) return;
    // Rows from before a change would only mislead a fit.
    if (learner.pace.has_surely_changed() ||
        learner.renewals > std::exchange(learner.renewals_when_held, learner.renewals))
        learner.early_rows = {};
    const auto& kinds = state.predictor.encoder.kinds;
    learner.early_rows.add(kinds, table, targets, row_weights);
    const bool is_full = learner.early_rows.bytes() > settings::early_bytes;
    const std::size_t held_rows = learner.early_rows.size();
    // A call with a few rows is expected to be quick, so such a stream stops for a fit only once.
    const bool can_wait =
        table.rows() >= settings::rows_of_a_slow_call || held_rows >= settings::settled_stream_rows;
    if (!is_full && !(can_wait && is_worth_a_fit(state, held_rows, state.total_rows))) return;
    EarlyRows rows = std::exchange(learner.early_rows, {});
    const Targets held = rows.targets();
    learner.is_settled = is_full || state.total_rows > settings::stream_rows;
    // In rows that come in an order, the latest matter more than any design.
    if (is_in_some_order(held) || !speaks_for(state, held) ||
        rows.size() < 2 * learner.searched_rows)
        return;
    EnsembleState fresh = rows.with_table(kinds, [&](const Table& all) {
        return fitted_again(state, all, held, rows.weights(), true, execution);
    });
    if (is_stale(*fresh.learner, learner)) {
        learner.is_settled = true;
        return;
    }
    state = std::move(fresh);
    state.learner->is_settled = is_full;
    if (is_young(state)) state.learner->early_rows = std::move(rows);
}

inline void learn_batch(EnsembleState& state, const Table& table, const Targets& targets,
                        const double* row_weights, const Execution& execution) {
    if (!state.is_fitted()) {
        EnsembleState fresh(state.features(), state.options);
        fit(fresh, table, targets, row_weights, true, execution);
        hold_early_rows(fresh, table, targets, row_weights, execution);
        fresh.description = std::move(state.description);
        state = std::move(fresh);
        return;
    }
    state.check_can_learn();
    state.check_table(table);
    const bool dwarfs_the_past =
        is_young(state) && row_weights == nullptr && table.rows() >= 8 * state.total_rows &&
        is_worth_a_fit(state, table.rows(), table.rows()) && speaks_for(state, targets);
    if (dwarfs_the_past) {
        state = fitted_again(state, table, targets, nullptr, false, execution);
    } else {
        learn_more(state, table, targets, row_weights, execution);
    }
    hold_early_rows(state, table, targets, row_weights, execution);
}

} // namespace pydr::detail
