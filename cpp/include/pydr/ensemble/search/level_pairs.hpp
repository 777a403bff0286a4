// Finds the pairs of categories whose levels together tell more than each does alone.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

#include "../train/effects.hpp"

namespace pydr::detail {

/// How far, in deviations, rows that share both levels share their residuals more than by chance.
inline double pair_evidence(const Bin* first, const Bin* second, const Grid& residuals) {
    const std::size_t rows = residuals.length();
    LevelTable cells;
    std::vector<Bin> cell_of_row(rows);
    for (std::size_t row = 0; row < rows; ++row)
        cell_of_row[row] = cells.add(key_of_pair(first[row], second[row]));
    double shared = 0;
    double variance = 1e-9;
    for (std::size_t output = 0; output < residuals.lines(); ++output) {
        std::vector<std::array<float, 3>> powers(cells.count());
        for (std::size_t row = 0; row < rows; ++row) {
            const float residual = residuals[output][row];
            auto& [sum, squares, fourths] = powers[cell_of_row[row]];
            sum += residual;
            squares += residual * residual;
            fourths += residual * residual * residual * residual;
        }
        for (const auto [sum, squares, fourths] : powers) {
            const double damping = 1 / (squares + 1.0);
            shared += (sum * sum - squares) * damping;
            variance += 2 * std::max(0.0F, squares * squares - fourths) * damping * damping;
        }
    }
    return shared / std::sqrt(variance + 1);
}

/// `residuals` are those of the single features' effects.
inline std::vector<std::pair<std::uint32_t, std::uint32_t>>
telling_pairs(const ColumnStudy& study, const Grid& residuals, const Execution& execution) {
    constexpr std::size_t most_categories = 14;
    const std::size_t most_pairs = settings::most_level_pairs;
    const auto& features = study.encoder.features;
    std::vector<std::uint32_t> categories;
    for (std::uint32_t i = 0; i < features.size(); ++i) {
        if (features[i].has_levels() && features[i].levels.count() > 4) categories.push_back(i);
    }
    // Views can pair the categories that have few levels.
    std::stable_sort(categories.begin(), categories.end(), [&](auto a, auto b) {
        return features[a].levels.count() > features[b].levels.count();
    });
    categories.resize(std::min(categories.size(), most_categories));
    std::vector<std::tuple<double, std::uint32_t, std::uint32_t>> found;
    for (const std::uint32_t first : categories) {
        for (const std::uint32_t second : categories) {
            if (first < second) found.emplace_back(0, first, second);
        }
    }
    parallel_for(found.size(), found.size() * residuals.size() * 4, execution, [&](std::size_t i) {
        auto& [evidence, first, second] = found[i];
        evidence = pair_evidence(study.bins(first), study.bins(second), residuals);
    });
    std::sort(found.rbegin(), found.rend());
    std::vector<std::pair<std::uint32_t, std::uint32_t>> pairs;
    for (const auto& [evidence, first, second] : found) {
        // Views cannot stand in for a pair with many levels, so less evidence will do.
        const bool has_many =
            std::max(features[first].levels.count(), features[second].levels.count()) > 100;
        if (evidence > (has_many ? 1 : 4) && pairs.size() < most_pairs)
            pairs.emplace_back(first, second);
    }
    return pairs;
}

} // namespace pydr::detail
