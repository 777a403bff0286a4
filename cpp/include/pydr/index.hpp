// The combinatorial number system: the sets of k out of N features, numbered from 1.
// Written once for any unsigned integer; big_index.hpp adds one without a limit.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "error.hpp"
#include "rank.hpp"

namespace pydr {

__extension__ using uint128 = unsigned __int128;

/// The most features whose every index fits the type.
template <class Int>
inline constexpr std::size_t max_indexed_features = max_features;
template <>
inline constexpr std::size_t max_indexed_features<std::uint64_t> = 67;
template <>
inline constexpr std::size_t max_indexed_features<uint128> = 131;

/// A set, as its features' positions from 0, in ascending order.
using Members = std::vector<std::uint16_t>;

/// Indexes the sets of a given number of features. Not for sharing between threads.
template <class Int>
class Indexer {
    static_assert(!std::is_arithmetic_v<Int> || max_indexed_features<Int> < max_features,
                  "use std::uint64_t, pydr::uint128 or pydr::BigIndex");

public:
    explicit Indexer(std::size_t features) : features_(features) {
        if (features > max_indexed_features<Int>) {
            detail::fail("This integer type indexes sets of up to ", max_indexed_features<Int>,
                         " features, not ", features, ". Use a wider type, or fewer features.");
        }
        if (features > max_tabulated) return;
        pascal_.resize((features + 1) * (features + 1));
        for (std::size_t n = 0; n <= features; ++n) {
            Int* row = &pascal_[n * (features + 1)];
            const Int* above = n > 0 ? row - (features + 1) : row;
            row[0] = 1;
            for (std::size_t k = 1; k <= n; ++k) row[k] = above[k - 1] + above[k];
        }
    }

    /// The number of sets with `size` members.
    Int sets(std::size_t size) { return binomial(features_, size); }

    /// What a member adds to a set's index, where `below` others come before it.
    const Int& term(std::size_t position, std::size_t below) {
        return binomial(position, below + 1);
    }

    Int index(const Members& members) {
        Int index = 1;
        for (std::size_t i = 0; i < members.size(); ++i) index += term(members[i], i);
        return index;
    }

    /// The inverse of `index`.
    Members at(std::size_t size, Int index) {
        if (size > features_ || index < 1 || index > sets(size)) {
            detail::fail("No set of ", size, " out of ", features_,
                         " has this index. Indices run from 1 to C(", features_, ", ", size, ").");
        }
        index -= 1;
        Members members(size);
        std::size_t position = features_;
        for (std::size_t k = size; k > 0; --k) {
            --position;
            while (binomial(position, k) > index) --position;
            index -= binomial(position, k);
            members[k - 1] = static_cast<std::uint16_t>(position);
        }
        return members;
    }

private:
    /// Past this, Pascal's triangle of big integers would take too much memory.
    static constexpr std::size_t max_tabulated = 256;

    const Int& binomial(std::size_t n, std::size_t k) {
        if (k > n) return zero_;
        if (max_indexed_features<Int> <= max_tabulated || !pascal_.empty()) {
            return pascal_[n * (features_ + 1) + k];
        }
        // Callers ask for near neighbours, so step from the last value. Each division is exact.
        if (k < k_ / 2) {
            n_ = n;
            k_ = 0;
            last_ = 1;
        }
        for (; n_ < n; ++n_) last_ = last_ * (n_ + 1) / (n_ + 1 - k_);
        for (; k_ > k; --k_) last_ = last_ * k_ / (n_ - k_ + 1);
        for (; k_ < k; ++k_) last_ = last_ * (n_ - k_) / (k_ + 1);
        for (; n_ > n; --n_) last_ = last_ * (n_ - k_) / n_;
        return last_;
    }

    std::size_t features_;
    std::vector<Int> pascal_;
    Int zero_ = 0;
    std::size_t n_ = 0;
    std::size_t k_ = 0;
    Int last_ = 1;
};

namespace detail {

/// Indexes a narrow row's sets eight features at a time, from a table of their summed terms.
class ByteIndexer {
public:
    static const ByteIndexer& shared() {
        static const ByteIndexer indexer;
        return indexer;
    }

    /// `order` is as Ranker gives it.
    void operator()(const std::uint16_t* order, std::size_t features, std::uint64_t* output) const {
        const std::size_t bytes = divide_up(features, 8);
        std::uint64_t mask = 0;
        // In each byte, the members in the mask's bytes below it.
        std::uint64_t below = 0;
        for (std::size_t place = 0; place + 1 < features; ++place) {
            const unsigned feature = order[place * tile_rows];
            mask |= std::uint64_t{1} << feature;
            below += std::uint64_t{0x0101010101010100} << (feature & ~7U);
            std::uint64_t index = 1;
#pragma GCC unroll 8
            for (std::size_t byte = 0; byte < 8; ++byte) {
                if (byte == bytes) break;
                index +=
                    sums_[first_sum(byte, below >> 8 * byte & 0xFF) + (mask >> 8 * byte & 0xFF)];
            }
            output[place] = index;
        }
    }

private:
    /// Byte b can have from 0 to 8b members below it.
    static constexpr std::size_t first_sum(std::size_t byte, std::size_t below) {
        return (byte * (4 * byte - 3) + below) * 256;
    }

    ByteIndexer() : sums_(first_sum(8, 0)) {
        Indexer<std::uint64_t> indexer(max_narrow_features);
        for (std::size_t byte = 0; byte < 8; ++byte) {
            for (std::size_t below = 0; below <= 8 * byte; ++below) {
                std::uint64_t* sums = &sums_[first_sum(byte, below)];
                for (unsigned bits = 1; bits < 256; ++bits) {
                    const unsigned top = 31 - __builtin_clz(bits);
                    const unsigned rest = bits ^ 1U << top;
                    sums[bits] =
                        sums[rest] + indexer.term(8 * byte + top, below + __builtin_popcount(rest));
                }
            }
        }
    }

    std::vector<std::uint64_t> sums_;
};

} // namespace detail

/// Writes, for each row, the index of its k largest features, for k = 1 ... N-1.
template <class Int>
void indices(const Matrix& rows, Int* output, const Execution& execution = {}) {
    const std::size_t features = rows.features();
    if constexpr (std::is_same_v<Int, std::uint64_t>) {
        if (features <= detail::max_narrow_features) {
            return detail::for_each_order(rows, execution, [&] {
                return [=](std::size_t row, const std::uint16_t* order) {
                    detail::ByteIndexer::shared()(order, features, output + row * (features - 1));
                };
            });
        }
    }
    const auto caller = std::this_thread::get_id();
    detail::for_each_order(rows, execution, [&] {
        // A single row of big indices can take seconds.
        const bool polls = features > 1000 && std::this_thread::get_id() == caller;
        return [&, polls, indexer = Indexer<Int>(features),
                members = Members()](std::size_t row, const std::uint16_t* order) mutable {
            members.clear();
            for (std::size_t place = 0; place + 1 < features; ++place) {
                if (polls) detail::poll(execution);
                const std::uint16_t feature = order[place * detail::tile_rows];
                members.insert(std::lower_bound(members.begin(), members.end(), feature), feature);
                output[row * (features - 1) + place] = indexer.index(members);
            }
        };
    });
}

} // namespace pydr
