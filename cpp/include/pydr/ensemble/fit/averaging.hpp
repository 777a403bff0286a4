// Averages copies of one model that have learnt different rows.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../train/rounding.hpp"
#include "../update/update_terms.hpp"

namespace pydr::detail {

inline void check_same_origin(const EnsembleState& state, const EnsembleState& other) {
    const Predictor& model = state.predictor;
    const Predictor& theirs = other.predictor;
    const auto same = [](const Channel& a, const Channel& b) {
        return a.source == b.source && a.flip == b.flip && a.offset == b.offset;
    };
    // Offsets are random, so equal channels mean one origin.
    if (!std::equal(model.views.channels.begin(), model.views.channels.end(),
                    theirs.views.channels.begin(), theirs.views.channels.end(), same) ||
        state.roster.classes()->labels != other.roster.classes()->labels ||
        model.slots != theirs.slots || model.encoder.kinds != theirs.encoder.kinds ||
        model.encoder.features.size() != theirs.encoder.features.size() ||
        (model.updates.outputs > 0 && theirs.updates.outputs > 0 &&
         model.updates.linear.sources.size() != theirs.updates.linear.sources.size())) {
        fail("The ensembles have different views or classes. Average only copies of one model.");
    }
}

inline void move_towards(float* ours, const float* theirs, std::size_t count, double share) {
    for (std::size_t i = 0; i < count; ++i)
        ours[i] += static_cast<float>((theirs[i] - ours[i]) * share);
}

/// The copies have numbered their new levels apart.
inline void average_effects(EnsembleState& state, const EnsembleState& other, double share) {
    Predictor& model = state.predictor;
    const Predictor& theirs = other.predictor;
    LearningState& learner = *state.learner;
    const std::size_t width = model.updates.width();
    for (std::size_t i = 0; i < model.updates.effects.size(); ++i) {
        const Effect& effect = theirs.updates.effects[i];
        const LevelTable& its_levels = theirs.encoder.features[effect.feature].levels;
        LevelTable& levels = model.encoder.features[effect.feature].levels;
        for (Bin level = 1; level < effect.weights.size() / width; ++level) {
            const Bin known = levels.find(its_levels.key(level));
            const auto text = its_levels.texts.find(level);
            const std::uint32_t more =
                its_levels.rows(level) -
                std::min(its_levels.rows(level), known == 0 ? 0 : levels.rows(known));
            const Bin own = levels.add(its_levels.key(level), more,
                                       text != its_levels.texts.end() ? Texts::Cell(text->second)
                                                                      : Texts::Cell());
            if (own == 0) continue;
            if (own >= learner.effect_squares[i].size()) cover_levels(state);
            move_towards(&model.updates.effects[i].weights[own * width],
                         &effect.weights[level * width], width, known == 0 ? 1 : share);
            move_towards(&learner.effect_squares[i][own], &other.learner->effect_squares[i][level],
                         1, share);
        }
    }
}

inline void average_lines(EnsembleState& state, const EnsembleState& other, double share) {
    Terms& ours = state.predictor.updates;
    const Terms& theirs = other.predictor.updates;
    const std::size_t width = ours.width();
    for (std::size_t column = 0; column < theirs.sparse.places.size(); ++column) {
        if (theirs.sparse.places[column] == 0) continue;
        const std::size_t place = theirs.sparse.places[column] - 1;
        if (ours.sparse.places[column] == 0)
            add_sparse_column(state, column, theirs.sparse.units[place]);
        move_towards(&ours.sparse.weights[(ours.sparse.places[column] - 1) * width],
                     &theirs.sparse.weights[place * width], width, share);
    }
    move_towards(ours.linear.weights.data(), theirs.linear.weights.data(),
                 ours.linear.weights.size(), share);
    std::vector<float>& squares = state.learner->linear_squares;
    move_towards(squares.data(), other.learner->linear_squares.data(), squares.size(), share);
}

/// Moves the weights `share` of the way to the other's.
inline void average(EnsembleState& state, const EnsembleState& other, double share,
                    const Execution& execution) {
    state.check_can_learn();
    other.check_can_learn();
    const bool is_share = 0 <= share && share <= 1;
    if (!is_share) fail("Found a share of ", share, ". Pass one from 0 to 1.");
    check_same_origin(state, other);
    Predictor& model = state.predictor;
    const Predictor& theirs = other.predictor;
    if (theirs.updates.outputs == 0) return;
    open_update_terms(state);
    average_effects(state, other, share);
    average_lines(state, other, share);
    LearningState& learner = *state.learner;
    for (std::size_t slot = 0; slot < model.classes(); ++slot) {
        if (learner.summaries.clusters[slot].empty() && model.updates.effects.empty())
            learner.summaries.clusters[slot] = other.learner->summaries.clusters[slot];
    }
    model.plan = model.full_plan();
    model.views_vote |= theirs.views_vote;
    learner.weights.move_towards(other.learner->weights, share);
    round_all(learner.weights, model.votes, 1, execution.threads);
}

} // namespace pydr::detail
