// What a model keeps for its users, apart from what it has learnt.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "limits.hpp"

namespace pydr {

/// The other columns of the file that a model learnt from, by which later files are matched to it.
/// Positions count from 0, and names are empty if the file had no header.
struct SourceTable {
    std::uint32_t target_position = 0;
    std::string target_name;
    /// In rising order.
    std::vector<std::uint32_t> dropped_positions;
    std::vector<std::string> dropped_names;
    /// The dropped column that held the rows' weights.
    std::optional<std::uint32_t> weight_position;
    /// If each row was a series, the columns that held its samples. Otherwise 0.
    std::uint32_t samples = 0;
    std::vector<std::string> sample_names;

    /// Whether these columns and a model's features make up one table.
    [[nodiscard]] bool fits(std::size_t features) const {
        const auto first = dropped_positions.begin();
        const auto last = dropped_positions.end();
        const std::size_t width = (samples > 0 ? samples : features) + 1 + dropped_positions.size();
        return target_position < width && samples <= max_series_length &&
               std::adjacent_find(first, last, std::greater_equal<>()) == last &&
               (first == last || dropped_positions.back() < width) &&
               !std::binary_search(first, last, target_position) &&
               (!weight_position || std::binary_search(first, last, *weight_position)) &&
               (dropped_names.empty() || dropped_names.size() == dropped_positions.size()) &&
               (sample_names.empty() || sample_names.size() == samples);
    }
};

/// How the text that a model learnt from spelt its values. Later text that leaves this in doubt,
/// such as 01/02/03 or 1,234, is read in the same way.
struct Spelling {
    /// "dmy", "mdy" or "ymd", for each feature whose dates showed one.
    std::map<std::uint32_t, std::string> date_orders;
    /// Both are empty unless a delimited file showed its decimal mark.
    std::string delimiter;
    std::string decimal;
    /// Whether the other mark stood between thousands.
    bool groups_thousands = false;
    /// The index that a LIBSVM file gave to the first feature.
    std::optional<std::uint32_t> first_index;

    [[nodiscard]] bool empty() const {
        return date_orders.empty() && decimal.empty() && !first_index;
    }
};

struct Description {
    /// Empty, or a name for each feature.
    std::vector<std::string> feature_names;
    /// False if the names stand for a data frame's labels of another type, such as numbers.
    bool names_are_text = true;
    /// Free text that travels with the model.
    std::map<std::string, std::string> notes;
    /// Set by the command line.
    std::optional<SourceTable> source = std::nullopt;
    Spelling spelling = {}; // NOLINT(readability-redundant-member-init): a braced list may omit it
};

} // namespace pydr
