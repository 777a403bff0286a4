// A view of the caller's numbers: any arithmetic type, any strides, never copied.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <tuple>
#include <type_traits>
#include <vector>

#include "error.hpp"

namespace pydr {
namespace detail {

using ElementTypes =
    std::tuple<double, float, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t,
               std::uint32_t, std::int64_t, std::uint64_t, long double>;

/// T's place in ElementTypes. Matching by representation admits `long long`, `char` and `bool`.
template <class T, std::size_t Place = 0>
constexpr std::size_t element_type() {
    using Known = std::tuple_element_t<Place, ElementTypes>;
    if constexpr (sizeof(T) == sizeof(Known) && std::is_signed_v<T> == std::is_signed_v<Known> &&
                  std::is_integral_v<T> == std::is_integral_v<Known>) {
        return Place;
    } else {
        return element_type<T, Place + 1>();
    }
}

/// NumPy arrays need not be aligned.
template <class T>
T read_unaligned(const void* address) {
    T value;
    std::memcpy(&value, address, sizeof value);
    return value;
}

} // namespace detail

class Matrix {
public:
    /// Strides are in bytes, and may be zero or negative.
    template <class T>
    Matrix(const T* data, std::size_t rows, std::size_t features, std::ptrdiff_t row_stride,
           std::ptrdiff_t feature_stride)
        : data_(reinterpret_cast<const char*>(data)), rows_(rows), features_(features),
          row_stride_(row_stride), feature_stride_(feature_stride),
          type_(detail::element_type<T>()) {}

    /// Rows that follow one another in memory.
    template <class T>
    Matrix(const T* data, std::size_t rows, std::size_t features)
        : Matrix(data, rows, features, static_cast<std::ptrdiff_t>(features * sizeof(T)),
                 sizeof(T)) {}

    template <class T>
    Matrix(const std::vector<T>& values, std::size_t features)
        : Matrix(values.data(), features == 0 ? 0 : values.size() / features, features) {
        if (rows_ * features != values.size()) {
            detail::fail(values.size(), " values do not make whole rows of ", features,
                         " features. Pass the number of features in each row.");
        }
    }

    /// Columns that lie apart in memory, as a data frame keeps them. The list must outlive the
    /// view.
    template <class T>
    static Matrix of_columns(const std::vector<const void*>& columns, std::size_t rows) {
        Matrix matrix(static_cast<const T*>(nullptr), rows, columns.size(), sizeof(T), 0);
        matrix.columns_ = columns.data();
        return matrix;
    }

    [[nodiscard]] std::size_t rows() const { return rows_; }
    [[nodiscard]] std::size_t features() const { return features_; }
    [[nodiscard]] std::ptrdiff_t row_stride() const { return row_stride_; }
    [[nodiscard]] std::ptrdiff_t feature_stride() const { return feature_stride_; }

    [[nodiscard]] const char* address(std::size_t row, std::size_t feature) const {
        const char* column = columns_ != nullptr
                                 ? static_cast<const char*>(columns_[feature])
                                 : data_ + static_cast<std::ptrdiff_t>(feature) * feature_stride_;
        return column + static_cast<std::ptrdiff_t>(row) * row_stride_;
    }

    /// A view of one feature.
    [[nodiscard]] Matrix column(std::size_t feature) const {
        Matrix one = *this;
        one.data_ = address(0, feature);
        one.columns_ = nullptr;
        one.features_ = 1;
        return one;
    }

    /// Calls `visitor` with a zero of the element type.
    template <std::size_t Place = 0, class Visitor>
    auto visit(const Visitor& visitor) const {
        if constexpr (Place + 1 < std::tuple_size_v<detail::ElementTypes>) {
            if (type_ != Place) return visit<Place + 1>(visitor);
        }
        return visitor(std::tuple_element_t<Place, detail::ElementTypes>{});
    }

    [[nodiscard]] double operator()(std::size_t row, std::size_t feature) const {
        return visit([&](auto zero) {
            return static_cast<double>(
                detail::read_unaligned<decltype(zero)>(address(row, feature)));
        });
    }

private:
    const char* data_;
    const void* const* columns_ = nullptr;
    std::size_t rows_;
    std::size_t features_;
    std::ptrdiff_t row_stride_;
    std::ptrdiff_t feature_stride_;
    std::size_t type_;
};

} // namespace pydr
