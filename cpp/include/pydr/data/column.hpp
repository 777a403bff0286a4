// A view of one column of the caller's table: numbers, dates or texts, never copied.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "../matrix.hpp"

namespace pydr {

/// What a model takes a column for.
enum class Kind : std::uint8_t { number, category, date };

inline const char* to_string(Kind kind) {
    return kind == Kind::number ? "number" : kind == Kind::date ? "date" : "category";
}

/// UTF-8 cells, any of which may be missing.
class Texts {
public:
    using Cell = std::optional<std::string_view>;

    /// Of `std::string`, `std::string_view` or `const char*`. A null pointer is a missing cell.
    template <class T>
    Texts(const T* cells, std::size_t count)
        : cells_(static_cast<const void*>(cells)), count_(count), get_(listed<T>) {}

    /// As Arrow lays them out: cell i is the bytes from `offsets[i]` to `offsets[i + 1]`. Unless
    /// `present` is null, its bit `first_bit + i` says whether there is one.
    template <class Offset>
    Texts(const Offset* offsets, const char* bytes, std::size_t count,
          const std::uint8_t* present = nullptr, std::size_t first_bit = 0)
        : cells_(offsets), count_(count), get_(packed<Offset>), bytes_(bytes), present_(present),
          first_bit_(first_bit) {}

    /// In any other layout: cell i is `Read(*source, i)`.
    template <auto Read, class Source>
    static Texts read_by(const Source* source, std::size_t count) {
        return Texts(source, count, [](const Texts& texts, std::size_t i) -> Cell {
            return Read(*static_cast<const Source*>(texts.cells_), i);
        });
    }

    [[nodiscard]] std::size_t size() const { return count_; }
    Cell operator[](std::size_t i) const { return get_(*this, i); }

private:
    Texts(const void* cells, std::size_t count, Cell (*get)(const Texts&, std::size_t))
        : cells_(cells), count_(count), get_(get) {}

    template <class T>
    static Cell listed(const Texts& texts, std::size_t i) {
        const T& cell = static_cast<const T*>(texts.cells_)[i];
        if constexpr (std::is_pointer_v<T>) {
            return cell != nullptr ? Cell(cell) : Cell();
        } else {
            return cell.data() != nullptr ? Cell(cell) : Cell();
        }
    }

    template <class Offset>
    static Cell packed(const Texts& texts, std::size_t i) {
        const std::size_t bit = texts.first_bit_ + i;
        if (texts.present_ != nullptr && (texts.present_[bit / 8] >> (bit % 8) & 1) == 0) return {};
        const Offset* offsets = static_cast<const Offset*>(texts.cells_) + i;
        return std::string_view(texts.bytes_ + offsets[0],
                                static_cast<std::size_t>(offsets[1] - offsets[0]));
    }

    const void* cells_;
    std::size_t count_;
    Cell (*get_)(const Texts&, std::size_t);
    const char* bytes_ = nullptr;
    const std::uint8_t* present_ = nullptr;
    std::size_t first_bit_ = 0;
};

class Column {
public:
    /// NaN is a missing number or date. `values` has one feature. Dates are seconds since 1970.
    /// Numbers of a category are the levels that their decimal texts would be.
    explicit Column(const Matrix& values, Kind kind = Kind::number)
        : kind_(kind), values_(values) {}

    Column(const Texts& texts) : kind_(Kind::category), texts_(texts) {}

    /// Each code is a place among `levels`. Any other code is a missing cell.
    Column(const Matrix& codes, const Texts& levels)
        : kind_(Kind::category), values_(codes), texts_(levels) {}

    /// Numbers or texts.
    template <class T>
    Column(const T* cells, std::size_t rows) : Column(of(cells, rows)) {}

    template <class T>
    Column(const std::vector<T>& cells) : Column(cells.data(), cells.size()) {}

    template <class T>
    static Column dates(const T* seconds, std::size_t rows) {
        return Column(Matrix(seconds, rows, 1), Kind::date);
    }

    [[nodiscard]] Kind kind() const { return kind_; }
    [[nodiscard]] std::size_t rows() const { return values_ ? values_->rows() : texts_->size(); }
    /// The numbers, dates or codes.
    [[nodiscard]] const std::optional<Matrix>& values() const { return values_; }
    /// The cells, or the levels of the codes.
    [[nodiscard]] const std::optional<Texts>& texts() const { return texts_; }

private:
    template <class T>
    static Column of(const T* cells, std::size_t rows) {
        if constexpr (std::is_arithmetic_v<T>) {
            return Column(Matrix(cells, rows, 1));
        } else {
            return Texts(cells, rows);
        }
    }

    Kind kind_;
    std::optional<Matrix> values_;
    std::optional<Texts> texts_;
};

} // namespace pydr
