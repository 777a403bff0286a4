// The sizes past which the library refuses.
#pragma once

#include <cstddef>
#include <cstdint>

namespace pydr {

/// Features are numbered in 16 bits.
inline constexpr std::size_t max_features = 65'535;
inline constexpr std::size_t max_classes = 1'000'000;
/// Counts have 32 bits, and no count can exceed the rows of its class.
inline constexpr std::uint64_t max_rows_per_class = 4'294'967'295;

/// The ensemble keeps a weight for every class in every set.
inline constexpr std::size_t max_ensemble_classes = 10'000;
/// Of a sparse matrix. The ensemble's views read only the most telling of them.
inline constexpr std::size_t max_sparse_features = std::size_t{1} << 24;
/// Of a category. Past this, further levels count as unknown.
inline constexpr std::size_t max_levels = std::size_t{1} << 21;
inline constexpr std::size_t max_views = 4'096;
inline constexpr std::size_t max_view_size = 16;
/// Views, times 2^view_size, times classes. A weight takes five bytes or more.
inline constexpr std::uint64_t max_ensemble_weights = std::uint64_t{1} << 31;
/// The classes of a sparse table, times the columns or the rows of its sample.
inline constexpr std::size_t max_sparse_weights = std::size_t{1} << 27;

/// A view has five channels, and a series model cuts the positions into up to five segments.
inline constexpr std::size_t min_series_length = 6;
/// A shorter series than that cannot be learnt, but is stretched to be classified.
inline constexpr std::size_t min_classified_length = 2;
/// Summed gaps have 31 bits.
inline constexpr std::size_t max_series_length = 10'000'000;
inline constexpr std::size_t max_series_classes = 10'000;
/// About 170 for each view and class. A weight takes two bytes, and sixteen while it is learnt.
inline constexpr std::uint64_t max_series_weights = std::uint64_t{1} << 28;

} // namespace pydr
