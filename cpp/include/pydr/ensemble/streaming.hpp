// Teaches a fitted ensemble one more batch, in one pass.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <utility>
#include <vector>

#include "fitting.hpp"

namespace pydr::detail {

/// Makes room for the roster's new classes, or throws with nothing changed.
inline void take_roster(EnsembleState& state, Roster roster, const Execution& execution) {
    if (roster.size() != state.roster.size()) {
        std::vector<std::size_t> columns;
        for (const Label& label : state.roster.classes()->labels)
            columns.push_back(roster.column_of(label));
        Weights weights = state.weights.widened(state.views, roster.size(), columns);
        Votes votes(state.views, roster.size());
        votes.round_all(weights, 1, execution.threads);
        state.weights = std::move(weights);
        state.votes = std::move(votes);
    }
    state.roster = std::move(roster);
}

/// A stream has no end at which the step could fall to nothing, so it takes half. The caution that
/// a small first batch called for fades as rows come.
inline double stream_step(const EnsembleState& state) {
    const double earned = std::min(10.0, std::sqrt(static_cast<double>(state.total_rows)) / 30);
    return std::max(state.schedule.step * .5, earned);
}

/// Brings the votes up to the weights, after a pass that learnt these rows.
inline void round_changes(EnsembleState& state, Descent& descent, const RowNumber* rows,
                          std::size_t count, std::size_t threads) {
    if (count * state.views.lookups() >= state.votes.cells())
        return state.votes.round_all(state.weights, 1, threads);
    bool fits = true;
    descent.for_each_cell(rows, count, [&](std::size_t number) {
        fits &= state.votes.round_cell(state.weights, number);
    });
    // Spare room keeps a stream of single rows from rounding everything each time.
    if (!fits) state.votes.round_all(state.weights, 1.2, threads);
}

/// Explains ever fewer of the rows, since each matters ever less.
inline void follow_influence(EnsembleState& state, const Matrix& rows, const RowList& learnt) {
    const std::uint64_t gap = state.total_rows / influence_rows + 1;
    const std::uint64_t before = state.total_rows - learnt.size();
    const std::size_t count = state.total_rows / gap - before / gap;
    if (count > 0) state.note_influence(rows, learnt.data(), count, static_cast<double>(gap));
}

inline void learn_more(EnsembleState& state, const Matrix& rows, const Targets& targets,
                       const double* row_weights, const Execution& execution) {
    check_features(rows, state.features());
    state.check_can_learn();
    const bool grows = state.roster.lacks(targets);
    Roster roster = grows ? state.roster.with(targets, max_ensemble_classes) : Roster();
    Random random(state.options.seed, state.total_rows);
    WeighedRows batch(rows, targets, row_weights, grows ? roster : state.roster,
                      state.options.class_weights, false, random);
    const RowList& order = batch.order;
    const auto share =
        static_cast<double>(order.size()) / static_cast<double>(state.total_rows + order.size());
    const double mean_weight = state.mean_weight + (batch.mean_weight - state.mean_weight) * share;
    batch.scale_weights(mean_weight);
    if (grows) take_roster(state, std::move(roster), execution);
    if (order.empty()) return;

    const Examples& examples = batch.examples;
    Descent descent(state.views, state.weights, examples, order.size(), execution);
    std::vector<float> scratch(examples.classes);
    std::size_t learnt = 0;
    const auto observe = [&](std::size_t first, std::size_t count) {
        // The other threads wait for this one, and a sample calibrates as well.
        for (std::size_t i = 0; i < std::min(count, group_rows); ++i) {
            const RowNumber row = order[first + i];
            state.sharpness.observe(descent.logits(i), examples.classes, examples.columns[row],
                                    examples.weight(row), scratch.data());
        }
        learnt += count;
    };
    const double step = stream_step(state);
    std::exception_ptr failure;
    try {
        descent.run({order.data(), order.size(), step, step * 1., state.total_rows}, observe);
    } catch (...) {
        failure = std::current_exception();
    }
    state.mean_weight = mean_weight;
    count_rows(state, examples, order.data(), learnt);
    round_changes(state, descent, order.data(), learnt, execution.threads);
    if (failure) std::rethrow_exception(failure);
    follow_influence(state, rows, order);
}

} // namespace pydr::detail
