// The source of the kernels that encoding.hpp declares.

using Values = Vector<Value>;

template <std::size_t... Lane>
[[gnu::always_inline]] inline Floats narrowed(Doubles low, Doubles high,
                                              std::index_sequence<Lane...>) {
    using Half = Vector<float, lanes<double>>;
    const Half first = __builtin_convertvector(low, Half);
    const Half second = __builtin_convertvector(high, Half);
#if __has_builtin(__builtin_shufflevector)
    return __builtin_shufflevector(first, second, Lane...);
#else
    return Floats{(Lane < lanes<double> ? first : second)[Lane % lanes<double>]...};
#endif
}

[[gnu::always_inline]] inline Floats load_floats(const double* numbers, double centre = 0,
                                                 double unit = 1) {
    return narrowed((load<Doubles>(numbers) - centre) * unit,
                    (load<Doubles>(numbers + lanes<double>) - centre) * unit,
                    std::make_index_sequence<lanes<float>>{});
}

[[gnu::always_inline]] inline Values is_missing(Floats number) {
    return (bits_as<Values>(number) & 0x7FFFFFFF) > 0x7F800000;
}

/// Each lane's entry of a table, by the lowest bits of its index.
template <std::size_t Entries, class Index>
[[gnu::always_inline]] inline Floats pick(const float* table, Index index) {
#ifdef __x86_64__
    if constexpr (sizeof(Index) == 64 && Entries == 8) {
        const __m512 entries = _mm512_maskz_broadcast_f32x8(0xFFFF, load<__m256>(table));
        return bits_as<Floats>(_mm512_maskz_permutexvar_ps(0xFFFF, bits_as<__m512i>(index), entries));
    } else if constexpr (sizeof(Index) == 64 && Entries <= 32) {
        return bits_as<Floats>(_mm512_permutex2var_ps(bits_as<__m512>(load<Index>(table)),
                                                      bits_as<__m512i>(index),
                                                      bits_as<__m512>(load<Index>(table + 16))));
    } else if constexpr (sizeof(Index) == 32 && Entries <= 8) {
        return bits_as<Floats>(
            _mm256_permutevar8x32_ps(bits_as<__m256>(load<Index>(table)), bits_as<__m256i>(index)));
    } else if constexpr (sizeof(Index) == 64 || (sizeof(Index) == 32 && Entries <= 64)) {
        constexpr int to_sign = 32 - __builtin_ctz(Entries);
        return bits_as<Index>(bits_as<Vector<std::uint32_t>>(index) << to_sign) < 0
                   ? pick<Entries / 2>(table + Entries / 2, index)
                   : pick<Entries / 2>(table, index);
    }
#endif
    Floats found = {};
#pragma GCC unroll 16
    for (std::size_t i = 0; i < lanes<float>; ++i) found[i] = table[index[i] & (Entries - 1)];
    return found;
}

template <std::size_t Level = 0>
[[gnu::always_inline]] inline Values descend(const BinSearch& search, Floats number, Values node) {
    if constexpr (Level < 8) {
        if (Level == search.depth) return node;
        constexpr std::size_t nodes = std::size_t{1} << Level;
        // The first levels share one table, which a single shuffle reads.
        constexpr std::size_t shared = vector_bytes == 64 ? 32 : 8;
        const Floats edge = nodes < shared ? pick<shared>(search.tree, node)
                                           : pick<nodes>(search.tree + nodes, node);
        return descend<Level + 1>(search, number, node + node - (number > edge));
    }
    return node;
}

inline void find_bins(const BinSearch& asked, const double* numbers, std::size_t rows, Bin* bins) {
    const BinSearch search = asked;
    for (std::size_t row = 0; row < rows; row += lanes<float>) {
        const Floats number = load_floats(numbers + row);
        const Values bin = descend(search, number, Values{} + 1) - (1 << search.depth);
        store(bins + row, is_missing(number) ? Values{} + static_cast<Value>(search.missing) : bin);
    }
}

[[gnu::always_inline]] inline Values raw_value(Floats number) {
    const auto bits = bits_as<Values>(number);
    const Values negative = bits >> 31;
    return ((bits & 0x7FFFFFFF) ^ negative) - negative;
}

/// A source's rising line of straight pieces.
template <std::size_t Pieces>
class Curve {
public:
    [[gnu::always_inline]] explicit Curve(const Source& source) : source_(source) {
        if constexpr (searches) {
            using Eight = Vector<float, Pieces>;
            const auto start = load<Eight>(source.knots);
            const auto slope = load<Eight>(source.slopes);
            const auto rises = __builtin_convertvector(
                (load<Eight>(source.knots + 1) - start) * slope, Vector<Value, Pieces>);
            Value base = source.lowest;
#pragma GCC unroll 8
            for (std::size_t i = 0; i < Pieces; base += rises[i++]) bases_[i] = bits_as<float>(base);
        }
    }

    [[gnu::always_inline]] Values operator()(Floats number) const {
        const float* knots = source_.knots;
        if constexpr (searches) {
            const Floats within = smaller(larger(number, knots[0] - Floats{}), knots[Pieces] - Floats{});
            Values piece = (within > knots[4]) & 4;
            piece += (within > pick<Pieces>(knots, piece + 2)) & 2;
            piece -= within > pick<Pieces>(knots + 1, piece);
            const Floats rise = (within - pick<Pieces>(knots, piece)) * pick<Pieces>(source_.slopes, piece);
            return bits_as<Values>(pick<Pieces>(bases_, piece)) + __builtin_convertvector(rise, Values);
        }
        Values value = Values{} + source_.lowest;
#pragma GCC unroll 8
        for (std::size_t i = 0; i < Pieces; ++i) {
            const Floats start = knots[i] - Floats{};
            const Floats within = smaller(larger(number, start), knots[i + 1] - Floats{});
            value += __builtin_convertvector((within - start) * source_.slopes[i], Values);
        }
        return value;
    }

private:
    /// Where one shuffle reads eight floats, finding a number's piece beats adding up all pieces.
    static constexpr bool searches = Pieces == 8 && lanes<float> >= 8;

    const Source& source_;
    /// The bits of the value at which each piece starts.
    float bases_[Source::max_pieces] = {};
};

template <class V>
[[gnu::always_inline]] inline Vector<std::int8_t, lanes<Value>> saturated_bytes(V value) {
    using Narrow = Vector<std::int8_t, lanes<Value>>;
#ifdef __x86_64__
    // GCC 12 narrows one lane at a time.
    if constexpr (sizeof(V) == 64) {
        return bits_as<Narrow>(_mm512_maskz_cvtsepi32_epi8(0xFFFF, bits_as<__m512i>(value)));
    } else {
        __m128i halves[2] = {};
        store(halves, value);
        const __m128i words = _mm_packs_epi32(halves[0], halves[1]);
        const __m128i bytes = _mm_packs_epi16(words, words);
        return load<Narrow>(&bytes);
    }
#else
    return __builtin_convertvector(smaller(larger(value, V{} - 128), V{} + 127), Narrow);
#endif
}

[[gnu::always_inline]] inline void write_line(Value* line, std::size_t, Values value) {
    store(line, value & ~channel_bits);
}

[[gnu::always_inline]] inline void write_line(float* line, std::size_t, Values value) {
    store(line, __builtin_convertvector(value, Floats) * (1.0F / value_unit));
}

[[gnu::always_inline]] inline void write_line(std::int8_t* line, std::size_t stride, Values value) {
    const auto bytes = saturated_bytes(value >> byte_shift);
    store(line, bytes);
    store(line + stride, ~bytes);
}

template <Source::Form Form, std::size_t Pieces = 0, class T>
void write_source(const ScaleJob job, const Source& source, T* __restrict line) {
    const double* numbers = job.numbers + source.feature * job.stride;
    const Bin* bins = job.bins + source.feature * job.stride;
    const Curve<Pieces> curve(source);
    for (std::size_t row = 0; row < job.rows; row += lanes<Value>) {
        Values value = {};
        if constexpr (Form == Source::Form::table) {
            for (std::size_t lane = 0; lane < lanes<Value>; ++lane) {
                const Bin bin = bins[row + lane];
                value[lane] = source.table[bin < source.table.size() ? bin : 0] * (1 << byte_shift);
            }
        } else {
            const Floats number = load_floats(numbers + row, source.centre, source.unit);
            if constexpr (Form == Source::Form::rank)
                value = load<Values>(bins + row) * source.step + source.lowest;
            if constexpr (Form == Source::Form::raw) value = raw_value(number);
            if constexpr (Form == Source::Form::curve) value = curve(number);
            value = is_missing(number) ? Values{} + source.missing : value;
        }
        write_line(line + row, job.line_stride, value);
    }
}

template <class T>
void write_lines(const ScaleJob& job, T* lines) {
    using Form = Source::Form;
    for (std::size_t i = 0; i < job.count; ++i) {
        const Source& source = job.sources[i];
        T* line = lines + i * job.line_stride * (sizeof(T) == 1 ? 2 : 1);
        if (source.form == Form::table) {
            write_source<Form::table>(job, source, line);
        } else if (source.form == Form::rank) {
            write_source<Form::rank>(job, source, line);
        } else if (source.form == Form::raw) {
            write_source<Form::raw>(job, source, line);
        } else if (source.pieces == 1) {
            write_source<Form::curve, 1>(job, source, line);
        } else {
            write_source<Form::curve, Source::max_pieces>(job, source, line);
        }
    }
}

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
