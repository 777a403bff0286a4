// The weights that a user may give to classes and rows.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "error.hpp"
#include "labels.hpp"

namespace pydr {

/// How much each class's rows count.
struct ClassWeights {
    /// In inverse proportion to the rows learnt of each class.
    bool balanced = false;
    /// 1 for a class that is not here.
    std::map<Label, double> by_label;

    [[nodiscard]] double of(const Label& label) const {
        const auto given = by_label.find(label);
        return given != by_label.end() ? given->second : 1;
    }
};

namespace detail {

inline void check_weight(double weight, const char* kind) {
    if (!std::isfinite(weight) || weight < 0) {
        fail("Found a ", kind, " weight of ", weight,
             ". Pass finite weights that are not negative.");
    }
}

/// Each column's weight, given the rows that it has.
inline std::vector<double> class_factors(const ClassWeights& weights, const Classes& classes,
                                         const std::vector<std::uint64_t>& rows) {
    std::vector<double> factors(classes.size(), 1);
    double total = 0;
    for (const std::uint64_t count : rows) total += static_cast<double>(count);
    for (std::size_t column = 0; column < factors.size(); ++column) {
        if (weights.balanced && rows[column] > 0) {
            factors[column] = total / static_cast<double>(rows[column] * classes.size());
        }
        factors[column] *= weights.of(classes.labels[column]);
    }
    return factors;
}

} // namespace detail
} // namespace pydr
