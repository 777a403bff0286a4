// A feature matters to the classifier as far as its rank differs between the classes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <numeric>
#include <vector>

#include "../detail/parallel.hpp"
#include "state.hpp"

namespace pydr::detail {

/// By class id, then feature: the sum of its ranks, from 0 for the smallest, over the class's rows.
using RankSums = std::vector<std::uint64_t>;

inline void add_wide_ranks(const SetCounts& counts, RankSums& sums, const Execution& execution) {
    constexpr std::size_t band = 256;
    const std::size_t features = counts.features;
    const Level& rankings = counts.levels[0];
    for_each_block(features, band, rankings.table.size() / 4, execution, [&] {
        return [&](std::size_t first, std::size_t count) {
            rankings.for_each_entry([&](const Slot& slot, ClassId id, std::uint64_t rows) {
                const std::uint16_t* ranks = counts.witnesses.ranks(slot.witness);
                for (std::size_t feature = first; feature < first + count; ++feature) {
                    sums[id * features + feature] += rows * ranks[feature];
                }
            });
        };
    });
}

/// A narrow model keeps no rankings, but a feature's rank is the number of sets that hold it.
inline void add_narrow_ranks(const SetCounts& counts, RankSums& sums, const Execution& execution) {
    const std::size_t features = counts.features;
    std::mutex adding;
    parallel_for(features - 1, 4 * counts.levels.sets(), execution, [&](std::size_t task) {
        RankSums part(sums.size());
        const std::size_t k = task + 1;
        counts.levels[k].for_each_entry([&](const Slot& slot, ClassId id, std::uint32_t rows) {
            std::uint64_t* own = part.data() + id * features;
            for (auto mask = mask_of_key(slot.key, features, k); mask != 0; mask &= mask - 1) {
                own[__builtin_ctzll(mask)] += rows;
            }
        });
        const std::lock_guard<std::mutex> lock(adding);
        std::transform(sums.begin(), sums.end(), part.begin(), sums.begin(), std::plus<>());
    });
}

/// The variance between classes of each feature's mean rank, as shares of one. All zero if no
/// feature's differs.
inline std::vector<double> rank_importances(const ClassifierState& state,
                                            const Execution& execution) {
    const std::size_t features = state.features();
    const Roster& roster = state.roster;
    RankSums sums(roster.id_limit() * features);
    (state.counts.is_wide() ? add_wide_ranks : add_narrow_ranks)(state.counts, sums, execution);

    RankSums totals(features);
    for (std::size_t i = 0; i < sums.size(); ++i) totals[i % features] += sums[i];
    std::vector<double> importances(features);
    for (const ClassId id : roster.ids()) {
        const auto rows = static_cast<double>(roster.rows(id));
        for (std::size_t feature = 0; rows > 0 && feature < features; ++feature) {
            const double shift =
                static_cast<double>(sums[id * features + feature]) / rows -
                static_cast<double>(totals[feature]) / static_cast<double>(state.total_rows);
            importances[feature] += rows * shift * shift;
        }
    }
    const double total = std::accumulate(importances.begin(), importances.end(), 0.0);
    for (double& importance : importances) importance = total > 0 ? importance / total : 0;
    return importances;
}

} // namespace pydr::detail
