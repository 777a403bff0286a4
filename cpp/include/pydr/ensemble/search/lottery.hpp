// Draws places in proportion to their odds.
#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

#include "../../detail/random.hpp"

namespace pydr::detail {

class Lottery {
public:
    explicit Lottery(std::vector<double> odds) : totals_(std::move(odds)) {
        std::partial_sum(totals_.begin(), totals_.end(), totals_.begin());
    }

    /// The place at which the odds reach `share` of their total.
    [[nodiscard]] std::size_t at(double share) const {
        const auto found =
            std::upper_bound(totals_.begin(), totals_.end() - 1, share * totals_.back());
        return static_cast<std::size_t>(found - totals_.begin());
    }

    std::size_t draw(Random& random) const { return at(random.uniform()); }

private:
    std::vector<double> totals_;
};

} // namespace pydr::detail
