// The method in its slow, obvious form, by which the library is judged.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <numeric>
#include <string>
#include <vector>

#include "support.hpp"

namespace tests {

/// The row's sets of largest features, each as a string of 0 and 1.
inline std::vector<std::string> naive_sets(const double* row, std::size_t features) {
    std::vector<std::size_t> order(features);
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
        return std::isnan(row[a]) ? !std::isnan(row[b]) : row[a] < row[b];
    });
    std::vector<std::string> sets;
    std::string set(features, '0');
    for (std::size_t place = features - 1; place > 0; --place) {
        set[order[place]] = '1';
        sets.push_back(set);
    }
    return sets;
}

class NaiveModel {
public:
    NaiveModel(const Sample& sample, std::size_t rows) {
        for (std::size_t row = 0; row < rows; ++row) {
            ++class_rows_[sample.labels[row]];
            for (const auto& set : sets(sample, row)) ++counts_[set][sample.labels[row]];
        }
    }

    std::vector<double> scores(const Sample& sample, pydr::Weighting weighting) {
        std::vector<double> all;
        for (std::size_t row = 0; row < sample.size(); ++row) {
            std::map<int, double> score;
            for (const auto& set : sets(sample, row)) {
                const auto& classes = counts_[set];
                for (const auto& [label, count] : classes) {
                    score[label] += weighting == pydr::Weighting::presence    ? 1
                                    : weighting != pydr::Weighting::exclusive ? count
                                    : classes.size() == 1                     ? 1
                                                                              : 0;
                }
            }
            for (const auto& [label, rows] : class_rows_) {
                all.push_back(score[label] / (weighting == pydr::Weighting::frequency ? rows : 1));
            }
        }
        return all;
    }

private:
    static std::vector<std::string> sets(const Sample& sample, std::size_t row) {
        return naive_sets(&sample.values[row * sample.features], sample.features);
    }

    std::map<std::string, std::map<int, int>> counts_;
    std::map<int, int> class_rows_;
};

} // namespace tests
