// Finds pairs of features that matter only together, which growing a view would seldom hit on.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

#include "../train/boosting.hpp"
#include "candidates.hpp"

namespace pydr::detail {

/// Pairs of sources, the strongest last: those whose product goes with the residuals beyond chance.
inline std::vector<std::pair<std::size_t, std::size_t>>
interacting_sources(const Candidates& candidates, const ByteLines& lines, const Booster& booster) {
    constexpr std::size_t most_pairs = 8;
    constexpr std::size_t most_products = std::size_t{1} << 30;
    const std::size_t count = candidates.of_feature.size();
    const std::size_t outputs = std::min<std::size_t>(booster.truth.outputs(), 3);
    const std::size_t rows =
        std::min({booster.truth.rows, most_products / count / count / outputs, std::size_t{4096}});
    // Among few features, growing finds them.
    if (count < 16 || rows < 200) return {};
    Grid signs(count, rows);
    for (std::size_t i = 0; i < count; ++i) {
        const std::int8_t* line = lines[line_of(candidates.of_feature[i].small.back(), false)];
        const float mean =
            static_cast<float>(std::accumulate(line, line + rows, 0)) / static_cast<float>(rows);
        for (std::size_t row = 0; row < rows; ++row)
            signs[i][row] = static_cast<float>(line[row]) > mean ? 1 : -1;
    }
    const Grid by_row = signs.transposed();
    std::vector<std::tuple<double, std::size_t, std::size_t>> found;
    for (std::size_t output = 0; output < outputs; ++output) {
        const float* residuals = booster.derivatives.residuals[output];
        Grid weighted = signs;
        for (std::size_t i = 0; i < count; ++i) {
            for (std::size_t row = 0; row < rows; ++row) weighted[i][row] *= residuals[row];
        }
        Grid products(count, count);
        add_product(weighted, by_row, products);
        const double variance = softmax_kernels().dot(weighted[0], weighted[0], weighted.stride());
        const double by_chance = variance * (4 * std::log(count) + 4);
        for (std::size_t i = 0; i < count; ++i) {
            for (std::size_t j = 0; j < i; ++j) {
                const double square = double{products[i][j]} * products[i][j];
                if (square > by_chance) found.emplace_back(square / by_chance, i, j);
            }
        }
    }
    std::sort(found.begin(), found.end());
    std::vector<std::pair<std::size_t, std::size_t>> pairs;
    for (std::size_t i = found.size() - std::min(found.size(), most_pairs); i < found.size(); ++i) {
        pairs.emplace_back(candidates.of_feature[std::get<1>(found[i])].small[0],
                           candidates.of_feature[std::get<2>(found[i])].small[0]);
    }
    return pairs;
}

} // namespace pydr::detail
