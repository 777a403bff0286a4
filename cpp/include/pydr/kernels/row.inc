// The source of the kernels that row.hpp declares.

/// The sets of a vector of small views, `[channel][view]`.
using SmallSets = std::uint8_t[small_view_size][vector_bytes];

[[gnu::always_inline]] inline void gather_lines(const SmallRowJob& job, std::size_t first,
                                                Bytes (&channels)[small_view_size]) {
    if (shuffles_bytes && job.lines <= max_shuffled_lines) {
        const SmallViewGroup& group = job.groups[first / SmallViewGroup::views];
        for (std::size_t start = 0; start < job.lines; start += 16) {
#pragma GCC unroll 6
            for (std::size_t i = 0; i < small_view_size; ++i) {
                const auto lines = load<Bytes>(&group.lines[i][first % SmallViewGroup::views]);
                channels[i] = (lines & ~15) == static_cast<std::int8_t>(start)
                                  ? look_up(job.bytes + start, lines & 15)
                                  : channels[i];
            }
        }
        return;
    }
    std::int8_t bytes[small_view_size][vector_bytes] = {};
    for (std::size_t lane = 0; lane < vector_bytes && first + lane < job.views; ++lane) {
#pragma GCC unroll 6
        for (std::size_t i = 0; i < small_view_size; ++i)
            bytes[i][lane] = job.bytes[job.channels[(first + lane) * small_view_size + i].line];
    }
#pragma GCC unroll 6
    for (std::size_t i = 0; i < small_view_size; ++i) channels[i] = load<Bytes>(bytes[i]);
}

inline void rank_small_views(const SmallRowJob& job, std::size_t first, SmallSets& sets) {
    const SmallViewGroup& group = job.groups[first / SmallViewGroup::views];
    Bytes channels[small_view_size] = {};
    constexpr std::int8_t bits[] = {1, 2, 4, 8, 16, 32};
    Bytes found[small_view_size];
    gather_lines(job, first, channels);
#pragma GCC unroll 6
    for (std::size_t i = 0; i < small_view_size; ++i) {
        channels[i] = add_saturating(channels[i],
                                     load<Bytes>(&group.offsets[i][first % SmallViewGroup::views]));
        found[i] = Bytes{} + bits[i];
    }
#pragma GCC unroll 15
    for (std::size_t i = 0; i < 15; ++i) {
        const auto [earlier, later] = channel_pairs[i / 3][i % 3];
        const Bytes earlier_wins = channels[earlier] > channels[later];
        found[later] |= earlier_wins & bits[earlier];
        found[earlier] |= ~earlier_wins & bits[later];
    }
#pragma GCC unroll 6
    for (std::size_t i = 0; i < small_view_size; ++i) store(sets[i], found[i]);
}

/// The sum of 16 views' votes for their one output.
template <std::size_t Lanes = vector_bytes>
[[gnu::always_inline]] inline std::int32_t sum_votes(const std::int8_t* votes,
                                                     const SmallSets& sets, std::size_t first) {
#ifdef __x86_64__
    // A view's votes fill a vector, from which its six sets pick as one mask.
    if constexpr (Lanes == 64) {
        using Words = Vector<std::uint64_t>;
        std::uint64_t masks[views_per_multiplier];
        for (std::size_t view = 0; view < views_per_multiplier; view += 8) {
            Words mask = {};
#pragma GCC unroll 6
            for (const auto& line : sets) {
                const __m128i eight = _mm_cvtsi64_si128(load<long long>(line + first + view));
                mask |= (Words{} + 1) << bits_as<Words>(_mm512_maskz_cvtepu8_epi64(0xFF, eight));
            }
            store(masks + view, mask);
        }
        // Loading a mask is far cheaper than taking it out of a vector.
        asm("" : "+m"(masks));
        Words total = {};
#pragma GCC unroll 4
        for (std::size_t start = 0; start < views_per_multiplier; start += 4) {
            __m512i sum = _mm512_set1_epi8(4 * max_small_vote);
#pragma GCC unroll 4
            for (std::size_t view = start; view < start + 4; ++view)
                sum = _mm512_mask_add_epi8(sum, masks[view], sum,
                                           load<__m512i>(votes + view * small_view_cells));
            total += bits_as<Words>(_mm512_sad_epu8(sum, _mm512_setzero_si512()));
        }
        std::uint64_t sum = 0;
        for (std::size_t lane = 0; lane < lanes<std::uint64_t>; ++lane) sum += total[lane];
        return static_cast<std::int32_t>(sum - views_per_multiplier * Lanes * max_small_vote);
    }
#endif
    std::int32_t sum = 0;
#pragma GCC unroll 2
    for (std::size_t view = first; view < first + views_per_multiplier; ++view) {
#pragma GCC unroll 6
        for (const auto& line : sets) sum += votes[line[view]];
        votes += small_view_cells;
    }
    return sum;
}

inline void vote_small_row(const SmallRowJob& asked, std::int32_t* totals) {
    const SmallRowJob job = asked;
    const std::size_t view_bytes = small_view_cells * job.outputs;
    alignas(64) SmallSets sets;
    for (std::size_t first = 0; first < job.views; first += views_per_multiplier) {
        const std::size_t lane = first % vector_bytes;
        if (lane == 0) rank_small_views(job, first, sets);
        const auto multiplier = static_cast<int>(job.multipliers[first / views_per_multiplier]);
        if (job.outputs == 1) {
            totals[0] += sum_votes(job.votes + first * view_bytes, sets, lane) * multiplier;
            continue;
        }
        for (std::size_t output = 0; output < job.outputs; output += 16) {
            using Part = ByteSums<16>::Part;
            const std::int8_t* votes = job.votes + first * view_bytes + output;
            ByteSums<16> sums = {};
            for (std::size_t view = 0; view < views_per_multiplier; ++view, votes += view_bytes) {
                Part sum = Part{} + 128;
#pragma GCC unroll 6
                for (const auto& line : sets)
                    sum += load<Part>(votes + line[lane + view] * job.outputs);
                sums.add(sum);
            }
            sums.add_to(totals + output, 128 * views_per_multiplier, multiplier);
        }
    }
}

/// Writes `[channel][view]` for a vector of views: the cell of the channel and all above it. The
/// last channel, and views past the end, get cell 0. It may write up to a multiple of four
/// channels.
inline void find_row_cells(const LargeRowJob& job, std::size_t first, Value* cells) {
    using Words = Vector<std::uint32_t>;
    const std::size_t size = job.size;
    const std::size_t count = job.views - first < lanes<Value> ? job.views - first : lanes<Value>;
    alignas(64) std::uint32_t keys[max_view_size][lanes<Value>];
    if (count < lanes<Value>) std::memset(keys, 0, sizeof keys);
    const Channel* channel = job.channels + first * size;
    for (std::size_t lane = 0; lane < count; ++lane) {
#pragma GCC unroll 4
        for (std::size_t i = 0; i < size; ++i, ++channel) {
            auto key = static_cast<std::uint32_t>(job.values[channel->source] ^ channel->flip) +
                       static_cast<std::uint32_t>(channel->offset);
            // GCC would move the keys into a vector and out again, one by one.
            asm("" : "+r"(key));
            keys[i][lane] = key;
        }
    }
    Values ranked[max_view_size];
    Values tables = {};
    for (std::size_t lane = 0; lane < lanes<Value>; ++lane) tables[lane] = static_cast<Value>(lane);
    const Values is_view = tables < static_cast<Value>(count);
    tables = (tables + static_cast<Value>(first)) << static_cast<Value>(size);
    for (std::size_t i = 0; i < size; ++i)
        ranked[i] = bits_as<Values>(load<Words>(keys[i]) + static_cast<std::uint32_t>(i));
    for (std::size_t i = size; i % 4 != 0; ++i) ranked[i] = Values{};
    const Values all = Values{} + ((1 << size) - 1);
    // Four channels at a time keep the processor from waiting for one's sum.
    for (std::size_t start = 0; start < size; start += 4) {
        Values sets[4] = {all, all, all, all};
        Values bit = Values{} + 1;
        for (std::size_t other = 0; other < size; ++other, bit += bit) {
#pragma GCC unroll 4
            for (std::size_t i = 0; i < 4; ++i)
                sets[i] = ranked[start + i] > ranked[other] ? sets[i] - bit : sets[i];
        }
#pragma GCC unroll 4
        for (std::size_t i = 0; i < 4; ++i)
            store(cells + (start + i) * lanes<Value>,
                  (tables + sets[i]) & (sets[i] != all) & is_view);
    }
}

template <std::size_t Chunk>
void add_row_cells(const LargeRowJob& job, const Value* cells, std::size_t count,
                   std::int32_t* totals) {
    using Part = typename ByteSums<Chunk>::Part;
    const std::size_t cell_bytes = job.cell_bytes;
    for (std::size_t column = 0; column < job.classes; column += Chunk) {
        const Vote* votes = job.cells + column;
        ByteSums<Chunk> sums = {};
        for (std::size_t first = 0; first < count; first += 4) {
            Part four = {};
#pragma GCC unroll 4
            for (std::size_t i = first; i < first + 4; ++i)
                four += load<Part>(votes + static_cast<std::uint32_t>(cells[i]) * cell_bytes);
            sums.add(four);
        }
        sums.add_to(totals + column, 0, 1);
    }
}

inline void vote_large_row(const LargeRowJob& job, std::int32_t* totals) {
    // Reading many views' cells at once hides memory's delay.
    constexpr std::size_t together = 64;
    static_assert(together * max_view_size * max_vote < 1 << 16);
    // Votes well past the second cache are worth fetching while later views are ranked.
    constexpr std::size_t near_bytes = 4 << 20;
    const bool is_far = (job.views * job.cell_bytes << job.size) > near_bytes;
    const std::size_t found = job.size * lanes<Value>;
    for (std::size_t first = 0; first < job.views;) {
        alignas(64) Value cells[together * max_view_size];
        std::size_t count = 0;
        for (const std::size_t end = first + together; first < end && first < job.views;
             first += lanes<Value>, count += found) {
            find_row_cells(job, first, cells + count);
            if (!is_far) continue;
#pragma GCC unroll 4
            for (std::size_t i = count; i < count + found; ++i)
                __builtin_prefetch(
                    job.cells + static_cast<std::uint32_t>(cells[i]) * job.cell_bytes, 0, 2);
        }
        (job.classes <= 4 ? add_row_cells<4> : add_row_cells<16>)(job, cells, count, totals);
    }
}

inline constexpr RowKernels row_kernels = {vote_small_row, vote_large_row};
