// Classifies by one large view: ranks its channels and adds up the votes of their sets.

template <std::size_t Wires, std::size_t Chunk>
void vote_with(const ViewJob& job, VoteTable table, PairSums sums) {
    using Votes = Vector<Vote, Chunk>;
    using Pairs = Vector<std::uint16_t, Chunk / 2>;
    constexpr std::size_t levels = Wires - 1;
    const std::size_t width = Chunk < vector_bytes ? Chunk : sums.width;
    alignas(64) RunSets places;
    for (std::size_t first = 0, rows = job.rows; first < rows; first += run_rows) {
        const std::size_t count = rows - first < run_rows ? rows - first : run_rows;
        rank_view<Wires>(job, first, count, static_cast<Value>(table.cell_bytes), places);
        for (std::size_t row = 0; row < count; ++row) {
            for (std::size_t line = 0; line < table.lines_ahead && table.next < table.next_end;
                 ++line) {
                __builtin_prefetch(std::exchange(table.next, table.next + 64), 0, 2);
            }
            std::size_t cells[levels];
#pragma GCC unroll 16
            for (std::size_t level = 0; level < levels; ++level) cells[level] = places[level][row];
            for (std::size_t column = 0; column < width; column += Chunk) {
                const Vote* weights = table.cells + column;
                const std::size_t place = ((first + row) * width + column) / 2;
                auto pairs = load<Pairs>(sums.pairs + place);
                auto odds = load<Pairs>(sums.odds + place);
#pragma GCC unroll 4
                for (std::size_t start = 0; start < levels; start += 4) {
                    auto four = load<Votes>(weights + cells[start]);
#pragma GCC unroll 4
                    for (std::size_t level = start + 1; level < start + 4; ++level) {
                        if (level < levels) four += load<Votes>(weights + cells[level]);
                    }
                    pairs += bits_as<Pairs>(four);
                    odds += bits_as<Pairs>(four) >> 8;
                }
                store(sums.pairs + place, pairs);
                store(sums.odds + place, odds);
            }
        }
    }
}

template <std::size_t Chunk = vector_bytes>
void vote(const ViewJob& job, VoteTable table, PairSums sums) {
    if constexpr (Chunk > 16) {
        if (sums.width < Chunk) return vote<Chunk / 2>(job, table, sums);
    }
    if (job.size <= 8) return vote_with<8, Chunk>(job, table, sums);
    if (job.size <= 12) return vote_with<12, Chunk>(job, table, sums);
    vote_with<16, Chunk>(job, table, sums);
}

inline void add_cells(const Vote* const* cells, std::size_t count, PairSums sums) {
    using Pairs = Vector<std::uint16_t, 8>;
    for (std::size_t column = 0; column < sums.width; column += sizeof(Pairs)) {
        auto pairs = load<Pairs>(sums.pairs + column / 2);
        auto odds = load<Pairs>(sums.odds + column / 2);
#pragma GCC unroll 4
        for (std::size_t i = 0; i < count; ++i) {
            pairs += load<Pairs>(cells[i] + column);
            odds += load<Pairs>(cells[i] + column) >> 8;
        }
        store(sums.pairs + column / 2, pairs);
        store(sums.odds + column / 2, odds);
    }
}

/// Each byte's entry of a table, by the index's bits below `Entries`. `low` has its lowest four.
template <int Entries>
[[gnu::always_inline]] inline Bytes look_up_wide(const std::int8_t* table, Bytes low,
                                                 const Bytes (&high_bits)[4]) {
    if constexpr (Entries == 16) {
        return look_up(table, low);
    } else {
        return high_bits[__builtin_ctz(Entries) - 5] < 0
                   ? look_up_wide<Entries / 2>(table + Entries / 2, low, high_bits)
                   : look_up_wide<Entries / 2>(table, low, high_bits);
    }
}

inline void vote_shuffled(const ShuffledVoteJob& asked) {
    using Words = Vector<std::uint32_t>;
    constexpr std::size_t size = shuffled_view_size;
    // A view adds up to 4 votes to each half of a word.
    constexpr std::size_t views_in_16_bits = 256;
    const ShuffledVoteJob job = asked;
    for (std::size_t row = 0; row < job.view.rows; row += lanes<Value>) {
        Words totals[2] = {};
        Words halves[2] = {};
        for (std::size_t view = 0; view < job.views; ++view) {
            Values wires[size];
#pragma GCC unroll 8
            for (std::size_t i = 0; i < size; ++i) {
                const Channel& channel = job.view.channels[view * size + i];
                wires[i] =
                    ((load<Values>(job.view.values + channel.source * job.view.stride + row) ^
                      channel.flip) +
                     channel.offset) |
                    static_cast<Value>(i);
            }
            sort_wires(wires);
            // A lane's four bytes hold four levels: first the channels' numbers, and then their
            // sets.
            Words cells[2] = {};
#pragma GCC unroll 8
            for (std::size_t level = 0; level + 1 < size; ++level)
                cells[level / 4] |= bits_as<Words>(wires[level] & channel_bits) << level % 4 * 8;
            static constexpr std::uint8_t masks[16] = {1, 2, 4, 8, 16, 32, 64, 128};
#pragma GCC unroll 2
            for (Words& four : cells) {
                four = bits_as<Words>(look_up(masks, bits_as<Bytes>(four)));
                four |= four << 8;
                four |= four << 16;
            }
            const Words top = cells[0] >> 24;
            cells[1] = (cells[1] | top | top << 8 | top << 16) & 0xFFFFFF;
            Bytes votes[2] = {};
#pragma GCC unroll 2
            for (const Words four : cells) {
                const Bytes high_bits[4] = {bits_as<Bytes>(four << 3), bits_as<Bytes>(four << 2),
                                            bits_as<Bytes>(four << 1), bits_as<Bytes>(four)};
                const Bytes difference = look_up_wide<256>(job.differences + view * 256,
                                                           bits_as<Bytes>(four) & 15, high_bits);
                const Bytes second = larger(difference, Bytes{});
                votes[0] += second - difference;
                votes[1] += second;
            }
#pragma GCC unroll 2
            for (std::size_t c = 0; c < 2; ++c) {
                halves[c] += (bits_as<Words>(votes[c]) & 0x00FF00FF) +
                             (bits_as<Words>(votes[c]) >> 8 & 0x00FF00FF);
                if ((view + 1) % views_in_16_bits != 0 && view + 1 != job.views) continue;
                totals[c] += (halves[c] & 0xFFFF) + (halves[c] >> 16);
                halves[c] = Words{};
            }
        }
        for (std::size_t i = 0; i < lanes<Value> && row + i < job.view.rows; ++i) {
            for (std::size_t c = 0; c < 2; ++c)
                job.totals[(row + i) * job.width + c] = static_cast<std::int32_t>(totals[c][i]);
        }
    }
}
