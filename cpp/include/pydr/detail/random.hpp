// Random numbers that are the same with every standard library, whose distributions are not.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "scramble.hpp"

namespace pydr::detail {

class Random {
public:
    /// Each `purpose` gives an unrelated sequence for one seed.
    explicit Random(std::uint64_t seed, std::uint64_t purpose = 0)
        : state_(scrambled(seed + 1) ^ scrambled(scrambled(purpose + 1))) {}

    std::uint64_t next() {
        std::uint64_t word = state_ += first_multiplier;
        word ^= word >> 31;
        scramble(word);
        return word ^ (word >> 32);
    }

    /// For limits up to 2^32.
    std::size_t below(std::size_t limit) { return (next() >> 32) * limit >> 32; }
    double uniform() { return static_cast<double>(next() >> 11) * 0x1p-53; }
    bool chance(double probability) { return uniform() < probability; }

    /// Nearly normal, with a deviation of 1, and never past 3.5.
    double bell() {
        const std::uint64_t word = next();
        const auto sum =
            (word & 0xFFFF) + (word >> 16 & 0xFFFF) + (word >> 32 & 0xFFFF) + (word >> 48);
        return (static_cast<double>(sum) - 131070) / 37837;
    }

    template <class T>
    void shuffle(T* items, std::size_t count) {
        for (; count > 1; --count) std::swap(items[count - 1], items[below(count)]);
    }

private:
    std::uint64_t state_;
};

} // namespace pydr::detail
