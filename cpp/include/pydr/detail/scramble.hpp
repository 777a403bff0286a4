// A hash that can be undone: it maps the numbers of any width one-to-one onto themselves.
#pragma once

#include <cstdint>

#include "bits.hpp"

namespace pydr::detail {

inline constexpr std::uint64_t first_multiplier = 0x9E3779B97F4A7C15;
inline constexpr std::uint64_t second_multiplier = 0xD6E8FEB86659FD93;

/// Hashes the lowest `bits` of an integer, or of a vector of them, in place, and drops the rest.
template <class Word>
[[gnu::always_inline]] constexpr void scramble(Word& word, int bits = 64) {
    word = word * first_multiplier & low_bits(bits);
    word ^= word >> (bits + 1) / 2;
    word = word * second_multiplier & low_bits(bits);
}

constexpr std::uint64_t scrambled(std::uint64_t word, int bits = 64) {
    scramble(word, bits);
    return word;
}

/// The inverse of an odd number modulo 2^64; each Newton step doubles the correct bits.
constexpr std::uint64_t modular_inverse(std::uint64_t odd) {
    std::uint64_t inverse = odd;
    for (int step = 0; step < 5; ++step) inverse *= 2 - odd * inverse;
    return inverse;
}

constexpr std::uint64_t unscrambled(std::uint64_t word, int bits) {
    constexpr std::uint64_t undo_second = modular_inverse(second_multiplier);
    constexpr std::uint64_t undo_first = modular_inverse(first_multiplier);
    word = word * undo_second & low_bits(bits);
    word ^= word >> (bits + 1) / 2;
    return word * undo_first & low_bits(bits);
}

} // namespace pydr::detail
