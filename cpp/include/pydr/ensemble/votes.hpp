// The weights rounded to six bits, which is all that classifying reads.
//
// Only the differences between classes matter, so each cell's least weight is stored as 0.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "../detail/buffer.hpp"
#include "../detail/parallel.hpp"
#include "weights.hpp"

namespace pydr::detail {

class Votes {
public:
    static constexpr std::uint32_t max_rate = std::uint32_t{1} << 31;

    Votes() = default;

    Votes(const Views& views, std::size_t classes)
        : classes_(classes), cell_bytes_(padded_width(classes, 1, cache_line)),
          view_cells_(views.cells()), cells_(views.count() * view_cells_) {
        check_table_size(views.count(), views.size(), classes);
        bytes_ = Buffer<SmallWeight>(cells_ * cell_bytes_ + cache_line);
    }

    [[nodiscard]] std::size_t classes() const { return classes_; }
    [[nodiscard]] std::size_t cells() const { return cells_; }
    [[nodiscard]] std::size_t cell_bytes() const { return cell_bytes_; }
    [[nodiscard]] std::size_t bytes() const { return bytes_.bytes(); }

    [[nodiscard]] SmallWeight* cell(std::size_t number) {
        return bytes_.data() + number * cell_bytes_;
    }
    [[nodiscard]] const SmallWeight* cell(std::size_t number) const {
        return bytes_.data() + number * cell_bytes_;
    }
    [[nodiscard]] const SmallWeight* table(std::size_t view) const {
        return cell(view * view_cells_);
    }

    [[nodiscard]] bool is_blank(std::size_t number) const {
        return std::all_of(cell(number), cell(number) + classes_,
                           [](SmallWeight vote) { return vote == 0; });
    }

    /// The cells with a vote, by the channels in their set, from 1.
    [[nodiscard]] std::vector<std::uint64_t> sets_by_level() const {
        std::vector<std::uint64_t> sets(cells_ == 0 ? 0 : __builtin_ctzll(view_cells_) - 1);
        for (std::size_t number = 0; number < cells_; ++number) {
            const std::size_t level = __builtin_popcountll(number % view_cells_);
            if (level >= 1 && level <= sets.size() && !is_blank(number)) ++sets[level - 1];
        }
        return sets;
    }

    /// Votes for each 2^32 of weight, from 1 to `max_rate`.
    std::uint32_t rate = max_rate;

    [[nodiscard]] double logit_per_vote() const { return 0x1p32 / rate * logit_per_weight; }

    /// Rounds one cell. False if its weights have outgrown the rate, and were cut to fit.
    bool round_cell(const Weights& weights, std::size_t number) {
        const Weight* exact = weights.cell(number);
        SmallWeight* votes = cell(number);
        const auto rounded = [rate = rate](std::int64_t weight) {
            return (weight * rate + (std::int64_t{1} << 31)) >> 32;
        };
        const auto [least, most] = extremes(exact);
        const std::int64_t lowest = rounded(least);
        for (std::size_t i = 0, classes = classes_; i < classes; ++i) {
            votes[i] = static_cast<SmallWeight>(
                std::min<std::int64_t>(rounded(as_signed(exact[i])) - lowest, max_small_weight));
        }
        return rounded(most) - lowest <= max_small_weight;
    }

    /// Chooses the rate anew, leaving `room` times the widest cell's range, and rounds every cell.
    /// It cannot fail.
    void round_all(const Weights& weights, double room, std::size_t threads) {
        std::int64_t widest = std::int64_t{2} * max_small_weight;
        for (std::size_t number = 0; number < cells_; ++number) {
            if (weights.experience(number) == 0) continue;
            const auto [least, most] = extremes(weights.cell(number));
            widest = std::max(widest, most - least);
        }
        rate = static_cast<std::uint32_t>((max_small_weight - 1) * 0x1p32 /
                                          (static_cast<double>(widest) * room));
        round_used(weights, threads);
    }

    void round_used(const Weights& weights, std::size_t threads) {
        parallel_for(cells_ / view_cells_, cells_ * classes_ / 8, {threads}, [&](std::size_t view) {
            for (std::size_t number = view * view_cells_; number < (view + 1) * view_cells_;
                 ++number) {
                if (weights.experience(number) != 0) round_cell(weights, number);
            }
        });
    }

private:
    [[nodiscard]] std::pair<std::int64_t, std::int64_t> extremes(const Weight* exact) const {
        std::int32_t least = as_signed(exact[0]);
        std::int32_t most = least;
        for (std::size_t i = 1; i < classes_; ++i) {
            least = std::min(least, as_signed(exact[i]));
            most = std::max(most, as_signed(exact[i]));
        }
        return {least, most};
    }

    std::size_t classes_ = 0;
    std::size_t cell_bytes_ = 0;
    std::size_t view_cells_ = 1;
    std::size_t cells_ = 0;
    Buffer<SmallWeight> bytes_;
};

} // namespace pydr::detail
