// Classifies by one large view: ranks its channels and adds up the votes of their sets.

template <std::size_t Wires, std::size_t Chunk>
void vote_with(const ViewJob& job, VoteTable table, PairSums sums) {
    // No byte's sum overflows, so a word adds eight classes, and words load faster than vectors.
    using Votes =
        std::conditional_t<Chunk == sizeof(std::uint64_t), std::uint64_t, Vector<Vote, Chunk>>;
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

template <std::size_t Chunk = vector_bytes>
void vote(const ViewJob& job, VoteTable table, PairSums sums) {
    if constexpr (Chunk > least_pair_width) {
        if (sums.width < Chunk) return vote<Chunk / 2>(job, table, sums);
    }
    if (job.size <= 8) return vote_with<8, Chunk>(job, table, sums);
    if (job.size <= 10) return vote_with<10, Chunk>(job, table, sums);
    if (job.size <= 12) return vote_with<12, Chunk>(job, table, sums);
    vote_with<16, Chunk>(job, table, sums);
}

template <std::size_t Chunk = 2 * least_pair_width>
void add_cells(const Vote* const* cells, std::size_t count, PairSums sums) {
    if (sums.width < Chunk) return add_cells<least_pair_width>(cells, count, sums);
    using Pairs = Vector<std::uint16_t, Chunk / 2>;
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
