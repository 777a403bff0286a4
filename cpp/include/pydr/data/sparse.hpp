// A view of the caller's sparse matrix, in compressed rows.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "../error.hpp"
#include "../matrix.hpp"

namespace pydr {

class SparseMatrix {
public:
    /// Row r has the entries from `starts[r]` to `starts[r + 1]`, of `entries` in all. Each has a
    /// feature and a value, and no row names a feature twice. All other cells are 0.
    template <class T>
    SparseMatrix(const std::int64_t* starts, const std::int32_t* features, const T* values,
                 std::size_t entries, std::size_t rows, std::size_t feature_count)
        : starts_(starts), indices_(features), values_(values, entries, 1), rows_(rows),
          features_(feature_count) {
        bool in_range = starts[0] >= 0 && static_cast<std::size_t>(starts[rows]) <= entries;
        for (std::size_t row = 0; row < rows; ++row) in_range &= starts[row] <= starts[row + 1];
        // Comparing 32 bits with no branch lets the compiler use vectors.
        const auto end = static_cast<std::uint32_t>(std::min<std::size_t>(feature_count, 1U << 31));
        std::uint32_t strays = 0;
        for (std::size_t i = 0; i < entries; ++i)
            strays |= static_cast<std::uint32_t>(features[i]) >= end ? 1 : 0;
        if (!in_range || strays != 0)
            detail::fail("The sparse matrix has an index out of range. Build it again.");
    }

    [[nodiscard]] std::size_t rows() const { return rows_; }
    [[nodiscard]] std::size_t features() const { return features_; }

    /// Calls `visit(feature, value)` for each of a row's entries.
    template <class Visit>
    void for_each_entry(std::size_t row, const Visit& visit) const {
        values_.visit([&](auto zero) {
            const char* values = values_.address(0, 0);
            for (auto i = static_cast<std::size_t>(starts_[row]);
                 i < static_cast<std::size_t>(starts_[row + 1]); ++i) {
                visit(static_cast<std::size_t>(indices_[i]),
                      static_cast<double>(
                          detail::read_unaligned<decltype(zero)>(values + i * sizeof zero)));
            }
        });
    }

private:
    const std::int64_t* starts_;
    const std::int32_t* indices_;
    Matrix values_;
    std::size_t rows_;
    std::size_t features_;
};

} // namespace pydr
