// Compares six channels in pairs, with one row or position in each lane.

/// Writes each channel's outcomes, as `set_of` reads them, in the first `Rounds` rounds.
template <std::size_t Rounds = 5, class V>
[[gnu::always_inline]] inline void compare_pairs(const V (&channels)[small_view_size],
                                                 V (&outcomes)[small_view_size]) {
    using Lane = std::decay_t<decltype(channels[0][0])>;
#pragma GCC unroll 16
    for (std::size_t i = 0; i < 3 * Rounds; ++i) {
        const auto [earlier, later] = channel_pairs[i / 3][i % 3];
        const auto round_bit = static_cast<Lane>(1 << i / 3);
        const V bit = (channels[earlier] > channels[later]) & round_bit;
        outcomes[earlier] = i < 3 ? bit : outcomes[earlier] | bit;
        outcomes[later] = i < 3 ? bit : outcomes[later] | bit;
    }
}
