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

/// The parts of a state that a batch's new classes change, built apart so that a failure does not.
struct Widening {
    Widening(const EnsembleState& state, const Targets& targets, const Execution& execution)
        : roster(state.roster.with(targets, max_ensemble_classes)) {
        if (roster.size() == state.roster.size()) return;
        std::vector<std::size_t> columns;
        for (const Label& label : state.roster.classes()->labels)
            columns.push_back(roster.column_of(label));
        weights = state.weights.widened(state.views, roster.size(), columns);
        votes = Votes(state.views, roster.size());
        votes.round_all(weights, 1, execution.threads);
    }

    /// A second call undoes the first.
    void swap_with(EnsembleState& state) {
        std::swap(state.roster, roster);
        if (weights.empty()) return;
        std::swap(state.weights, weights);
        std::swap(state.votes, votes);
    }

    Roster roster;
    Weights weights;
    Votes votes;
};

/// A stream has no end at which the step could fall to nothing, so it takes half. The caution that
/// a small first batch called for fades as rows come.
inline double stream_step(const EnsembleState& state) {
    const double earned = std::min(10.0, std::sqrt(static_cast<double>(state.total_rows)) / 30);
    return std::max(state.schedule.step * 0.5, earned);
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

/// Updates the scales that the first batch could not fix.
inline void follow_scales(EnsembleState& state, const Matrix& rows, const RowList& order) {
    const std::size_t sampled = std::min<std::size_t>(order.size(), 256);
    const double each = static_cast<double>(order.size()) / static_cast<double>(sampled);
    for (std::size_t number = 0; number < state.views.sources().size(); ++number) {
        Source& source = state.views.source(number);
        for (std::size_t i = 0; source.follows && i < sampled; ++i) {
            const double seen =
                static_cast<double>(state.total_rows) + each * static_cast<double>(i + 1);
            follow(source, rows(order[i], source.feature), each / seen);
        }
    }
}

/// The state has the batch's classes. If this throws, it has counted the rows that it learnt.
inline void learn_batch(EnsembleState& state, const Matrix& rows, const Targets& targets,
                        const double* row_weights, const Execution& execution) {
    Random random(state.options.seed, state.total_rows);
    WeighedRows batch(rows, targets, row_weights, state.roster, state.options.class_weights, false,
                      random);
    const RowList& order = batch.order;
    if (order.empty()) return;
    const auto share =
        static_cast<double>(order.size()) / static_cast<double>(state.total_rows + order.size());
    const double mean_weight = state.mean_weight + (batch.mean_weight - state.mean_weight) * share;
    batch.scale_weights(mean_weight);

    const Examples& examples = batch.examples;
    Descent descent(state.views, state.weights, examples, order.size(), execution);
    std::vector<float> scratch(examples.classes);
    std::size_t learnt = 0;
    const Descent::Observer observe = [&](std::size_t first, std::size_t count) {
        // The other threads wait meanwhile, and a sample calibrates as well.
        for (std::size_t i = 0; i < std::min(count, group_rows); ++i) {
            const RowNumber row = order[first + i];
            state.sharpness.observe(descent.logits(i), examples.classes, examples.columns[row],
                                    examples.weight(row), scratch.data());
        }
        learnt += count;
    };
    follow_scales(state, rows, order);
    const double step = stream_step(state);
    std::exception_ptr failure;
    try {
        descent.run({order.data(), order.size(), step, step, state.total_rows}, observe);
    } catch (...) {
        failure = std::current_exception();
    }
    state.mean_weight = mean_weight;
    count_rows(state, examples, order.data(), learnt);
    round_changes(state, descent, order.data(), learnt, execution.threads);
    if (failure) std::rethrow_exception(failure);
    follow_influence(state, rows, order);
}

inline void learn_more(EnsembleState& state, const Matrix& rows, const Targets& targets,
                       const double* row_weights, const Execution& execution) {
    check_features(rows, state.features());
    state.check_can_learn();
    if (!state.roster.lacks(targets))
        return learn_batch(state, rows, targets, row_weights, execution);
    Widening widening(state, targets, execution);
    widening.swap_with(state);
    const std::uint64_t rows_before = state.total_rows;
    try {
        learn_batch(state, rows, targets, row_weights, execution);
    } catch (...) {
        if (state.total_rows == rows_before) widening.swap_with(state);
        throw;
    }
}

} // namespace pydr::detail
