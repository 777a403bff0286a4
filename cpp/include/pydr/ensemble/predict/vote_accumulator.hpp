// Adds up the large views' votes for a block of rows. It takes a view at a time, so that its table
// stays in the cache.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "../../detail/buffer.hpp"
#include "../../kernels/answers.hpp"
#include "votes.hpp"

namespace pydr::detail {

/// Each thread needs its own.
class VoteAccumulator {
public:
    static std::size_t bytes_per_row(std::size_t sources, const Votes& votes) {
        return sources * sizeof(Value) +
               (sizeof(std::uint16_t) + sizeof(std::int32_t)) * width_for(votes);
    }

    /// Whether the votes are few enough for shuffles to look up.
    static bool can_shuffle(const Views& views, const Votes& votes) {
        return votes.classes == 2 && views.size == shuffled_view_size &&
               view_kernels().vote_shuffled != nullptr;
    }

    VoteAccumulator(const Views& views, std::size_t sources, const Votes& votes,
                    std::size_t capacity)
        : views_(views), votes_(votes), width_(width_for(votes)),
          zero_source_(static_cast<std::uint32_t>(sources)), stride_(stride_for(capacity)),
          values_((sources + 1) * stride_), half_(capacity * width_ / 2), sums_(2 * half_),
          totals_(round_up(capacity, group_rows) * width_ + answer_lanes) {
        if (capacity >= byte_run && can_shuffle(views, votes)) pack_differences();
    }

    /// Where the caller puts `[source * stride() + row]` before a count.
    [[nodiscard]] Value* values() { return values_.data(); }
    [[nodiscard]] std::size_t stride() const { return stride_; }
    [[nodiscard]] std::size_t width() const { return width_; }
    /// One more source, after the others, whose values are all 0.
    [[nodiscard]] std::uint32_t zero_source() const { return zero_source_; }

    void count_all(std::size_t rows) {
        count_ = rows;
        // Many rows read most of a table, and memory delivers it faster in order than at random.
        const std::size_t lines = views_.cells() * votes_.cell_bytes() / cache_line;
        lines_ahead_ = 4 * rows > lines ? divide_up(lines, rows) : 0;
        if (count_ == 1 && width_ <= cache_line) return count_single_row();
        if (!differences_.empty()) {
            return view_kernels().vote_shuffled(
                {job(views_[0]), views_.count(), differences_.data(), totals_.data(), width_});
        }
        const std::size_t views_in_16_bits =
            std::numeric_limits<std::uint16_t>::max() / (max_vote * views_.levels());
        for (std::size_t first = 0; first < views_.count(); first += views_in_16_bits) {
            const std::size_t end = std::min(first + views_in_16_bits, views_.count());
            for (std::size_t view = first; view < end; ++view) vote(view, views_[view]);
            collect(first > 0);
        }
    }

    /// After `count_all`, counts one view alone, with these channels in place of its own.
    void count_one(std::size_t view, const Channel* channels) {
        vote(view, channels);
        collect(false);
    }

    /// A row's votes for each class's slot.
    [[nodiscard]] const std::int32_t* totals(std::size_t row) const {
        return totals_.data() + row * width_;
    }

private:
    static std::size_t width_for(const Votes& votes) {
        return votes.classes <= 2 ? 2 : padded_width(votes.classes, word_classes, cache_line);
    }

    /// Shuffles read whole runs. An odd number of cache lines keeps lines from competing for a set.
    static std::size_t stride_for(std::size_t capacity) {
        return round_up(capacity, capacity < byte_run ? group_rows : byte_run) | group_rows;
    }

    void pack_differences() {
        differences_.resize(views_.count() * PackedLevels::bytes);
        for (std::size_t view = 0; view < views_.count(); ++view) {
            const Vote* votes = votes_.table(view);
            std::int8_t by_cell[PackedLevels::cells];
            for (std::size_t cell = 0; cell < PackedLevels::cells; ++cell)
                by_cell[cell] = static_cast<std::int8_t>(votes[2 * cell + 1] - votes[2 * cell]);
            std::int8_t* packed = &differences_[view * PackedLevels::bytes];
            for (const std::uint8_t cell : packed_levels.cell_at) *packed++ = by_cell[cell];
        }
    }

    [[nodiscard]] ViewJob job(const Channel* channels) const {
        return {channels, views_.size, values_.data(), stride_, count_, zero_source_};
    }

    void vote(std::size_t view, const Channel* channels) {
        const Vote* next = votes_.table(view + 1);
        const Vote* next_end = next == votes_.cell(votes_.cells()) ? next : votes_.table(view + 2);
        const VoteTable table{votes_.table(view), votes_.cell_bytes(), next, next_end,
                              lines_ahead_};
        view_kernels().vote(job(channels), table, pair_sums());
    }

    /// One row has too few cells in a view to hide memory's delay, so it finds those of many views
    /// before it reads any.
    void count_single_row() {
        constexpr std::size_t together = 64;
        const std::size_t views = views_.count();
        const std::size_t levels = views_.levels();
        for (std::size_t first = 0; first < views; first += together) {
            const Vote* found[together * (max_view_size - 1)];
            const Vote** end = found;
            for (std::size_t view = first; view < std::min(first + together, views); ++view) {
                Cell cells[(max_view_size - 1) * group_rows];
                view_kernels().find_cells(job(views_[view]), cells, group_rows);
                for (std::size_t level = 0; level < levels; ++level) {
                    *end = votes_.table(view) + cells[level * group_rows] * votes_.cell_bytes();
                    __builtin_prefetch(*end++);
                }
            }
            static_assert(together * (max_view_size - 1) * max_vote < 1 << 16);
            view_kernels().add_cells(found, static_cast<std::size_t>(end - found), pair_sums());
            collect(first > 0);
        }
    }

    [[nodiscard]] PairSums pair_sums() { return {sums_.data(), sums_.data() + half_, width_}; }

    /// Moves the pairs' sums into the totals.
    void collect(bool add) {
        const std::size_t count = count_ * width_ / 2;
        std::uint16_t* pairs = sums_.data();
        std::uint16_t* odds = pairs + half_;
        std::int32_t* totals = totals_.data();
        const std::int32_t kept = add ? -1 : 0;
        for (std::size_t i = 0; i < count; ++i) {
            totals[2 * i] =
                (totals[2 * i] & kept) + static_cast<std::uint16_t>(pairs[i] - (odds[i] << 8));
            totals[2 * i + 1] = (totals[2 * i + 1] & kept) + odds[i];
        }
        std::fill_n(pairs, count, 0);
        std::fill_n(odds, count, 0);
    }

    const Views& views_;
    const Votes& votes_;
    std::size_t width_;
    std::uint32_t zero_source_;
    std::size_t stride_;
    Buffer<Value> values_;
    std::size_t count_ = 0;
    std::size_t lines_ahead_ = 0;
    std::size_t half_;
    Buffer<std::uint16_t> sums_;
    /// With the room that LogitPart asks for.
    Buffer<std::int32_t> totals_;
    /// As ShuffledVoteJob describes them, if that kernel serves.
    std::vector<std::int8_t> differences_;
};

} // namespace pydr::detail
