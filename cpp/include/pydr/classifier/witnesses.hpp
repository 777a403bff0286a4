// The rankings of wide rows. A key for each set would make memory quadratic in the features, so a
// slot names a ranking that has its set, and a look-up compares the row with that.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../table/keys.hpp"
#include "../table/levels.hpp"
#include "keyed_rows.hpp"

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

    void reserve_more(std::size_t rankings, const Execution& execution) {
        if (size() + rankings >= witness_bits) {
            fail<TooLarge>("A model holds under ", witness_bits, " rankings. Learn fewer rows.");
        }
        const std::size_t needed = ranks_.size() + rankings * features_;
        if (needed <= ranks_.capacity()) return;
        std::vector<std::uint16_t> roomier;
        roomier.reserve(std::max(needed, ranks_.size() / 2 * 3));
        for_each_piece(ranks_.size(), execution, [&](std::size_t first, std::size_t count) {
            roomier.insert(roomier.end(), &ranks_[first], &ranks_[first] + count);
        });
        ranks_.swap(roomier);
    }
    void append(const std::uint16_t* ranks) {
        ranks_.insert(ranks_.end(), ranks, ranks + features_);
    }

    /// Finds a row's set at level `k`, starting from the key's home.
    Place find(Slot* home, const KeyedRows& rows, std::size_t row, std::size_t k,
               Agreement& agreement) const {
        const std::uint64_t last = rows.keys(k)[row] | witness_bits;
        Slot* const first = HashTable::seek(home, last);
        for (Slot* slot = first; (slot->key | witness_bits) == last && slot->key != 0; ++slot) {
            const std::uint32_t witness = witness_of(slot->key);
            const bool continues = agreement.witness == witness && agreement.level <= k;
            if (agrees(rows, row, witness, continues ? agreement.level : 0, k)) {
                agreement = {witness, static_cast<std::uint32_t>(k)};
                return {slot, true};
            }
        }
        return {first, false};
    }

private:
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
    std::vector<std::uint16_t> ranks_;
};

} // namespace pydr::detail
