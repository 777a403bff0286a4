// How a set of features becomes a key.
//
// A narrow row's set is a bit mask. Its key is that mask scrambled one-to-one, so equal keys mean
// equal sets. The last feature's bit is left out, since the level says how many members there are.
// A wide row's key is a 32-bit hash, and witnesses.hpp confirms each hit.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../../detail/scramble.hpp"
#include "../../rank.hpp"

namespace pydr::detail {

constexpr int key_bits(std::size_t features) {
    return features <= max_narrow_features ? static_cast<int>(features) - 1 : 32;
}

constexpr std::uint64_t key_of_mask(std::uint64_t mask, std::size_t features) {
    return scrambled(mask, key_bits(features));
}

constexpr std::uint64_t mask_of_key(std::uint64_t key, std::size_t features, std::size_t level) {
    const std::uint64_t others = unscrambled(key, key_bits(features));
    return others | (level - __builtin_popcountll(others)) << (features - 1);
}

} // namespace pydr::detail
