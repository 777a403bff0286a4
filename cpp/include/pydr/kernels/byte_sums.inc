// Adds up vectors of bytes without widening them.

/// Each byte's sum has 16 bits, as PairSums describes them.
template <std::size_t Chunk>
struct ByteSums {
    using Part = Vector<std::uint8_t, Chunk>;
    using Pairs = Vector<std::uint16_t, Chunk / 2>;

    [[gnu::always_inline]] void add(Part bytes) {
        pairs += bits_as<Pairs>(bytes);
        odds += bits_as<Pairs>(bytes) >> 8;
    }

    [[nodiscard, gnu::always_inline]] Pairs evens() const { return pairs - (odds << 8); }

    [[gnu::always_inline]] void add_to(std::int32_t* totals, int excess, int multiplier) const {
        const Pairs even = evens();
        for (std::size_t i = 0; i < Chunk / 2; ++i) {
            totals[2 * i] += (even[i] - excess) * multiplier;
            totals[2 * i + 1] += (odds[i] - excess) * multiplier;
        }
    }

    Pairs pairs;
    Pairs odds;
};
