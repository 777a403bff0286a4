// Exact products of 16-bit rows.

namespace dots {

using Sums = Vector<std::int32_t>;

/// Adds two products to each lane of `sums`.
template <class S, class V>
[[gnu::always_inline]] inline S add_products(S sums, V a, V b) {
#ifdef __x86_64__
    if constexpr (sizeof(V) == 64) {
        return sums + bits_as<S>(_mm512_madd_epi16(bits_as<__m512i>(a), bits_as<__m512i>(b)));
    } else if constexpr (sizeof(V) == 32) {
        return sums + bits_as<S>(_mm256_madd_epi16(bits_as<__m256i>(a), bits_as<__m256i>(b)));
    } else {
        return sums + bits_as<S>(_mm_madd_epi16(bits_as<__m128i>(a), bits_as<__m128i>(b)));
    }
#elif defined(PYDR_NEON)
    return vmlal_high_s16(vmlal_s16(sums, vget_low_s16(a), vget_low_s16(b)), a, b);
#else
    for (std::size_t i = 0; i < lanes<std::int16_t>; ++i) sums[i / 2] += a[i] * b[i];
    return sums;
#endif
}

/// Four rows of this many elements stay in the first-level cache.
inline constexpr std::size_t slab = 2048;
static_assert(slab / lanes<std::int32_t> * largest_feature * largest_weight < 1U << 31);

[[gnu::always_inline]] inline std::int64_t total(Sums sums) {
    const auto pairs = bits_as<Vector<std::int64_t>>(sums);
    const auto low = bits_as<Vector<std::int64_t>>(bits_as<Vector<std::uint64_t>>(sums) << 32);
    const auto wide = (pairs >> 32) + (low >> 32);
    std::int64_t sum = 0;
    for (std::size_t i = 0; i < lanes<std::int64_t>; ++i) sum += wide[i];
    return sum;
}

/// Keeps `Height` by `Width` sums in registers for one slab.
template <std::size_t Height, std::size_t Width>
void add_tile(const DotJob& slice, std::size_t i, std::size_t j) {
    using Elements = Vector<std::int16_t>;
    const DotJob job = slice;
    const std::int16_t* left = job.left + i * job.left_stride;
    const std::int16_t* right = job.right + j * job.right_stride;
    Sums tile[Height * Width] = {};
    for (std::size_t k = 0; k < job.depth; k += lanes<std::int16_t>) {
#pragma GCC unroll 16
        for (std::size_t t = 0; t < Height * Width; ++t) {
            tile[t] = add_products(tile[t], load<Elements>(left + t / Width * job.left_stride + k),
                                   load<Elements>(right + t % Width * job.right_stride + k));
        }
    }
#pragma GCC unroll 16
    for (std::size_t t = 0; t < Height * Width; ++t)
        job.sums[(i + t / Width) * job.sums_stride + j + t % Width] += total(tile[t]);
}

template <std::size_t Height>
void add_rows(const DotJob& job, std::size_t i) {
    // AVX2 has half as many registers.
    constexpr std::size_t width = vector_bytes == 32 && Height > 1 ? 2 : 4;
    std::size_t j = 0;
    for (; j + width <= job.width; j += width) add_tile<Height, width>(job, i, j);
    for (; j < job.width; ++j) add_tile<Height, 1>(job, i, j);
}

inline void add_dots(const DotJob& job) {
    for (std::size_t first = 0; first < job.depth; first += slab) {
        DotJob slice = job;
        slice.left += first;
        slice.right += first;
        slice.depth = std::min(slab, job.depth - first);
        std::size_t i = 0;
        for (; i + 4 <= job.height; i += 4) add_rows<4>(slice, i);
        for (; i < job.height; ++i) add_rows<1>(slice, i);
    }
}

} // namespace dots
