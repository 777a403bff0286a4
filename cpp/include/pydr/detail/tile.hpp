// Transposes a few rows of any matrix into doubles, so that each row fills one vector lane.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <type_traits>

#include "../matrix.hpp"

namespace pydr::detail {

inline constexpr std::size_t tile_rows = 8;

/// Starts to fetch a row's features from `first` to `last`, if they lie side by side. Unless it is
/// inlined, GCC finds that it has no effect, and drops the call.
[[gnu::always_inline]] inline void prefetch_row(const Matrix& matrix, std::size_t row,
                                                std::size_t first, std::size_t last) {
    if (matrix.feature_stride() <= 0 || matrix.feature_stride() > 8) return;
    const char* start = matrix.address(row, first);
    const std::ptrdiff_t bytes = matrix.address(row, last) - start;
    // The processor follows a longer run by itself.
    for (std::ptrdiff_t next = 0; next < std::min<std::ptrdiff_t>(bytes, 1024); next += 64)
        __builtin_prefetch(start + next);
    __builtin_prefetch(start + bytes);
}

/// Writes `tile[i * stride + lane]` for `features` columns, the i-th of which is `column(i)`, and
/// for `rows` rows, the one in each lane being `row(lane)`. Lanes past them keep what they held.
template <class Row, class Column>
void load_tile(const Matrix& source, std::size_t rows, const Row& row, std::size_t features,
               const Column& column, double* tile, std::size_t stride) {
    source.visit([&, matrix = source](auto zero) {
        using T = decltype(zero);
        std::ptrdiff_t offsets[tile_rows] = {};
        for (std::size_t lane = 0; lane < rows; ++lane) {
            offsets[lane] = static_cast<std::ptrdiff_t>(row(lane)) * matrix.row_stride();
        }
        // The processor follows a few streams by itself, but not one for each column.
        const bool by_column = std::abs(matrix.row_stride()) <= std::ptrdiff_t{sizeof(T)};
        const std::size_t ahead = std::min(row(0) + 3 * tile_rows, matrix.rows() - 1);
        const auto copy = [&](auto count) {
            const std::size_t lanes = count;
            for (std::size_t i = 0; i < features; ++i) {
                const char* values = matrix.address(0, column(i));
                if (by_column) __builtin_prefetch(matrix.address(ahead, column(i)));
#pragma GCC unroll 8
                for (std::size_t lane = 0; lane < lanes; ++lane) {
                    tile[i * stride + lane] =
                        static_cast<double>(read_unaligned<T>(values + offsets[lane]));
                }
            }
        };
        if (rows == tile_rows) {
            copy(std::integral_constant<std::size_t, tile_rows>{});
        } else {
            copy(rows);
        }
    });
}

} // namespace pydr::detail
