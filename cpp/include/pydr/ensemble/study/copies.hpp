// Finds the rows that are copies of another, so that they cannot judge each other.
//
// Equal rows are not always copies. Where columns have few values, different cases fall on the same
// row, and each is evidence of its own. So equal rows count as copies only if they are too many for
// chance, and if their classes agree as those of different cases would not.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "../../learn/loss.hpp"
#include "../encode/feature_block.hpp"

namespace pydr::detail {

inline LevelKey key_of_number(double number) {
    number += 0.0;
    return std::isnan(number) ? missing_key : mix_key(2, read_unaligned<std::uint64_t>(&number));
}

inline std::vector<LevelKey> keys_of_cells(const Column& column, RowSpan rows) {
    std::vector<LevelKey> keys(rows.count);
    CellTexts texts(column);
    for (std::size_t i = 0; i < rows.count; ++i) {
        keys[i] = column.texts() ? key_of_text(texts[rows[i]])
                                 : key_of_number((*column.values())(rows[i], 0));
    }
    return keys;
}

inline std::vector<LevelKey> keys_of_rows(const Table& table, RowSpan rows) {
    std::vector<LevelKey> keys(rows.count);
    const bool by_rows = table.sparse() != nullptr;
    for (std::size_t i = 0; by_rows && i < rows.count; ++i) {
        table.for_each_entry(rows[i], [&](std::size_t column, double value) {
            if (value != 0) keys[i] += mix_key(key_of_number(value), column);
        });
    }
    if (const Matrix* matrix = table.matrix()) {
        matrix->visit([&](auto zero) {
            for (std::size_t i = 0; i < rows.count; ++i) {
                for (std::size_t column = 0; column < table.features(); ++column) {
                    const auto value = static_cast<double>(
                        read_unaligned<decltype(zero)>(matrix->address(rows[i], column)));
                    keys[i] += mix_key(key_of_number(value), column);
                }
            }
        });
    } else if (!by_rows) {
        for (std::size_t column = 0; column < table.features(); ++column) {
            const auto cells = keys_of_cells(table.column(column), rows);
            for (std::size_t i = 0; i < rows.count; ++i) keys[i] += mix_key(cells[i], column);
        }
    }
    return keys;
}

/// For each row, the log of its chance if the columns were independent.
inline std::vector<double> log_chances(const Table& table, RowSpan rows) {
    std::vector<double> logs(rows.count);
    const auto add = [&](const LevelTable& counted, LevelKey key, std::size_t i) {
        const Bin level = counted.find(key);
        logs[i] +=
            std::log((level == 0 ? 1 : counted.rows(level)) / static_cast<double>(rows.count));
    };
    if (table.sparse() != nullptr) {
        LevelTable counted;
        for (const bool counts : {true, false}) {
            for (std::size_t i = 0; i < rows.count; ++i) {
                table.for_each_entry(rows[i], [&](std::size_t column, double value) {
                    const LevelKey key = mix_key(key_of_number(value), column);
                    counts ? static_cast<void>(counted.add(key)) : add(counted, key, i);
                });
            }
        }
        return logs;
    }
    // Once rows are this unlikely on average, more columns would change few verdicts.
    const double settled = -60 * static_cast<double>(rows.count);
    for (std::size_t column = 0;
         column < table.features() && std::accumulate(logs.begin(), logs.end(), 0.0) > settled;
         ++column) {
        const auto keys = keys_of_cells(table.column(column), rows);
        LevelTable counted;
        for (const LevelKey key : keys) counted.add(key);
        for (std::size_t i = 0; i < rows.count; ++i) add(counted, keys[i], i);
    }
    return logs;
}

/// Gives each copy's weight to the first of its kind, and leaves it none. False if there is no
/// copy.
inline bool merge_copies(const Table& table, RowSpan rows, Truth& truth) {
    struct Group {
        std::uint32_t first;
        bool is_mixed;
    };
    const auto keys = keys_of_rows(table, rows);
    LevelTable kinds;
    std::vector<Group> groups(1);
    std::vector<Bin> group_of_row(rows.count);
    for (std::uint32_t i = 0; i < rows.count; ++i) {
        const Bin group = group_of_row[i] = kinds.add(keys[i]);
        if (group == groups.size()) groups.push_back({i, false});
        groups[group].is_mixed |= truth.class_of_row[i] != truth.class_of_row[groups[group].first];
    }
    std::size_t repeats = 0;
    std::size_t mixed_repeats = 0;
    for (Bin group = 1; group < groups.size(); ++group) {
        repeats += kinds.rows(group) - 1;
        mixed_repeats += groups[group].is_mixed ? kinds.rows(group) - 1 : 0;
    }
    if (2 * mixed_repeats >= repeats) return false;

    // Related columns make a row likelier than their independence would, but seldom by this much.
    constexpr double surprise = 30;
    const auto logs = log_chances(table, rows);
    bool found = false;
    for (std::size_t i = 0; i < rows.count; ++i) {
        const Group& group = groups[group_of_row[i]];
        if (group_of_row[i] == 0 || group.first == i || group.is_mixed) continue;
        if (std::exp(logs[i]) * static_cast<double>(rows.count) * surprise >
            kinds.rows(group_of_row[i]))
            continue;
        truth.weights[group.first] += std::exchange(truth.weights[i], 0);
        found = true;
    }
    return found;
}

} // namespace pydr::detail
