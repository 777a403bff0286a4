// The rows that an ensemble takes: a matrix, a sparse matrix, or columns of several kinds.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <variant>
#include <vector>

#include "column.hpp"
#include "sparse.hpp"

namespace pydr {

/// A view: the cells, and any list of columns, must outlive it.
class Table {
public:
    Table(const Matrix& matrix)
        : rows_(matrix.rows()), features_(matrix.features()), data_(matrix) {}
    Table(const SparseMatrix& matrix)
        : rows_(matrix.rows()), features_(matrix.features()), data_(matrix) {}

    Table(const Column* columns, std::size_t count)
        : rows_(count == 0 ? 0 : columns[0].rows()), features_(count), data_(columns) {
        for (std::size_t i = 0; i < count; ++i) {
            if (columns[i].rows() == rows_) continue;
            detail::fail("Column ", i + 1, " has ", columns[i].rows(), " rows, but the first has ",
                         rows_, ". Pass columns of one length.");
        }
    }

    Table(const std::vector<Column>& columns) : Table(columns.data(), columns.size()) {}

    /// The arguments of a Matrix.
    template <class T>
    Table(const std::vector<T>& values, std::size_t features) : Table(Matrix(values, features)) {}
    template <class T, class... Strides>
    Table(const T* data, std::size_t rows, std::size_t features, Strides... strides)
        : Table(Matrix(data, rows, features, strides...)) {}

    [[nodiscard]] std::size_t rows() const { return rows_; }
    [[nodiscard]] std::size_t features() const { return features_; }

    /// Null unless the table is one.
    [[nodiscard]] const Matrix* matrix() const { return std::get_if<Matrix>(&data_); }
    [[nodiscard]] const SparseMatrix* sparse() const { return std::get_if<SparseMatrix>(&data_); }

    /// Not for a sparse table.
    [[nodiscard]] Column column(std::size_t index) const {
        if (const Matrix* whole = matrix()) return Column(whole->column(index));
        return std::get<const Column*>(data_)[index];
    }

    [[nodiscard]] Kind kind(std::size_t index) const {
        const auto* columns = std::get_if<const Column*>(&data_);
        return columns != nullptr ? (*columns)[index].kind() : Kind::number;
    }

    /// Calls `visit(column, value)` for each of a row's numbers that is not 0.
    template <class Visit>
    void for_each_entry(std::size_t row, const Visit& visit) const {
        if (const SparseMatrix* entries = sparse()) return entries->for_each_entry(row, visit);
        for (std::size_t index = 0; index < features_; ++index) {
            const auto values = column(index).values();
            const double value = values ? (*values)(row, 0) : 0;
            if (value != 0) visit(index, value);
        }
    }

private:
    std::size_t rows_;
    std::size_t features_;
    std::variant<Matrix, SparseMatrix, const Column*> data_;
};

namespace detail {

using RowNumber = std::uint32_t;
using RowList = std::vector<RowNumber>;

/// Some of a table's rows: a stretch of it, or of a list of its rows.
struct RowSpan {
    std::size_t first;
    std::size_t count;
    const RowNumber* list = nullptr;

    std::size_t operator[](std::size_t i) const {
        return list != nullptr ? list[first + i] : first + i;
    }
    [[nodiscard]] RowSpan part(std::size_t start, std::size_t most) const {
        return {first + start, most < count - start ? most : count - start, list};
    }
};

inline RowSpan span_of(const RowList& rows) { return {0, rows.size(), rows.data()}; }

} // namespace detail
} // namespace pydr
