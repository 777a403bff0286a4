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

/// `Outputs` is 0 if only the job knows them.
template <std::size_t Outputs>
void vote_small_vector(const SmallVoteJob& asked, std::size_t row) {
    using Votes = Vector<std::uint8_t>;
    using Pairs = Vector<std::uint16_t>;
    using Fours = Vector<std::uint32_t>;
    constexpr std::size_t room = Outputs != 0 ? Outputs : max_small_outputs;
    const SmallVoteJob job = asked;
    const std::size_t outputs = Outputs != 0 ? Outputs : job.outputs;
    const std::uint8_t* table = job.tables;
    // Each of the four has every fourth row.
    Fours totals[room][4];
    for (std::size_t output = 0; output < outputs; ++output)
        std::memset(totals[output], 0, sizeof *totals);
    for (std::size_t first = 0; first < job.views; first += views_per_multiplier) {
        // As in PairSums.
        Pairs pairs[room];
        Pairs odds[room];
        for (std::size_t output = 0; output < outputs; ++output)
            pairs[output] = odds[output] = Pairs{};
        for (std::size_t view = first; view < job.views && view < first + views_per_multiplier;
             ++view) {
            Bytes channels[small_view_size];
            Bytes outcomes[small_view_size];
#pragma GCC unroll 6
            for (std::size_t i = 0; i < small_view_size; ++i) {
                const SmallChannel channel = job.channels[view * small_view_size + i];
                channels[i] = load_channel(job.bytes + channel.line * job.stride + row, channel);
            }
            compare_pairs<4>(channels, outcomes);
            for (std::size_t output = 0; output < outputs; ++output) {
                Votes sum = {};
#pragma GCC unroll 6
                for (std::size_t i = 0; i < small_view_size; ++i) {
                    const auto [earlier, later] = channel_pairs[4][i / 2];
                    const std::size_t channel = i % 2 == 0 ? earlier : later;
                    const std::uint8_t* votes = table + channel * channel_outcomes;
                    sum += bits_as<Votes>(channels[earlier] > channels[later]
                                              ? look_up(votes + 16, outcomes[channel])
                                              : look_up(votes, outcomes[channel]));
                }
                table += small_view_size * channel_outcomes;
                pairs[output] += bits_as<Pairs>(sum);
                odds[output] += bits_as<Pairs>(sum) >> 8;
            }
        }
        const std::uint32_t multiplier = job.multipliers[first / views_per_multiplier];
        for (std::size_t output = 0; output < outputs; ++output) {
            const auto even = bits_as<Fours>(pairs[output] - (odds[output] << 8));
            const auto odd = bits_as<Fours>(odds[output]);
            totals[output][0] += (even & 0xFFFF) * multiplier;
            totals[output][1] += (odd & 0xFFFF) * multiplier;
            totals[output][2] += (even >> 16) * multiplier;
            totals[output][3] += (odd >> 16) * multiplier;
        }
    }
    for (std::size_t output = 0; output < outputs; ++output) {
        for (std::size_t i = 0; i < vector_bytes; ++i)
            job.totals[output * job.stride + row + i] = totals[output][i % 4][i / 4];
    }
}

inline void vote_small(const SmallVoteJob& job) {
    for (std::size_t row = 0; row < job.rows; row += vector_bytes)
        (job.outputs == 1 ? vote_small_vector<1> : vote_small_vector<0>)(job, row);
}
