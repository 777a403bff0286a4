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
        const Words lowest = rounded(least(cell, 0) - Ints{});
        for (std::size_t first = 0; first <= last_; first += Chunk) {
            Words part = rounded(load<Ints>(cell + first)) - lowest;
            if (first == last_) part &= bits_as<Words>(is_class_);
            all_bits_ |= part;
            const auto bytes = __builtin_convertvector(part, Vector<Vote, Chunk>);
            job_.cell_bytes < Chunk ? static_cast<void>(votes[0] = bytes[0])
                                    : store(votes + first, bytes);
        }
    }

    [[nodiscard]] bool all_fit() const {
        std::uint32_t bits = 0;
        for (std::size_t lane = 0; lane < Chunk; ++lane) bits |= all_bits_[lane];
        return bits <= max_vote;
    }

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

    /// The upper halves of the rounded products, for the even lanes and then the odd ones.
    [[gnu::always_inline]] Words rounded(Ints weights) const {
        using Pairs = Vector<std::uint64_t, Chunk / 2>;
        using Signed = Vector<std::int64_t, Chunk / 2>;
        const auto product_of_upper = [&](Pairs pairs) __attribute__((always_inline)) {
            return bits_as<Pairs>((bits_as<Signed>(pairs) >> 32) * std::int64_t{job_.rate}) +
                   (std::uint64_t{1} << 31);
        };
        const auto pairs = bits_as<Pairs>(weights);
        return bits_as<Words>(product_of_upper(pairs << 32) >> 32 |
                              product_of_upper(pairs) >> 32 << 32);
    }

    RoundingJob job_;
    std::size_t last_;
    Ints is_class_ = {};
    Words all_bits_ = {};
};

/// Cells of two classes, which are quickest without vectors or branches.
class PairCells {
public:
    explicit PairCells(const RoundingJob& job) : job_(job) {}

    [[nodiscard]] static bool skips(std::size_t) { return false; }

    [[nodiscard]] std::uint32_t range(std::size_t number) const {
        return static_cast<std::uint32_t>(std::abs(weight(number, 1) - weight(number, 0)));
    }

    void round(std::size_t number) {
        const std::int64_t lead = rounded(weight(number, 1)) - rounded(weight(number, 0));
        const auto size = static_cast<std::uint64_t>(std::abs(lead));
        all_bits_ |= size;
        store(job_.votes + 2 * number, static_cast<std::uint16_t>(size << (~lead >> 63 & 8)));
    }

    [[nodiscard]] bool all_fit() const { return all_bits_ <= max_vote; }

private:
    [[nodiscard]] std::int64_t weight(std::size_t number, std::size_t slot) const {
        return static_cast<std::int32_t>(job_.weights[4 * number + slot]);
    }
    [[nodiscard]] std::int64_t rounded(std::int64_t weight) const {
        return (weight * job_.rate + (std::int64_t{1} << 31)) >> 32;
    }

    RoundingJob job_;
    std::uint64_t all_bits_ = 0;
};

template <class Use>
[[gnu::always_inline]] inline auto with_cells(const RoundingJob& job, const Use& use) {
    if (job.classes == 2) return use(PairCells(job));
    if constexpr (lanes<Weight> >= 16) {
        if (job.classes > 8) return use(WideCells<16>(job));
    }
    if constexpr (lanes<Weight> >= 8) {
        if (job.classes > 4) return use(WideCells<8>(job));
    }
    return use(WideCells<4>(job));
}

inline std::uint32_t widest_cell(const RoundingJob& job, std::size_t count) {
    return with_cells(job, [count](auto cells) __attribute__((always_inline)) {
        std::uint32_t widest = 0;
        for (std::size_t number = 0; number < count; ++number) {
            if (!cells.skips(number)) widest = larger(widest, cells.range(number));
        }
        return widest;
    });
}

inline bool round_range(const RoundingJob& job, std::size_t first, std::size_t count) {
    return with_cells(job, [first, count](auto cells) __attribute__((always_inline)) {
        for (std::size_t number = first; number < first + count; ++number) {
            if (!cells.skips(number)) cells.round(number);
        }
        return cells.all_fit();
    });
}

inline bool round_listed(const RoundingJob& job, const Value* numbers, std::size_t count) {
    return with_cells(job, [numbers, count](auto cells) __attribute__((always_inline)) {
        for (std::size_t i = 0; i < count; ++i) cells.round(static_cast<std::uint32_t>(numbers[i]));
        return cells.all_fit();
    });
}

inline constexpr RoundingKernels rounding_kernels = {widest_cell, round_range, round_listed};
