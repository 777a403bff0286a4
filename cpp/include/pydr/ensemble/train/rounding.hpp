// Rounds the large views' weights to votes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "../../detail/parallel.hpp"
#include "weights.hpp"

namespace pydr::detail {

inline bool round_cell(const Weights& weights, std::size_t number, Votes& votes) {
    return round_cell(weights.cell(number), number, votes);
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
