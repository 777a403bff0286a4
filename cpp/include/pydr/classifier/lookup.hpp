// Looks up a block of rows and adds up each class's hits and counts.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "../detail/buffer.hpp"
#include "../kernels/dispatch.hpp"
#include "keyed_rows.hpp"
#include "set_counts.hpp"

namespace pydr::detail {

/// One thread's memory for that. Each step is a pass over all of the block's cells (a row at a
/// level), so that many reads from memory are in flight and no branch depends on one.
class Lookup {
public:
    /// Enough cells to hide memory's delay, and few enough scores to stay in the cache.
    static std::size_t block_rows(std::size_t features, std::size_t class_ids) {
        return round_up(std::min(divide_up(1536, features), divide_up(4096, class_ids)), tile_rows);
    }

    Lookup(const SetCounts& model, const Matrix& rows, std::size_t class_ids)
        : model_(model), capacity_(std::min(rows.rows(), block_rows(model.features, class_ids))),
          width_(round_up(class_ids, 8)), ranker_(rows, model.network),
          keyed_(model.features, capacity_), homes_(cells(capacity_) + ahead),
          tallies_(cells(capacity_)), records_(cells(capacity_) + 1), scores_(capacity_ * width_),
          agreements_(model.is_wide() ? capacity_ : 0) {}

    /// Finds each row's tally at each level.
    void find(std::size_t first, std::size_t count) {
        count_ = count;
        keyed_.fill(ranker_, first, count, 0);
        Slot** home = homes_.data();
        for (std::size_t k = 1; k < model_.features; ++k) {
            const HashTable table = model_.levels[k].table;
            const std::uint64_t* keys = keyed_.keys(k);
            for (std::size_t row = 0; row < count; ++row) *home++ = table.home(keys[row]);
        }
        std::fill_n(home, ahead, home[-1]);
        if (model_.is_wide()) {
            std::fill_n(agreements_.data(), count, Agreement{});
            probe([&](Slot* start, std::uint64_t, std::size_t row, std::size_t k) {
                const Place place = model_.witnesses.find(start, keyed_, row, k, agreements_[row]);
                return place.found ? place.slot->tally : 0;
            });
        } else {
            probe([](Slot* start, std::uint64_t key, std::size_t, std::size_t) {
                const Slot* slot = HashTable::seek(start, key);
                return slot->tally & (0U - static_cast<Tally>(slot->key == key));
            });
        }
    }

    /// Adds up what `find` found. With `exclusive`, a set that classes share is no hit.
    void add_up(bool exclusive) {
        const std::size_t count = count_;
        const std::size_t width = width_;
        std::fill_n(scores_.data(), count * width, 0);
        const Tally* tally = tallies_.data();
        RecordHit* hit = records_.data();
        for (std::size_t k = 1; k < model_.features; ++k) {
            const std::uint32_t* words = model_.levels[k].tallies.words();
            Score* scores = scores_.data();
            for (std::size_t row = 0; row < count; ++row, scores += width) {
                const Tally found = *tally++;
                const Tally in_record = found & 1U;
                const Tally single = found & (in_record - 1);
                const Score rows = inline_count(single);
                scores[inline_class(single)] += rows + ((0 - rows) & one_hit);
                *hit = {words + Tallies::offset(found ^ single), scores};
                hit += in_record;
            }
        }
        kernel().add_records(records_.data(), static_cast<std::size_t>(hit - records_.data()),
                             width, exclusive ? 0 : one_hit);
    }

    /// Takes a row that was learnt as class `own` out of its own scores. False if it was not.
    bool leave_out(std::size_t row, ClassId own, bool exclusive) {
        Score* scores = scores_.data() + row * width_;
        Score own_share = 0;
        bool learnt = true;
        for (std::size_t k = 1; k < model_.features; ++k) {
            const Tallies& tallies = model_.levels[k].tallies;
            const Tally found = tally(row, k);
            const std::uint32_t count = tallies.count(found, own);
            learnt &= count > 0;
            const bool loses_hit = count == 1 && (!exclusive || tallies.classes(found) == 1);
            own_share += 1 + static_cast<Score>(loses_hit) * one_hit;
            if (exclusive && count == 1 && tallies.classes(found) == 2) {
                tallies.for_each(found, [&](ClassId id, std::uint32_t) {
                    if (id != own) scores[id] += one_hit;
                });
            }
        }
        scores[own] -= own_share;
        return learnt;
    }

    [[nodiscard]] Tally tally(std::size_t row, std::size_t k) const {
        return tallies_[(k - 1) * count_ + row];
    }
    /// By class id.
    [[nodiscard]] const Score* scores(std::size_t row) const {
        return scores_.data() + row * width_;
    }

private:
    static constexpr std::size_t ahead = 48;

    [[nodiscard]] std::size_t cells(std::size_t rows) const { return rows * (model_.features - 1); }

    template <class Find>
    void probe(const Find& find_tally) {
        const std::size_t count = count_;
        Slot* const* home = homes_.data();
        Tally* tally = tallies_.data();
        for (std::size_t i = 0; i < ahead; ++i) HashTable::prefetch(home[i]);
        for (std::size_t k = 1; k < model_.features; ++k) {
            const std::uint64_t* keys = keyed_.keys(k);
            for (std::size_t row = 0; row < count; ++row, ++home) {
                HashTable::prefetch(home[ahead]);
                *tally++ = find_tally(*home, keys[row], row, k);
            }
        }
    }

    const SetCounts& model_;
    std::size_t capacity_;
    std::size_t width_;
    std::size_t count_ = 0;
    Ranker ranker_;
    KeyedRows keyed_;
    Buffer<Slot*> homes_;
    Buffer<Tally> tallies_;
    Buffer<RecordHit> records_;
    Buffer<Score> scores_;
    Buffer<Agreement> agreements_;
};

} // namespace pydr::detail
