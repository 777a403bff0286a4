// Takes a lesson through a model a chunk at a time: threads first share its rows to rank them,
// then share the levels.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "../detail/parallel.hpp"
#include "set_counts.hpp"

namespace pydr::detail {

class Chunks {
public:
    Chunks(const SetCounts& model, const Lesson& lesson)
        : model_(model), lesson_(lesson),
          capacity_(std::min(lesson.rows.rows(), round_up(cells / model.features, tile_rows))),
          band_(divide_up(model.levels.size(), max_bands)), keyed_(model.features, capacity_),
          agreements_(model.is_wide() ? capacity_ * max_bands : 1) {}

    /// Ranks the next chunk. False after the last.
    bool next(const Execution& execution) {
        first_ += size_;
        size_ = std::min(capacity_, lesson_.rows.rows() - first_);
        if (size_ == 0) return false;
        if (first_ > 0) poll(execution);
        std::fill(agreements_.begin(), agreements_.end(), Agreement{});
        const std::size_t features = model_.features;
        for_each_block(size_, rows_per_task(features), features / 2, execution, [&] {
            return [this, ranker = Ranker(lesson_.rows, model_.network)](
                       std::size_t first, std::size_t count) mutable {
                keyed_.fill(ranker, first_ + first, count, first);
            };
        });
        // A level of few rows has no later ones to fetch while it waits, so fetch all levels now.
        for (std::size_t k = 1; size_ <= tile_rows && k < model_.levels.size(); ++k) {
            for (std::size_t row = 0; row < size_; ++row) {
                HashTable::prefetch(model_.levels[k].table.home(keyed_.keys(k)[row]));
            }
        }
        return true;
    }

    [[nodiscard]] std::size_t capacity() const { return capacity_; }
    /// The lesson's rows that came before this chunk.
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
        const Level& level = model_.levels[k];
        const HashTable table = level.table;
        const Lesson lesson = lesson_;
        const std::uint64_t* keys = keyed_.keys(k);
        const auto walk = [&](const auto& find) {
            for (std::size_t i = row; i < std::min(end, row + ahead); ++i) {
                HashTable::prefetch(table.home(keys[i]));
            }
            for (std::size_t i = row; i < end; row = ++i) {
                if (i + ahead < end) HashTable::prefetch(table.home(keys[i + ahead]));
                if (!visit(i, find(i), lesson.id(first_ + i), lesson.count(first_ + i))) return;
            }
        };
        if (model_.is_wide()) {
            Agreement* agreements = agreements_.data() + k / band_ * capacity_;
            walk([&](std::size_t i) {
                return model_.witnesses.find(table.home(keys[i]), keyed_, i, k, agreements[i]);
            });
        } else {
            walk([&](std::size_t i) { return table.find(keys[i]); });
        }
    }

private:
    static constexpr std::size_t cells = std::size_t{1} << 20;
    static constexpr std::size_t max_bands = 64;
    static constexpr std::size_t ahead = 24;

    const SetCounts& model_;
    Lesson lesson_;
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
