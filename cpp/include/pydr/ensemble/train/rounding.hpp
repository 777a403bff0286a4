// Rounds the large views' weights to votes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "../../detail/parallel.hpp"
#include "../../kernels/rounding.hpp"
#include "weights.hpp"

namespace pydr::detail {

/// Spare room in the votes keeps a stream from rounding every cell each time that one grows.
inline constexpr double room_to_grow = 1.2;

inline RoundingJob rounding_job(const Weights& weights, Votes& votes) {
    return {weights.cell(0), weights.width(),    votes.classes,
            votes.cell(0),   votes.cell_bytes(), votes.rate};
}

/// False if some cell's weights have outgrown the votes' rate, so that all must be rounded anew.
inline bool round_cells(const Weights& weights, const Value* cells, std::size_t count,
                        Votes& votes) {
    return rounding_kernels().round_listed(rounding_job(weights, votes), cells, count);
}

/// Chooses the rate anew, leaving `room` times the widest cell's range, and rounds every cell. It
/// cannot fail.
inline void round_all(const Weights& weights, Votes& votes, double room, std::size_t threads) {
    const double widest = std::max<std::uint32_t>(
        2 * max_vote, rounding_kernels().widest_cell(rounding_job(weights, votes), votes.cells()));
    votes.rate = static_cast<std::uint32_t>((max_vote - 1) * 0x1p32 / (widest * room));
    for_each_block(votes.cells(), 4096, divide_up(votes.classes, 16), {threads}, [&] {
        return [&](std::size_t first, std::size_t count) {
            rounding_kernels().round_range(rounding_job(weights, votes), first, count);
        };
    });
}

} // namespace pydr::detail
