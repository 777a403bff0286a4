// Adds up vectors of bytes without widening them.

/// Each byte's sum has 16 bits, as PairSums describes them.
template <std::size_t Chunk>
struct ByteSums {
    using Part = Vector<std::uint8_t, Chunk>;
    using Pairs = Vector<std::uint16_t, Chunk / 2>;

    [[gnu::always_inline]] void clear() { pairs = odds = Pairs{}; }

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

    /// Adds to `totals[place][word]` the sum of the byte at that place in each 32-bit word.
    template <class Words>
    [[gnu::always_inline]] void add_by_place(Words (&totals)[4], std::uint32_t multiplier) const {
        const auto even = bits_as<Words>(evens());
        const auto odd = bits_as<Words>(odds);
        totals[0] += (even & 0xFFFF) * multiplier;
        totals[1] += (odd & 0xFFFF) * multiplier;
        totals[2] += (even >> 16) * multiplier;
        totals[3] += (odd >> 16) * multiplier;
    }

    Pairs pairs;
    Pairs odds;
};
