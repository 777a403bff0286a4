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

template <class V, std::size_t... Lane>
[[gnu::always_inline]] inline V repeat_last_lane(V vector, std::index_sequence<Lane...>) {
    return V{(static_cast<void>(Lane), vector[sizeof...(Lane) - 1])...};
}

/// `last_steps` are the end of `steps`, which a caller can keep in a register from cell to cell.
template <std::size_t Chunk>
[[gnu::always_inline]] inline void correct_cell(Weight* cell, std::size_t width, const float* steps,
                                                Vector<float, Chunk> last_steps,
                                                float squared_norm) {
    using Weights = Vector<Weight, Chunk>;
    using Steps = Vector<float, Chunk>;
    const std::size_t last = width - Chunk;
    Weights last_lane = {};
    last_lane[Chunk - 1] = ~Weight{0};
    // The next row may have the same cell. It waits least for one load of what one store wrote.
    const auto end = load<Weights>(cell + last);
    const Steps seen = repeat_last_lane(bits_as<Steps>(end), std::make_index_sequence<Chunk>{}) +
                       (squared_norm - Steps{});
    const Steps rate = rough_inverse_root<Chunk>(seen + 1);
    const auto change = [&](Steps own) __attribute__((always_inline)) {
        return bits_as<Weights>(__builtin_convertvector(own * rate, Vector<std::int32_t, Chunk>));
    };
    for (std::size_t column = 0; column < last; column += Chunk)
        store(cell + column, load<Weights>(cell + column) + change(load<Steps>(steps + column)));
    store(cell + last,
          ((end + change(last_steps)) & ~last_lane) | (last_lane & bits_as<Weights>(seen)));
}

template <std::size_t Chunk>
[[gnu::always_inline]] inline void correct_cell(Weight* cell, std::size_t width, const float* steps,
                                                float squared_norm) {
    correct_cell<Chunk>(cell, width, steps, load<Vector<float, Chunk>>(steps + width - Chunk),
                        squared_norm);
}

template <std::size_t Chunk>
[[gnu::always_inline]] inline void correct_rows(const CellJob& job, std::size_t width,
                                                Weight* table, const Correction* corrections,
                                                std::size_t count, const float* steps) {
    const Cell* cells = job.cells;
    const std::size_t levels = job.levels;
    const std::size_t stride = job.stride;
    for (const Correction* next = corrections; next != corrections + count; ++next) {
        const auto [row, squared_norm] = *next;
        const float* own = steps + row * width;
        const auto last_steps = load<Vector<float, Chunk>>(own + width - Chunk);
#pragma GCC unroll 4
        for (std::size_t level = 0; level < levels; ++level) {
            correct_cell<Chunk>(table + cells[level * stride + row] * width, width, own, last_steps,
                                squared_norm);
        }
    }
}

template <std::size_t Chunk = lanes<Weight>>
void correct_weights(const CellJob& job, Weight* table, const Correction* corrections,
                     std::size_t count, const float* steps) {
    if constexpr (Chunk > 4) {
        if (job.width < Chunk) {
            return correct_weights<Chunk / 2>(job, table, corrections, count, steps);
        }
    }
    if (Chunk < lanes<Weight> || job.width == Chunk)
        return correct_rows<Chunk>(job, Chunk, table, corrections, count, steps);
    correct_rows<Chunk>(job, job.width, table, corrections, count, steps);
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

/// Adds a row's derivatives to a sum. A function could not return a vector that is wider than the
/// target's.
template <class Sum>
[[gnu::always_inline]] inline void add_row(Sum& sum, const float* derivatives, std::size_t row) {
    Sum own;
    std::memcpy(&own, derivatives + row * (sizeof own / sizeof(float)), sizeof own);
    sum += own;
}

/// Sums many rows by their orders first, and then those by set.
template <class Sum>
void sum_by_order(const Order* orders, std::size_t rows, const float* derivatives, Sum* by_set) {
    // Rows of one order wait for each other, so every other row has sums of its own.
    Sum by_order[small_view_orders] = {};
    Sum of_odd_rows[small_view_orders] = {};
#pragma GCC unroll 2
    for (std::size_t row = 0; row + 1 < rows; row += 2) {
        add_row(by_order[orders[row]], derivatives, row);
        add_row(of_odd_rows[orders[row + 1]], derivatives, row + 1);
    }
    if (rows % 2 != 0) add_row(by_order[orders[rows - 1]], derivatives, rows - 1);
    auto* even = reinterpret_cast<char*>(by_order);
    const auto* odd = reinterpret_cast<const char*>(of_odd_rows);
    constexpr std::size_t bytes = sizeof by_order;
    for (std::size_t i = 0; i < bytes; i += vector_bytes)
        store(even + i, load<Floats>(even + i) + load<Floats>(odd + i));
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
}

template <class Sum>
void sum_by_set(const Order* orders, std::size_t rows, const float* derivatives, Sum* by_set) {
    for (std::size_t row = 0; row < rows; ++row) {
        Sum own;
        std::memcpy(&own, derivatives + row * (sizeof own / sizeof(float)), sizeof own);
#pragma GCC unroll 5
        for (const std::uint8_t set : order_sets.of[orders[row]]) by_set[set] += own;
    }
}

template <std::size_t Width>
float view_gain_of(const Order* orders, std::size_t rows, const float* derivatives, float penalty,
                   float noise) {
    // Fewer rows do not pay for a pass over all orders.
    constexpr std::size_t rows_to_sum_by_order = 320;
    // The last is read only as the neighbour of the one before.
    Vector<float, Width> by_set[small_view_cells + 1] = {};
    rows < rows_to_sum_by_order ? sum_by_set(orders, rows, derivatives, by_set)
                                : sum_by_order(orders, rows, derivatives, by_set);
    // Each even lane has a residual, and the next float is its curvature. Odd lanes mean nothing.
    constexpr std::size_t vectors = group_rows / lanes<float>;
    const auto* sums = reinterpret_cast<const char*>(by_set);
    Floats gains[vectors] = {};
    for (std::size_t i = 0; i < small_view_cells * Width / lanes<float>; ++i) {
        const auto residual = load<Floats>(sums + i * sizeof(Floats));
        const auto curvature = load<Floats>(sums + i * sizeof(Floats) + sizeof(float));
        gains[i % vectors] +=
            (product(residual, residual) - product(curvature, noise)) / (curvature + penalty);
    }
    float gain = 0;
    for (std::size_t i = 0; i < group_rows; i += 2)
        gain += gains[i / lanes<float>][i % lanes<float>];
    return gain;
}

inline float view_gain(const Order* orders, std::size_t rows, const float* derivatives,
                       std::size_t width, float penalty, float noise) {
    const auto gain = width == 2 ? view_gain_of<2> : width == 4 ? view_gain_of<4> : view_gain_of<8>;
    return gain(orders, rows, derivatives, penalty, noise);
}

inline constexpr LearningKernels learning_kernels = {add_weights<>, correct_weights<>, find_orders,
                                                     view_gain};
