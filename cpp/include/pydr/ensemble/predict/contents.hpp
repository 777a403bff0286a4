// What a predictor holds, for those who inspect it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "predictor.hpp"

namespace pydr {

struct CategoryLevel {
    /// None for missing cells, and for a level that too few rows had for its text to be kept.
    std::optional<std::string> text;
    std::uint64_t rows;
};

namespace detail {

inline const LevelTable& levels_in(const Encoder& encoder, std::size_t column) {
    for (const Feature& feature : encoder.features) {
        if (feature.column == column && feature.reading == Reading::level) return feature.levels;
    }
    fail("Column ", column, " is no category of the model. Ask `kinds` which are.");
}

inline std::vector<CategoryLevel> levels_of(const Encoder& encoder, std::size_t column) {
    const LevelTable& levels = levels_in(encoder, column);
    std::vector<CategoryLevel> found;
    for (Bin level = 1; level < levels.count(); ++level) found.push_back({{}, levels.rows(level)});
    for (const auto& [level, text] : levels.texts) found[level - 1].text = text;
    std::stable_sort(
        found.begin(), found.end(),
        [](const CategoryLevel& a, const CategoryLevel& b) { return a.rows > b.rows; });
    return found;
}

inline std::vector<bool> known_cells(const Encoder& encoder, std::size_t column,
                                     const Column& cells) {
    const LevelTable& levels = levels_in(encoder, column);
    CellTexts texts(cells);
    std::vector<bool> found(cells.rows());
    for (std::size_t row = 0; row < found.size(); ++row)
        found[row] = levels.find(key_of_text(texts[row])) != 0;
    return found;
}

inline std::size_t largest_view_size(const Predictor& model) {
    const std::size_t small = model.fitted.small_views.count() > 0 ? small_view_size : 0;
    return std::max(small, model.views_vote ? model.views.size : 0);
}

/// The cells with a vote, by the channels in their set, from 1.
inline std::vector<std::uint64_t> sets_by_level(const Predictor& model) {
    std::vector<std::uint64_t> sets(std::max<std::size_t>(largest_view_size(model), 1) - 1);
    const auto count = [&](std::size_t set) {
        const std::size_t level = __builtin_popcountll(set);
        if (level >= 1 && level <= sets.size()) ++sets[level - 1];
    };
    for (std::size_t number = 0; model.views_vote && number < model.votes.cells(); ++number) {
        if (!model.votes.is_blank(number)) count(number % model.views.cells());
    }
    const SmallViews& views = model.fitted.small_views;
    for (std::size_t number = 0; number < views.count() * small_view_cells; ++number) {
        const std::size_t set = number % small_view_cells;
        bool votes = false;
        for (std::size_t output = 0; output < views.outputs; ++output)
            votes |= views.votes_of(number / small_view_cells, output)[set] != 0;
        if (votes) count(set);
    }
    return sets;
}

} // namespace detail
} // namespace pydr
