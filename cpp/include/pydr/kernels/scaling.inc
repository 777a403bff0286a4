// Turns features into their sources' values, with one row in each lane.

[[gnu::always_inline]] inline Values raw_value(Floats number) {
    const auto bits = bits_as<Values>(number);
    const Values negative = bits >> 31;
    return ((bits & magnitude_bits) ^ negative) - negative;
}

template <std::size_t Pieces>
[[gnu::always_inline]] inline Values curve_value(Floats number, const Source& source) {
    Values value = Values{} + source.lowest;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < Pieces; ++i) {
        const Floats start = source.knots[i] - Floats{};
        const Floats within = smaller(larger(number, start), source.knots[i + 1] - Floats{});
        value += __builtin_convertvector((within - start) * source.slopes[i], Values);
    }
    return value;
}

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

/// The value at which each of a curve's pieces starts, in floats' places so that `pick` reads them.
[[gnu::always_inline]] inline void find_bases(const Source& source,
                                              float (&bits)[Source::max_pieces]) {
    Value base = source.lowest;
    Vector<Value, Source::max_pieces> bases;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < Source::max_pieces; ++i) {
        bases[i] = base;
        base += static_cast<Value>((source.knots[i + 1] - source.knots[i]) * source.slopes[i]);
    }
    std::memcpy(bits, &bases, sizeof bases);
}

/// Gives the values of `curve_value` sooner, by searching for each number's piece. It returns how
/// many rows it wrote.
template <class T>
[[gnu::always_inline]] inline std::size_t write_by_piece(const ScaleJob& job, const Source& source,
                                                         const double* numbers, T* line) {
    constexpr std::size_t pieces = Source::max_pieces;
    constexpr std::size_t run = searched_together * lanes<float>;
    if (job.rows < run) return 0;
    const float* knots = source.knots;
    float bases[pieces];
    find_bases(source, bases);
    std::size_t row = 0;
    for (; row + run <= job.rows; row += run) {
        Floats narrow[searched_together];
        Values piece[searched_together];
#pragma GCC unroll 4
        for (std::size_t i = 0; i < searched_together; ++i) {
            narrow[i] = load_floats(numbers + row + i * lanes<float>, source.centre, source.unit);
            piece[i] = (narrow[i] > knots[pieces / 2]) & Value{pieces / 2};
        }
#pragma GCC unroll 2
        for (Value step = pieces / 4; step > 0; step /= 2) {
#pragma GCC unroll 4
            for (std::size_t i = 0; i < searched_together; ++i) {
                const Values next = piece[i] + step;
                piece[i] = narrow[i] > pick<pieces>(knots, next) ? next : piece[i];
            }
        }
#pragma GCC unroll 4
        for (std::size_t i = 0; i < searched_together; ++i) {
            const Floats within =
                smaller(larger(narrow[i], knots[0] - Floats{}), knots[pieces] - Floats{});
            const Floats rise =
                (within - pick<pieces>(knots, piece[i])) * pick<pieces>(source.slopes, piece[i]);
            const Values value = bits_as<Values>(pick<pieces>(bases, piece[i])) +
                                 __builtin_convertvector(rise, Values);
            write_line(line + row + i * lanes<float>, job.line_stride,
                       is_missing(narrow[i]) ? Values{} + source.missing : value);
        }
    }
    return row;
}

template <Source::Form Form, std::size_t Pieces = 0, class T>
void write_source(const ScaleJob job, const Source& source, T* __restrict line) {
    const double* numbers = job.numbers + source.feature * job.stride;
    const Bin* bins = job.bins + source.feature * job.stride;
    std::size_t row = 0;
    if constexpr (Pieces == Source::max_pieces && shuffles_floats)
        row = write_by_piece(job, source, numbers, line);
    for (; row < job.rows; row += lanes<Value>) {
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
            if constexpr (Form == Source::Form::curve) value = curve_value<Pieces>(number, source);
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
