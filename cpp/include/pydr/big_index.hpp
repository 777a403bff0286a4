// Indices past 128 bits. This is the only header that needs Boost, and pydr.hpp leaves it out.
#pragma once

#include <boost/multiprecision/cpp_int.hpp>
#include <cstddef>
#include <cstdint>

#include "index.hpp"

namespace pydr {

using BigIndex = boost::multiprecision::cpp_int;

/// Calls `visitor` with a zero of the narrowest type that holds every index of so many features.
template <class Visitor>
auto with_index_type(std::size_t features, const Visitor& visitor) {
    if (features <= max_indexed_features<std::uint64_t>) return visitor(std::uint64_t{0});
    if (features <= max_indexed_features<uint128>) return visitor(uint128{0});
    return visitor(BigIndex{0});
}

} // namespace pydr
