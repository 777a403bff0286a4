// Classifies two classes by large views of eight channels, with one row in each byte of a vector.

/// A vector of bytes has four times the rows of a vector of values. Quarter q's rows lie in byte
/// q of each word.
inline constexpr std::size_t quarters = sizeof(Value);

/// Finds each row's channels by rank, but for the last.
[[gnu::always_inline]] inline void rank_bytes(const ViewJob& job, const Channel* channels,
                                              std::size_t row,
                                              Bytes (&ranked)[shuffled_view_size - 1]) {
    using Words = Vector<std::uint32_t>;
    Words sorted[quarters][shuffled_view_size - 1];
#pragma GCC unroll 1
    for (std::size_t quarter = 0; quarter < quarters; ++quarter, row += lanes<Value>) {
        Values wires[shuffled_view_size];
#pragma GCC unroll 8
        for (std::size_t i = 0; i < shuffled_view_size; ++i) {
            const Channel& channel = channels[i];
            wires[i] =
                (load<Values>(job.values + channel.source * job.stride + row) ^ channel.flip) +
                (channel.offset + static_cast<Value>(i));
        }
        sort_wires(wires);
#pragma GCC unroll 8
        for (std::size_t i = 0; i + 1 < shuffled_view_size; ++i)
            sorted[quarter][i] = bits_as<Words>(wires[i]);
    }
#pragma GCC unroll 8
    for (std::size_t i = 0; i + 1 < shuffled_view_size; ++i) {
        using Halves = Vector<std::uint16_t>;
        const Words odds = sorted[3][i] << 16 | (sorted[1][i] & 0xFFFF);
        const Words evens = sorted[2][i] << 16 | (sorted[0][i] & 0xFFFF);
        ranked[i] = bits_as<Bytes>(bits_as<Halves>(odds) << 8 | (bits_as<Halves>(evens) & 0xFF)) &
                    channel_bits;
    }
}

/// The entries of a level's cells, by the halves of their masks.
[[gnu::always_inline]] inline Bytes look_up_level(const std::int8_t* table, std::size_t level,
                                                  Bytes low, Bytes high) {
    constexpr std::size_t step = PackedLevels::halves;
    const std::size_t first = packed_levels.firsts[level];
    const std::size_t cells = packed_levels.firsts[level + 1] - first;
    const Bytes place =
        look_up(packed_levels.starts[level], high) + look_up(packed_levels.ranks, low);
    const Bytes within = cells > step ? place & (step - 1) : place;
    Bytes found = look_up(table + first, within);
#pragma GCC unroll 4
    for (std::size_t start = step; start < cells; start += step) {
        found = place > static_cast<std::int8_t>(start - 1) ? look_up(table + first + start, within)
                                                            : found;
    }
    return found;
}

/// Adds a view's votes to each class's sums.
[[gnu::always_inline]] inline void add_ranked(const std::int8_t* differences,
                                              const Bytes (&ranked)[shuffled_view_size - 1],
                                              ByteSums<vector_bytes> (&sums)[2]) {
    using Votes = Vector<Vote>;
    static constexpr std::uint8_t low_bits[PackedLevels::halves] = {1, 2, 4, 8};
    static constexpr std::uint8_t high_bits[PackedLevels::halves] = {0, 0, 0, 0, 1, 2, 4, 8};
    Bytes low = {};
    Bytes high = {};
    Votes seconds = {};
    Votes leads = {};
#pragma GCC unroll 8
    for (std::size_t level = 1; level < shuffled_view_size; ++level) {
        low |= look_up(low_bits, ranked[level - 1]);
        high |= look_up(high_bits, ranked[level - 1]);
        // The first level's cells are in the order of their one channel.
        const Bytes difference = level == 1
                                     ? look_up(differences + packed_levels.firsts[1], ranked[0])
                                     : look_up_level(differences, level, low, high);
        seconds += bits_as<Votes>(larger(difference, Bytes{}));
        leads += bits_as<Votes>(difference);
        if (level % votes_in_a_byte != 0 && level + 1 != shuffled_view_size) continue;
        sums[0].add(seconds - leads);
        sums[1].add(seconds);
        seconds = leads = Votes{};
    }
}

inline void vote_shuffled(const ShuffledVoteJob& asked) {
    using Words = Vector<std::uint32_t>;
    constexpr std::size_t views_in_16_bits = 0xFFFF / (max_vote * (shuffled_view_size - 1));
    const ShuffledVoteJob job = asked;
    for (std::size_t row = 0; row < job.view.rows; row += vector_bytes) {
        Words totals[2][quarters] = {};
        for (std::size_t first = 0; first < job.views; first += views_in_16_bits) {
            ByteSums<vector_bytes> sums[2] = {};
            for (std::size_t view = first; view < job.views && view < first + views_in_16_bits;
                 ++view) {
                Bytes ranked[shuffled_view_size - 1];
                rank_bytes(job.view, job.view.channels + view * shuffled_view_size, row, ranked);
                add_ranked(job.differences + view * PackedLevels::bytes, ranked, sums);
            }
            sums[0].add_by_place(totals[0], 1);
            sums[1].add_by_place(totals[1], 1);
        }
        for (std::size_t i = 0; i < vector_bytes && row + i < job.view.rows; ++i) {
            for (std::size_t c = 0; c < 2; ++c) {
                job.totals[(row + i) * job.width + c] =
                    static_cast<std::int32_t>(totals[c][i / lanes<Value>][i % lanes<Value>]);
            }
        }
    }
}
