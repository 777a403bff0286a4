// The source of the kernels that softmax.hpp declares.

/// Smaller results would slow later arithmetic with denormal numbers.
[[gnu::always_inline]] inline Floats small_exponential(Floats x) {
    return exponential<float, 6>(x, -30);
}

/// Of a number of at least 1, by the series of atanh.
[[gnu::always_inline]] inline Floats logarithm(Floats x) {
    using Integers = Vector<std::int32_t>;
    constexpr std::int32_t root_of_half = 0x3F3504F3;
    const Integers exponent = (bits_as<Integers>(x) - root_of_half) >> 23;
    const auto near_one = bits_as<Floats>(bits_as<Integers>(x) - (exponent << 23));
    const Floats z = (near_one - 1) / (near_one + 1);
    const Floats square = z * z;
    const Floats series = product(product(square, 0.4F) + 2.0F / 3, square) + 2;
    return product(series, z) + product(__builtin_convertvector(exponent, Floats), 0.69314718F);
}

inline void differentiate(const SoftmaxJob& asked) {
    const SoftmaxJob job = asked;
    const Floats zero = {};
    for (std::size_t row = 0; row < job.rows; row += lanes<float>) {
        const auto own = load<Vector<std::uint32_t>>(job.class_of_row + row);
        const auto weight = load<Floats>(job.weights + row);
        const auto write = [&](std::size_t place, Floats p, Floats rest,
                               std::uint32_t class_index) __attribute__((always_inline)) {
            store(job.residuals + place, weight * (own == class_index ? rest : -p));
            if (job.curvatures != nullptr) store(job.curvatures + place, weight * p * rest);
        };
        Floats top = load<Floats>(job.logits + row);
        Floats own_logit = zero;
        Floats total = zero;
        if (job.classes == 2) {
            const Floats logit = top;
            const Floats odds = small_exponential(smaller(logit, -logit));
            total = 1 + odds;
            const Floats likelier = 1 / total;
            const Floats other = odds * likelier;
            write(row, logit > 0 ? likelier : other, logit > 0 ? other : likelier, 1);
            top = larger(logit, zero);
            own_logit = own == 1 ? logit : zero;
        } else {
            for (std::size_t c = 1; c < job.classes; ++c)
                top = larger(top, load<Floats>(job.logits + c * job.stride + row));
            for (std::uint32_t c = 0; c < job.classes; ++c) {
                const auto logit = load<Floats>(job.logits + c * job.stride + row);
                const Floats odds = small_exponential(logit - top);
                store(job.residuals + c * job.stride + row, odds);
                own_logit = own == c ? logit : own_logit;
                total += odds;
            }
            const Floats inverse = 1 / total;
            for (std::uint32_t c = 0; c < job.classes; ++c) {
                const auto odds = load<Floats>(job.residuals + c * job.stride + row);
                write(c * job.stride + row, odds * inverse, (total - odds) * inverse, c);
            }
        }
        if (job.losses != nullptr) store(job.losses + row, (top - own_logit) + logarithm(total));
    }
}

inline double dot(const float* a, const float* b, std::size_t count) {
    // Floats hold a short run's sums well enough.
    constexpr std::size_t run = 1024;
    constexpr std::size_t vectors = group_rows / lanes<float>;
    double total = 0;
    for (std::size_t first = 0; first < count; first += run) {
        Floats sums[vectors] = {};
        for (std::size_t i = first; i < count && i < first + run; i += group_rows) {
#pragma GCC unroll 4
            for (std::size_t v = 0; v < vectors; ++v) {
                const std::size_t place = i + v * lanes<float>;
                sums[v] += product(load<Floats>(a + place), load<Floats>(b + place));
            }
        }
        for (std::size_t i = 0; i < group_rows; ++i)
            total += sums[i / lanes<float>][i % lanes<float>];
    }
    return total;
}

inline constexpr SoftmaxKernels softmax_kernels = {differentiate, dot};
