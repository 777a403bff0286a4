// The rankings of wide rows. A key for each set would make memory quadratic in the features, so a
// slot names a ranking that has its set, and a look-up compares the row with that.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "keyed_rows.hpp"
#include "table/hash_table.hpp"
#include "table/mapped_vector.hpp"

namespace pydr::detail {

/// A level at which a row is known to have a witness's set. Level 0 is true of any.
struct Agreement {
    std::uint32_t witness = 0;
    std::uint32_t level = 0;
};

class Witnesses {
public:
    explicit Witnesses(std::size_t features) : features_(features) {}

    [[nodiscard]] std::size_t size() const { return ranks_.size() / features_; }
    [[nodiscard]] std::size_t bytes() const { return ranks_.capacity() * sizeof(std::uint16_t); }
    [[nodiscard]] const std::uint16_t* ranks(std::uint32_t witness) const {
        return ranks_.data() + witness * features_;
    }

    /// Makes room for `rankings` more, and for some of the `expected` in all, which include those.
    void reserve_more(std::size_t rankings, std::size_t expected, const Execution& execution) {
        if (size() + rankings >= max_rankings) {
            fail<TooLarge>("A model holds under ", max_rankings, " rankings. Learn fewer rows.");
        }
        const std::size_t needed = ranks_.size() + rankings * features_;
        if (needed <= ranks_.capacity()) return;
        MappedVector<std::uint16_t> roomier;
        roomier.reserve(std::max(needed, (size() + std::min(expected, size() / 4)) * features_));
        for_each_piece(ranks_.size(), execution, [&](std::size_t first, std::size_t count) {
            roomier.insert(roomier.end(), &ranks_[first], &ranks_[first] + count);
        });
        ranks_.swap(roomier);
    }
    void append(const std::uint16_t* ranks) {
        ranks_.insert(ranks_.end(), ranks, ranks + features_);
    }

    /// Finds a row's set at level `k`, from where the table's search for its key stopped.
    [[nodiscard]] Place find(const HashTable& table, Probe first, const KeyedRows& rows,
                             std::size_t row, std::size_t k, Agreement& agreement) const {
        for (Probe probe = first; table.holds_key(probe); probe = table.advanced(probe, 1)) {
            const std::uint32_t witness = table.format().witness(probe.slot);
            const bool continues = agreement.witness == witness && agreement.level <= k;
            if (agrees(rows, row, witness, continues ? agreement.level : 0, k)) {
                agreement = {witness, static_cast<std::uint32_t>(k)};
                return {probe, table.format().tally(probe.slot)};
            }
        }
        return {first, 0};
    }

private:
    static constexpr std::size_t max_rankings = 0xFFFFFFFF;

    /// Whether the row and the witness, which agree at level `known`, agree at level `k`.
    [[nodiscard]] bool agrees(const KeyedRows& rows, std::size_t row, std::uint32_t witness,
                              std::size_t known, std::size_t k) const {
        const std::uint16_t* theirs = ranks(witness);
        if (k == 0) return std::equal(theirs, theirs + features_, rows.ranks(row));
        const auto cut = static_cast<std::uint16_t>(features_ - k);
        const std::uint16_t* order = rows.order(row);
        const auto is_member = [=](std::uint16_t feature) { return theirs[feature] >= cut; };
        // Both sets have k members, so it is enough to check the new ones, or those left out.
        const std::size_t few = features_ / 16;
        if (k - known <= few) return std::all_of(order + known, order + k, is_member);
        if (cut <= few) return std::none_of(order + k, order + features_, is_member);
        return kernel().same_set(rows.ranks(row), theirs, features_, cut);
    }

    std::size_t features_;
    MappedVector<std::uint16_t> ranks_;
};

} // namespace pydr::detail
