// A sample of the entries of a class's sparse rows, from which rows like them can be drawn.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../../data/table.hpp"
#include "../../detail/random.hpp"

namespace pydr::detail {

struct EntryBag {
    static constexpr std::size_t capacity = 32'768;
    static constexpr double rows_that_hide_one = 16;
    static constexpr double largest = 1e30;

    struct Entry {
        std::uint32_t column = 0;
        float value = 0;
    };

    /// It mixes the entries, and takes only half of the first rows', so that it holds no row.
    void add(const Table& table, std::size_t row, Random& random) {
        double count = 0;
        table.for_each_entry(row, [&](std::size_t column, double value) {
            ++count;
            if (!(std::abs(value) < largest) || (rows < rows_that_hide_one && random.chance(0.5)))
                return;
            if (entries.size() < capacity) entries.emplace_back();
            Entry& place = entries[random.below(entries.size())];
            if (entries.back().value == 0) entries.back() = place;
            place = {static_cast<std::uint32_t>(column), static_cast<float>(value)};
        });
        rows = std::min(rows + 1, 1000.0);
        entries_a_row += (count - entries_a_row) / rows;
    }

    void draw(Random& random, std::vector<std::int32_t>& columns,
              std::vector<double>& values) const {
        const double wanted =
            std::min(entries_a_row * (0.5 + random.uniform()), static_cast<double>(entries.size()));
        for (auto left = static_cast<std::size_t>(wanted); left > 0; --left) {
            const Entry entry = entries[random.below(entries.size())];
            columns.push_back(static_cast<std::int32_t>(entry.column));
            values.push_back(entry.value);
        }
    }

    std::vector<Entry> entries;
    double rows = 0;
    double entries_a_row = 0;
};

} // namespace pydr::detail
