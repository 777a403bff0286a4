// Cuts a number's range into bins.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <utility>
#include <vector>

#include "../../kernels/encoding.hpp"

namespace pydr::detail {

/// A number's bin is how many edges lie below it. NaN has the bin after all those.
class Bins {
public:
    static constexpr std::size_t max_edges = (std::size_t{1} << BinSearch::max_depth) - 1;

    Bins() = default;

    /// `edges` rise. Unless they are `exact`, they are floats and so is a number that meets them,
    /// which lets the kernels search twice as many numbers at once.
    Bins(std::vector<double> edges, bool exact) : edges_(std::move(edges)), exact_(exact) {
        if (exact) return;
        while (edges_.size() >> depth_ != 0) ++depth_;
        tree_.assign(std::max<std::size_t>(32, std::size_t{1} << depth_),
                     std::numeric_limits<float>::infinity());
        for (std::size_t i = 0; i < edges_.size(); ++i) {
            const std::size_t place = i + 1 + (std::size_t{1} << depth_);
            tree_[place >> (__builtin_ctzll(place) + 1)] = static_cast<float>(edges_[i]);
        }
    }

    [[nodiscard]] const std::vector<double>& edges() const { return edges_; }
    [[nodiscard]] bool exact() const { return exact_; }
    [[nodiscard]] Bin missing() const { return static_cast<Bin>(edges_.size() + 1); }
    [[nodiscard]] std::size_t count() const { return edges_.size() + 2; }
    [[nodiscard]] std::size_t bytes() const { return edges_.size() * 8 + tree_.size() * 4; }

    [[nodiscard]] Bin of(double number) const {
        if (std::isnan(number)) return missing();
        if (exact_)
            return static_cast<Bin>(std::lower_bound(edges_.begin(), edges_.end(), number) -
                                    edges_.begin());
        const auto narrow = static_cast<float>(number);
        std::size_t node = 1;
        for (std::size_t level = 0; level < depth_; ++level)
            node += node + (narrow > tree_[node] ? 1 : 0);
        return static_cast<Bin>(node - (std::size_t{1} << depth_));
    }

    void find(const double* numbers, std::size_t rows, Bin* bins) const {
        if (!exact_)
            return encoding_kernels().find_bins({tree_.data(), depth_, missing()}, numbers, rows,
                                                bins);
        for (std::size_t row = 0; row < rows; ++row) bins[row] = of(numbers[row]);
    }

private:
    std::vector<double> edges_;
    bool exact_ = true;
    std::size_t depth_ = 0;
    std::vector<float> tree_;
};

} // namespace pydr::detail
