// Class labels, and the labels of a batch of rows.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <map>
#include <string>
#include <type_traits>
#include <unordered_map>
#include <variant>
#include <vector>

#include "error.hpp"

namespace pydr {

/// One model's labels are all integers or all UTF-8 text.
using Label = std::variant<std::int64_t, std::string>;

inline std::string to_string(const Label& label) {
    const auto* text = std::get_if<std::string>(&label);
    return text != nullptr ? *text : std::to_string(std::get<std::int64_t>(label));
}

/// A model's classes, in label order.
struct Classes {
    std::vector<Label> labels;
    /// The NumPy type in which Python gives the labels back. Empty for the natural one.
    std::string type;

    [[nodiscard]] std::size_t size() const { return labels.size(); }

    /// The label's column, or `size()` if there is none.
    [[nodiscard]] std::size_t find(const Label& label) const {
        const auto place = std::lower_bound(labels.begin(), labels.end(), label);
        return place != labels.end() && *place == label ? place - labels.begin() : size();
    }
};

/// The class of each row in a batch.
struct Targets {
    /// Distinct, in any order.
    std::vector<Label> labels;
    /// For each row, a place in `labels`.
    std::vector<std::uint32_t> codes;
    /// Classes for the model to list even while it has no rows of them.
    std::vector<Label> declared;
    /// See Classes::type. Empty keeps the model's.
    std::string type;

    Targets() = default;

    template <class T>
    Targets(const T* values, std::size_t rows) : codes(rows) {
        if constexpr (std::is_integral_v<T>) {
            encode_integers(values);
        } else {
            static_assert(std::is_constructible_v<Label, T> && !std::is_floating_point_v<T>,
                          "labels are integers or strings");
            std::map<Label, std::uint32_t> seen;
            for (std::size_t row = 0; row < rows; ++row)
                codes[row] = code(seen, Label(values[row]));
        }
    }

    template <class T>
    Targets(const std::vector<T>& values) : Targets(values.data(), values.size()) {}

    Targets(std::initializer_list<Label> values) : Targets(values.begin(), values.size()) {}

    [[nodiscard]] std::size_t rows() const { return codes.size(); }

private:
    template <class Seen, class Key>
    std::uint32_t code(Seen& seen, const Key& key) {
        const auto [place, is_new] =
            seen.try_emplace(key, static_cast<std::uint32_t>(labels.size()));
        if (is_new) labels.emplace_back(key);
        return place->second;
    }

    template <class T>
    void encode_integers(const T* values) {
        std::unordered_map<std::int64_t, std::uint32_t> seen;
        // Labels are mostly small, so a direct table spares nearly every hash look-up.
        std::vector<std::uint32_t> recent(std::min<std::size_t>(rows(), 4096), no_code);
        for (std::size_t row = 0; row < rows(); ++row) {
            const auto label = static_cast<std::int64_t>(values[row]); // NOLINT(*-char-misuse)
            if (std::is_unsigned_v<T> && label < 0) {
                detail::fail("The label ", +values[row],
                             " does not fit a signed 64-bit integer. "
                             "Pass the labels as text.");
            }
            if (static_cast<std::uint64_t>(label) >= recent.size()) {
                codes[row] = code(seen, label);
                continue;
            }
            std::uint32_t& known = recent[static_cast<std::size_t>(label)];
            if (known == no_code) known = code(seen, label);
            codes[row] = known;
        }
    }

    static constexpr std::uint32_t no_code = std::numeric_limits<std::uint32_t>::max();
};

} // namespace pydr
