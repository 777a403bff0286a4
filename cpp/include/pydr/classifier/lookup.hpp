// Looks up a block of rows and adds up each class's hits and counts.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "../detail/buffer.hpp"
#include "../kernels/dispatch.hpp"
#include "keyed_rows.hpp"
#include "set_counts.hpp"

namespace pydr::detail {

/// Holds one thread's scratch memory. Each step is a pass over all of the block's cells (a row at a
/// level), so that many reads from memory are in flight and no branch depends on one.
class Lookup {
public:
    /// Enough cells to hide memory's delay, and few enough scores to stay in the cache.
    static std::size_t block_rows(std::size_t features, std::size_t class_ids) {
        return round_up(std::min(divide_up(1536, features), divide_up(4096, class_ids)), tile_rows);
    }

    Lookup(const SetCounts& model, const Matrix& rows, std::size_t class_ids)
        : model_(model), capacity_(std::min(rows.rows(), block_rows(model.features, class_ids))),
          class_ids_(class_ids), width_(round_up(class_ids, score_lanes)),
          ranker_(rows, model.network), keyed_(model.features, capacity_), homes_(cells(capacity_)),
          stride_(round_up(model.features - 1, 8)), tallies_(capacity_ * stride_),
          records_(stride_), dense_(cells(capacity_) + CountsJob::lead), dense_ends_(capacity_),
          inline_(cells(capacity_) + score_lanes), lists_(inline_.size()),
          scores_(capacity_ * width_), agreements_(model.is_wide() ? capacity_ : 0) {
        for (std::size_t k = 1; k < model.features; ++k)
            records_[k - 1] = model.levels[k].tallies.words();
    }

    /// Finds each row's tally at each level.
    void find(std::size_t first, std::size_t count) {
        count_ = count;
        keyed_.fill(ranker_, first, count, 0);
        if (model_.is_wide()) {
            std::fill_n(agreements_.data(), count, Agreement{});
            probe([&](const HashTable& table, Probe found, std::size_t row, std::size_t k) {
                return model_.witnesses.find(table, found, keyed_, row, k, agreements_[row]);
            });
        } else if (is_direct()) {
            read_directly();
        } else {
            probe([](const HashTable& table, Probe found, std::size_t, std::size_t) {
                return table.place(found);
            });
        }
    }

    /// Adds up what `find` found. With `exclusive`, a set that classes share is no hit.
    void add_up(bool exclusive) {
        SplitJob split{tallies_.data(), count_,        stride_,
                       records_.data(), dense_.data(), dense_ends_.data(),
                       inline_.data(),  lists_.data()};
        kernel().split_tallies(split);
        std::fill_n(split.dense_end, CountsJob::lead, tallies_.data());
        for (const Hit* hit = lists_.data(); hit != split.odd_end; ++hit) {
            tallies_of(*hit).prefetch(static_cast<Tally>(*hit));
        }
        kernel().sum_counts({dense_.data(), dense_ends_.data(), count_, scores_.data(), class_ids_,
                             width_, exclusive ? 1U : ~0U});
        add_inline(split.even_end);
        add_lists(split.odd_end, exclusive);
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
        return tallies_[row * stride_ + k - 1];
    }
    /// By class id.
    [[nodiscard]] const Score* scores(std::size_t row) const {
        return scores_.data() + row * width_;
    }

private:
    /// So many cells are fetched before they are read.
    static constexpr std::size_t ahead = 96;

    [[nodiscard]] std::size_t cells(std::size_t rows) const { return rows * (model_.features - 1); }
    [[nodiscard]] const Tallies& tallies_of(Hit hit) const {
        return model_.levels[static_cast<std::uint16_t>(hit >> 32) + 1].tallies;
    }
    Score* scores_of(Hit hit) { return scores_.data() + (hit >> 48) * width_; }

    [[nodiscard]] bool is_direct() const {
        for (std::size_t k = 1; k < model_.features; ++k) {
            if (!model_.levels[k].table.is_direct()) return false;
        }
        return true;
    }

    void read_directly() {
        const std::size_t count = count_;
        const std::size_t stride = stride_;
        for (std::size_t k = 1; k < model_.features; ++k) {
            Tally* tallies = tallies_.data() + k - 1;
            const HashTable table = model_.levels[k].table;
            const std::uint64_t* keys = keyed_.keys(k);
            for (std::size_t row = 0; row < count; ++row)
                tallies[row * stride] = table.direct_tally(keys[row]);
        }
    }

    /// Searches one level while it fetches a later one, so that the work hides the wait.
    template <class Confirm>
    [[gnu::noinline]] void probe(const Confirm& confirm) {
        const std::size_t count = count_;
        const std::size_t last = model_.features - 1;
        const std::size_t lead = std::min(last, divide_up(ahead, count));
        Probe* fetched = homes_.data();
        for (std::size_t k = 1; k <= lead; ++k) {
            const HashTable& table = model_.levels[k].table;
            for (std::size_t row = 0; row < count; ++row) {
                prefetch_window(*fetched++ = table.home(keyed_.keys(k)[row]));
            }
        }
        for (std::size_t k = 1; k <= last; ++k) {
            const HashTable& table = model_.levels[k].table;
            Probe* probes = homes_.data() + (k - 1) * count;
            const Probe* upcoming = probes;
            if (k + lead <= last) {
                model_.levels[k + lead].table.find_homes(keyed_.keys(k + lead), count, fetched);
                upcoming = std::exchange(fetched, fetched + count);
            }
            table.skip_early(probes, count, upcoming);
            Tally* tally = tallies_.data() + k - 1;
            const std::size_t stride = stride_;
            for (std::size_t row = 0; row < count; ++row, tally += stride) {
                *tally = confirm(table, table.seek(probes[row]), row, k).tally;
            }
        }
    }

    void add_inline(const Hit* end) {
        for (const Hit* next = inline_.data(); next != end; ++next) {
            const Hit hit = *next;
            const InlineFormat format = tallies_of(hit).format();
            const auto found = static_cast<Tally>(hit);
            scores_of(hit)[format.id(found)] += format.count(found) + one_hit;
        }
    }

    void add_lists(const Hit* end, bool exclusive) {
        for (const Hit* hit = lists_.data(); hit != end; ++hit) {
            const Tallies& tallies = tallies_of(*hit);
            const auto found = static_cast<Tally>(*hit);
            const Score points = exclusive && tallies.classes(found) > 1 ? 0 : one_hit;
            Score* scores = scores_of(*hit);
            tallies.for_each(found,
                             [&](ClassId id, std::uint32_t rows) { scores[id] += rows + points; });
        }
    }

    const SetCounts& model_;
    std::size_t capacity_;
    std::size_t class_ids_;
    std::size_t width_;
    std::size_t count_ = 0;
    Ranker ranker_;
    KeyedRows keyed_;
    Buffer<Probe> homes_;
    /// The distance between two rows' tallies.
    std::size_t stride_;
    Buffer<Tally> tallies_;
    /// Each level's records.
    Buffer<const std::uint32_t*> records_;
    Buffer<const std::uint32_t*> dense_;
    Buffer<std::uint32_t> dense_ends_;
    Buffer<Hit> inline_;
    Buffer<Hit> lists_;
    Buffer<Score> scores_;
    Buffer<Agreement> agreements_;
};

} // namespace pydr::detail
