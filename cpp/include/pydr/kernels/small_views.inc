// Classifies by small views, with one row in each byte of a vector. A channel's five comparisons
// choose its set, so its votes fit two shuffles of 16 bytes.

template <class V>
[[gnu::always_inline]] inline V add_saturating(V a, V b) {
#ifdef __x86_64__
    if constexpr (sizeof(V) == 64) {
        return bits_as<V>(_mm512_adds_epi8(bits_as<__m512i>(a), bits_as<__m512i>(b)));
    } else if constexpr (sizeof(V) == 32) {
        return bits_as<V>(_mm256_adds_epi8(bits_as<__m256i>(a), bits_as<__m256i>(b)));
    } else {
        return bits_as<V>(_mm_adds_epi8(bits_as<__m128i>(a), bits_as<__m128i>(b)));
    }
#elif defined(PYDR_NEON)
    return vqaddq_s8(a, b);
#else
    for (std::size_t i = 0; i < sizeof(V); ++i)
        a[i] = static_cast<std::int8_t>(std::clamp(a[i] + b[i], -128, 127));
    return a;
#endif
}

[[gnu::always_inline]] inline Bytes load_channel(const std::int8_t* bytes, SmallChannel channel) {
    return add_saturating(load<Bytes>(bytes),
                          bits_as<Bytes>(Vector<std::uint32_t>{} + channel.offsets));
}

/// Writes each channel's outcomes, as `set_of` reads them, in all rounds but the last.
template <class V>
[[gnu::always_inline]] inline void compare_pairs(const V (&channels)[small_view_size],
                                                 V (&outcomes)[small_view_size]) {
#pragma GCC unroll 4
    for (std::size_t round = 0; round < last_round; ++round) {
        const auto bit = static_cast<std::int8_t>(1 << round);
#pragma GCC unroll 3
        for (const auto [earlier, later] : channel_pairs[round]) {
            const auto earlier_wins = channels[earlier] > channels[later];
            if (round == 0) {
                outcomes[earlier] = outcomes[later] = earlier_wins & bit;
            } else if constexpr (sizeof(V) == 64) {
                // AVX-512 adds under a mask in one step.
                outcomes[earlier] = earlier_wins ? outcomes[earlier] + bit : outcomes[earlier];
                outcomes[later] = earlier_wins ? outcomes[later] + bit : outcomes[later];
            } else {
                outcomes[earlier] += earlier_wins & bit;
                outcomes[later] += earlier_wins & bit;
            }
        }
    }
}

/// The sum of a view's six votes for one output. The last round
/// chooses which half of a channel's votes to read.
[[gnu::always_inline]] inline Vector<std::uint8_t>
small_votes(const std::uint8_t* table, const Bytes (&channels)[small_view_size],
            const Bytes (&outcomes)[small_view_size]) {
    Vector<std::uint8_t> sum = {};
#pragma GCC unroll 6
    for (std::size_t i = 0; i < small_view_size; ++i) {
        const auto [earlier, later] = channel_pairs[last_round][i / 2];
        const std::size_t channel = i % 2 == 0 ? earlier : later;
        const std::uint8_t* votes = table + channel * channel_outcomes;
        sum += bits_as<Vector<std::uint8_t>>(
            channels[earlier] > channels[later]
                ? look_up(votes + channel_outcomes / 2, outcomes[channel])
                : look_up(votes, outcomes[channel]));
    }
    return sum;
}

/// Takes `Count` vectors of rows, which share the reading of each view. `Outputs` is 0 if only the
/// job knows them.
template <std::size_t Outputs, std::size_t Count>
void vote_small_vectors(const SmallVoteJob& asked, std::size_t row) {
    constexpr std::size_t room = Outputs != 0 ? Outputs : max_small_outputs;
    const SmallVoteJob job = asked;
    const std::size_t outputs = Outputs != 0 ? Outputs : job.outputs;
    // Each of the four has every fourth row.
    Vector<std::uint32_t> totals[room][Count][4];
    std::memset(totals, 0, outputs * sizeof *totals);
    for (std::size_t first = 0; first < job.views; first += views_per_multiplier) {
        ByteSums<vector_bytes> sums[room][Count];
        for (std::size_t output = 0; output < outputs; ++output) {
#pragma GCC unroll 2
            for (auto& part : sums[output]) part.clear();
        }
        for (std::size_t view = first; view < job.views && view < first + views_per_multiplier;
             ++view) {
#pragma GCC unroll 2
            for (std::size_t part = 0; part < Count; ++part) {
                const std::int8_t* bytes = job.bytes + row + part * vector_bytes;
                Bytes channels[small_view_size];
                Bytes outcomes[small_view_size];
#pragma GCC unroll 6
                for (std::size_t i = 0; i < small_view_size; ++i) {
                    const SmallChannel channel = job.channels[view * small_view_size + i];
                    channels[i] = load_channel(bytes + channel.line * job.stride, channel);
                }
                compare_pairs(channels, outcomes);
                for (std::size_t output = 0; output < outputs; ++output) {
                    const std::size_t table =
                        (view * outputs + output) * small_view_size * channel_outcomes;
                    sums[output][part].add(small_votes(job.tables + table, channels, outcomes));
                }
            }
        }
        const std::uint32_t multiplier = job.multipliers[first / views_per_multiplier];
#pragma GCC unroll 2
        for (std::size_t i = 0; i < outputs * Count; ++i)
            sums[i / Count][i % Count].add_by_place(totals[i / Count][i % Count], multiplier);
    }
    for (std::size_t i = 0; i < outputs * Count; ++i) {
        std::uint32_t* found = job.totals + i / Count * job.stride + row + i % Count * vector_bytes;
        for (std::size_t lane = 0; lane < lanes<std::uint32_t>; ++lane) {
#pragma GCC unroll 4
            for (std::size_t place = 0; place < 4; ++place)
                *found++ = totals[i / Count][i % Count][place][lane];
        }
    }
}

inline void vote_small(const SmallVoteJob& job) {
    std::size_t row = 0;
    // Only AVX-512 has the registers for two vectors.
    if constexpr (vector_bytes == 64) {
        for (; job.outputs == 1 && row + vector_bytes < job.rows; row += 2 * vector_bytes)
            vote_small_vectors<1, 2>(job, row);
    }
    for (; row < job.rows; row += vector_bytes)
        (job.outputs == 1 ? vote_small_vectors<1, 1> : vote_small_vectors<0, 1>)(job, row);
}
