// What a user may choose about an ensemble.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "../class_weights.hpp"
#include "../error.hpp"
#include "../limits.hpp"

namespace pydr {

struct EnsembleOptions {
    /// The most views, or 0 to suit the data. Fewer are faster and smaller.
    std::size_t views = 0;
    /// The channels in every view, or 0 to suit the data. Each one more doubles the memory.
    std::size_t view_size = 0;
    std::uint64_t seed = 0;
    ClassWeights class_weights = {};
    /// Columns of numbers that stand for categories, from 0.
    std::vector<std::size_t> categorical = {}; // NOLINT(readability-redundant-member-init)
};

namespace detail {

inline void check_options(const EnsembleOptions& options) {
    if (options.views > max_views) {
        fail("Asked for ", options.views, " views, past the limit of ", max_views, ". Use fewer.");
    }
    if (options.view_size == 1 || options.view_size > max_view_size) {
        fail("Asked for a view size of ", options.view_size, ". Choose from 2 to ", max_view_size,
             ".");
    }
    for (const auto& entry : options.class_weights.by_label) check_weight(entry.second, "class");
}

} // namespace detail
} // namespace pydr
