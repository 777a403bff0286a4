// Adds up the votes of a block of rows, a view at a time, so that its table stays in the cache.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "../detail/buffer.hpp"
#include "views.hpp"
#include "votes.hpp"

namespace pydr::detail {

/// One thread's memory for that.
class Ballot {
public:
    /// Enough rows to pay for fetching each table, and few enough to stay in the second cache.
    static std::size_t block_rows(const Views& views, const Votes& votes, std::size_t rows,
                                  std::size_t threads) {
        const std::size_t row_bytes = views.sources().size() * sizeof(Value) + 6 * width_for(votes);
        const auto most = std::clamp<std::size_t>((512 << 10) / row_bytes, 128, 2048);
        // Equal blocks, and as many for each thread.
        return rows == 0 ? 1 : divide_up(rows, round_up(divide_up(rows, most), threads));
    }

    /// The work in a row, in steps of a few nanoseconds.
    static std::size_t steps(const Views& views, const Votes& votes) {
        return views.count() * divide_up(votes.classes(), 32);
    }

    Ballot(const Views& views, const Votes& votes, std::size_t capacity)
        : views_(views), votes_(votes), width_(width_for(votes)), values_(views, capacity),
          half_(capacity * width_ / 2), sums_(2 * half_), totals_(capacity * width_) {}

    template <class Row>
    void load(const Matrix& rows, std::size_t count, const Row& row) {
        count_ = count;
        // Many rows read most of a table, and memory delivers it faster in order than at random.
        const std::size_t lines = views_.cells() * votes_.cell_bytes() / cache_line;
        lines_ahead_ = 4 * count > lines ? divide_up(lines, count) : 0;
        values_.fill(rows, 0, count, row);
    }

    void count_all() {
        if (count_ == 1 && width_ <= cache_line) return count_single_row();
        const std::size_t views_in_16_bits =
            std::numeric_limits<std::uint16_t>::max() / (max_small_weight * views_.levels());
        for (std::size_t first = 0; first < views_.count(); first += views_in_16_bits) {
            const std::size_t end = std::min(first + views_in_16_bits, views_.count());
            for (std::size_t view = first; view < end; ++view) vote(view, views_.channels(view));
            collect(first > 0);
        }
    }

    /// Counts one view alone, with these channels in place of its own.
    void count_one(std::size_t view, const Channel* channels) {
        vote(view, channels);
        collect(false);
    }

    /// A row's votes for each class.
    [[nodiscard]] const std::int32_t* totals(std::size_t row) const {
        return totals_.data() + row * width_;
    }

    /// The first class among those with most votes.
    [[nodiscard]] std::size_t winner(std::size_t row) const {
        const std::int32_t* votes = totals(row);
        const std::size_t classes = votes_.classes();
        std::uint64_t best = 0;
        for (std::size_t i = 0; i < classes; ++i) {
            best = std::max(best, static_cast<std::uint64_t>(votes[i]) << 32 | (classes - i));
        }
        return classes - static_cast<std::uint32_t>(best);
    }

    [[nodiscard]] double mean_total(std::size_t row) const {
        std::int64_t sum = 0;
        for (std::size_t i = 0; i < votes_.classes(); ++i) sum += totals(row)[i];
        return static_cast<double>(sum) / static_cast<double>(votes_.classes());
    }

    void write_logits(std::size_t row, double logit_per_vote, double* logits) const {
        const double mean = mean_total(row);
        for (std::size_t i = 0; i < votes_.classes(); ++i)
            logits[i] = (totals(row)[i] - mean) * logit_per_vote;
    }

    void write_probabilities(std::size_t row, double logit_per_vote, double* shares) const {
        const std::int32_t* votes = totals(row);
        const std::size_t classes = votes_.classes();
        const std::int32_t top = votes[winner(row)];
        double total = 0;
        for (std::size_t i = 0; i < classes; ++i) {
            // Results that underflow are slow, and a probability of 0 has no logarithm.
            total += shares[i] = std::exp(std::max((votes[i] - top) * logit_per_vote, -700.0));
        }
        for (std::size_t i = 0; i < classes; ++i) shares[i] /= total;
    }

private:
    static std::size_t width_for(const Votes& votes) {
        return padded_width(votes.classes(), 16, cache_line);
    }

    void vote(std::size_t view, const Channel* channels) {
        const SmallWeight* next = votes_.table(view + 1);
        const SmallWeight* next_end =
            next == votes_.cell(votes_.cells()) ? next : votes_.table(view + 2);
        const VoteTable table{votes_.table(view), votes_.cell_bytes(), next, next_end,
                              lines_ahead_};
        kernel().vote(values_.job(channels, count_), table, pair_sums());
    }

    /// One row has too few cells in a view to hide memory's delay, so it finds those of many views
    /// before it reads any.
    void count_single_row() {
        constexpr std::size_t together = 64;
        const std::size_t views = views_.count();
        const std::size_t levels = views_.levels();
        for (std::size_t first = 0; first < views; first += together) {
            const SmallWeight* found[together * (max_view_size - 1)];
            const SmallWeight** end = found;
            for (std::size_t view = first; view < std::min(first + together, views); ++view) {
                Cell cells[(max_view_size - 1) * group_rows];
                kernel().find_cells(values_.job(views_.channels(view), 1), cells, group_rows);
                for (std::size_t level = 0; level < levels; ++level) {
                    *end = votes_.table(view) + cells[level * group_rows] * votes_.cell_bytes();
                    __builtin_prefetch(*end++);
                }
            }
            static_assert(together * (max_view_size - 1) * max_small_weight < 1 << 16);
            kernel().add_cells(found, static_cast<std::size_t>(end - found), pair_sums());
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
    std::size_t count_ = 0;
    std::size_t lines_ahead_ = 0;
    ValueBlock values_;
    std::size_t half_;
    Buffer<std::uint16_t> sums_;
    Buffer<std::int32_t> totals_;
};

} // namespace pydr::detail
