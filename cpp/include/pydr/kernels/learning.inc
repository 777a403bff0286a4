// The source of the kernels that learning.hpp declares.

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

template <std::size_t Chunk>
[[gnu::always_inline]] inline void correct_cell(Weight* cell, std::size_t width, const float* steps,
                                                float squared_norm) {
    using Weights = Vector<Weight, Chunk>;
    using Steps = Vector<float, Chunk>;
    const std::size_t last = width - Chunk;
    Weights last_lane = {};
    last_lane[Chunk - 1] = ~Weight{0};
    const Steps seen = (load<float>(cell + width - 1) - Steps{}) + (squared_norm - Steps{});
    const Steps rate = rough_inverse_root<Chunk>(seen + 1);
    const auto corrected = [&](std::size_t column) __attribute__((always_inline)) {
        const auto change = __builtin_convertvector(load<Steps>(steps + column) * rate,
                                                    Vector<std::int32_t, Chunk>);
        return load<Weights>(cell + column) + bits_as<Weights>(change);
    };
    for (std::size_t column = 0; column < last; column += Chunk)
        store(cell + column, corrected(column));
    // One store, since the next row may load the cell at once, and two would stall that.
    store(cell + last, (corrected(last) & ~last_lane) | (last_lane & bits_as<Weights>(seen)));
}

template <std::size_t Chunk = lanes<Weight>>
void correct_weights(const CellJob& job, Weight* table, const Correction* corrections,
                     std::size_t count, const float* steps) {
    if constexpr (Chunk > 4) {
        if (job.width < Chunk) {
            return correct_weights<Chunk / 2>(job, table, corrections, count, steps);
        }
    }
    const auto [cells, levels, stride, any_width] = job;
    const std::size_t width = Chunk < lanes<Weight> ? Chunk : any_width;
    for (const Correction* next = corrections; next != corrections + count; ++next) {
        const auto [row, squared_norm] = *next;
        for (std::size_t level = 0; level < levels; ++level) {
            correct_cell<Chunk>(table + cells[level * stride + row] * width, width,
                                steps + row * width, squared_norm);
        }
    }
}

inline void find_orders(const SmallChannel* channels, const std::int8_t* const* lines,
                        std::size_t rows, Order* orders) {
    using Counts = Vector<std::uint8_t>;
    constexpr std::uint8_t factorials[] = {1, 1, 2, 6, 24, 1};
    for (std::size_t row = 0; row < rows; row += vector_bytes) {
        Bytes values[small_view_size];
        // The last channel's part of the order would not fit a byte with the others'.
        Counts parts[2] = {};
#pragma GCC unroll 6
        for (std::size_t j = 0; j < small_view_size; ++j) {
            values[j] = load_channel(lines[j] + row, channels[j]);
#pragma GCC unroll 6
            for (std::size_t i = 0; i < j; ++i)
                parts[j / 5] += bits_as<Counts>(values[i] > values[j]) & factorials[j];
        }
        std::uint8_t stored[2][vector_bytes];
        std::memcpy(stored, parts, sizeof stored);
        for (std::size_t i = 0; i < vector_bytes; ++i)
            orders[row + i] = static_cast<Order>(stored[0][i] + 120 * stored[1][i]);
    }
}

template <std::size_t Width>
float view_gain_of(const Order* orders, std::size_t rows, const float* derivatives, float penalty,
                   float noise) {
    using Sum = Vector<float, Width>;
    Sum by_order[small_view_orders] = {};
#pragma GCC unroll 4
    for (std::size_t row = 0; row < rows; ++row) {
        // A function could not return a vector that is wider than the target's.
        Sum own;
        std::memcpy(&own, derivatives + row * Width, sizeof own);
        by_order[orders[row]] += own;
    }
    Sum by_set[small_view_cells] = {};
    for (const auto& group : order_sets.by_top) {
        Sum sum = {};
#pragma GCC unroll 6
        for (const Order order : group) sum += by_order[order];
#pragma GCC unroll 3
        for (std::size_t level = 0; level < 3; ++level)
            by_set[order_sets.of[group[0]][level]] += sum;
    }
    for (const auto& group : order_sets.by_bottom) {
        Sum sum = {};
#pragma GCC unroll 24
        for (const Order order : group) sum += by_order[order];
        by_set[order_sets.of[group[0]][3]] += sum;
        by_set[order_sets.of[group[0]][4]] += sum;
    }
    float gain = 0;
    for (const Sum& sum : by_set) {
        for (std::size_t i = 0; i < Width; i += 2)
            gain += (product(sum[i], sum[i]) - product(noise, sum[i + 1])) / (sum[i + 1] + penalty);
    }
    return gain;
}

inline float view_gain(const Order* orders, std::size_t rows, const float* derivatives,
                       std::size_t width, float penalty, float noise) {
    const auto gain = width == 2 ? view_gain_of<2> : width == 4 ? view_gain_of<4> : view_gain_of<8>;
    return gain(orders, rows, derivatives, penalty, noise);
}

inline constexpr LearningKernels learning_kernels = {add_weights<>, correct_weights<>, find_orders,
                                                     view_gain};
