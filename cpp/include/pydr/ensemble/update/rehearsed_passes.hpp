// Learns a lopsided batch, mixed with the drawn rows that a Rehearsal calls for.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "batch_update.hpp"
#include "chunk_learner.hpp"
#include "prototypes.hpp"
#include "rehearsal.hpp"

namespace pydr::detail {

/// Real rows of one class beside drawn rows of the others would teach that real rows have that
/// class. So rows of a known class are learnt only as far as they are news.
inline double pace_for_surprise(LearningState& learner, ChunkLearner& chunk, std::size_t rows) {
    double surprise = 0;
    for (std::size_t row = 0; row < rows; ++row) {
        ClassHistory& history = learner.history[chunk.truth.class_of_row[row]];
        const double is_wrong = chunk.own_probability(row) < 0.5 ? 1 : 0;
        history.surprise += (is_wrong - history.surprise) / settings::rows_of_surprise;
        surprise += history.surprise / static_cast<double>(rows);
    }
    return std::clamp((surprise - settings::usual_surprise) * settings::pace_of_surprise,
                      settings::pace_without_news, 1.0);
}

inline void learn_with_rehearsal(BatchUpdate& update) {
    EnsembleState& state = update.state;
    Random& random = update.random;
    const std::size_t all = update.rows.count;
    add_masses(state, update.masses);
    const Rehearsal rehearsal(update.learner, update.masses, all);
    const std::size_t real =
        std::min(all, static_cast<std::size_t>(
                          std::ceil(settings::rows_of_a_mix / (1 + rehearsal.drawn_per_row))));
    const auto drawn_for = [&](std::size_t rows) {
        return static_cast<std::size_t>(
            std::ceil(static_cast<double>(rows) * rehearsal.drawn_per_row));
    };
    ChunkLearner chunk(state, real + drawn_for(real), (all + drawn_for(all)) * rehearsal.passes,
                       update.execution);
    for (std::size_t pass = 0; pass < rehearsal.passes; ++pass) {
        for (std::size_t first = 0; first < all; first += real) {
            update.pause(pass * all + first, rehearsal.passes * all);
            const RowSpan rows = update.rows.part(first, real);
            if (pass == 0) admit(state, update.batch.table, rows);
            chunk.read(update.batch, rows);
            for (std::size_t i = drawn_for(rows.count); i > 0; --i)
                chunk.add_drawn_row(rehearsal.classes.draw(random), random);
            chunk.prepare(rehearsal.shifts);
            chunk.label_drawn_rows(rehearsal.odds, random);
            const double pace = rehearsal.teaches_a_class
                                    ? 1
                                    : pace_for_surprise(update.learner, chunk, rows.count);
            const double step =
                pace < 1 ? pace * update.step() : std::max(update.step(), rehearsal.least_step);
            chunk.learn(step, {pace}, state.total_rows, random);
            if (pass > 0) continue;
            if (update.learner.is_stream && !has_fitted_terms(update.model)) chunk.refit_share();
            update.count(rows);
            update.summarise(chunk.features, rows);
        }
    }
}

} // namespace pydr::detail
