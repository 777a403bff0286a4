// Adds one model's counts to another's, or takes them away.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <new>
#include <numeric>
#include <vector>

#include "chunks.hpp"
#include "learning.hpp"
#include "set_counts.hpp"

namespace pydr::detail {

/// Calls `visit(key, class, count)` for each entry of a narrow level. Keys come in the order that
/// every table keeps them in, so looking them up in another reads it from end to end.
template <class Visit>
void for_each_entry(const Level& level, const Visit& visit) {
    for (const Slot& slot : level.table) {
        level.tallies.for_each(
            slot.tally, [&](ClassId id, std::uint32_t count) { visit(slot.key, id, count); });
    }
}

/// Adds all of a narrow model, or nothing. `ids` turns its class ids into ours.
inline void add_narrow(SetCounts& model, const SetCounts& other, const std::vector<ClassId>& ids,
                       std::size_t class_ids, const Execution& execution) {
    Levels& levels = model.levels;
    const auto both = [&](std::size_t k) {
        return levels[k].table.size() + other.levels[k].table.size();
    };
    std::vector<std::size_t> added(levels.size());
    std::atomic<bool> full{false};
    // With room for both, keys that arrive in order cannot pile up at one end of the table.
    for (std::size_t k = 1; k < levels.size(); ++k) {
        if (both(k) > levels[k].table.limit()) full = true;
    }
    const auto add_level = [&](std::size_t k) {
        Level& level = levels[k];
        std::size_t seen = 0;
        std::size_t done = added[k];
        try {
            for_each_entry(other.levels[k],
                           [&](std::uint64_t key, ClassId id, std::uint32_t count) {
                               if (seen++ != done) return;
                               if (level.add(level.table.find(key), key, ids[id], count, class_ids))
                                   ++done;
                           });
        } catch (...) {
            added[k] = done;
            throw;
        }
        added[k] = done;
        if (done < seen) full = true;
    };
    try {
        do {
            if (full.exchange(false)) levels.resize(both, 0.3, execution);
            parallel_for(levels.size(), other.levels.sets(), execution, add_level);
        } while (full);
    } catch (...) {
        for (std::size_t k = 1; k < levels.size(); ++k) {
            for_each_entry(other.levels[k],
                           [&](std::uint64_t key, ClassId id, std::uint32_t count) {
                               if (added[k] == 0) return;
                               levels[k].subtract(levels[k].table.find(key), ids[id], count);
                               --added[k];
                           });
        }
        throw;
    }
}

[[noreturn]] inline void refuse_to_forget() {
    fail("The model has not learnt all of these rows with these labels, so it forgot none. "
         "Pass only rows that it learnt, each no more often than it did.");
}

/// Takes away all of a narrow model that has our class ids, or nothing.
inline void subtract_narrow(SetCounts& model, const SetCounts& other, const Execution& execution) {
    Levels& levels = model.levels;
    parallel_for(levels.size(), other.levels.sets(), execution, [&](std::size_t k) {
        for_each_entry(other.levels[k], [&](std::uint64_t key, ClassId id, std::uint32_t count) {
            if (levels[k].count(levels[k].table.find(key), id) < count) refuse_to_forget();
        });
    });
    parallel_for(levels.size(), other.levels.sets(), {execution.threads}, [&](std::size_t k) {
        for_each_entry(other.levels[k], [&](std::uint64_t key, ClassId id, std::uint32_t count) {
            levels[k].subtract(levels[k].table.find(key), id, count);
        });
    });
}

/// Refuses unless a wide model has all of these distinct rankings.
inline void check_learnt(const SetCounts& model, const Lesson& lesson, const Execution& execution) {
    for (Chunks chunks(model, lesson); chunks.next(execution);) {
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
void subtract_wide(SetCounts& model, const Lesson& lesson, const Execution& execution,
                   const Forgot& forgot) {
    for (Chunks chunks(model, lesson); chunks.next(execution);) {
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

/// Gives back the memory of forgotten rows, once they take more than the rest.
inline void release_forgotten(SetCounts& model, std::size_t class_ids, const Execution& execution) {
    // A forgotten ranking may still witness a set that other rows have, so the rest is relearnt.
    if (model.witnesses.size() <= 2 * model.levels[0].table.size()) {
        model.levels.tidy(0.25, execution.threads);
        return;
    }
    try {
        SetCounts fresh(model.features);
        const Rankings rankings = model.rankings(execution);
        const auto ids = same_ids(class_ids);
        Learner(fresh, rankings.lesson(model.features, ids), 0, class_ids)
            .run(execution, [](std::size_t, std::size_t) {});
        model = std::move(fresh);
    } catch (const std::bad_alloc&) { // NOLINT(bugprone-empty-catch): it only stays larger
    }
}

} // namespace pydr::detail
