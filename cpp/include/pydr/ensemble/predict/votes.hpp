// The large views' weights rounded to six bits, which is all that classifying reads.
//
// Only the differences between classes matter, so each cell's least weight is stored as 0.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "../../detail/buffer.hpp"
#include "../../error.hpp"
#include "../encode/views.hpp"

namespace pydr::detail {

/// A weight of 1, before it is rounded to votes.
inline constexpr double logit_per_weight = 0x1p-22;

/// The smallest power of two from `least` that holds `count`, or past `step` a multiple of it.
/// The steps grow, so that classes which come one by one seldom widen a table.
constexpr std::size_t padded_width(std::size_t count, std::size_t least, std::size_t step) {
    while (least < count && (least < step || 16 * least < count)) least *= 2;
    return round_up(count, least);
}

inline void check_table_size(std::size_t views, std::size_t view_size, std::size_t classes) {
    const std::uint64_t weights = std::uint64_t{views} * classes << view_size;
    if (weights > max_ensemble_weights) {
        fail<TooLarge>(views, " views of ", view_size, " channels and ", classes, " classes need ",
                       weights, " weights, past the limit of ", max_ensemble_weights,
                       ". Use fewer or smaller views.");
    }
}

class Votes {
public:
    static constexpr std::uint32_t max_rate = std::uint32_t{1} << 31;

    Votes() = default;

    Votes(const Views& views, std::size_t class_count)
        : classes(class_count), cell_bytes_(padded_width(classes, 1, cache_line)),
          view_cells_(views.cells()), cells_(views.count() * view_cells_) {
        check_table_size(views.count(), views.size, classes);
        bytes_ = Buffer<Vote>(cells_ * cell_bytes_ + cache_line);
    }

    [[nodiscard]] std::size_t cells() const { return cells_; }
    [[nodiscard]] std::size_t cell_bytes() const { return cell_bytes_; }
    [[nodiscard]] std::size_t bytes() const { return bytes_.bytes(); }

    [[nodiscard]] Vote* cell(std::size_t number) { return bytes_.data() + number * cell_bytes_; }
    [[nodiscard]] const Vote* cell(std::size_t number) const {
        return bytes_.data() + number * cell_bytes_;
    }
    [[nodiscard]] const Vote* table(std::size_t view) const { return cell(view * view_cells_); }

    [[nodiscard]] bool is_blank(std::size_t number) const {
        return std::all_of(cell(number), cell(number) + classes,
                           [](Vote vote) { return vote == 0; });
    }

    [[nodiscard]] double logit_per_vote() const { return 0x1p32 / rate * logit_per_weight; }

    /// At most `cell_bytes()`.
    std::size_t classes = 0;
    /// Votes for each 2^32 of weight, from 1 to `max_rate`.
    std::uint32_t rate = max_rate;

private:
    std::size_t cell_bytes_ = 0;
    std::size_t view_cells_ = 1;
    std::size_t cells_ = 0;
    Buffer<Vote> bytes_;
};

constexpr std::int32_t as_signed(Weight weight) { return static_cast<std::int32_t>(weight); }

inline std::pair<std::int64_t, std::int64_t> extremes(const Weight* cell, std::size_t classes) {
    std::int32_t least = as_signed(cell[0]);
    std::int32_t most = least;
    for (std::size_t i = 1; i < classes; ++i) {
        least = std::min(least, as_signed(cell[i]));
        most = std::max(most, as_signed(cell[i]));
    }
    return {least, most};
}

/// False if the cell's weights have outgrown the votes' rate, and were cut to fit.
inline bool round_cell(const Weight* exact, std::size_t number, Votes& votes) {
    Vote* cell = votes.cell(number);
    const auto rounded = [rate = votes.rate](std::int64_t weight) {
        return (weight * rate + (std::int64_t{1} << 31)) >> 32;
    };
    const auto [least, most] = extremes(exact, votes.classes);
    const std::int64_t lowest = rounded(least);
    for (std::size_t i = 0, classes = votes.classes; i < classes; ++i)
        cell[i] = static_cast<Vote>(
            std::min<std::int64_t>(rounded(as_signed(exact[i])) - lowest, max_vote));
    return rounded(most) - lowest <= max_vote;
}

} // namespace pydr::detail
