// Teaches a fitted ensemble one more batch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "new_classes.hpp"
#include "plain_pass.hpp"
#include "recollection.hpp"
#include "rehearsed_passes.hpp"
#include "young_stream.hpp"

namespace pydr::detail {

/// Whether most of the batch is of classes that a grown model has not seen among its others.
inline bool brings_a_class(const BatchUpdate& update) {
    double balance = 0;
    for (std::size_t slot = 0; slot < update.masses.size(); ++slot) {
        const ClassHistory& history = update.learner.history[slot];
        const bool is_new = history.mass < settings::rows_of_a_new_class && history.mixed_mass == 0;
        balance += is_new ? update.masses[slot] : -update.masses[slot];
    }
    return balance > 0 && update.state.total_rows >= settings::rows_to_design_a_stream;
}

/// Explains ever fewer of the rows, since each matters ever less.
inline void follow_influence(BatchUpdate& update) {
    const std::uint64_t rows = update.state.total_rows;
    const std::uint64_t gap = rows / settings::explained_rows_of_a_stream + 1;
    const std::size_t count = rows / gap - (rows - update.rows.count) / gap;
    if (count > 0)
        note_influence(update.state, update.batch.table, update.rows.part(0, count),
                       static_cast<double>(gap));
}

/// If it is stopped, the state has counted the rows that it has learnt.
inline void learn_update(BatchUpdate update) {
    Predictor& model = update.model;
    const ClassMix mix = note_class_mix(update.learner.history, update.masses, update.rows.count);
    const bool rehearses =
        (mix.is_lopsided || brings_a_class(update)) && update.state.total_rows > 0;
    open_update_terms(update.state);
    if (!model.views_vote) model.plan = model.full_plan();
    model.views_vote = true;
    const bool starts_afresh = has_outgrown_views(update);
    starts_afresh ? draw_views_afresh(update)
                  : Renewal(update.state, update.batch, update.random).watch_ranges();
    if (rehearses) follow_prototypes(update);
    if (starts_afresh) relearn_summaries(update);
    // A review would drop what only a missing class needs, so it waits for all to be there.
    rehearses ? learn_with_rehearsal(update) : learn_in_one_pass(update, !mix.misses_a_class);
    follow_influence(update);
}

/// The state can learn, and the table suits it.
inline void learn_more(EnsembleState& state, const Table& table, const Targets& targets,
                       const double* row_weights, const Execution& execution) {
    Random random(state.options.seed, state.total_rows);
    std::optional<JoinedClasses> joined;
    if (state.roster.lacks(targets)) joined.emplace(state, targets);
    const LabelledBatch batch(table, targets, row_weights, joined ? joined->roster : state.roster,
                              joined ? joined->slots : state.predictor.slots,
                              state.options.class_weights, random);
    if (state.learner->summaries.frames.empty() && !batch.order.empty())
        recollect(state, table, span_of(batch.order).part(0, 256), random);
    if (joined) take_classes(state, std::move(*joined));
    if (!batch.order.empty()) learn_update({state, batch, random, execution});
}

} // namespace pydr::detail
