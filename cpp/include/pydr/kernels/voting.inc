// Classifies by one large view: ranks its channels and adds up the votes of their sets.

/// The types that add `Chunk` classes at once. No byte's sum overflows, so a plain word serves for
/// a few classes, and words load faster than vectors.
template <std::size_t Chunk>
struct VoteChunk {
    using Votes = std::conditional_t<Chunk == word_classes, std::uint64_t, Vector<Vote, Chunk>>;
    using Pairs = Vector<std::uint16_t, Chunk / 2>;
};

template <>
struct VoteChunk<2> {
    using Votes = std::uint16_t;
    using Pairs = std::uint16_t;
};

template <std::size_t Wires, std::size_t Chunk>
void vote_with(const ViewJob& job, VoteTable table, PairSums sums) {
    using Votes = typename VoteChunk<Chunk>::Votes;
    using Pairs = typename VoteChunk<Chunk>::Pairs;
    constexpr std::size_t levels = Wires - 1;
    const std::size_t width = Chunk < vector_bytes ? Chunk : sums.width;
    alignas(64) RunSets places;
    for (std::size_t first = 0, rows = job.rows; first < rows; first += run_rows) {
        const std::size_t count = rows - first < run_rows ? rows - first : run_rows;
        rank_view<Wires>(job, first, count, static_cast<Value>(table.cell_bytes), places);
        for (std::size_t row = 0; row < count; ++row) {
            for (std::size_t line = 0; line < table.lines_ahead && table.next < table.next_end;
                 ++line) {
                __builtin_prefetch(std::exchange(table.next, table.next + cache_line), 0, 2);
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
                for (std::size_t start = 0; start < levels; start += votes_in_a_byte) {
                    auto four = load<Votes>(weights + cells[start]);
#pragma GCC unroll 4
                    for (std::size_t level = start + 1; level < start + votes_in_a_byte; ++level) {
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

constexpr std::size_t narrower(std::size_t chunk) { return chunk > word_classes ? chunk / 2 : 2; }

template <std::size_t Chunk = vector_bytes>
void vote(const ViewJob& job, VoteTable table, PairSums sums) {
    if constexpr (Chunk > 2) {
        if (sums.width < Chunk) return vote<narrower(Chunk)>(job, table, sums);
    }
    if (job.size <= 8) return vote_with<8, Chunk>(job, table, sums);
    if (job.size <= 10) return vote_with<10, Chunk>(job, table, sums);
    if (job.size <= 12) return vote_with<12, Chunk>(job, table, sums);
    vote_with<16, Chunk>(job, table, sums);
}

template <std::size_t Chunk = 2 * word_classes>
void add_cells(const Vote* const* cells, std::size_t count, PairSums sums) {
    if constexpr (Chunk > 2) {
        if (sums.width < Chunk) return add_cells<narrower(Chunk)>(cells, count, sums);
    }
    using Pairs = typename VoteChunk<Chunk>::Pairs;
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
