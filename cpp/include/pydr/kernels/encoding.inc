// The source of the kernels that encoding.hpp declares.

#include "floats.inc"

#include "bins.inc"
#include "scaling.inc"

/// Adds one output's weights by shuffles, and returns how many rows it took. Only the widest
/// vectors beat single loads at that, and only with rows enough to pay for copying the weights.
inline std::size_t add_shuffled_effects(const Bin* bins, std::size_t rows, const float* weights,
                                        std::size_t known, float* sums) {
    constexpr Value entries = 1 << BinSearch::max_depth;
    if (vector_bytes < 64 || known > entries + 1 || rows < searched_together * lanes<float>)
        return 0;
    alignas(64) float table[entries + 1];
    std::memcpy(table, weights, known * sizeof(float));
    std::size_t row = 0;
    for (; row + lanes<float> <= rows; row += lanes<float>) {
        const auto any = load<Vector<Bin>>(bins + row);
        const auto bin = bits_as<Values>(any < static_cast<Bin>(known) ? any : 0);
        const Floats weight =
            bin == entries ? table[entries] - Floats{} : pick<entries>(table, bin);
        store(sums + row, load<Floats>(sums + row) + weight);
    }
    return row;
}

template <std::size_t Chunk = lanes<float>>
void add_effects(const Bin* bins, std::size_t rows, const float* weights, std::size_t known,
                 std::size_t width, float* sums) {
    if constexpr (Chunk > 1) {
        if (width % Chunk != 0)
            return add_effects<Chunk == 4 ? 1 : Chunk / 2>(bins, rows, weights, known, width, sums);
    }
    using Part = Vector<float, Chunk>;
    const std::size_t done =
        width == 1 ? add_shuffled_effects(bins, rows, weights, known, sums) : 0;
    for (std::size_t column = 0; column < width; column += Chunk) {
        for (std::size_t row = done; row < rows; ++row) {
            const std::size_t bin = bins[row] < known ? bins[row] : 0;
            float* sum = sums + row * width + column;
            store(sum, load<Part>(sum) + load<Part>(weights + bin * width + column));
        }
    }
}

inline constexpr EncodingKernels encoding_kernels = {
    find_bins, write_lines<Value>, write_lines<float>, write_lines<std::int8_t>, add_effects<>};
