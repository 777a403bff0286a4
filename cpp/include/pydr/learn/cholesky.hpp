// Solves symmetric positive definite systems.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

namespace pydr::detail {

class Cholesky {
public:
    /// Reads the upper triangle of `matrix[i * size + j]`.
    Cholesky(std::vector<double> matrix, std::size_t size)
        : size_(size), upper_(std::move(matrix)) {
        for (std::size_t i = 0; i < size; ++i) {
            double* row = &upper_[i * size];
            // Rounding can leave a nearly singular matrix a pivot below zero.
            const double least_pivot = 1e-12 * std::abs(row[i]) + 1e-100;
            for (std::size_t k = 0; k < i; ++k) {
                const double* earlier = &upper_[k * size];
                const double factor = earlier[i];
                for (std::size_t j = i; j < size; ++j) row[j] -= factor * earlier[j];
            }
            const double pivot = std::sqrt(std::max(row[i], least_pivot));
            for (std::size_t j = i + 1; j < size; ++j) row[j] /= pivot;
            row[i] = pivot;
        }
    }

    /// Replaces a right-hand side by the solution.
    void solve(double* values) const {
        for (std::size_t i = 0; i < size_; ++i) {
            const double* row = &upper_[i * size_];
            const double solved = values[i] /= row[i];
            for (std::size_t j = i + 1; j < size_; ++j) values[j] -= solved * row[j];
        }
        for (std::size_t i = size_; i-- > 0;) {
            const double* row = &upper_[i * size_];
            double rest = values[i];
            for (std::size_t j = i + 1; j < size_; ++j) rest -= row[j] * values[j];
            values[i] = rest / row[i];
        }
    }

private:
    std::size_t size_;
    std::vector<double> upper_;
};

} // namespace pydr::detail
