// While summaries can still hold most of what a stream knows, it starts afresh from them whenever
// it has outgrown the rows or the classes that its views were drawn for.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "batch_update.hpp"
#include "chunk_learner.hpp"
#include "renewal.hpp"

namespace pydr::detail {

/// Those that have had rows, or have some in the batch.
inline std::size_t classes_seen(const BatchUpdate& update) {
    std::size_t seen = 0;
    for (std::size_t slot = 0; slot < update.masses.size(); ++slot)
        seen += update.learner.history[slot].mass + update.masses[slot] > 0 ? 1 : 0;
    return seen;
}

inline bool has_outgrown_views(const BatchUpdate& update) {
    const LearningState& learner = update.learner;
    if (!learner.is_stream || update.state.total_rows > settings::young_rows) return false;
    const std::uint64_t rows = update.state.total_rows + update.rows.count;
    return (learner.awaits_design() &&
            rows >= settings::growth_between_designs * learner.designed_rows) ||
           classes_seen(update) >= 2 * std::size_t{learner.designed_classes};
}

inline void draw_views_afresh(BatchUpdate& update) {
    LearningState& learner = update.learner;
    const std::size_t seen = classes_seen(update);
    // Classes that come one after another are likely to go on coming.
    const bool expects_more = seen > 2 && seen <= std::size_t{2} * learner.designed_classes;
    const std::size_t classes = std::max(update.model.classes(), expects_more ? 4 * seen : 0);
    const EnsembleOptions& options = update.state.options;
    const auto [count, size] =
        settings::large_views({options.views, options.view_size}, settings::stream_rows,
                              update.model.encoder.features.size(), classes, true);
    Renewal(update.state, update.batch, update.random).draw_all_views(count, size);
    learner.step = settings::step_of_a_blank_stream(seen);
    learner.searched_rows = 0;
    learner.designed_rows = update.state.total_rows + update.rows.count;
    learner.designed_classes = static_cast<std::uint32_t>(seen);
}

/// New views learn the past from its summaries.
inline void relearn_summaries(BatchUpdate& update) {
    const PastClasses classes(update.learner);
    if (classes.count() < 2) return;
    const std::size_t rows = 2 * update.state.total_rows;
    constexpr std::size_t together = 32;
    ChunkLearner chunk(update.state, together, rows, update.execution);
    for (std::size_t first = 0; first < rows; first += together) {
        chunk.read(update.batch, {0, 0});
        for (std::size_t i = 0; i < together; ++i)
            chunk.add_drawn_row(classes.draw(update.random), update.random);
        chunk.prepare();
        chunk.learn(update.step(), {}, first, update.random);
        chunk.refit_share();
    }
}

} // namespace pydr::detail
