// Between Python's arrays and the library's views and results.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <pydr/execution.hpp>
#include <pydr/matrix.hpp>
#include <pydr/results.hpp>
#include <string>
#include <utility>
#include <vector>

#include "gil.hpp"
#include "table.hpp"

namespace pydr::python {

namespace py = pybind11;

void bind_classifier(py::module_& module);
void bind_ensemble(py::module_& module);
void bind_table(py::module_& module);
void bind_series(py::module_& module);
void bind_encoding(py::module_& module);

/// Calls `visitor` with a zero of the array's element type.
template <std::size_t Place = 0, class Visitor>
Matrix visit_dtype(const py::dtype& dtype, const Visitor& visitor) {
    if constexpr (Place == std::tuple_size_v<detail::ElementTypes>) {
        throw py::type_error("Expected integers or floats in this machine's byte order.");
    } else {
        using T = std::tuple_element_t<Place, detail::ElementTypes>;
        const char kind = std::is_floating_point_v<T> ? 'f' : std::is_signed_v<T> ? 'i' : 'u';
        if (dtype.kind() == kind && dtype.itemsize() == sizeof(T) && dtype.byteorder() != '>') {
            return visitor(T{});
        }
        return visit_dtype<Place + 1>(dtype, visitor);
    }
}

/// A view of a 2-D array, or of a tuple of contiguous columns of one type, while that lives.
class Rows {
public:
    explicit Rows(const py::handle& rows)
        : matrix_(py::isinstance<py::tuple>(rows) ? view_columns(rows) : view_array(rows)) {}
    Rows(const Rows&) = delete;
    Rows& operator=(const Rows&) = delete;
    ~Rows() = default;

    const Matrix& operator*() const { return matrix_; }
    const Matrix* operator->() const { return &matrix_; }

private:
    static py::array as_array(const py::handle& object, py::ssize_t dimensions) {
        if (py::isinstance<py::array>(object)) {
            auto array = py::reinterpret_borrow<py::array>(object);
            if (array.ndim() == dimensions) return array;
        }
        throw py::type_error("Expected a 2-D array, or a tuple of 1-D arrays.");
    }

    static Matrix view_array(const py::handle& rows) {
        const py::array array = as_array(rows, 2);
        return visit_dtype(array.dtype(), [&](auto zero) {
            return Matrix(static_cast<const decltype(zero)*>(array.data()), array.shape(0),
                          array.shape(1), array.strides(0), array.strides(1));
        });
    }

    Matrix view_columns(const py::handle& rows) {
        const auto columns = py::reinterpret_borrow<py::tuple>(rows);
        const py::array first = as_array(columns[0], 1);
        for (const py::handle item : columns) {
            const py::array column = as_array(item, 1);
            if (column.size() != first.size() || !column.dtype().equal(first.dtype()) ||
                (column.flags() & py::array::c_style) == 0) {
                throw py::type_error("Expected contiguous columns of one type and length.");
            }
            columns_.push_back(column.data());
        }
        return visit_dtype(first.dtype(), [&](auto zero) {
            return Matrix::of_columns<decltype(zero)>(columns_, first.size());
        });
    }

    std::vector<const void*> columns_;
    Matrix matrix_;
};

/// An array that takes over a buffer.
template <class Element, class T>
py::array to_array(detail::Buffer<T> buffer, const std::vector<std::size_t>& shape) {
    static_assert(sizeof(Element) == sizeof(T));
    const auto* data = reinterpret_cast<const Element*>(buffer.data());
    // Copying a little is quicker than making an owner.
    if (constexpr std::size_t little = 4096; buffer.bytes() <= little) {
        py::array_t<Element> copy(shape);
        std::copy_n(data, buffer.size(), copy.mutable_data());
        return std::move(copy);
    }
    auto owned = std::make_unique<detail::Buffer<T>>(std::move(buffer));
    const py::capsule owner(owned.get(),
                            [](void* held) { delete static_cast<detail::Buffer<T>*>(held); });
    static_cast<void>(owned.release());
    return py::array_t<Element>(shape, data, owner);
}

inline py::bytes to_bytes(const std::string& bytes) {
    py::bytes copy(nullptr, bytes.size());
    char* target = PyBytes_AsString(copy.ptr());
    released(1, [&](const Execution& execution) {
        detail::for_each_piece(bytes.size(), execution, [&](std::size_t first, std::size_t count) {
            bytes.copy(target + first, count, first);
        });
    });
    return copy;
}

inline py::object to_python(const std::shared_ptr<const Classes>& classes) {
    return py::cast(std::const_pointer_cast<Classes>(classes));
}

inline py::tuple to_python(Predictions predictions) {
    const std::size_t rows = predictions.size();
    return py::make_tuple(to_python(predictions.classes),
                          to_array<py::ssize_t>(std::move(predictions.columns), {rows}));
}

inline py::array to_python(Scores scores) {
    return to_array<double>(std::move(scores.values), {scores.rows, scores.classes->size()});
}

/// Wraps a method that takes rows and an Execution, and returns Predictions or Scores.
template <class Model, class Result, class AnyRows>
auto query(Result (Model::*method)(const AnyRows&, const Execution&) const) {
    return [method](const Model& model, const py::handle& array, std::size_t threads) {
        const std::conditional_t<std::is_same_v<AnyRows, Table>, TableView, Rows> rows(array);
        return to_python(released(threads, [&](const Execution& execution) {
            return (model.*method)(*rows, execution);
        }));
    };
}

} // namespace pydr::python
