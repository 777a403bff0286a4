// Adds up class counts, and finds the class with the best score.

/// Writes the lanes in which `a` equals `b` side by side, and returns their end. What follows them
/// may be overwritten.
template <class Item>
[[gnu::always_inline]] inline Item* append_where_equal(Item* list, Words values, Words a, Words b) {
    static_assert(sizeof(Item) == sizeof(std::uint64_t));
#ifdef __x86_64__
    if constexpr (sizeof(Item) * 8 == vector_bytes) {
        const __mmask8 chosen = _mm512_cmpeq_epi64_mask(load<__m512i>(&a), load<__m512i>(&b));
        store(static_cast<void*>(list),
              _mm512_maskz_compress_epi64(chosen, load<__m512i>(&values)));
        return list + __builtin_popcount(chosen);
    }
#endif
    const auto chosen = a == b;
#pragma GCC unroll 4
    for (std::size_t lane = 0; lane < lanes<std::uint64_t>; ++lane) {
        store(static_cast<void*>(list), values[lane]);
        list -= chosen[lane];
    }
    return list;
}

inline constexpr std::uint64_t lane_numbers[] = {0, 1, 2, 3, 4, 5, 6, 7};

inline void split_tallies(SplitJob& request) {
    SplitJob job = request;
    const Words zeros = {};
    for (std::size_t row = 0; row < job.rows; ++row) {
        for (std::size_t place = 0; place < job.width; place += lanes<Hit>) {
            const Words tallies = load_widened(job.tallies + row * job.width + place);
            const Words kinds = tallies & 7;
            const Words hits = (load<Words>(lane_numbers) + (row << 16 | place)) << 32 | tallies;
            job.dense_end = append_where_equal(
                job.dense_end,
                load<Words>(static_cast<const void*>(job.bases + place)) + tallies - 7, kinds,
                zeros + 7);
            // Subtracting 1 sets the top bit only of 0, and adding 1 carries out only of 7.
            job.even_end =
                append_where_equal(job.even_end, hits, (tallies - 1) >> 63 | (kinds & 1), zeros);
            job.odd_end = append_where_equal(job.odd_end, hits, (kinds + 1) & 9, zeros);
        }
        job.dense_ends[row] = static_cast<std::uint32_t>(job.dense_end - request.dense_end);
    }
    request = job;
}

using Counts = Vector<std::uint32_t>;

/// `low` and `high` are the sums of the counts' 16-bit halves.
[[gnu::always_inline]] inline void store_scores(Score* scores, Counts low, Counts high,
                                                Counts hits) {
    const Counts parts[] = {low + (high << 16),
                            (high + (low >> 16)) >> 16 | hits << (hit_shift - 32)};
    std::uint32_t halves[2][lanes<std::uint32_t>];
    std::memcpy(halves, parts, sizeof parts);
    for (std::size_t lane = 0; lane < lanes<std::uint32_t>; lane += lanes<Score>) {
        store(scores + lane, load_widened(halves[0] + lane) | load_widened(halves[1] + lane) << 32);
    }
}

inline void sum_counts(const CountsJob& request) {
    using Ids = Vector<std::int32_t>;
    constexpr std::size_t step = lanes<std::uint32_t>;
    static constexpr std::int32_t first_ids[] = {0, 1, 2,  3,  4,  5,  6,  7,
                                                 8, 9, 10, 11, 12, 13, 14, 15};
    const CountsJob job = request;
    for (std::size_t row = 0, begin = 0; row < job.rows; begin = job.ends[row++]) {
        const std::size_t end = job.ends[row];
        for (std::size_t id = 0; id < job.classes; id += step) {
            const Ids ids = load<Ids>(first_ids) + static_cast<std::int32_t>(id);
            // A sum may wrap around. The sum of the high halves cannot, and tells how far it went.
            Counts wrapped = {};
            Counts high = {};
            Counts hits = {};
            for (std::size_t i = begin; i < end; ++i) {
                __builtin_prefetch(job.hits[i + CountsJob::lead]);
                __builtin_prefetch(job.hits[i + CountsJob::lead] + 11);
                const std::uint32_t* words = job.hits[i];
                if (id >= words[0]) continue;
                const Counts counts = ids < static_cast<std::int32_t>(words[0])
                                          ? load<Counts>(words + 2 + id)
                                          : Counts{};
                wrapped += counts;
                high += counts >> 16;
                if (words[1] <= job.most_sharing) hits += smaller(counts, Counts{} + 1);
            }
            store_scores(job.scores + row * job.width + id, wrapped - (high << 16), high, hits);
        }
    }
}

/// The two largest numbers of all lanes, given the two largest of each.
template <std::size_t Lanes>
[[gnu::always_inline]] inline std::pair<double, double> top_two(Vector<double, Lanes> first,
                                                                Vector<double, Lanes> second) {
    using Half = std::conditional_t<Lanes == 2, double, Vector<double, Lanes / 2>>;
    Half firsts[2];
    Half seconds[2];
    store(firsts, first);
    store(seconds, second);
    const Half best = larger(firsts[0], firsts[1]);
    const Half next = larger(smaller(firsts[0], firsts[1]), larger(seconds[0], seconds[1]));
    if constexpr (Lanes == 2) {
        return {best, next};
    } else {
        return top_two<Lanes / 2>(best, next);
    }
}

inline std::size_t clear_leader(const LeaderJob& job, const Score* scores) {
    // A number below 2^52 is the mantissa of 2^52 plus that number.
    const auto two_52 = bits_as<std::uint64_t>(0x1p52);
    const std::uint64_t id_bits = low_bits(bit_width(job.classes + score_lanes));
    Doubles first = {};
    Doubles second = {};
    for (std::size_t id = 0; id < job.classes; id += lanes<Score>) {
        const auto score = load<Words>(scores + id);
        const Doubles points =
            bits_as<Doubles>((score & job.mask) >> job.shift | two_52) - (0x1p52 - 1);
        const Doubles sum = bits_as<Doubles>((score & (one_hit - 1)) | two_52) - 0x1p52;
        // The class rides in the lowest bits of its merit.
        const auto merit = bits_as<Words>(points + sum * load<Doubles>(job.weights + id));
        const auto tagged = bits_as<Doubles>((merit & ~id_bits) | (load<Words>(lane_numbers) + id));
        second = larger(second, smaller(first, tagged));
        first = larger(first, tagged);
    }
    const auto [best, next] = top_two<lanes<double>>(first, second);
    // Positive doubles are in the order of their bits. Tags and rounding move them by under this
    // gap.
    const auto leader = bits_as<std::uint64_t>(best);
    return leader - bits_as<std::uint64_t>(next) > 4 * id_bits ? leader & id_bits : job.classes;
}

inline std::uint64_t common_bits(const std::uint64_t* words, const std::uint64_t* other_words,
                                 std::size_t count) {
    std::uint64_t total = 0;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i)
        total += __builtin_popcountll(words[i] & other_words[i]);
    return total;
}
