// Gives an ensemble the classes that a batch brings.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "../train/rounding.hpp"
#include "state.hpp"

namespace pydr::detail {

/// A model's classes with those of a batch, which take the next slots.
struct JoinedClasses {
    JoinedClasses(const EnsembleState& state, const Targets& targets)
        : roster(state.roster.with(targets, max_ensemble_classes)) {
        const Classes& known = *state.roster.classes();
        auto next = static_cast<std::uint32_t>(known.size());
        for (const Label& label : roster.classes()->labels) {
            const std::size_t column = known.find(label);
            slots.push_back(column < known.size() ? state.predictor.slots[column] : next++);
        }
    }

    Roster roster;
    std::vector<std::uint32_t> slots;
};

/// Nothing changes if memory runs out.
inline void take_classes(EnsembleState& state, JoinedClasses joined) {
    Predictor& model = state.predictor;
    LearningState& learner = *state.learner;
    const std::size_t known = model.classes();
    const std::size_t classes = joined.slots.size();
    check_table_size(model.views.count(), model.views.size, classes);
    Weights wider = learner.weights.has_room_for(classes)
                        ? Weights()
                        : learner.weights.widened(model.views, classes);
    Votes votes = classes <= model.votes.cell_bytes() ? Votes() : Votes(model.views, classes);
    model.biases.reserve(classes);
    learner.history.reserve(classes);
    learner.summaries.clusters.resize(classes);

    // A new class starts as unlikely as its share of the rows makes it, beside the mean of the
    // others.
    double level = 0;
    for (std::size_t slot = 0; slot < known; ++slot)
        level += learner.history[slot].learnt_part(model.biases[slot]) / static_cast<double>(known);
    model.biases.resize(classes, level + ClassHistory().log_mass());
    learner.history.resize(classes);
    state.roster = std::move(joined.roster);
    model.slots = std::move(joined.slots);
    if (!wider.empty()) learner.weights = std::move(wider);
    if (votes.cells() > 0) model.votes = std::move(votes);
    learner.weights.add_classes(model.votes.classes = classes);
    if (classes == known) return;
    learner.review = {};
    round_all(learner.weights, model.votes, room_to_grow, 1);
}

} // namespace pydr::detail
