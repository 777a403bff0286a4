// The source of the kernels that row_learning.hpp declares.

/// As `find_row_cells`, but each view's last channel takes the place of the one that has no set.
inline void find_row_sets(const LargeRowJob& job, std::size_t first, Value* cells) {
    find_row_cells(job, first, cells);
    const auto last = load<Values>(cells + (job.size - 1) * lanes<Value>);
    for (std::size_t level = 0; level + 1 < job.size; ++level) {
        const auto own = load<Values>(cells + level * lanes<Value>);
        store(cells + level * lanes<Value>, own == 0 ? last : own);
    }
}

template <std::size_t Chunk = lanes<Weight>>
std::size_t sum_views(const LargeRowJob& job, const Weight* weights, std::size_t any_width,
                      Value* cells, Weight* sums) {
    if constexpr (Chunk > 4) {
        if (any_width < Chunk) return sum_views<Chunk / 2>(job, weights, any_width, cells, sums);
    }
    using Weights = Vector<Weight, Chunk>;
    constexpr std::size_t together = 4;
    const std::size_t width = Chunk < lanes<Weight> ? Chunk : any_width;
    const std::size_t levels = job.size - 1;
    const std::size_t views = job.views;
    for (std::size_t first = 0; first < views; first += lanes<Value>)
        find_row_sets(job, first, cells + first * levels);
    for (std::size_t view = 0; view < views; view += together) {
        const Value* own =
            cells + view / lanes<Value> * lanes<Value> * levels + view % lanes<Value>;
        for (std::size_t column = 0; column < width; column += Chunk) {
            Weights totals[together] = {};
            for (std::size_t level = 0; level < levels; ++level) {
#pragma GCC unroll 4
                for (std::size_t i = 0; i < together; ++i) {
                    const auto cell = static_cast<std::uint32_t>(own[level * lanes<Value> + i]);
                    totals[i] += load<Weights>(weights + column + cell * width);
                }
            }
#pragma GCC unroll 4
            for (std::size_t i = 0; i < together; ++i)
                store(sums + (view + i) * width + column, totals[i]);
        }
    }
    return (views + lanes<Value> - 1) / lanes<Value> * lanes<Value> * levels;
}

template <std::size_t Chunk = lanes<Weight>>
void correct_cells(const Value* cells, std::size_t count, Weight* weights, std::size_t any_width,
                   const float* steps, float squared_norm) {
    if constexpr (Chunk > 4) {
        if (any_width < Chunk)
            return correct_cells<Chunk / 2>(cells, count, weights, any_width, steps, squared_norm);
    }
    const std::size_t width = Chunk < lanes<Weight> ? Chunk : any_width;
    for (std::size_t i = 0; i < count; ++i) {
        correct_cell<Chunk>(weights + static_cast<std::uint32_t>(cells[i]) * width, width, steps,
                            squared_norm);
    }
    // Clearing cell 0 afterwards costs less than a branch for each cell.
    std::memset(weights, 0, width * sizeof(Weight));
}

inline constexpr RowLearningKernels row_learning_kernels = {sum_views<>, correct_cells<>};
