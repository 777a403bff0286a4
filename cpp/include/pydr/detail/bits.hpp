// Arithmetic on the bits of a word, which C++17 lacks.
#pragma once

#include <cstdint>

namespace pydr::detail {

/// The bits that it takes to write `value`.
constexpr int bit_width(std::uint64_t value) {
    return value == 0 ? 0 : 64 - __builtin_clzll(value);
}

/// A mask of the lowest `count` bits, from none to all.
constexpr std::uint64_t low_bits(int count) {
    return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

} // namespace pydr::detail
