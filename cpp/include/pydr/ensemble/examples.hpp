// Rows to learn from, with their classes and weights.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "../matrix.hpp"

namespace pydr::detail {

using RowNumber = std::uint32_t;
using RowList = std::vector<RowNumber>;

struct Examples {
    Matrix rows;
    std::size_t classes;
    /// Each row's class, as a column.
    std::vector<std::uint32_t> columns;
    /// About 1 on average. Empty when all are 1.
    std::vector<float> weights;

    [[nodiscard]] float weight(RowNumber row) const { return weights.empty() ? 1 : weights[row]; }
};

} // namespace pydr::detail
