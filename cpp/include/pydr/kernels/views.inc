// Turns rows into values, and ranks a view's channels with one row in each lane.

using Values = Vector<Value>;
using Floats = Vector<float>;

template <class Half, std::size_t... Lane>
[[gnu::always_inline]] inline Floats join(Half low, Half high, std::index_sequence<Lane...>) {
#if __has_builtin(__builtin_shufflevector)
    return __builtin_shufflevector(low, high, Lane...);
#else
    return Floats{(Lane < lanes<double> ? low : high)[Lane % lanes<double>]...};
#endif
}

[[gnu::always_inline]] inline Floats load_centred(const double* numbers, const Source& source) {
    using Half = Vector<float, lanes<double>>;
    const Doubles low = (load<Doubles>(numbers) - source.centre) * source.unit;
    const Doubles high = (load<Doubles>(numbers + lanes<double>) - source.centre) * source.unit;
    return join(__builtin_convertvector(low, Half), __builtin_convertvector(high, Half),
                std::make_index_sequence<lanes<float>>{});
}

[[gnu::always_inline]] inline Values raw_value(Floats number) {
    const auto bits = bits_as<Values>(number);
    const Values negative = bits >> 31;
    return ((bits & 0x7FFFFFFF) ^ negative) - negative;
}

[[gnu::always_inline]] inline Values scaled_value(Floats number, const Source& source) {
    Values value = Values{} + source.lowest;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < Source::pieces; ++i) {
        const Floats start = source.knots[i] - Floats{};
        const Floats within = smaller(larger(number, start), source.knots[i + 1] - Floats{});
        value += __builtin_convertvector((within - start) * source.slopes[i], Values);
    }
    return value;
}

inline void scale_tile(const ScaleJob& job) {
    constexpr Value missing_raw_value = -0x7FF00000;
    const ScaleJob held = job;
    for (std::size_t i = 0; i < held.count; ++i) {
        const Source& source = held.sources[i];
        for (std::size_t lane = 0; lane < group_rows; lane += lanes<Value>) {
            const Floats number = load_centred(
                held.tile + (held.places[i] - held.places[0]) * group_rows + lane, source);
            const auto is_missing = (bits_as<Values>(number) & 0x7FFFFFFF) > 0x7F800000;
            const Values value =
                source.raw ? (is_missing ? Values{} + missing_raw_value : raw_value(number))
                           : (is_missing ? Values{} + missing_value : scaled_value(number, source));
            store(held.values + i * held.stride + lane, value & ~channel_bits);
        }
    }
}

/// A view, padded to a network of `Wires` with channels that rank last.
template <std::size_t Wires>
class ViewRanker {
public:
    [[gnu::always_inline]] explicit ViewRanker(const ViewJob& job) : size_(job.size) {
        for (std::size_t i = 0; i < Wires; ++i) {
            const Channel& channel = job.channels[i < size_ ? i : 0];
            values_[i] = job.values + channel.source * job.stride;
            flips_[i] = channel.flip;
            offsets_[i] = channel.offset + static_cast<Value>(i);
        }
    }

    /// Calls `emit(level, mask * step)` for a vector of rows. Levels past the view's get 0.
    template <class Emit>
    [[gnu::always_inline]] void operator()(std::size_t row, Value step, const Emit& emit) const {
        if (size_ == Wires) {
            rank(row, step, Wires, emit);
        } else {
            rank(row, step, size_, emit);
        }
    }

private:
    template <class Emit>
    [[gnu::always_inline]] void rank(std::size_t row, Value step, std::size_t size,
                                     const Emit& emit) const {
        Values wires[Wires];
#pragma GCC unroll 16
        for (std::size_t i = 0; i < Wires; ++i) {
            wires[i] = i < size ? (load<Values>(values_[i] + row) ^ flips_[i]) + offsets_[i]
                                : Values{} + std::numeric_limits<Value>::min();
        }
        sort_wires(wires);
        Values set = {};
#pragma GCC unroll 16
        for (std::size_t level = 0; level + 1 < Wires; ++level) {
            set += (Values{} + step) << (wires[level] & channel_bits);
            emit(level, level + 1 < size ? set : Values{});
        }
    }

    std::size_t size_;
    const Value* values_[Wires] = {};
    Value flips_[Wires] = {};
    Value offsets_[Wires] = {};
};

template <std::size_t Wires>
void find_cells_with(const ViewJob& job, Cell* cells, std::size_t stride) {
    const ViewRanker<Wires> ranker(job);
    const std::size_t levels = job.size - 1;
    for (std::size_t row = 0, rows = job.rows; row < rows; row += lanes<Value>) {
        ranker(row, 1, [&](std::size_t level, const Values& sets) __attribute__((always_inline)) {
            if (level >= levels) return;
            store(cells + level * stride + row,
                  __builtin_convertvector(sets, Vector<Cell, lanes<Value>>));
        });
    }
}

inline void find_cells(const ViewJob& job, Cell* cells, std::size_t stride) {
    if (job.size <= 8) return find_cells_with<8>(job, cells, stride);
    if (job.size <= 12) return find_cells_with<12>(job, cells, stride);
    find_cells_with<16>(job, cells, stride);
}
