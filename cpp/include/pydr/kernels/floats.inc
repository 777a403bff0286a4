// Loads numbers as floats, and looks floats up in short tables.

using Values = Vector<Value>;

/// All of a float but its sign.
inline constexpr Value magnitude_bits = 0x7FFFFFFF;

template <std::size_t... Lane>
[[gnu::always_inline]] inline Floats narrowed(Doubles low, Doubles high,
                                              std::index_sequence<Lane...>) {
    using Half = Vector<float, lanes<double>>;
    const Half first = __builtin_convertvector(low, Half);
    const Half second = __builtin_convertvector(high, Half);
#if __has_builtin(__builtin_shufflevector)
    return __builtin_shufflevector(first, second, Lane...);
#else
    return Floats{(Lane < lanes<double> ? first : second)[Lane % lanes<double>]...};
#endif
}

[[gnu::always_inline]] inline Floats load_floats(const double* numbers, double centre = 0,
                                                 double unit = 1) {
    return narrowed((load<Doubles>(numbers) - centre) * unit,
                    (load<Doubles>(numbers + lanes<double>) - centre) * unit,
                    std::make_index_sequence<lanes<float>>{});
}

[[gnu::always_inline]] inline Values is_missing(Floats number) {
    constexpr Value infinity = 0x7F800000;
    return (bits_as<Values>(number) & magnitude_bits) > infinity;
}

/// Whether `pick` reads eight floats in one step.
inline constexpr bool shuffles_floats = vector_bytes > 16;

/// Each lane's entry of a table, by the lowest bits of its index.
template <std::size_t Entries, class Index>
[[gnu::always_inline]] inline Floats pick(const float* table, Index index) {
#ifdef __x86_64__
    if constexpr (sizeof(Index) == 64 && Entries == 8) {
        const __m512 entries = _mm512_maskz_broadcast_f32x8(0xFFFF, load<__m256>(table));
        return bits_as<Floats>(
            _mm512_maskz_permutexvar_ps(0xFFFF, bits_as<__m512i>(index), entries));
    } else if constexpr (sizeof(Index) == 64 && Entries <= 32) {
        return bits_as<Floats>(_mm512_permutex2var_ps(bits_as<__m512>(load<Index>(table)),
                                                      bits_as<__m512i>(index),
                                                      bits_as<__m512>(load<Index>(table + 16))));
    } else if constexpr (sizeof(Index) == 32 && Entries <= 8) {
        return bits_as<Floats>(
            _mm256_permutevar8x32_ps(bits_as<__m256>(load<Index>(table)), bits_as<__m256i>(index)));
    } else if constexpr (sizeof(Index) == 64 || (sizeof(Index) == 32 && Entries <= 64)) {
        constexpr int to_sign = 32 - __builtin_ctz(Entries);
        return bits_as<Index>(bits_as<Vector<std::uint32_t>>(index) << to_sign) < 0
                   ? pick<Entries / 2>(table + Entries / 2, index)
                   : pick<Entries / 2>(table, index);
    }
#endif
    Floats found = {};
#pragma GCC unroll 16
    for (std::size_t i = 0; i < lanes<float>; ++i) found[i] = table[index[i] & (Entries - 1)];
    return found;
}

/// A search waits for each of its steps, so this many vectors take their steps together.
inline constexpr std::size_t searched_together = 4;
