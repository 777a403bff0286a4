// Adds class counts to scores.

inline void add_records(const RecordHit* hits, std::size_t count, std::size_t width,
                        Score shared_hit) {
    constexpr std::size_t step = lanes<Score>;
    constexpr std::size_t ahead = 12;
    // Loading from the right place here gives a mask of the first few lanes.
    static constexpr Score window[] = {~0ULL, ~0ULL, ~0ULL, ~0ULL, ~0ULL, ~0ULL, ~0ULL, ~0ULL,
                                       0,     0,     0,     0,     0,     0,     0,     0};
    for (std::size_t i = 0; i < count; ++i) {
        if (i + ahead < count) {
            __builtin_prefetch(hits[i + ahead].record);
            __builtin_prefetch(hits[i + ahead].record + 11);
        }
        const Tallies::View record{hits[i].record};
        Score* const scores = hits[i].scores;
        const std::uint32_t* const body = record.body();
        const Score hit = record.classes() == 1 ? one_hit : shared_hit;
        if (!record.is_dense()) {
            for (const auto *pair = body, *end = record.list_end(); pair != end; pair += 2) {
                scores[pair[0]] += pair[1] + hit;
            }
            continue;
        }
        const auto add = [&](std::size_t id, const Words& counts) __attribute__((always_inline)) {
            // Negating a count other than zero sets all the bits above it.
            store(scores + id, load<Words>(scores + id) + counts + (-counts & hit));
        };
        const std::size_t classes = record.room() < width ? record.room() : width;
        std::size_t id = 0;
        for (; id + step < classes; id += step) add(id, load_widened(body + id));
        add(id, load_widened(body + id) & load<Words>(window + 8 - (classes - id)));
    }
}

inline std::uint64_t common_bits(const std::uint64_t* words, const std::uint64_t* other_words,
                                 std::size_t count) {
    std::uint64_t total = 0;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i)
        total += __builtin_popcountll(words[i] & other_words[i]);
    return total;
}
