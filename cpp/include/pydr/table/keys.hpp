// How a set of features becomes a 64-bit key.
//
// A narrow row's set is a bit mask, and its key is that mask scrambled one-to-one, so equal keys
// mean equal sets. A wide row's key holds a 32-bit hash above the number of a stored ranking that
// has the set: its witness, against which each hit is confirmed.
#pragma once

#include <cstddef>
#include <cstdint>

namespace pydr::detail {

inline constexpr std::size_t max_narrow_features = 64;

inline constexpr std::uint64_t first_multiplier = 0x9E3779B97F4A7C15;
inline constexpr std::uint64_t second_multiplier = 0xD6E8FEB86659FD93;

/// In place, for an integer or a vector of them. Only zero, which is no set, gives zero.
template <class Word>
[[gnu::always_inline]] constexpr void scramble(Word& word) {
    word *= first_multiplier;
    word ^= word >> 32;
    word *= second_multiplier;
}

constexpr std::uint64_t key_of_mask(std::uint64_t mask) {
    scramble(mask);
    return mask;
}

/// The inverse of an odd number modulo 2^64; each Newton step doubles the correct bits.
constexpr std::uint64_t modular_inverse(std::uint64_t odd) {
    std::uint64_t inverse = odd;
    for (int step = 0; step < 5; ++step) inverse *= 2 - odd * inverse;
    return inverse;
}

constexpr std::uint64_t mask_of_key(std::uint64_t key) {
    constexpr std::uint64_t undo_second = modular_inverse(second_multiplier);
    constexpr std::uint64_t undo_first = modular_inverse(first_multiplier);
    key *= undo_second;
    return (key ^ (key >> 32)) * undo_first;
}

inline constexpr std::uint64_t witness_bits = 0xFFFFFFFF;

/// Witnesses are stored from 1, since a key of zero marks an empty slot.
constexpr std::uint64_t with_witness(std::uint64_t hash, std::uint32_t witness) {
    return (hash & ~witness_bits) | (witness + 1U);
}

constexpr std::uint32_t witness_of(std::uint64_t key) {
    return static_cast<std::uint32_t>(key) - 1U;
}

} // namespace pydr::detail
