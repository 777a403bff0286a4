// What a model notes of the rows that it learns, beside its weights.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../predict/attribution.hpp"
#include "../train/labelled_batch.hpp"
#include "state.hpp"

namespace pydr::detail {

/// The rows that make the features' influence known well enough.
inline constexpr std::size_t influence_rows = 128;

/// Adds to the columns' influence for some rows, each of which stands for `share` rows.
inline void note_influence(EnsembleState& state, const Table& table, RowSpan rows, double share) {
    const std::size_t columns = state.features();
    // A row's parts must be summed before their size is taken.
    const std::size_t block = std::clamp<std::size_t>(
        (std::size_t{1} << 20) / columns, 1, std::min(rows.count, Attribution::block_rows));
    Attribution attribute(state.predictor, block);
    std::vector<double> parts(block * columns);
    std::vector<std::size_t> touched;
    for (std::size_t first = 0; first < rows.count; first += block) {
        attribute(table, rows.part(first, block),
                  [&](std::size_t row, std::size_t column, double points) {
                      double& part = parts[column * block + row];
                      if (part == 0 && points != 0) touched.push_back(column * block + row);
                      part += points;
                  });
        for (const std::size_t place : touched)
            state.influence[place / block] += std::abs(std::exchange(parts[place], 0)) * share;
        touched.clear();
    }
}

/// Weights of classes do not change what is learnt, only the odds at which it is used. So they are
/// part of the biases, and a rare class costs no precision for being weighted up.
inline std::vector<double> log_class_weights(const EnsembleState& state) {
    auto logs = class_factors(state.options.class_weights, *state.roster.classes(),
                              state.roster.rows_by_column());
    // A class of weight 0 has had its rows left out.
    for (double& factor : logs) factor = factor > 0 ? std::log(factor) : 0;
    return logs;
}

inline void apply_class_weights(EnsembleState& state) {
    const ClassWeights& weights = state.options.class_weights;
    const auto& history = state.learner->history;
    if (!weights.balanced && weights.by_label.empty() &&
        std::all_of(history.begin(), history.end(),
                    [](const auto& own) { return own.log_weight == 0; }))
        return;
    const auto logs = log_class_weights(state);
    for (std::size_t c = 0; c < logs.size(); ++c) {
        const std::size_t slot = state.predictor.slots[c];
        state.predictor.biases[slot] +=
            logs[c] - std::exchange(state.learner->history[slot].log_weight, logs[c]);
    }
}

inline void count_rows(EnsembleState& state, const LabelledBatch& batch, RowSpan rows) {
    for (std::size_t i = 0; i < rows.count; ++i) ++state.roster.rows(batch.id(rows[i]));
    state.total_rows += rows.count;
}

/// Moves the biases with the classes' shares. `masses` has what each slot gains.
inline void add_masses(EnsembleState& state, const std::vector<double>& masses) {
    for (std::size_t slot = 0; slot < masses.size(); ++slot) {
        if (masses[slot] == 0) continue;
        ClassHistory& history = state.learner->history[slot];
        const double before = history.log_mass();
        history.mass += masses[slot];
        state.predictor.biases[slot] += history.log_mass() - before;
    }
}

} // namespace pydr::detail
