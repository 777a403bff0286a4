// Adds one model's counts to another's, or takes them away.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <new>
#include <numeric>
#include <vector>

#include "chunks.hpp"
#include "learning.hpp"
#include "set_counts.hpp"

namespace pydr::detail {

/// Adds all of a narrow model, or nothing. `ids` turns its class ids into ours, and `size` is that
/// of the two together.
inline void add_narrow(SetCounts& model, const SetCounts& other, const std::vector<ClassId>& ids,
                       const ModelSize& size, const Execution& execution) {
    Levels& levels = model.levels;
    const bool is_large = is_large_batch(other.levels.sets(), levels.sets());
    // With room for both, keys that arrive in order cannot pile up at one end of the table.
    std::vector<Demand> both(levels.size());
    for (std::size_t k = 1; k < levels.size(); ++k) {
        both[k] = {
            std::min(levels[k].table.size() + other.levels[k].table.size(), model.possible_sets(k)),
            levels[k].tallies.used_bytes() + other.levels[k].tallies.used_bytes()};
        if (both[k].sets > levels[k].table.limit()) levels[k].is_stalled = true;
    }
    std::vector<std::size_t> added(levels.size());
    const auto add_level = [&](std::size_t k) {
        Level& level = levels[k];
        std::size_t seen = 0;
        std::size_t done = added[k];
        try {
            other.levels[k].for_each_entry([&](const Slot& slot, ClassId id, std::uint32_t count) {
                if (seen++ != done) return;
                if (level.add(level.table.find(slot.key), 0, ids[id], count, size.class_ids))
                    ++done;
            });
        } catch (...) {
            added[k] = done;
            throw;
        }
        added[k] = done;
        level.collect_records();
    };
    try {
        do {
            if (levels.is_stalled()) {
                levels.reserve([&](std::size_t k) { return both[k]; }, size, !is_large, execution);
            }
            parallel_for(levels.size(), other.levels.sets(), execution, add_level);
        } while (levels.is_stalled());
    } catch (...) {
        for (std::size_t k = 1; k < levels.size(); ++k) {
            other.levels[k].for_each_entry([&](const Slot& slot, ClassId id, std::uint32_t count) {
                if (added[k] == 0) return;
                levels[k].subtract(levels[k].table.find(slot.key), ids[id], count);
                --added[k];
            });
        }
        throw;
    }
    if (is_large) levels.trim(size, execution.threads);
}

[[noreturn]] inline void refuse_to_forget() {
    fail("The model has not learnt all of these rows with these labels, so it forgot none. "
         "Pass only rows that it learnt, each no more often than it did.");
}

/// Takes away all of a narrow model that has our class ids, or nothing.
inline void subtract_narrow(SetCounts& model, const SetCounts& other, const Execution& execution) {
    Levels& levels = model.levels;
    parallel_for(levels.size(), other.levels.sets(), execution, [&](std::size_t k) {
        other.levels[k].for_each_entry([&](const Slot& slot, ClassId id, std::uint32_t count) {
            if (levels[k].count(levels[k].table.find(slot.key), id) < count) refuse_to_forget();
        });
    });
    parallel_for(levels.size(), other.levels.sets(), {execution.threads}, [&](std::size_t k) {
        other.levels[k].for_each_entry([&](const Slot& slot, ClassId id, std::uint32_t count) {
            levels[k].subtract(levels[k].table.find(slot.key), id, count);
        });
    });
}

/// Refuses unless a wide model has all of these distinct rankings.
inline void check_learnt(const SetCounts& model, const LabelledRows& labelled,
                         const Execution& execution) {
    for (Chunks chunks(model, labelled); chunks.next(execution);) {
        std::size_t row = 0;
        chunks.probe(0, row, chunks.size(),
                     [&](std::size_t, Place place, ClassId id, std::uint32_t count) {
                         return model.levels[0].count(place, id) >= count;
                     });
        if (row < chunks.size()) refuse_to_forget();
    }
}

/// Takes away rows that a wide model has. Calls `forgot(first, count)` after each chunk.
template <class Forgot>
void subtract_wide(SetCounts& model, const LabelledRows& labelled, const Execution& execution,
                   const Forgot& forgot) {
    for (Chunks chunks(model, labelled); chunks.next(execution);) {
        const auto subtract = [&](std::size_t k) {
            subtract_rows(model.levels[k], chunks, k, chunks.size());
        };
        subtract(0);
        chunks.for_each_level(execution.threads, subtract);
        forgot(chunks.first(), chunks.size());
    }
}

inline std::vector<ClassId> same_ids(std::size_t class_ids) {
    std::vector<ClassId> ids(class_ids);
    std::iota(ids.begin(), ids.end(), 0);
    return ids;
}

/// Gives back the memory of forgotten rows, once that repays its cost.
inline void release_forgotten(SetCounts& model, const ModelSize& size, std::uint64_t forgotten_rows,
                              const Execution& execution) {
    // A forgotten ranking may still witness a set that other rows have, so the rest is relearnt.
    if (model.witnesses.size() <= 2 * model.levels[0].table.size()) {
        if (is_large_batch(forgotten_rows, size.rows) || model.levels.is_hollow()) {
            model.levels.trim(size, execution.threads);
        }
        return;
    }
    try {
        SetCounts fresh(model.features);
        const Rankings rankings = model.rankings(execution);
        const auto ids = same_ids(size.class_ids);
        Learner(fresh, rankings.labelled(model.features, ids), 0, size.class_ids)
            .run(execution, [](std::size_t, std::size_t) {});
        model = std::move(fresh);
    } catch (const std::bad_alloc&) { // NOLINT(bugprone-empty-catch): it only stays larger
    }
}

} // namespace pydr::detail
