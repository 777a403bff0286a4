// Makes and grows the update terms: an effect for each category, a line in each number, and one in
// each column of a sparse table.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "state.hpp"

namespace pydr::detail {

/// The squared gradients that a weight starts with, if so many rows have shaped what it adds to.
inline float first_squares(double rows) { return static_cast<float>(1 + 0.15 * rows); }

/// A line is moved by every row, so it starts more slowly than a level's effect.
inline float first_line_squares(std::uint64_t rows) {
    return 10 * first_squares(static_cast<double>(rows));
}

/// Weights of `from` floats each, padded to `to`.
inline std::vector<float> widened(const std::vector<float>& weights, std::size_t from,
                                  std::size_t to) {
    std::vector<float> wider(from == 0 ? 0 : weights.size() / from * to);
    for (std::size_t i = 0; i * from < weights.size(); ++i)
        std::copy_n(&weights[i * from], from, &wider[i * to]);
    return wider;
}

/// Gives the update terms an output for each class, and makes them if there are none.
inline void open_update_terms(EnsembleState& state) {
    Predictor& model = state.predictor;
    LearningState& learner = *state.learner;
    const Terms& old = model.updates;
    if (old.outputs >= model.classes()) return;
    Terms next;
    next.outputs = std::max<std::size_t>(model.classes(), 2);
    if (next.width() == old.width()) {
        model.updates.outputs = next.outputs;
    } else if (old.outputs > 0) {
        for (const Effect& effect : old.effects)
            next.effects.push_back(
                {effect.feature, widened(effect.weights, old.width(), next.width())});
        next.linear = {old.linear.sources, widened(old.linear.weights, old.width(), next.width())};
        next.sparse = {old.sparse.places, old.sparse.units,
                       widened(old.sparse.weights, old.width(), next.width())};
        model.updates = std::move(next);
    } else {
        std::vector<std::vector<float>> effect_squares;
        for (std::uint32_t i = 0; i < model.encoder.features.size(); ++i) {
            const Feature& feature = model.encoder.features[i];
            if (!feature.has_levels()) {
                next.linear.sources.push_back(learner.summaries.frames[i].source(i));
                continue;
            }
            next.effects.push_back({i, std::vector<float>(next.width())});
            effect_squares.push_back({1});
        }
        next.linear.weights.resize(next.linear.sources.size() * next.width());
        std::vector<float> linear_squares(next.linear.sources.size(),
                                          first_line_squares(state.total_rows));
        if (model.encoder.features.size() < state.features())
            next.sparse.places.resize(state.features());
        ReadPlan plan = model.full_plan();
        learner.effect_squares = std::move(effect_squares);
        learner.linear_squares = std::move(linear_squares);
        model.plan = std::move(plan);
        model.updates = std::move(next);
    }
}

/// Lets each number's line bend in the middle. Nothing changes if memory runs out.
inline void add_hinges(EnsembleState& state) {
    LinearTerm linear = state.predictor.updates.linear;
    const std::size_t numbers = straight_lines(state.predictor);
    if (linear.sources.size() > numbers) return;
    for (std::size_t i = 0; i < numbers; ++i) {
        const std::size_t feature = linear.sources[i].feature;
        linear.sources.push_back(state.learner->summaries.frames[feature].hinge(feature));
    }
    linear.weights.resize(2 * linear.weights.size());
    state.learner->linear_squares.resize(2 * numbers, first_line_squares(state.total_rows));
    state.predictor.updates.linear = std::move(linear);
}

inline void scale_update_terms(Terms& terms, double factor) {
    const auto scale = [&](std::vector<float>& weights) {
        for (float& weight : weights)
            weight =
                std::clamp(weight * static_cast<float>(factor), -max_term_weight, max_term_weight);
    };
    for (Effect& effect : terms.effects) scale(effect.weights);
    scale(terms.linear.weights);
    scale(terms.sparse.weights);
}

/// Gives places to more weights. Nothing changes if memory runs out.
template <class Squares>
void grow_places(std::vector<float>& weights, std::vector<float>& squares, std::size_t count,
                 std::size_t width, const Squares& first) {
    if (count <= squares.size()) return;
    if (count > squares.capacity() || count * width > weights.capacity()) {
        weights.reserve((count + count / 2) * width);
        squares.reserve(count + count / 2);
    }
    weights.resize(count * width);
    while (squares.size() < count) squares.push_back(first(squares.size()));
}

inline void cover_levels(EnsembleState& state) {
    Terms& terms = state.predictor.updates;
    for (std::size_t i = 0; i < terms.effects.size(); ++i) {
        const LevelTable& levels =
            state.predictor.encoder.features[terms.effects[i].feature].levels;
        grow_places(terms.effects[i].weights, state.learner->effect_squares[i], levels.count(),
                    terms.width(), [&](std::size_t level) {
                        return first_squares(
                            std::min<double>(levels.rows(static_cast<Bin>(level)),
                                             static_cast<double>(state.total_rows)));
                    });
    }
}

inline void add_sparse_column(EnsembleState& state, std::size_t column, double unit) {
    SparseTerm& sparse = state.predictor.updates.sparse;
    if (sparse.units.size() == sparse.units.capacity())
        sparse.units.reserve(2 * sparse.units.size() + 64);
    grow_places(sparse.weights, state.learner->sparse_squares, sparse.units.size() + 1,
                state.predictor.updates.width(),
                [](std::size_t) { return settings::first_sparse_squares; });
    sparse.units.push_back(unit);
    sparse.places[column] = static_cast<std::uint32_t>(sparse.units.size());
}

/// Takes up the rows' new levels and sparse columns, which start with no weights.
inline void admit(EnsembleState& state, const Table& table, RowSpan rows) {
    Predictor& model = state.predictor;
    for (Feature& feature : model.encoder.features) {
        if (feature.reading != Reading::level) continue;
        CellTexts cells(table.column(feature.column));
        LevelTable& levels = feature.levels;
        for (std::size_t i = 0; i < rows.count; ++i) {
            const auto cell = cells[rows[i]];
            const LevelKey key = key_of_text(cell);
            // A column whose levels never come back holds ids.
            const bool holds_ids = levels.count() > 20'000 &&
                                   levels.total_rows() < levels.count() + levels.count() / 1000;
            if (!holds_ids || levels.find(key) != 0) levels.add(key, 1, cell);
        }
    }
    cover_levels(state);
    const SparseTerm& fitted = model.fitted.sparse;
    const SparseTerm& sparse = model.updates.sparse;
    for (std::size_t i = 0; !sparse.empty() && i < rows.count; ++i) {
        table.for_each_entry(rows[i], [&](std::size_t column, double value) {
            if (sparse.places[column] != 0 ||
                !(std::abs(value) > 1e-100 && std::abs(value) < 1e100))
                return;
            const bool is_known = !fitted.empty() && fitted.places[column] != 0;
            add_sparse_column(state, column,
                              is_known ? fitted.units[fitted.places[column] - 1]
                                       : 0.5 / std::abs(value));
        });
    }
}

} // namespace pydr::detail
