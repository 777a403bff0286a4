// Ranks a large view's channels, with one row in each lane.

[[gnu::always_inline]] inline Values shifted(Value number, Values bits) {
#ifdef __x86_64__
    // SSE2 cannot shift lanes apart, but it can add to their exponents.
    if constexpr (vector_bytes == 16) {
        const Values exact = (bits << 23) + bits_as<Value>(static_cast<float>(number));
        return __builtin_convertvector(bits_as<Floats>(exact), Values);
    }
#endif
    return (Values{} + number) << bits;
}

/// Rows that are ranked at a time.
inline constexpr std::size_t run_rows = 64;
using RunSets = std::uint32_t[max_view_size - 1][run_rows];

/// Writes `step` times the mask of each level's set, for `count` rows from `first`. The view is
/// padded to `Wires` with channels that rank last, and their levels get 0.
template <std::size_t Wires>
[[gnu::noinline]] void rank_view(const ViewJob& job, std::size_t first, std::size_t count,
                                 Value step, RunSets& sets) {
    const Value* values[Wires];
    Value flips[Wires];
    Value offsets[Wires];
#pragma GCC unroll 16
    for (std::size_t i = 0; i < Wires; ++i) {
        const Channel padding = {job.zero_source, 0, std::numeric_limits<Value>::min()};
        const Channel channel = i < job.size ? job.channels[i] : padding;
        values[i] = job.values + channel.source * job.stride + first;
        flips[i] = channel.flip;
        offsets[i] = channel.offset + static_cast<Value>(i);
    }
    for (std::size_t row = 0; row < count; row += lanes<Value>) {
        Values wires[Wires];
#pragma GCC unroll 16
        for (std::size_t i = 0; i < Wires; ++i)
            wires[i] = (load<Values>(values[i] + row) ^ flips[i]) + offsets[i];
        sort_wires(wires);
        Values set = {};
#pragma GCC unroll 16
        for (std::size_t level = 0; level + 1 < Wires; ++level) {
            set += shifted(step, wires[level] & channel_bits);
            store(&sets[level][row], set);
        }
    }
    for (std::size_t level = job.size - 1; level + 1 < Wires; ++level)
        std::fill_n(sets[level], run_rows, 0);
}

inline void find_cells(const ViewJob& job, Cell* cells, std::size_t stride) {
    const auto rank = job.size <= 8 ? rank_view<8> : job.size <= 12 ? rank_view<12> : rank_view<16>;
    alignas(64) RunSets sets;
    for (std::size_t first = 0, rows = job.rows; first < rows; first += run_rows) {
        const std::size_t count = rows - first < run_rows ? rows - first : run_rows;
        rank(job, first, count, 1, sets);
        for (std::size_t row = 0, levels = job.size - 1; row < count; row += lanes<Value>) {
            for (std::size_t level = 0; level < levels; ++level) {
                store(cells + level * stride + first + row,
                      __builtin_convertvector(load<Values>(&sets[level][row]),
                                              Vector<Cell, lanes<Value>>));
            }
        }
    }
}
