// Views of Python's tables, in the forms that pydr/_table.py describes.
#pragma once

#include <pybind11/pybind11.h>

#include <memory>
#include <optional>
#include <pydr/data/table.hpp>
#include <vector>

namespace pydr::python {

/// Keeps alive all that its columns point to. Make and destroy it with the GIL.
class ColumnViews {
public:
    Column view(const pybind11::handle& column);

private:
    template <class T>
    T& keep() {
        auto made = std::make_shared<T>();
        kept_.push_back(made);
        return *made;
    }

    Column view_objects(const pybind11::handle& objects);
    Column view_arrow(const pybind11::handle& source);
    Column view_coded(const pybind11::handle& codes, const pybind11::handle& levels);

    std::vector<std::shared_ptr<void>> kept_;
};

/// A view of a 2-D array, a list of columns or sparse rows.
class TableView {
public:
    explicit TableView(const pybind11::handle& rows) : table_(view(rows)) {}
    TableView(const TableView&) = delete;
    TableView& operator=(const TableView&) = delete;
    ~TableView() = default;

    const Table& operator*() const { return table_; }
    const Table* operator->() const { return &table_; }

private:
    Table view(const pybind11::handle& rows);

    pybind11::object held_;
    ColumnViews views_;
    std::vector<Column> columns_;
    Table table_;
};

} // namespace pydr::python
