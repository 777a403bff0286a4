// One batch on its way into a model, and what all ways of learning it share.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "bookkeeping.hpp"

namespace pydr::detail {

struct BatchUpdate {
    /// The state has the batch's classes, and the batch has some row with a weight.
    BatchUpdate(EnsembleState& ensemble, const LabelledBatch& labelled, Random& draws,
                const Execution& how)
        : state(ensemble), model(state.predictor), learner(*state.learner), batch(labelled),
          random(draws), execution(how), rows(span_of(batch.order)), masses(model.classes()),
          summarised(model.classes()) {
        learner.mean_weight +=
            (batch.mean_weight - learner.mean_weight) *
            (static_cast<double>(rows.count) / static_cast<double>(state.total_rows + rows.count));
        for (const RowNumber row : batch.order)
            masses[batch.slot(row)] += batch.relative_weight(row, learner.mean_weight);
    }

    /// The large views' step, at this point of the batch.
    [[nodiscard]] double step() const {
        const Pace& pace = learner.pace;
        return std::max({pace.step_factor * learner.steady_step(state.total_rows),
                         rows.count == 1 ? pace.step_for_streaks() : 0,
                         pace.seems_changed() ? settings::step_after_a_change : 0});
    }

    void count(RowSpan learnt) {
        count_rows(state, batch, learnt);
        if (state.options.class_weights.balanced || learnt.first == 0) apply_class_weights(state);
    }

    /// The block holds these rows.
    void summarise(const FeatureBlock& block, RowSpan learnt) {
        for (std::size_t i = 0; i < learnt.count; ++i) {
            const std::size_t slot = batch.slot(learnt[i]);
            if (summarised[slot]++ >= Summaries::rows_worth_adding) continue;
            // Every other row is enough for a class that has had many.
            if (learner.history[slot].mixed_mass > Summaries::rows_worth_adding &&
                random.chance(0.5))
                continue;
            learner.summaries.add(model.encoder, block, i, slot, random);
            learner.summaries.add_entries(batch.table, learnt[i], slot, random);
        }
    }

    /// Lets the caller stop the update, and tells it the share done.
    void pause(std::size_t done, std::size_t all) const {
        if (done == 0) return;
        poll(execution);
        report(execution, static_cast<double>(done) / static_cast<double>(all));
    }

    EnsembleState& state;
    Predictor& model;
    LearningState& learner;
    const LabelledBatch& batch;
    Random& random;
    const Execution& execution;
    /// Shuffled.
    RowSpan rows;
    /// For each slot, the batch's weight, and the rows that the summaries have been offered.
    std::vector<double> masses;
    std::vector<std::size_t> summarised;
};

} // namespace pydr::detail
