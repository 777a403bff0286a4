// The source of the kernels that arithmetic.hpp declares.

/// Keeps `Height` by `Count` vectors of sums in registers.
template <class V, std::size_t Height, std::size_t Count>
void add_product_tile(const ProductJob& job, std::size_t i, std::size_t j) {
    constexpr std::size_t step = sizeof(V) / sizeof(float);
    const ProductJob held = job;
    float* const sums = held.sums + i * held.sums_stride + j;
    V tile[Height * Count];
#pragma GCC unroll 16
    for (std::size_t t = 0; t < Height * Count; ++t)
        tile[t] = load<V>(sums + t / Count * held.sums_stride + t % Count * step);
    for (std::size_t k = 0; k < held.depth; ++k) {
        const float* left = held.left + i * held.left_stride + k * held.left_step;
        const float* right = held.right + k * held.right_stride + j;
#pragma GCC unroll 16
        for (std::size_t t = 0; t < Height * Count; ++t)
            tile[t] +=
                product(load<V>(right + t % Count * step), left[t / Count * held.left_stride]);
    }
#pragma GCC unroll 16
    for (std::size_t t = 0; t < Height * Count; ++t)
        store(sums + t / Count * held.sums_stride + t % Count * step, tile[t]);
}

/// Covers as many columns from `j` as whole tiles can, and returns the first that is left.
template <class V, std::size_t Height, std::size_t Count>
std::size_t add_product_columns(const ProductJob& job, std::size_t j) {
    constexpr std::size_t columns = Count * sizeof(V) / sizeof(float);
    for (; j + columns <= job.width; j += columns) {
        std::size_t i = 0;
        for (; i + Height <= job.height; i += Height) add_product_tile<V, Height, Count>(job, i, j);
        for (; i < job.height; ++i) add_product_tile<V, 1, Count>(job, i, j);
    }
    return j;
}

inline void add_product(const ProductJob& job) {
    std::size_t j = job.height < 4 ? add_product_columns<Floats, 1, 4>(job, 0)
                                   : add_product_columns<Floats, 4, 2>(job, 0);
    j = add_product_columns<Floats, 4, 1>(job, j);
    add_product_columns<Vector<float, 4>, 4, 1>(job, j);
}

/// Replaces each x, which is at most 0, by e^x: 2^n e^r, with r within half of log 2, by `Terms`
/// terms of its series. Several vectors take each step together, since a step waits for the last.
template <class T, std::size_t Terms, std::size_t Count>
[[gnu::always_inline]] inline void exponentiate(Vector<T> (&numbers)[Count], T least) {
    using Bits = Vector<std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>>;
    constexpr int fraction_bits = std::numeric_limits<T>::digits - 1;
    // Adding this leaves the nearest integer in the lowest bits.
    constexpr T rounder = T{1.5} * static_cast<T>(std::uint64_t{1} << fraction_bits);
    T coefficients[Terms] = {1};
#pragma GCC unroll 16
    for (std::size_t k = 1; k < Terms; ++k)
        coefficients[k] = coefficients[k - 1] / static_cast<T>(k);
    Vector<T> shifted[Count];
    Vector<T> r[Count];
    Vector<T> sums[Count];
#pragma GCC unroll 8
    for (std::size_t i = 0; i < Count; ++i) {
        const Vector<T> x = larger(numbers[i], least - Vector<T>{});
        shifted[i] = product(x, static_cast<T>(1.4426950408889634)) + rounder;
        const Vector<T> n = shifted[i] - rounder;
        r[i] = x - product(n, T{0.693359375}) + product(n, static_cast<T>(2.1219444005469058e-4));
        sums[i] = coefficients[Terms - 1] - Vector<T>{};
    }
#pragma GCC unroll 16
    for (std::size_t k = 2; k <= Terms; ++k) {
#pragma GCC unroll 8
        for (std::size_t i = 0; i < Count; ++i)
            sums[i] = product(sums[i], r[i]) + coefficients[Terms - k];
    }
#pragma GCC unroll 8
    for (std::size_t i = 0; i < Count; ++i)
        numbers[i] = bits_as<Vector<T>>(bits_as<Bits>(sums[i]) +
                                        (bits_as<Bits>(shifted[i]) << fraction_bits));
}

template <class T, std::size_t Terms>
[[gnu::always_inline]] inline Vector<T> exponential(Vector<T> x, T least) {
    Vector<T> one[] = {x};
    exponentiate<T, Terms>(one, least);
    return one[0];
}

/// Takes `Count` vectors at a time while it can, and returns how many numbers that covers.
template <std::size_t Count>
std::size_t exponentiate_runs(double* numbers, std::size_t count) {
    std::size_t done = 0;
    for (; done + Count * lanes<double> <= count; done += Count * lanes<double>) {
        Doubles run[Count];
#pragma GCC unroll 8
        for (std::size_t i = 0; i < Count; ++i)
            run[i] = load<Doubles>(numbers + done + i * lanes<double>);
        exponentiate<double, 13>(run, -700.0);
#pragma GCC unroll 8
        for (std::size_t i = 0; i < Count; ++i) store(numbers + done + i * lanes<double>, run[i]);
    }
    return done;
}

inline void exponentials(double* numbers, std::size_t count) {
    const std::size_t done = exponentiate_runs<5>(numbers, count);
    exponentiate_runs<1>(numbers + done, count - done);
}

inline constexpr ArithmeticKernels arithmetic_kernels = {add_product, exponentials};
