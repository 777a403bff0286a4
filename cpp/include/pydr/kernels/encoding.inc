// The source of the kernels that encoding.hpp declares.

#include "floats.inc"

#include "bins.inc"
#include "scaling.inc"

template <std::size_t Chunk = lanes<float>>
void add_effects(const Bin* bins, std::size_t rows, const float* weights, std::size_t known,
                 std::size_t width, float* sums) {
    if constexpr (Chunk > 1) {
        if (width % Chunk != 0)
            return add_effects<Chunk == 4 ? 1 : Chunk / 2>(bins, rows, weights, known, width, sums);
    }
    using Part = Vector<float, Chunk>;
    for (std::size_t column = 0; column < width; column += Chunk) {
        for (std::size_t row = 0; row < rows; ++row) {
            const std::size_t bin = bins[row] < known ? bins[row] : 0;
            float* sum = sums + row * width + column;
            store(sum, load<Part>(sum) + load<Part>(weights + bin * width + column));
        }
    }
}

inline constexpr EncodingKernels encoding_kernels = {
    find_bins, write_lines<Value>, write_lines<float>, write_lines<std::int8_t>, add_effects<>};
