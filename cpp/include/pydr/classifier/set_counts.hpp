// The thesis's model: for each level, set and class, the number of rows that have that set.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "../detail/network.hpp"
#include "../index.hpp"
#include "table/levels.hpp"
#include "witnesses.hpp"

namespace pydr::detail {

/// Rows to add to a model or take from it.
struct LabelledRows {
    Matrix rows;
    /// A row's class is `ids[codes[row]]`.
    const std::uint32_t* codes;
    const ClassId* ids;
    /// How many rows each stands for; null for one.
    const std::uint32_t* counts = nullptr;

    /// The same classes and counts, numbered from row `first`.
    [[nodiscard]] LabelledRows from(std::size_t first) const {
        return {rows, codes + first, ids, counts != nullptr ? counts + first : nullptr};
    }
    [[nodiscard]] ClassId id(std::size_t row) const { return ids[codes[row]]; }
    [[nodiscard]] std::uint32_t count(std::size_t row) const {
        return counts != nullptr ? counts[row] : 1;
    }
};

/// Wide rows, each as its ranks: all that it takes to learn them again.
struct Rankings {
    std::vector<std::uint16_t> ranks;
    std::vector<std::uint32_t> codes;
    std::vector<std::uint32_t> counts;

    void append(const std::uint16_t* row, std::size_t features, std::uint32_t code,
                std::uint32_t count) {
        ranks.insert(ranks.end(), row, row + features);
        codes.push_back(code);
        counts.push_back(count);
    }
    [[nodiscard]] LabelledRows labelled(std::size_t features,
                                        const std::vector<ClassId>& ids) const {
        return {Matrix(ranks, features), codes.data(), ids.data(), counts.data()};
    }
};

/// `levels[k]` has the sets of k features. Level 0 counts whole rankings, of wide rows only: those
/// say what the other levels hold, so they are what is merged, forgotten and saved.
struct SetCounts {
    explicit SetCounts(std::size_t feature_count, bool rankings_only = false)
        : features(rankable(feature_count)), network(merging_network(features)),
          levels(rankings_only ? 1 : features, features), witnesses(features) {}

    [[nodiscard]] bool is_wide() const { return features > max_narrow_features; }
    [[nodiscard]] std::size_t first_level() const { return is_wide() ? 0 : 1; }

    [[nodiscard]] std::size_t bytes() const {
        return levels.bytes() + witnesses.bytes() + network.capacity() * sizeof(Comparator);
    }

    /// The sets that level k can have, or 2^32 or more if they are more than a table holds.
    [[nodiscard]] std::size_t possible_sets(std::size_t k) const {
        constexpr std::size_t many = std::size_t{1} << 32;
        std::size_t sets = k == 0 ? many : 1;
        for (std::size_t i = 0; i < std::min(k, features - k) && sets < many; ++i) {
            sets = sets * (features - i) / (i + 1);
        }
        return sets;
    }

    /// The set in one of level k's slots.
    [[nodiscard]] Members members(std::size_t k, const Slot& slot) const {
        Members found;
        found.reserve(k);
        const std::uint64_t mask = is_wide() ? 0 : mask_of_key(slot.key, features, k);
        const std::uint16_t* ranks = is_wide() ? witnesses.ranks(slot.witness) : nullptr;
        for (std::size_t feature = 0; feature < features; ++feature) {
            if (ranks != nullptr ? ranks[feature] >= features - k : (mask >> feature & 1U) != 0) {
                found.push_back(static_cast<std::uint16_t>(feature));
            }
        }
        return found;
    }

    /// What a wide model has learnt. The codes are its class ids.
    [[nodiscard]] Rankings rankings(const Execution& execution) const {
        // In the table's own order, they would pile up at one end of a table that is still growing.
        std::vector<Tally> tallies(witnesses.size());
        levels[0].table.for_each([&](const Slot& slot) { tallies[slot.witness] = slot.tally; });
        Rankings all;
        all.ranks.reserve(levels[0].table.size() * features);
        for (std::uint32_t witness = 0; witness < tallies.size(); ++witness) {
            if (witness % 256 == 0) poll(execution);
            levels[0].tallies.for_each(tallies[witness], [&](ClassId id, std::uint32_t count) {
                all.append(witnesses.ranks(witness), features, id, count);
            });
        }
        return all;
    }

    std::size_t features;
    std::vector<Comparator> network;
    Levels levels;
    Witnesses witnesses;
};

} // namespace pydr::detail
