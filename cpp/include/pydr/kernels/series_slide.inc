// Slides one view along a series. Ranking has a position in each lane; counting has a set in each.

namespace sliding {

using Values = Vector<std::int16_t>;
using Words = Vector<std::uint16_t>;
using Totals = Vector<std::uint32_t>;

inline constexpr std::size_t step = lanes<std::int16_t>;
/// The vectors that hold a 16-bit lane for every set.
inline constexpr std::size_t set_vectors = view_sets / step;

/// A level's word is its gap plus this, so one addition both counts a set and sums its gaps.
inline constexpr int count_shift = 11;
/// The words that can be added before either part overflows.
inline constexpr std::size_t longest_run = 31;
static_assert(longest_run * largest_gap < 1 << count_shift && longest_run << count_shift < 1 << 16);

template <std::size_t Order>
void write_signal(const std::uint32_t* sums, std::size_t width, float gain, std::size_t count,
                  std::int16_t* signal) {
    constexpr std::size_t wide = lanes<std::uint32_t>;
    const Floats limit = Floats{} + float{largest_signal};
    for (std::size_t t = 0; t < count; t += wide) {
        const auto at = [&](std::size_t box) { return sums + t + box * width; };
        Totals change = load<Totals>(at(Order + 1)) - load<Totals>(at(Order));
        if constexpr (Order == 1) change += load<Totals>(at(0)) - load<Totals>(at(1));
        if constexpr (Order == 2) {
            const Totals middle = load<Totals>(at(2)) - load<Totals>(at(1));
            change += load<Totals>(at(1)) - load<Totals>(at(0)) - middle - middle;
        }
        const Floats scaled =
            __builtin_convertvector(bits_as<Vector<std::int32_t>>(change), Floats) * gain;
        const auto whole =
            __builtin_convertvector(larger(smaller(scaled, limit), -limit), Vector<std::int32_t>);
        store(signal + t, __builtin_convertvector(whole, Vector<std::int16_t, wide>));
    }
}

/// Points each channel at its value for position 0.
inline void write_signals(const SlideJob& job, const std::int16_t* (&channels)[view_channels]) {
    const Placement& placement = *job.placement;
    const std::size_t length = job.windows->length();
    const auto write = job.order == 0   ? write_signal<0>
                       : job.order == 1 ? write_signal<1>
                                        : write_signal<2>;
    if (job.has_one_input) {
        write(job.sums[0], placement.width, job.gains[0], length + placement.lags[view_levels],
              job.scratch);
        for (std::size_t c = 0; c < view_channels; ++c)
            channels[c] = job.scratch + placement.lags[c];
        return;
    }
    for (std::size_t c = 0; c < view_channels; ++c) {
        std::int16_t* signal = job.scratch + c * (length + position_slack);
        write(job.sums[c] + placement.lags[c], placement.width, job.gains[c], length, signal);
        channels[c] = signal;
    }
}

/// Alternates the lanes of one half of `a` with those of `b`.
template <std::size_t Half, class V, std::size_t... Lane>
[[gnu::always_inline]] inline V interleave(V a, V b, std::index_sequence<Lane...>) {
    constexpr std::size_t count = sizeof...(Lane);
#ifdef __clang__
    return __builtin_shufflevector(a, b, (Half * count / 2 + Lane / 2 + Lane % 2 * count)...);
#else
    return __builtin_shuffle(a, b, V{(Half * count / 2 + Lane / 2 + Lane % 2 * count)...});
#endif
}

/// Stores the four levels' words position by position.
template <std::size_t Half>
[[gnu::always_inline]] inline void store_half(const Words (&words)[view_levels],
                                              std::uint64_t* positions) {
    constexpr auto narrow = std::make_index_sequence<step>{};
    constexpr auto wide = std::make_index_sequence<step / 2>{};
    const auto upper = bits_as<Totals>(interleave<Half>(words[0], words[1], narrow));
    const auto lower = bits_as<Totals>(interleave<Half>(words[2], words[3], narrow));
    store(positions + Half * step / 2, interleave<0>(upper, lower, wide));
    store(positions + Half * step / 2 + step / 4, interleave<1>(upper, lower, wide));
}

/// A run of positions, ranked.
struct Ranked {
    static constexpr std::size_t capacity = 512;
    /// Each order's number, times the bytes of its shuffle.
    alignas(64) std::uint16_t orders[capacity];
    /// Words are read two at a time.
    alignas(64) std::uint64_t words[capacity + 1];
};

/// As Ranked has it. Each digit is summed apart, so that the additions overlap.
[[gnu::always_inline]] inline Values order_of(const Values (&values)[view_channels]) {
    constexpr std::int16_t bytes = sizeof order_tables.shuffles[0];
    constexpr std::int16_t place_values[] = {24 * bytes, 6 * bytes, 2 * bytes, bytes};
    Values digits[view_levels] = {};
#pragma GCC unroll 8
    for (std::size_t c = 0; c < view_levels; ++c) {
#pragma GCC unroll 8
        for (std::size_t later = c + 1; later < view_channels; ++later) {
            if constexpr (vector_bytes == 64) {
                digits[c] = values[c] > values[later] ? digits[c] + place_values[c] : digits[c];
            } else {
                digits[c] -= values[c] > values[later];
            }
        }
        if constexpr (vector_bytes != 64) digits[c] *= place_values[c];
    }
    return digits[0] + (digits[1] + (digits[2] + digits[3]));
}

inline void rank(const SlideJob& job, const std::int16_t* const (&channels)[view_channels],
                 std::size_t first, std::size_t count, Ranked& ranked) {
    const std::int16_t* signals[view_channels];
    Values flips[view_channels];
    Values offsets[view_channels];
#pragma GCC unroll 8
    for (std::size_t c = 0; c < view_channels; ++c) {
        signals[c] = channels[c] + first;
        flips[c] = Values{} + job.flips[c];
        offsets[c] = Values{} + job.offsets[c];
    }
    for (std::size_t t = 0; t < count; t += step) {
        Values values[view_channels];
#pragma GCC unroll 8
        for (std::size_t c = 0; c < view_channels; ++c)
            values[c] = (load<Values>(signals[c] + t) ^ flips[c]) + offsets[c];

        store(ranked.orders + t, order_of(values));
        sort_wires(values);
        Words words[view_levels];
#pragma GCC unroll 8
        for (std::size_t level = 0; level < view_levels; ++level) {
            const Words gap = bits_as<Words>(values[level]) - bits_as<Words>(values[level + 1]);
            words[level] = smaller(gap, Words{} + largest_gap) | 1 << count_shift;
        }
        store_half<0>(words, ranked.words + t);
        store_half<1>(words, ranked.words + t);
    }
}

/// Adds the words of the first or the second of two positions to the lanes of its sets.
template <std::size_t Second, class V>
[[gnu::always_inline]] inline void
add_position(const std::uint16_t* orders, const std::uint64_t* words, V (&sums)[set_vectors]) {
    const char* shuffle =
        reinterpret_cast<const char*>(order_tables.shuffles[0][Second]) + orders[Second];
#pragma GCC unroll 4
    for (std::size_t v = 0; v < set_vectors; ++v)
        sums[v] += bits_as<V>(look_up(words, load<Bytes>(shuffle + v * sizeof(V))));
}

#ifdef PYDR_NEON
inline constexpr bool shuffles_bytes = true;
#else
inline constexpr bool shuffles_bytes = vector_bytes > 16;
#endif

[[gnu::always_inline]] inline void add_run(const Ranked& ranked, std::size_t first,
                                           std::size_t last, Words (&sums)[set_vectors]) {
    if constexpr (shuffles_bytes) {
        // Two sums, since an addition may take two cycles.
        Words others[set_vectors] = {};
        const std::uint16_t* orders = ranked.orders + first;
        const std::uint64_t* words = ranked.words + first;
        const auto add_pairs = [&](std::size_t count) __attribute__((always_inline)) {
#pragma GCC unroll 16
            for (std::size_t t = 0; t < count; t += 2) {
                add_position<0>(orders + t, words + t, sums);
                add_position<1>(orders + t, words + t, others);
            }
            orders += count;
            words += count;
        };
        const std::size_t count = last - first;
        // Longer stretches would need more registers than AVX2 has.
        constexpr std::size_t stretch = vector_bytes == 64 ? 8 : 4;
        for (std::size_t left = count / stretch; left > 0; --left) add_pairs(stretch);
        if ((count % stretch & 4) != 0) add_pairs(4);
        if ((count & 2) != 0) add_pairs(2);
        if ((count & 1) != 0) add_position<0>(orders, words, sums);
#pragma GCC unroll 4
        for (std::size_t v = 0; v < set_vectors; ++v) sums[v] += others[v];
    } else {
        std::uint16_t by_set[view_sets] = {};
        for (std::size_t t = first; t < last; ++t) {
            const auto& sets =
                order_tables.sets[ranked.orders[t] / sizeof order_tables.shuffles[0]];
            for (std::size_t level = 0; level < view_levels; ++level)
                by_set[sets[level]] += static_cast<std::uint16_t>(ranked.words[t] >> 16 * level);
        }
        std::memcpy(sums, by_set, sizeof by_set);
    }
}

/// The counts, then the gaps, of the even sets and of the odd ones.
struct SetTotals {
    Totals parts[set_vectors][2][2];
};

[[gnu::always_inline]] inline void count_sets(const Ranked& ranked, std::size_t first,
                                              std::size_t last, SetTotals& totals) {
    constexpr std::uint32_t gap_bits = (1U << count_shift) - 1;
    for (; first < last; first += longest_run) {
        Words sums[set_vectors] = {};
        add_run(ranked, first, std::min(last, first + longest_run), sums);
#pragma GCC unroll 4
        for (std::size_t v = 0; v < set_vectors; ++v) {
            const auto both = bits_as<Totals>(sums[v]);
            totals.parts[v][0][0] += (both & 0xFFFF) >> count_shift;
            totals.parts[v][0][1] += both >> (16 + count_shift);
            totals.parts[v][1][0] += both & gap_bits;
            totals.parts[v][1][1] += both >> 16 & gap_bits;
        }
    }
}

/// `rough_root` of each lane times `scale`.
[[gnu::always_inline]] inline Totals rough_roots(Totals totals, float scale) {
    const Floats scaled =
        __builtin_convertvector(bits_as<Vector<std::int32_t>>(totals), Floats) * scale;
    const auto roots = bits_as<Floats>((bits_as<Totals>(scaled) >> 1) + half_exponent_bias);
    return bits_as<Totals>(__builtin_convertvector(roots, Vector<std::int32_t>));
}

[[gnu::always_inline]] inline void write_window(const SetTotals& earlier, const SetTotals& later,
                                                const float (&scales)[2], std::int16_t* features) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < 2 * set_vectors; ++i) {
        const std::size_t kind = i / set_vectors;
        const auto& first = earlier.parts[i % set_vectors][kind];
        const auto& second = later.parts[i % set_vectors][kind];
        store(features + i * step, rough_roots(first[0] + second[0], scales[kind]) |
                                       rough_roots(first[1] + second[1], scales[kind]) << 16);
    }
}

inline void slide(const SlideJob& job) {
    const Windows& windows = *job.windows;
    const std::int16_t* channels[view_channels];
    write_signals(job, channels);

    Ranked ranked;
    std::size_t ranked_from = 0;
    std::size_t ranked_to = 0;
    SetTotals earlier = {};
    for (std::size_t segment = 0; segment <= windows.count; ++segment) {
        SetTotals totals = {};
        const std::size_t end = windows.cuts[segment + 1];
        for (std::size_t t = windows.cuts[segment]; t < end; t = std::min(end, ranked_to)) {
            if (t == ranked_to) {
                ranked_from = t;
                ranked_to = std::min(t + Ranked::capacity, windows.length());
                rank(job, channels, t, ranked_to - t, ranked);
            }
            count_sets(ranked, t - ranked_from, std::min(end, ranked_to) - ranked_from, totals);
        }
        if (segment > 0) {
            write_window(earlier, totals, windows.scales[segment - 1],
                         job.features + (segment - 1) * window_features);
        }
        earlier = totals;
    }
}

} // namespace sliding
