// Learns the rows that a search did not see, which need never be in one place.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "../../learn/calibration.hpp"
#include "../update/bookkeeping.hpp"
#include "../update/chunk_learner.hpp"
#include "schedule.hpp"

namespace pydr::detail {

/// The rounds' share of the step that the search chose, and of the update terms' usual steps.
inline double round_pace(double progress) {
    return settings::pace_of_rounds * std::max(step_share(progress), 0.01);
}

inline void learn_rows(EnsembleState& state, const LabelledBatch& batch, RowSpan rows,
                       const Round& round, Random& random, const Execution& execution) {
    Predictor& model = state.predictor;
    // A sample in which rows mostly came again has seen nearly all that there are.
    if (state.learner->copies * static_cast<double>(state.learner->searched_rows) >
        3 * static_cast<double>(state.total_rows))
        return;
    open_update_terms(state);
    model.plan = model.full_plan();
    // Large views that were dropped in the calibration stay out.
    model.views_vote |= !round.calibrates;
    ChunkLearner chunk(state, std::min(rows.count, Batch::max_rows), rows.count, execution);
    // Rounds over copies see each row the more often, and no calibration can follow them.
    const double caution = 1 / state.learner->copies;
    const auto& clusters = state.learner->summaries.clusters;
    for (std::size_t first = 0; first < rows.count; first += Batch::max_rows) {
        if (first % (16 * Batch::max_rows) == 0 && first > 0) poll(execution);
        const RowSpan part = rows.part(first, Batch::max_rows);
        const double pace =
            round_pace(round.start + (round.stop - round.start) * static_cast<double>(first) /
                                         static_cast<double>(rows.count)) *
            caution;
        // Only the first pass counts levels, or a text that one row had would seem common.
        if (round.is_first_sight) admit(state, batch.table, part);
        cover_levels(state);
        chunk.read(batch, part);
        chunk.prepare();
        chunk.learn(model.views_vote ? pace * state.learner->step : 0, {pace}, state.total_rows,
                    random);
        // A class that the sample had little of needs its summary too.
        for (std::size_t row = 0; round.is_first_sight && row < part.count; ++row) {
            const std::size_t slot = batch.slot(part[row]);
            if (clusters[slot].size() < 2)
                state.learner->summaries.add(model.encoder, chunk.features, row, slot, random);
        }
    }
}

/// Fits a factor for the large views and one for all else, and the biases.
inline void calibrate_on(EnsembleState& state, const LabelledBatch& batch, RowSpan rows,
                         const Execution& execution) {
    Predictor& model = state.predictor;
    LearningState& learner = *state.learner;
    const std::size_t classes = model.classes();
    rows = rows.part(0, (std::size_t{1} << 22) / classes);
    // Rows whose copies have been learnt cannot judge.
    if (classes < 2 || rows.count < 100 || learner.has_copies()) return;
    const Truth truth = batch.truth(rows, learner.mean_weight);
    Grid votes(truth.outputs(), rows.count);
    Grid terms(truth.outputs(), rows.count);
    constexpr std::size_t block = 512;
    Scorer scorer(model, block);
    std::vector<double> logits(block * classes);
    // After a fit, a class's slot is its place in label order.
    const auto relative = [&](const auto* values, std::size_t output) {
        return static_cast<double>(values[truth.class_of_output(output)]) - values[0];
    };
    for (std::size_t first = 0; first < rows.count; first += block) {
        poll(execution);
        const RowSpan part = rows.part(first, block);
        scorer.score(batch.table, part);
        scorer.write_logits(0, part.count, logits.data());
        for (std::size_t output = 0; output < truth.outputs(); ++output) {
            for (std::size_t i = 0; i < part.count; ++i) {
                const double voted = model.views_vote ? relative(scorer.votes().totals(i), output) *
                                                            model.votes.logit_per_vote()
                                                      : 0;
                votes[output][first + i] = static_cast<float>(voted);
                terms[output][first + i] =
                    static_cast<float>(relative(&logits[i * classes], output) -
                                       relative(model.biases.data(), output) - voted);
            }
        }
    }
    std::vector<double> unweighted;
    for (std::size_t slot = 0; slot < classes; ++slot)
        unweighted.push_back(model.biases[slot] - learner.history[slot].log_weight);
    std::vector<float> priors;
    for (std::size_t output = 0; output < truth.outputs(); ++output)
        priors.push_back(static_cast<float>(relative(unweighted.data(), output)));
    Calibration found = Calibrator({&terms, &votes}, truth, priors)({1, 1}, {100, 100});
    // A class of few rows may owe all to the rounds, though the loss hardly shows it.
    const auto counts = truth.class_weights();
    if (*std::min_element(counts.begin(), counts.end()) >= 30 && model.fitted.outputs > 0) {
        Calibration without = Calibrator({&terms}, truth, priors)({1}, {100});
        without.factors.push_back(0);
        if (without.loss + settings::loss_floor <
            (1 + settings::price_of_time) * (found.loss + settings::loss_floor))
            found = std::move(without);
    }
    const double factor = model.inverse_temperature = std::max(found.factors[0], 1 / max_factor);
    for (std::size_t output = 0; output < truth.outputs(); ++output)
        model.biases[truth.class_of_output(output)] += found.biases[output] - priors[output];
    model.views_vote = found.factors[1] > 0;
    model.views_vote ? learner.weights.scale(std::min(found.factors[1] / factor, 4.0))
                     : learner.weights.clear();
    std::fill_n(model.votes.cell(0), model.votes.bytes(), 0);
    round_all(learner.weights, model.votes, 1, execution.threads);
}

/// The rows have been counted already.
inline void learn_round(EnsembleState& state, const LabelledBatch& batch, RowSpan rows,
                        const Round& round, Random& random, const Execution& execution) {
    const bool in_order = 0 <= round.start && round.start <= round.stop && round.stop <= 1;
    if (!in_order || state.learner->summaries.frames.empty())
        fail("A round from ", round.start, " to ", round.stop,
             " is no part of this training. Take rounds from plan_rounds, after begin_rounds.");
    if (rows.count == 0) return;
    if (round.calibrates) calibrate_on(state, batch, rows, execution);
    learn_rows(state, batch, rows, round, random, execution);
    if (!round.calibrates) return;
    state.predictor.plan_reading();
    std::fill(state.influence.begin(), state.influence.end(), 0);
    const RowSpan explained = rows.part(0, influence_rows);
    note_influence(state, batch.table, explained,
                   static_cast<double>(state.total_rows) / static_cast<double>(explained.count));
}

} // namespace pydr::detail
