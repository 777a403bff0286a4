// Rounds the large views' weights to votes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "../../detail/parallel.hpp"
#include "weights.hpp"

namespace pydr::detail {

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
inline bool round_cell(const Weights& weights, std::size_t number, Votes& votes) {
    const Weight* exact = weights.cell(number);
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

/// Chooses the rate anew, leaving `room` times the widest cell's range, and rounds every cell. It
/// cannot fail.
inline void round_all(const Weights& weights, Votes& votes, double room, std::size_t threads) {
    std::int64_t widest = std::int64_t{2} * max_vote;
    for (std::size_t number = 0; number < votes.cells(); ++number) {
        if (weights.gradient_squares(number) == 0) continue;
        const auto [least, most] = extremes(weights.cell(number), votes.classes);
        widest = std::max(widest, most - least);
    }
    votes.rate =
        static_cast<std::uint32_t>((max_vote - 1) * 0x1p32 / (static_cast<double>(widest) * room));
    for_each_block(votes.cells(), 4096, divide_up(votes.classes, 8), {threads}, [&] {
        return [&](std::size_t first, std::size_t count) {
            for (std::size_t number = first; number < first + count; ++number) {
                if (weights.gradient_squares(number) != 0) round_cell(weights, number, votes);
            }
        };
    });
}

} // namespace pydr::detail
