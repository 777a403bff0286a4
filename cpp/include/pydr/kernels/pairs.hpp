// A small view is ranked by comparing each pair of its six channels, which needs no sorting.
#pragma once

#include <cstddef>
#include <cstdint>

namespace pydr::detail {

inline constexpr std::size_t small_view_size = 6;
inline constexpr std::size_t small_view_cells = 64;
/// The ways that a channel can compare with the five others.
inline constexpr std::size_t channel_outcomes = 32;

struct ChannelPair {
    std::size_t earlier;
    std::size_t later;
};

/// The fifteen pairs, in five rounds that each hold every channel once. So one bit for a round
/// records a comparison for both channels of a pair.
inline constexpr ChannelPair channel_pairs[5][3] = {
    {{0, 5}, {1, 4}, {2, 3}}, {{1, 5}, {0, 2}, {3, 4}}, {{2, 5}, {1, 3}, {0, 4}},
    {{3, 5}, {2, 4}, {0, 1}}, {{4, 5}, {0, 3}, {1, 2}},
};
inline constexpr std::size_t last_round = 4;

/// The mask of a channel and all that rank above it. `outcomes` has a round's bit if the earlier
/// channel of the pair was larger; of equal ones, the later ranks higher.
constexpr std::size_t set_of(std::size_t channel, std::size_t outcomes) {
    std::size_t set = std::size_t{1} << channel;
    for (std::size_t round = 0; round <= last_round; ++round) {
        const bool earlier_wins = (outcomes >> round & 1) != 0;
        for (const ChannelPair pair : channel_pairs[round]) {
            if (pair.later == channel && earlier_wins) set |= std::size_t{1} << pair.earlier;
            if (pair.earlier == channel && !earlier_wins) set |= std::size_t{1} << pair.later;
        }
    }
    return set;
}

} // namespace pydr::detail
