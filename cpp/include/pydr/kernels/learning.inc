// Adds up and corrects one view's weights for a batch of rows.

template <std::size_t Chunk = lanes<Weight>>
void add_weights(const CellJob& job, const Weight* table, std::size_t rows, Weight* sums) {
    if constexpr (Chunk > 4) {
        if (job.width < Chunk) return add_weights<Chunk / 2>(job, table, rows, sums);
    }
    using Weights = Vector<Weight, Chunk>;
    constexpr std::size_t together = 4;
    const auto [cells, levels, stride, any_width] = job;
    const std::size_t width = Chunk < lanes<Weight> ? Chunk : any_width;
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
template <std::size_t Lanes>
[[gnu::always_inline]] inline Vector<float, Lanes>
rough_inverse_root(Vector<float, Lanes> positive) {
    return bits_as<Vector<float, Lanes>>(0x5F376000U -
                                         (bits_as<Vector<std::uint32_t, Lanes>>(positive) >> 1));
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
    const auto [cells, levels, stride, any_width] = job;
    const std::size_t width = Chunk < lanes<Weight> ? Chunk : any_width;
    using Steps = Vector<float, Chunk>;
    const std::size_t last = width - Chunk;
    Weights last_lane = {};
    last_lane[Chunk - 1] = ~Weight{0};
    for (const Correction* next = corrections; next != corrections + count; ++next) {
        const std::size_t row = next->row;
        const Steps norms = next->squared_norm - Steps{};
        const float* step = steps + row * width;
        for (std::size_t level = 0; level < levels; ++level) {
            Weight* cell = table + cells[level * stride + row] * width;
            const Steps seen = (load<float>(cell + width - 1) - Steps{}) + norms;
            const Steps rate = rough_inverse_root<Chunk>(seen + 1);
            const auto corrected = [&](std::size_t column) __attribute__((always_inline)) {
                const auto change = __builtin_convertvector(load<Steps>(step + column) * rate,
                                                            Vector<std::int32_t, Chunk>);
                return load<Weights>(cell + column) + bits_as<Weights>(change);
            };
            for (std::size_t column = 0; column < last; column += Chunk)
                store(cell + column, corrected(column));
            // One store, since the next row may load the cell at once, and two would stall that.
            store(cell + last,
                  (corrected(last) & ~last_lane) | (last_lane & bits_as<Weights>(seen)));
        }
    }
}
