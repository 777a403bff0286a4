// Why each of a table's rows got its class.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <numeric>
#include <vector>

#include "attribution.hpp"
#include "queries.hpp"

namespace pydr {

/// The predicted class's score, as `decision_function` gives it, is a row's base plus its parts.
struct Contributions {
    Predictions predictions;
    detail::Buffer<double> probabilities;
    /// What random rows score for that class.
    detail::Buffer<double> bases;
    /// `parts[row * features + feature]`. Empty for sparse rows.
    detail::Buffer<double> parts;
    /// For each sparse row, the features that have a part, which may be 0 in that row.
    std::vector<std::map<std::size_t, double>> sparse_parts;
};

namespace detail {

inline Contributions explain(const Query& query) {
    const std::size_t rows = query.table.rows();
    const std::size_t columns = query.table.features();
    const bool is_sparse = query.table.sparse() != nullptr;
    Contributions found{{query.classes, rows},
                        Buffer<double>(rows),
                        Buffer<double>(rows),
                        Buffer<double>(is_sparse ? 0 : rows * columns),
                        std::vector<std::map<std::size_t, double>>(is_sparse ? rows : 0)};
    const std::size_t steps = 8 * query.model.steps() + 4 * query.model.fitted.small_views.count();
    for_each_block(rows, Attribution::block_rows, steps, query.execution, [&] {
        return [&, attribute = Attribution(query.model, std::min(rows, Attribution::block_rows))](
                   std::size_t first, std::size_t count) mutable {
            attribute(query.table, {first, count},
                      [&](std::size_t row, std::size_t column, double points) {
                          if (points == 0) return;
                          (is_sparse ? found.sparse_parts[first + row][column]
                                     : found.parts[(first + row) * columns + column]) += points;
                          found.bases[first + row] -= points;
                      });
            for (std::size_t row = 0; row < count; ++row) {
                found.predictions.columns[first + row] = attribute.classes[row];
                found.probabilities[first + row] = attribute.probabilities[row];
                found.bases[first + row] += attribute.scores[row];
            }
        };
    });
    return found;
}

} // namespace detail
} // namespace pydr
