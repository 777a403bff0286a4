// Adds up and corrects one view's weights for a batch of rows.

template <std::size_t Chunk = lanes<Weight>>
void add_weights(const CellJob& job, const Weight* table, std::size_t rows, Weight* sums) {
    if constexpr (Chunk > 4) {
        if (job.width < Chunk) return add_weights<Chunk / 2>(job, table, rows, sums);
    }
    using Weights = Vector<Weight, Chunk>;
    constexpr std::size_t together = 4;
    const auto [cells, levels, stride, width] = job;
    for (std::size_t row = 0; row < rows; row += together) {
        for (std::size_t column = 0; column < width; column += Chunk) {
            Weights totals[together];
#pragma GCC unroll 4
            for (std::size_t i = 0; i < together; ++i) {
                totals[i] = load<Weights>(sums + (row + i) * width + column);
            }
            for (std::size_t level = 0; level < levels; ++level) {
#pragma GCC unroll 4
                for (std::size_t i = 0; i < together; ++i) {
                    totals[i] +=
                        load<Weights>(table + column + cells[level * stride + row + i] * width);
                }
            }
#pragma GCC unroll 4
            for (std::size_t i = 0; i < together; ++i)
                store(sums + (row + i) * width + column, totals[i]);
        }
    }
}

/// Within 4%, which a step size can spare, and the same on every processor.
[[gnu::always_inline]] inline float rough_inverse_root(float positive) {
    return bits_as<float>(0x5F376000U - (bits_as<std::uint32_t>(positive) >> 1));
}

template <std::size_t Chunk = lanes<Weight>>
void correct_weights(const CellJob& job, Weight* table, const Correction* corrections,
                     std::size_t count, const float* steps) {
    if constexpr (Chunk > 4) {
        if (job.width < Chunk) {
            return correct_weights<Chunk / 2>(job, table, corrections, count, steps);
        }
    }
    using Weights = Vector<Weight, Chunk>;
    const auto [cells, levels, stride, width] = job;
    for (const Correction* next = corrections; next != corrections + count; ++next) {
        const auto [row, squared_norm] = *next;
        const float* step = steps + row * width;
        for (std::size_t level = 0; level < levels; ++level) {
            Weight* cell = table + cells[level * stride + row] * width;
            const float seen = load<float>(cell + width - 1) + squared_norm;
            const float rate = rough_inverse_root(seen + 1);
            std::size_t column = 0;
            do {
                const auto change = __builtin_convertvector(
                    load<Vector<float, Chunk>>(step + column) * rate, Vector<std::int32_t, Chunk>);
                store(cell + column, load<Weights>(cell + column) + bits_as<Weights>(change));
                column += Chunk;
            } while (Chunk == lanes<Weight> && column < width);
            store(cell + width - 1, seen);
        }
    }
}
