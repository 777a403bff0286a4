// The source of the kernels that rounding.hpp declares.

template <std::size_t Lanes>
[[gnu::always_inline]] inline std::int32_t least_lane(Vector<std::int32_t, Lanes> values) {
    if constexpr (Lanes == 4) {
        return smaller(smaller(values[0], values[1]), smaller(values[2], values[3]));
    } else {
        Vector<std::int32_t, Lanes / 2> halves[2];
        std::memcpy(halves, &values, sizeof halves);
        return least_lane<Lanes / 2>(smaller(halves[0], halves[1]));
    }
}

/// The upper halves of the rounded products, for the even lanes and then the odd ones.
template <std::size_t Lanes>
[[gnu::always_inline]] inline Vector<std::uint32_t, Lanes>
rounded(Vector<std::int32_t, Lanes> weights, std::uint32_t rate) {
    using Pairs = Vector<std::uint64_t, Lanes / 2>;
    using Signed = Vector<std::int64_t, Lanes / 2>;
    const auto product_of_upper = [rate](Pairs pairs) __attribute__((always_inline)) {
        return bits_as<Pairs>((bits_as<Signed>(pairs) >> 32) * std::int64_t{rate}) +
               (std::uint64_t{1} << 31);
    };
    const auto pairs = bits_as<Pairs>(weights);
    return bits_as<Vector<std::uint32_t, Lanes>>(product_of_upper(pairs << 32) >> 32 |
                                                 product_of_upper(pairs) >> 32 << 32);
}

/// Given the bits that any vote had.
template <std::size_t Lanes>
[[gnu::always_inline]] inline bool all_fit(Vector<std::uint32_t, Lanes> all_bits) {
    static_assert((max_vote & (max_vote + 1)) == 0);
    std::uint32_t bits = 0;
    for (std::size_t lane = 0; lane < Lanes; ++lane) bits |= all_bits[lane];
    return bits <= max_vote;
}

/// Cells of any classes, which lie in the lanes.
template <std::size_t Chunk>
class WideCells {
public:
    explicit WideCells(const RoundingJob& job)
        : job_(job), last_((job.classes - 1) / Chunk * Chunk) {
        for (std::size_t lane = 0; lane < Chunk; ++lane)
            is_class_[lane] = last_ + lane < job.classes ? -1 : 0;
    }

    /// Most cells of a large table are never used.
    [[nodiscard]] bool skips(std::size_t number) const {
        return job_.weights[(number + 1) * job_.width - 1] == 0;
    }

    [[nodiscard, gnu::always_inline]] std::uint32_t range(std::size_t number) const {
        const Weight* cell = job_.weights + number * job_.width;
        return static_cast<std::uint32_t>(~least(cell, -1)) -
               static_cast<std::uint32_t>(least(cell, 0));
    }

    [[gnu::always_inline]] void round(std::size_t number) {
        const Weight* cell = job_.weights + number * job_.width;
        Vote* votes = job_.votes + number * job_.cell_bytes;
        const Words lowest = rounded<Chunk>(least(cell, 0) - Ints{}, job_.rate);
        for (std::size_t first = 0; first <= last_; first += Chunk) {
            Words part = rounded<Chunk>(load<Ints>(cell + first), job_.rate) - lowest;
            if (first == last_) part &= bits_as<Words>(is_class_);
            all_bits_ |= part;
            const auto bytes = __builtin_convertvector(part, Vector<Vote, Chunk>);
            job_.cell_bytes < Chunk ? static_cast<void>(votes[0] = bytes[0])
                                    : store(votes + first, bytes);
        }
    }

    [[nodiscard]] bool have_fitted() const { return all_fit<Chunk>(all_bits_); }

private:
    using Ints = Vector<std::int32_t, Chunk>;
    using Words = Vector<std::uint32_t, Chunk>;

    /// Of the weights with these bits flipped.
    [[gnu::always_inline]] std::int32_t least(const Weight* cell, std::int32_t flip) const {
        constexpr std::int32_t most = std::numeric_limits<std::int32_t>::max();
        Ints found = is_class_ ? load<Ints>(cell + last_) ^ flip : most - Ints{};
        for (std::size_t first = 0; first < last_; first += Chunk)
            found = smaller(found, load<Ints>(cell + first) ^ flip);
        return least_lane<Chunk>(found);
    }

    RoundingJob job_;
    std::size_t last_;
    Ints is_class_ = {};
    Words all_bits_ = {};
};

/// Cells of two classes, with a cell in each 64-bit lane. `number(i)` gives each of `count` cells.
template <class Number>
[[gnu::always_inline]] inline bool round_pairs(const RoundingJob& job, std::size_t count,
                                               const Number& number) {
    using Words = Vector<std::uint32_t>;
    using Ints = Vector<std::int32_t>;
    using Pairs = Vector<std::uint64_t>;
    Vote* votes = job.votes;
    Pairs all_bits = {};
    constexpr std::size_t run = 128;
    constexpr std::size_t width = 4;
    const Weight* weights = job.weights;
    const std::uint32_t rate = job.rate;
    for (std::size_t first = 0; first < count; first += run) {
        const std::size_t taken = smaller(run, count - first);
        alignas(64) std::uint64_t pairs[run + lanes<std::uint64_t>];
#pragma GCC unroll 4
        for (std::size_t i = 0; i < taken; ++i)
            pairs[i] = load<std::uint64_t>(weights + width * number(first + i));
        store(pairs + taken, Pairs{});
        for (std::size_t i = 0; i < taken; i += lanes<std::uint64_t>) {
            const auto both = bits_as<Pairs>(rounded<lanes<Weight>>(load<Ints>(pairs + i), rate));
            const Ints least = smaller(bits_as<Ints>(both), bits_as<Ints>(both << 32 | both >> 32));
            const auto own = bits_as<Pairs>(bits_as<Words>(both) - bits_as<Words>(least));
            all_bits |= own;
            store(pairs + i, own | own >> 24);
        }
#pragma GCC unroll 4
        for (std::size_t i = 0; i < taken; ++i)
            store(votes + 2 * number(first + i), load<std::uint16_t>(pairs + i));
    }
    return all_fit<lanes<Weight>>(bits_as<Words>(all_bits));
}

inline std::uint32_t widest_pair(const RoundingJob& job, std::size_t count) {
    constexpr std::size_t width = 4;
    std::uint32_t widest = 0;
    for (std::size_t number = 0; number < count; ++number) {
        const auto first = static_cast<std::int32_t>(job.weights[width * number]);
        const auto second = static_cast<std::int32_t>(job.weights[width * number + 1]);
        widest = larger(widest, static_cast<std::uint32_t>(larger(first, second)) -
                                    static_cast<std::uint32_t>(smaller(first, second)));
    }
    return widest;
}

template <class Use>
[[gnu::always_inline]] inline auto with_cells(const RoundingJob& job, const Use& use) {
    if constexpr (lanes<Weight> >= 16) {
        if (job.classes > 8) return use(WideCells<16>(job));
    }
    if constexpr (lanes<Weight> >= 8) {
        if (job.classes > 4) return use(WideCells<8>(job));
    }
    return use(WideCells<4>(job));
}

inline std::uint32_t widest_cell(const RoundingJob& job, std::size_t count) {
    if (job.classes == 2) return widest_pair(job, count);
    return with_cells(job, [count](auto cells) __attribute__((always_inline)) {
        std::uint32_t widest = 0;
        for (std::size_t number = 0; number < count; ++number) {
            if (!cells.skips(number)) widest = larger(widest, cells.range(number));
        }
        return widest;
    });
}

inline bool round_range(const RoundingJob& job, std::size_t first, std::size_t count) {
    if (job.classes == 2)
        return round_pairs(job, count, [first](std::size_t i) { return first + i; });
    return with_cells(job, [first, count](auto cells) __attribute__((always_inline)) {
        for (std::size_t number = first; number < first + count; ++number) {
            if (!cells.skips(number)) cells.round(number);
        }
        return cells.have_fitted();
    });
}

inline bool round_listed(const RoundingJob& job, const Value* numbers, std::size_t count) {
    const auto number = [numbers](std::size_t i) -> std::size_t {
        return static_cast<std::uint32_t>(numbers[i]);
    };
    if (job.classes == 2) return round_pairs(job, count, number);
    return with_cells(job, [number, count](auto cells) __attribute__((always_inline)) {
        for (std::size_t i = 0; i < count; ++i) cells.round(number(i));
        return cells.have_fitted();
    });
}

inline constexpr RoundingKernels rounding_kernels = {widest_cell, round_range, round_listed};
