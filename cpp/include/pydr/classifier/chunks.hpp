// Takes labelled rows through a model a chunk at a time: threads first share its rows to rank them,
// then share the levels.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>
#include <vector>

#include "../detail/parallel.hpp"
#include "set_counts.hpp"

namespace pydr::detail {

class Chunks {
public:
    Chunks(const SetCounts& model, const LabelledRows& labelled)
        : model_(model), labelled_(labelled),
          capacity_(std::min(labelled.rows.rows(), chunk_rows(labelled.rows))),
          band_(divide_up(model.levels.size(), max_bands)), keyed_(model.features, capacity_),
          agreements_(model.is_wide() ? capacity_ * max_bands : 0) {}

    /// Ranks the next chunk. False after the last.
    bool next(const Execution& execution) {
        first_ += size_;
        size_ = std::min(capacity_, labelled_.rows.rows() - first_);
        if (size_ == 0) return false;
        if (first_ > 0) poll(execution);
        std::fill(agreements_.begin(), agreements_.end(), Agreement{});
        const std::size_t features = model_.features;
        for_each_block(size_, rows_per_task(features), features / 2, execution, [&] {
            return [this, ranker = Ranker(labelled_.rows, model_.network)](
                       std::size_t first, std::size_t count) mutable {
                keyed_.fill(ranker, first_ + first, count, first);
            };
        });
        // A level of few rows has no later ones to fetch while it waits, so fetch all levels now.
        for (std::size_t k = 1; size_ <= tile_rows && k < model_.levels.size(); ++k) {
            const HashTable& table = model_.levels[k].table;
            for (std::size_t row = 0; row < size_; ++row) {
                prefetch_window(table.home(keyed_.keys(k)[row]));
            }
        }
        return true;
    }

    [[nodiscard]] std::size_t capacity() const { return capacity_; }
    /// The rows that came before this chunk.
    [[nodiscard]] std::size_t first() const { return first_; }
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] const KeyedRows& keyed() const { return keyed_; }

    /// Calls `work(k)` for each level from 1. A thread takes neighbouring levels in order, since
    /// a wide row that agreed with a witness at one is quickly confirmed at the next.
    template <class Work>
    void for_each_level(std::size_t threads, const Work& work) {
        const std::size_t levels = model_.levels.size();
        parallel_for(divide_up(levels, band_), levels * size_, {threads}, [&](std::size_t band) {
            const std::size_t end = std::min(levels, (band + 1) * band_);
            for (std::size_t k = std::max<std::size_t>(1, band * band_); k < end; ++k) work(k);
        });
    }

    /// Calls `visit(row, place, class, count)` for the chunk's rows from `row` to `end`, until it
    /// returns false. `row` says how far it got, even if `visit` throws.
    template <class Visit>
    void probe(std::size_t k, std::size_t& row, std::size_t end, const Visit& visit) {
        const HashTable& table = model_.levels[k].table;
        const std::uint64_t* keys = keyed_.keys(k);
        Agreement* agreements = agreements_at(k);
        for (; row < end; ++row) {
            if (row + batch / 2 < end) prefetch_window(table.home(keys[row + batch / 2]));
            const Probe found = table.seek(table.skip_early(table.home(keys[row])));
            const Place place = model_.is_wide() ? model_.witnesses.find(table, found, keyed_, row,
                                                                         k, agreements[row])
                                                 : table.place(found);
            if (!visit(row, place, labelled_.id(first_ + row), labelled_.count(first_ + row)))
                return;
        }
    }

    /// The same to the chunk's end, and quicker, for a `visit` that takes no set out.
    template <class Visit>
    void probe_to_add(std::size_t k, std::size_t& row, const Visit& visit) {
        if (size_ <= tile_rows) return probe(k, row, size_, visit);
        if (model_.is_wide()) return probe_in_batches<true>(k, row, visit);
        probe_in_batches<false>(k, row, visit);
    }

private:
    static constexpr std::size_t max_bands = 64;
    static constexpr std::size_t batch = 64;

    /// Long chunks reuse a table while it is cached, but their keys add to the peak of memory.
    static std::size_t chunk_rows(const Matrix& rows) {
        const std::size_t cells =
            std::clamp<std::size_t>(rows.rows() * rows.features() / 32, 1 << 17, 1 << 20);
        return round_up(cells / rows.features(), tile_rows);
    }

    /// For each wide row, how far it agreed with a witness at the levels before k in its band.
    Agreement* agreements_at(std::size_t k) {
        return model_.is_wide() ? agreements_.data() + k / band_ * capacity_ : nullptr;
    }

    /// A batch's slots are fetched, then all sought, then visited. So the visits, whose branches
    /// cannot be predicted, wait neither for memory nor for a search.
    template <bool IsWide, class Visit>
    [[gnu::noinline, gnu::flatten]] void probe_in_batches(std::size_t k, std::size_t& row,
                                                          Visit visit) {
        const std::size_t end = size_;
        const Level& level = model_.levels[k];
        const HashTable& table = level.table;
        const LabelledRows labelled = labelled_.from(first_);
        const std::uint64_t* keys = keyed_.keys(k);
        Agreement* agreements = agreements_at(k);
        std::array<Probe, 2 * batch> probes;
        Probe* current = probes.data();
        Probe* next = current + batch;
        std::size_t count = std::min(batch, end - row);
        table.find_homes(keys + row, count, current);
        for (std::size_t i = 0; i < count; ++i) prefetch_window(current[i]);
        for (std::size_t first = row; count > 0; std::swap(current, next)) {
            const std::size_t coming = std::min(batch, end - first - count);
            table.find_homes(keys + first + count, coming, next);
            // The keys of the batch after the next, a cache line at a time.
            for (std::size_t i = first + 2 * batch; i < std::min(end, first + 3 * batch); i += 8) {
                __builtin_prefetch(keys + i);
            }
            if (!table.is_direct())
                table.skip_early(current, count, coming == count ? next : current);
            level.prefetch_records(current, count);
            for (std::size_t i = 0; i < count; ++i, row = first + i) {
                const Probe found = table.seek(current[i]);
                const Place place = IsWide ? model_.witnesses.find(table, found, keyed_, first + i,
                                                                   k, agreements[first + i])
                                           : table.place(found);
                if (!visit(first + i, place, labelled.id(first + i), labelled.count(first + i)))
                    return;
            }
            first += std::exchange(count, coming);
        }
    }

    const SetCounts& model_;
    LabelledRows labelled_;
    std::size_t capacity_;
    std::size_t band_;
    KeyedRows keyed_;
    std::vector<Agreement> agreements_;
    std::size_t first_ = 0;
    std::size_t size_ = 0;
};

/// Takes the chunk's first `rows` rows out of level k, which holds them.
inline void subtract_rows(Level& level, Chunks& chunks, std::size_t k, std::size_t rows) noexcept {
    std::size_t row = 0;
    chunks.probe(k, row, rows, [&](std::size_t, Place place, ClassId id, std::uint32_t count) {
        level.subtract(place, id, count);
        return true;
    });
}

} // namespace pydr::detail
