// Fitting in steps, for rows that are never in one place: on a disk, or across a cluster.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "fitting.hpp"

namespace pydr::detail {

/// `state` is new. `class_rows` has the whole data's rows of each class that the sample declares.
inline void begin_rounds(EnsembleState& state, const Matrix& sample, const Targets& targets,
                         const std::vector<std::uint64_t>& class_rows, const Execution& execution) {
    check_features(sample, state.features());
    state.roster = state.roster.with(targets, max_ensemble_classes);
    if (class_rows.size() != state.roster.size()) {
        fail("Found ", class_rows.size(), " counts for ", state.roster.size(),
             " classes. Pass one for each, in label order.");
    }
    for (std::size_t column = 0; column < class_rows.size(); ++column) {
        state.total_rows += state.roster.rows(state.roster.ids()[column]) = class_rows[column];
    }
    Random random(state.options.seed);
    WeighedRows batch(sample, targets, nullptr, state.roster, state.options.class_weights, true,
                      random);
    check_some_weight(batch);
    batch.scale_weights(state.mean_weight = batch.mean_weight);
    Blueprint design = Designer(batch.examples, state.options, {state.total_rows, false}, random,
                                execution)(batch.order);
    adopt_design(state, std::move(design));
}

/// Rows that the state has counted already.
inline WeighedRows counted_rows(const EnsembleState& state, const Matrix& rows,
                                const Targets& targets, Random random) {
    check_features(rows, state.features());
    state.check_can_learn();
    WeighedRows batch(rows, targets, nullptr, state.roster, state.options.class_weights, true,
                      random);
    batch.scale_weights(state.mean_weight);
    return batch;
}

inline void learn_round(EnsembleState& state, const Matrix& rows, const Targets& targets,
                        double start, double stop, std::uint64_t seed, const Execution& execution) {
    const bool in_order = 0 <= start && start <= stop && stop <= 1;
    if (!in_order)
        fail("A round from ", start, " to ", stop,
             " is no part of a training. Pass rising shares from 0 to 1.");
    const WeighedRows batch = counted_rows(state, rows, targets, Random(state.options.seed, seed));
    if (batch.order.empty()) return;
    const double step = state.schedule.step;
    const auto experience = static_cast<std::uint64_t>(
        start * static_cast<double>(state.total_rows * state.schedule.epochs));
    Descent descent(state.views, state.weights, batch.examples, batch.order.size(), execution);
    try {
        descent.run({batch.order.data(), batch.order.size(), step * step_share(start),
                     step * step_share(stop), experience});
    } catch (...) {
        state.votes.round_all(state.weights, 1, execution.threads);
        throw;
    }
    state.votes.round_all(state.weights, 1, execution.threads);
}

inline void average(EnsembleState& state, const EnsembleState& other, double share,
                    const Execution& execution) {
    state.check_can_learn();
    other.check_can_learn();
    const bool is_share = 0 <= share && share <= 1;
    if (!is_share) fail("Found a share of ", share, ". Pass one from 0 to 1.");
    if (!(state.views == other.views) ||
        state.roster.classes()->labels != other.roster.classes()->labels) {
        fail("The ensembles have different views or classes. Average only copies of one model.");
    }
    Votes votes(state.views, state.roster.size());
    state.weights.move_towards(other.weights, share);
    votes.round_all(state.weights, 1, execution.threads);
    state.votes = std::move(votes);
}

inline void finish_rounds(EnsembleState& state, const Matrix& rows, const Targets& targets,
                          const Execution& execution) {
    WeighedRows batch = counted_rows(state, rows, targets, Random(state.options.seed));
    check_some_weight(batch);
    RowList& order = batch.order;
    order.resize(std::min(order.size(), 2 * calibration_rows(batch.examples.classes)));
    finish(state, calibrate(state, batch.examples, order, execution), rows, order, execution);
}

} // namespace pydr::detail
