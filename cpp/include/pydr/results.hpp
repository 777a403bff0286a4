// What the classifiers return. Each result keeps the classes that it was computed with, so it
// stays readable while the model goes on learning.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "detail/buffer.hpp"
#include "labels.hpp"

namespace pydr {

/// A label for each row.
struct Predictions {
    Predictions(std::shared_ptr<const Classes> known, std::size_t rows)
        : classes(std::move(known)), columns(rows) {}

    [[nodiscard]] std::size_t size() const { return columns.size(); }
    const Label& operator[](std::size_t row) const { return classes->labels[columns[row]]; }

    std::shared_ptr<const Classes> classes;
    /// For each row, its label's place in `classes`.
    detail::Buffer<std::size_t> columns;
};

/// A number for each row and class.
struct Scores {
    Scores(std::shared_ptr<const Classes> known, std::size_t row_count)
        : classes(std::move(known)), rows(row_count), values(rows * classes->size()) {}

    double operator()(std::size_t row, std::size_t column) const {
        return values[row * classes->size() + column];
    }
    [[nodiscard]] double* row(std::size_t index) { return values.data() + index * classes->size(); }

    std::shared_ptr<const Classes> classes;
    std::size_t rows;
    detail::Buffer<double> values;
};

} // namespace pydr
