// The source of squares.hpp.

using Square = Doubles[lanes<double>];

/// Loads a vector's worth of doubles, floats or 32-bit integers.
template <class T>
[[gnu::always_inline]] inline Doubles load_doubles(const void* address) {
    const auto packed = load<Vector<T, lanes<double>>>(address);
#ifdef __x86_64__
    // GCC 12 widens in halves.
    if constexpr (vector_bytes == 64 && std::is_same_v<T, float>) {
        return bits_as<Doubles>(_mm512_maskz_cvtps_pd(0xFF, bits_as<__m256>(packed)));
    } else if constexpr (vector_bytes == 64 && std::is_integral_v<T>) {
        return bits_as<Doubles>(_mm512_maskz_cvtepi32_pd(0xFF, bits_as<__m256i>(packed)));
    } else if constexpr (vector_bytes == 32 && std::is_same_v<T, float>) {
        return bits_as<Doubles>(_mm256_cvtps_pd(bits_as<__m128>(packed)));
    } else if constexpr (vector_bytes == 32 && std::is_integral_v<T>) {
        return bits_as<Doubles>(_mm256_cvtepi32_pd(bits_as<__m128i>(packed)));
    }
#endif
    return __builtin_convertvector(packed, Doubles);
}

/// Lanes are numbered through `a` and then `b`.
template <std::size_t... Lane>
[[gnu::always_inline]] inline Doubles shuffled(Doubles a, Doubles b) {
#ifdef __clang__
    return __builtin_shufflevector(a, b, Lane...);
#else
    return __builtin_shuffle(a, b, Vector<std::uint64_t>{Lane...});
#endif
}

/// Swaps the blocks of `Step` by `Step` numbers across each diagonal, and then the larger blocks.
template <std::size_t Step, std::size_t... Lane>
[[gnu::always_inline]] inline void swap_blocks(Square& square, std::index_sequence<Lane...> all) {
    constexpr std::size_t size = lanes<double>;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < size; ++i) {
        if ((i & Step) != 0) continue;
        const Doubles upper = square[i];
        const Doubles lower = square[i | Step];
        square[i] = shuffled<((Lane & Step) != 0 ? size + Lane - Step : Lane)...>(upper, lower);
        square[i | Step] =
            shuffled<((Lane & Step) != 0 ? size + Lane : Lane + Step)...>(upper, lower);
    }
    if constexpr (2 * Step < size) swap_blocks<2 * Step>(square, all);
}

[[gnu::always_inline]] inline void transpose(Square& square) {
    swap_blocks<1>(square, std::make_index_sequence<lanes<double>>{});
}
