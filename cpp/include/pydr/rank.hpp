// Ranking. NaN is below everything, and of equal values the later column ranks higher.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <vector>

#include "detail/buffer.hpp"
#include "detail/network.hpp"
#include "detail/parallel.hpp"
#include "detail/tile.hpp"
#include "kernels/dispatch.hpp"
#include "limits.hpp"
#include "matrix.hpp"

namespace pydr {
namespace detail {

/// Rows of up to so many features are narrow: a set of them is a mask in one word.
inline constexpr std::size_t max_narrow_features = 64;

inline std::size_t rankable(std::size_t features) {
    if (features < 2) {
        fail("Found rows with ", features,
             " feature(s), but ranking needs at least 2. Add "
             "features, or use the ensemble, which takes one.");
    }
    if (features > max_features) {
        fail("Found rows with ", features, " features, past the limit of ", max_features,
             ". Select or pool features first.");
    }
    return features;
}

/// One thread's memory for ranking `tile_rows` rows at a time.
class Ranker {
public:
    Ranker(const Matrix& rows, const std::vector<Comparator>& network)
        : rows_(rows), network_(network),
          tile_(round_up(rows.features(), register_run) * tile_rows),
          order_(rows.features() * tile_rows), exact_below_(rows.visit([](auto zero) {
              using T = decltype(zero);
              if (std::is_integral_v<T>) return 0x1p53;
              return sizeof(T) > sizeof(double) ? 0.0 : std::numeric_limits<double>::quiet_NaN();
          })) {}

    /// Each row's features, largest first: `order[place * tile_rows + row - first]`.
    const std::uint16_t* operator()(std::size_t first, std::size_t count) {
        const std::size_t features = rows_.features();
        const bool is_alone = count == 1 && features <= most_features_sorted_alone;
        load_tile(
            rows_, count, [first](std::size_t lane) { return first + lane; }, features,
            [](std::size_t feature) { return feature; }, tile_.data(), is_alone ? 1 : tile_rows);
        for (std::size_t row = first + count;
             row < std::min(first + count + tile_rows, rows_.rows()); ++row) {
            prefetch_row(rows_, row, 0, features - 1);
        }
        const unsigned unsure = (is_alone ? kernel().sort_row : kernel().sort_tile)(
            {tile_.data(), features, network_.data(), network_.size(), exact_below_,
             order_.data()});
        for (std::size_t lane = 0; unsure != 0 && lane < count; ++lane) {
            if ((unsure >> lane & 1U) == 0) continue;
            rows_.visit([&](auto zero) { settle<decltype(zero)>(first + lane, lane); });
        }
        return order_.data();
    }

private:
    /// Past this, a network with one lane in use is quicker than comparing all pairs.
    static constexpr std::size_t most_features_sorted_alone = 256;

    /// The kernel compares most of each value's bits. This checks its order against all of them.
    template <class T>
    void settle(std::size_t row, std::size_t lane) {
        const auto value = [row, rows = rows_](std::size_t feature) {
            return read_unaligned<T>(rows.address(row, feature));
        };
        std::uint16_t* order = order_.data() + lane;
        bool in_order = true;
        std::size_t numbers = 0;
        T previous = value(order[0]);
        for (; numbers < rows_.features(); ++numbers) {
            const T current = value(order[numbers * tile_rows]);
            if (std::isnan(current)) break;
            in_order &= !(previous < current);
            previous = current;
        }
        if (in_order) return;
        std::vector<std::pair<T, std::uint16_t>> pairs(numbers);
        for (std::size_t i = 0; i < numbers; ++i) {
            pairs[i] = {value(order[i * tile_rows]), order[i * tile_rows]};
        }
        std::sort(pairs.rbegin(), pairs.rend());
        for (std::size_t i = 0; i < numbers; ++i) order[i * tile_rows] = pairs[i].second;
    }

    Matrix rows_;
    const std::vector<Comparator>& network_;
    Buffer<double> tile_;
    Buffer<std::uint16_t> order_;
    double exact_below_;
};

/// Rows that make a task of some tens of microseconds.
inline std::size_t rows_per_task(std::size_t features) {
    return round_up(divide_up(4096, features), tile_rows);
}

/// Each thread's `make_visitor()` is called with each row and its order, whose places lie
/// `tile_rows` apart.
template <class MakeVisitor>
void for_each_order(const Matrix& rows, const Execution& execution,
                    const MakeVisitor& make_visitor) {
    const std::size_t features = rankable(rows.features());
    const auto network = merging_network(features);
    for_each_block(rows.rows(), rows_per_task(features), features, execution, [&] {
        return [ranker = Ranker(rows, network),
                visitor = make_visitor()](std::size_t first, std::size_t count) mutable {
            for (std::size_t done = 0; done < count; done += tile_rows) {
                const std::size_t lanes = std::min(tile_rows, count - done);
                const std::uint16_t* order = ranker(first + done, lanes);
                for (std::size_t lane = 0; lane < lanes; ++lane) {
                    visitor(first + done + lane, order + lane);
                }
            }
        };
    });
}

} // namespace detail

/// Writes, for each row, the permutation of -(N-1), -(N-3), ..., N-1 that has the row's order.
inline void rank(const Matrix& rows, std::int32_t* ranks, const Execution& execution = {}) {
    const std::size_t features = rows.features();
    detail::for_each_order(rows, execution, [&] {
        return [=](std::size_t row, const std::uint16_t* order) {
            auto centred = static_cast<std::int32_t>(features) - 1;
            for (std::size_t place = 0; place < features; ++place, centred -= 2) {
                ranks[row * features + order[place * detail::tile_rows]] = centred;
            }
        };
    });
}

} // namespace pydr
