// The features that a model reads from its table's columns.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "bins.hpp"
#include "levels.hpp"

namespace pydr::detail {

/// How a feature comes from its column.
enum class Reading : std::uint8_t {
    /// A number, or a date's moment.
    number,
    /// Monday is 0.
    weekday,
    /// In seconds.
    time_of_day,
    /// From 0.
    day_of_month,
    /// The days since the first of March, which no leap day shifts.
    season,
    level,
    /// The levels of two earlier features together.
    pair,
};

/// The calendar's arithmetic follows Howard Hinnant's `civil_from_days`.
inline double part_of_date(Reading part, double seconds) {
    if (!(std::abs(seconds) < 1e15)) return std::numeric_limits<double>::quiet_NaN();
    const double whole_days = std::floor(seconds / 86'400);
    if (part == Reading::time_of_day) return seconds - whole_days * 86'400;
    // The calendar and the week repeat every 400 years. Counting starts on a first of March.
    constexpr std::int64_t era = 146'097;
    const auto day = static_cast<std::uint32_t>(
        (static_cast<std::int64_t>(whole_days) + 719'468 + 100'000 * era) % era);
    if (part == Reading::weekday) return (day + 2) % 7;
    const std::uint32_t year = (day - day / 1460 + day / 36'524 - day / 146'096) / 365;
    const std::uint32_t in_year = day - (365 * year + year / 4 - year / 100);
    const std::uint32_t in_month = in_year - (153 * ((5 * in_year + 2) / 153) + 2) / 5;
    return part == Reading::season ? in_year : in_month;
}

struct Feature {
    [[nodiscard]] bool has_levels() const { return reading >= Reading::level; }
    [[nodiscard]] std::size_t bin_count() const {
        return has_levels() ? levels.count() : bins.count();
    }

    std::uint32_t column = 0;
    Reading reading = Reading::number;
    /// A pair's features. Its `column` is the first's.
    std::uint32_t first = 0;
    std::uint32_t second = 0;
    // NOLINTBEGIN(readability-redundant-member-init): a braced list may then leave them out
    Bins bins = {};
    LevelTable levels = {};
    // NOLINTEND(readability-redundant-member-init)
};

/// Each column's place among the categories, or among the others.
inline std::vector<std::uint32_t> places_by_kind(const std::vector<Kind>& kinds) {
    std::vector<std::uint32_t> places;
    std::uint32_t counts[2] = {};
    for (const Kind kind : kinds) places.push_back(counts[kind == Kind::category ? 1 : 0]++);
    return places;
}

/// The schema of a model's table, and its features. Those of columns come in the columns' order.
struct Encoder {
    [[nodiscard]] std::size_t bytes() const {
        std::size_t total = kinds.size() + features.size() * sizeof(Feature);
        for (const Feature& feature : features)
            total += feature.bins.bytes() + feature.levels.bytes();
        return total;
    }

    std::vector<Kind> kinds;
    std::vector<Feature> features;
};

} // namespace pydr::detail
