// Chooses a number's bins: equal shares of the rows, finer ones in the tails, and an edge wherever
// the class changes beyond doubt.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "../../detail/parallel.hpp"
#include "../encode/bins.hpp"

namespace pydr::detail {

/// A number that is not NaN, and its row's class.
struct ClassedNumber {
    double number;
    std::uint32_t class_index;
};

class EdgeFinder {
public:
    /// A cut is a place in `sorted`: its edge lies between that number and the one before.
    EdgeFinder(const std::vector<ClassedNumber>& sorted, std::size_t classes)
        : sorted_(sorted), classes_(classes) {
        for (std::size_t i = 1; i < sorted.size(); ++i) {
            if (sorted[i].number > sorted[i - 1].number) changes_.push_back(i);
        }
    }

    Bins operator()() {
        if (changes_.size() <= Bins::max_edges) return bins_at(changes_);
        cut_by_class();
        const std::size_t rows = sorted_.size();
        for (std::size_t tail = 2; tail < rows / 256; tail += divide_up(tail, 2)) {
            cut_near(tail);
            cut_near(rows - tail);
        }
        // A value that many rows share needs one bin, and leaves the rest to the others.
        const std::size_t room = Bins::max_edges - cuts_.size();
        const std::size_t most_weight = divide_up(rows, room);
        const auto weight = [&](std::size_t i) {
            return std::min(most_weight, changes_[i] - (i == 0 ? 0 : changes_[i - 1]));
        };
        std::size_t total = 1;
        for (std::size_t i = 0; i < changes_.size(); ++i) total += weight(i);
        for (std::size_t i = 0, passed = 0, made = 0; i < changes_.size(); ++i) {
            const std::size_t due = (passed += weight(i)) * (room + 1) / total;
            if (due > made) cuts_.push_back(changes_[i]);
            made = due;
        }
        std::sort(cuts_.begin(), cuts_.end());
        cuts_.erase(std::unique(cuts_.begin(), cuts_.end()), cuts_.end());
        return bins_at(cuts_);
    }

private:
    void cut_near(std::size_t place) {
        cuts_.push_back(*std::lower_bound(changes_.begin(), changes_.end() - 1, place));
    }

    /// As a decision tree on this column alone would, a level at a time. Chance seldom passes the
    /// test, so rows that later judge the model have not shaped it.
    void cut_by_class() {
        constexpr std::size_t most_cuts = 48;
        std::vector<std::pair<std::size_t, std::size_t>> stretches = {{0, sorted_.size()}};
        // The time grows with the tree's depth.
        std::size_t budget = 8 * sorted_.size();
        for (std::size_t next = 0; next < stretches.size() && cuts_.size() < most_cuts; ++next) {
            const auto [first, end] = stretches[next];
            if (end - first > budget) continue;
            budget -= end - first;
            const std::size_t cut = best_cut(first, end);
            if (cut == 0) continue;
            cuts_.push_back(cut);
            stretches.insert(stretches.end(), {{first, cut}, {cut, end}});
        }
    }

    /// By Gini's impurity, and 0 unless a G-test finds the two sides different.
    [[nodiscard]] std::size_t best_cut(std::size_t first, std::size_t end) const {
        std::vector<std::int64_t> all(classes_);
        for (std::size_t i = first; i < end; ++i) ++all[sorted_[i].class_index];
        std::vector<std::int64_t> left(classes_);
        std::int64_t left_squares = 0;
        std::int64_t right_squares = 0;
        for (const std::int64_t count : all) right_squares += count * count;
        std::size_t best = 0;
        double best_purity = 0;
        for (std::size_t cut = first + 1; cut < end; ++cut) {
            const std::size_t c = sorted_[cut - 1].class_index;
            right_squares -= 2 * (all[c] - left[c]) - 1;
            left_squares += 2 * left[c]++ + 1;
            const double purity =
                static_cast<double>(left_squares) / static_cast<double>(cut - first) +
                static_cast<double>(right_squares) / static_cast<double>(end - cut);
            if (purity > best_purity && sorted_[cut].number > sorted_[cut - 1].number) {
                best = cut;
                best_purity = purity;
            }
        }
        if (best == 0) return 0;
        const auto term = [](auto count) {
            return count > 0 ? static_cast<double>(count) * std::log(count) : 0;
        };
        std::fill(left.begin(), left.end(), 0);
        for (std::size_t i = first; i < best; ++i) ++left[sorted_[i].class_index];
        double evidence = term(end - first) - term(best - first) - term(end - best);
        for (std::size_t c = 0; c < classes_; ++c)
            evidence +=
                term(left[c]) + term(all[c] - left[c]) - term(all[c]) - (all[c] > 0 ? 1 : 0);
        return evidence > 3 + std::log(end - first) ? best : 0;
    }

    /// Floats serve if they part each cut's two numbers, or are far finer than its bins.
    [[nodiscard]] Bins bins_at(const std::vector<std::size_t>& cuts) const {
        constexpr double largest = std::numeric_limits<double>::max();
        std::vector<double> exact;
        for (const std::size_t cut : cuts) {
            const double low = std::max(sorted_[cut - 1].number, -largest);
            const double middle = low / 2 + sorted_[cut].number / 2;
            const double edge = low <= middle && middle < sorted_[cut].number ? middle : low;
            if (exact.empty() || edge > exact.back()) exact.push_back(edge);
        }
        std::vector<double> narrow;
        for (std::size_t i = 0; exact.size() == cuts.size() && i < cuts.size(); ++i) {
            const auto high = static_cast<float>(sorted_[cuts[i]].number);
            const auto low = static_cast<float>(sorted_[cuts[i] - 1].number);
            const float below_high = std::nextafter(high, -std::numeric_limits<float>::infinity());
            const float edge = std::max(low, std::min(static_cast<float>(exact[i]), below_high));
            const double two_bins =
                exact[std::min(i + 1, cuts.size() - 1)] - exact[i == 0 ? 0 : i - 1];
            const bool serves = low < high || 64.0 * (high - below_high) < two_bins;
            if (!serves || (i > 0 && edge <= narrow.back())) break;
            narrow.push_back(edge);
        }
        return narrow.size() == cuts.size() ? Bins(std::move(narrow), false)
                                            : Bins(std::move(exact), true);
    }

    const std::vector<ClassedNumber>& sorted_;
    std::size_t classes_;
    /// All the cuts that could be made, and those that have been.
    std::vector<std::size_t> changes_;
    std::vector<std::size_t> cuts_;
};

} // namespace pydr::detail
