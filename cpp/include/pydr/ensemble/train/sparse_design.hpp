// A sparse table as logistic regression sees it, with time and memory that follow its entries.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../../learn/logistic.hpp"
#include "../predict/terms.hpp"
#include "../study/sample.hpp"

namespace pydr::detail {

class SparseDesign final : public Design {
public:
    explicit SparseDesign(const Sample& sample) {
        choose_units(sample);
        for (const RowNumber row : sample.rows) {
            term.for_each_input(sample.table, row,
                                [&](std::size_t, std::size_t place, float input) {
                                    entries_.push_back({static_cast<std::uint32_t>(place), input});
                                });
            entries_.push_back({static_cast<std::uint32_t>(term.units.size()), 1});
            ends_.push_back(entries_.size());
        }
    }

    [[nodiscard]] std::size_t inputs() const override { return term.units.size() + 1; }

    void add_logits(const Grid& weights, Grid& logits) const override {
        const Grid by_input = weights.lines() > 1 ? weights.transposed() : Grid();
        std::vector<float> sums(std::max<std::size_t>(1, by_input.stride()));
        for (std::size_t row = 0, next = 0; row < ends_.size(); ++row) {
            std::fill(sums.begin(), sums.end(), 0.0F);
            for (; next < ends_[row]; ++next) {
                const auto [place, input] = entries_[next];
                add_times(sums.size() > 1 ? by_input[place] : weights[0] + place, input,
                          sums.size(), sums.data());
            }
            for (std::size_t output = 0; output < logits.lines(); ++output)
                logits[output][row] += sums[output];
        }
    }

    void add_slopes(const Grid& residuals, Grid& slopes) const override {
        const bool is_single = residuals.lines() == 1;
        const Grid by_row = is_single ? Grid() : residuals.transposed();
        Grid by_input(is_single ? 0 : inputs(), residuals.lines());
        for (std::size_t row = 0, next = 0; row < ends_.size(); ++row) {
            for (; next < ends_[row]; ++next) {
                const auto [place, input] = entries_[next];
                add_times(is_single ? residuals[0] + row : by_row[row], input,
                          is_single ? 1 : by_row.stride(),
                          is_single ? slopes[0] + place : by_input[place]);
            }
        }
        if (!is_single) slopes.add(by_input.transposed(), 1);
    }

    /// Without weights.
    SparseTerm term;

private:
    struct Entry {
        std::uint32_t place;
        float input;
    };

    static void add_times(const float* __restrict values, float factor, std::size_t count,
                          float* __restrict sums) {
        if (count == 1) {
            *sums += factor * *values;
            return;
        }
        for (std::size_t first = 0; first < count; first += group_rows) {
            for (std::size_t i = 0; i < group_rows; ++i)
                sums[first + i] += factor * values[first + i];
        }
    }

    /// Columns share a unit, which keeps what a weighting such as TF-IDF has done. Only one that is
    /// far from the others, as an amount among flags is, gets its own.
    void choose_units(const Sample& sample) {
        std::vector<double> logs;
        std::vector<double> counts;
        term.places.resize(sample.table.features());
        for (const RowNumber row : sample.rows) {
            sample.table.for_each_entry(row, [&](std::size_t column, double value) {
                if (!std::isnormal(value)) return;
                if (term.places[column] == 0) {
                    logs.push_back(0);
                    counts.push_back(0);
                    term.places[column] = static_cast<std::uint32_t>(logs.size());
                }
                logs[term.places[column] - 1] += std::log(std::abs(value));
                ++counts[term.places[column] - 1];
            });
        }
        for (std::size_t i = 0; i < logs.size(); ++i) logs[i] /= counts[i];
        std::vector<double> sorted = logs;
        std::sort(sorted.begin(), sorted.end());
        for (const double own : logs) {
            const double usual = sorted[sorted.size() / 2];
            term.units.push_back(std::exp(-std::clamp(usual, own - 0.5, own + 2)) / 2);
        }
    }

    std::vector<Entry> entries_;
    std::vector<std::size_t> ends_;
};

} // namespace pydr::detail
