// Learns a batch that is like the rows before it, in one pass, with the reviews that fall due.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "batch_update.hpp"
#include "chunk_learner.hpp"
#include "review.hpp"

namespace pydr::detail {

/// Early corrections are large, so they must not pile up unseen.
inline std::size_t chunk_rows(const BatchUpdate& update) {
    if (update.rows.count <= settings::rows_learnt_singly) return 1;
    return std::clamp<std::uint64_t>(update.state.total_rows / 16, group_rows, Batch::max_rows);
}

inline ChunkLearner& kept_row_learner(EnsembleState& state) {
    auto& kept = state.learner->row_learner;
    if (!kept || !kept->suits(state))
        kept = std::make_shared<ChunkLearner>(state, 1, 1, Execution{});
    return *kept;
}

/// The biases follow the classes' shares chunk by chunk.
inline void add_chunk_masses(BatchUpdate& update, const Truth& truth, std::size_t rows) {
    std::vector<double>& masses = update.masses;
    std::fill(masses.begin(), masses.end(), 0);
    for (std::size_t row = 0; row < rows; ++row)
        masses[truth.class_of_row[row]] += truth.weights[row];
    add_masses(update.state, masses);
    for (std::size_t slot = 0; slot < masses.size(); ++slot)
        update.learner.history[slot].mixed_mass += masses[slot];
}

/// No review falls within the stretch.
inline void learn_stretch(BatchUpdate& update, ChunkLearner& chunk, RowSpan stretch,
                          bool is_reviewed) {
    Pace& pace = update.learner.pace;
    std::uint32_t& rows_until_review = update.learner.review.rows_until_review;
    for (std::size_t first = 0; first < stretch.count;) {
        update.pause(stretch.first + first, update.rows.count);
        const RowSpan rows = stretch.part(first, chunk_rows(update));
        admit(update.state, update.batch.table, rows);
        chunk.read(update.batch, rows);
        chunk.prepare();
        if (is_reviewed) {
            if (rows_until_review <= settings::rows_to_review) chunk.note_for_review(update.random);
            rows_until_review -= static_cast<std::uint32_t>(rows.count);
        }
        chunk.learn(update.step(), {1, !pace.seems_changed()}, update.state.total_rows,
                    update.random);
        if (update.rows.count == 1)
            pace.note_residuals(chunk.residuals(0), chunk.truth.weights[0], update.model.classes());
        for (std::size_t row = 0; row < std::min(rows.count, settings::calibrating_rows); ++row)
            pace.note_loss(chunk.recalibrate(row));
        add_chunk_masses(update, chunk.truth, rows.count);
        update.count(rows);
        update.summarise(chunk.features, rows);
        first += rows.count;
    }
}

inline void learn_in_one_pass(BatchUpdate& update, bool may_review) {
    EnsembleState& state = update.state;
    const ReviewSums& sums = update.learner.review;
    const std::size_t all = update.rows.count;
    for (std::size_t first = 0; first < all;) {
        if (may_review) open_review(state);
        const bool is_reviewed = may_review && sums.is_open();
        const RowSpan rows = update.rows.part(first, is_reviewed ? sums.rows_until_review : all);
        if (update.batch.table.rows() == 1) {
            learn_stretch(update, kept_row_learner(state), rows, is_reviewed);
        } else {
            ChunkLearner chunk(state, chunk_rows(update) == 1 ? 1 : std::min(all, Batch::max_rows),
                               rows.count, update.execution);
            learn_stretch(update, chunk, rows, is_reviewed);
        }
        if (update.learner.pace.has_surely_changed()) note_change(state);
        if (is_reviewed && sums.rows_until_review == 0)
            Review(state, update.random)(update.execution.threads);
        first += rows.count;
    }
}

} // namespace pydr::detail
