// Vector types and the few operations that the compilers' vector extensions do not spell well.

template <class T, std::size_t Lanes>
struct VectorOf {
    typedef T type __attribute__((vector_size(Lanes * sizeof(T)))); // NOLINT(modernize-use-using)
};

template <class T>
inline constexpr std::size_t lanes = vector_bytes / sizeof(T);

template <class T, std::size_t Lanes = lanes<T>>
using Vector = typename VectorOf<T, Lanes>::type;

using Floats = Vector<float>;
using Doubles = Vector<double>;

template <class V>
[[gnu::always_inline]] inline V load(const void* address) {
    V vector;
    std::memcpy(&vector, address, sizeof vector);
    return vector;
}

template <class V>
[[gnu::always_inline]] inline void store(void* address, V vector) {
    std::memcpy(address, &vector, sizeof vector);
}

template <class To, class From>
[[gnu::always_inline]] inline To bits_as(From from) {
    static_assert(sizeof(To) == sizeof(From));
    return load<To>(&from);
}

template <class V>
[[gnu::always_inline]] inline V larger(V a, V b) {
    return a > b ? a : b;
}

template <class V>
[[gnu::always_inline]] inline V smaller(V a, V b) {
    return a < b ? a : b;
}

/// A product that is rounded before it is added to. Only some processors would fuse the two.
template <class V, class Factor>
[[gnu::always_inline]] inline V product(V a, Factor b) {
    V rounded = a * b;
#if !defined(__clang__) && defined(__x86_64__)
    asm("" : "+v"(rounded));
#elif !defined(__clang__) && defined(__aarch64__)
    asm("" : "+w"(rounded));
#endif
    return rounded;
}

using Bytes = Vector<std::int8_t>;

#ifdef PYDR_NEON
inline constexpr bool shuffles_bytes = true;
#else
inline constexpr bool shuffles_bytes = vector_bytes > 16;
#endif

/// Each lane's entry of a table of 16 bytes. Every index is below 16.
/// In the AVX and NEON kernels, an index may also be -128, which gives 0.
template <class V>
[[gnu::always_inline]] inline V look_up(const void* table, V index) {
#ifdef __x86_64__
    if constexpr (sizeof(V) == 64) {
        const __m512i entries = _mm512_maskz_broadcast_i32x4(0xFFFF, load<__m128i>(table));
        return bits_as<V>(_mm512_shuffle_epi8(entries, bits_as<__m512i>(index)));
    } else if constexpr (sizeof(V) == 32) {
        const __m256i entries = _mm256_broadcastsi128_si256(load<__m128i>(table));
        return bits_as<V>(_mm256_shuffle_epi8(entries, bits_as<__m256i>(index)));
    }
#elif defined(PYDR_NEON)
    return vqtbl1q_s8(load<int8x16_t>(table), bits_as<uint8x16_t>(index));
#endif
    V found = {};
    for (std::size_t i = 0; i < vector_bytes; ++i)
        found[i] = static_cast<const std::int8_t*>(table)[index[i]];
    return found;
}

#ifdef PYDR_NEON
inline Vector<double> larger(Vector<double> a, Vector<double> b) { return vmaxq_f64(a, b); }
inline Vector<double> smaller(Vector<double> a, Vector<double> b) { return vminq_f64(a, b); }
#endif

/// Loads as many narrow unsigned integers as a vector has 64-bit lanes.
template <class Narrow>
[[gnu::always_inline]] inline Vector<std::uint64_t> load_widened(const Narrow* values) {
    using Wide = Vector<std::uint64_t>;
    using Packed = Vector<Narrow, lanes<std::uint64_t>>;
#ifdef __x86_64__
    // GCC 12 widens in halves, through memory.
    if constexpr (vector_bytes == 64 && sizeof(Narrow) == 4) {
        return bits_as<Wide>(_mm512_maskz_cvtepu32_epi64(0xFF, load<__m256i>(values)));
    } else if constexpr (vector_bytes == 64) {
        return bits_as<Wide>(_mm512_maskz_cvtepu16_epi64(0xFF, load<__m128i>(values)));
    } else if constexpr (vector_bytes == 32 && sizeof(Narrow) == 4) {
        return bits_as<Wide>(_mm256_cvtepu32_epi64(load<__m128i>(values)));
    } else if constexpr (vector_bytes == 32) {
        return bits_as<Wide>(_mm256_cvtepu16_epi64(_mm_cvtsi64_si128(load<long long>(values))));
    }
#endif
    return __builtin_convertvector(load<Packed>(values), Wide);
}

template <class V>
[[gnu::always_inline]] inline void put_larger_first(V& first, V& second) {
    const V top = larger(first, second);
    second = smaller(first, second);
    first = top;
}

template <std::size_t Wires>
inline constexpr SmallNetwork<Wires> small_network{};

template <class V, std::size_t Wires, std::size_t... Step>
[[gnu::always_inline]] inline void sort_wires(V (&wires)[Wires], std::index_sequence<Step...>) {
    (put_larger_first(wires[small_network<Wires>.comparators[Step].first],
                      wires[small_network<Wires>.comparators[Step].second]),
     ...);
}

/// Sorts each lane, largest first, in registers.
template <class V, std::size_t Wires>
[[gnu::always_inline]] inline void sort_wires(V (&wires)[Wires]) {
    sort_wires(wires, std::make_index_sequence<small_network<Wires>.size>{});
}
