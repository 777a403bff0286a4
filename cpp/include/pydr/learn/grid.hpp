// A matrix of floats whose lines the vector kernels can read whole.
#pragma once

#include <algorithm>
#include <cstddef>

#include "../detail/buffer.hpp"
#include "../kernels/arithmetic.hpp"

namespace pydr::detail {

/// Lines start as zeros, and are padded to whole groups. Logits have a line for each output.
class Grid {
public:
    Grid() = default;
    Grid(std::size_t lines, std::size_t length)
        : lines_(lines), length_(length), stride_(round_up(length, group_rows)),
          values_(lines * stride_) {}

    Grid(const Grid& other) : Grid(other.lines_, other.length_) {
        std::copy_n(other.data(), size(), data());
    }
    Grid& operator=(const Grid& other) { return *this = Grid(other); }
    Grid(Grid&&) noexcept = default;
    Grid& operator=(Grid&&) noexcept = default;
    ~Grid() = default;

    [[nodiscard]] std::size_t lines() const { return lines_; }
    [[nodiscard]] std::size_t length() const { return length_; }
    [[nodiscard]] std::size_t stride() const { return stride_; }
    /// With the padding.
    [[nodiscard]] std::size_t size() const { return values_.size(); }
    [[nodiscard]] float* data() { return values_.data(); }
    [[nodiscard]] const float* data() const { return values_.data(); }
    float* operator[](std::size_t line) { return data() + line * stride_; }
    const float* operator[](std::size_t line) const { return data() + line * stride_; }

    void clear() { std::fill_n(data(), size(), 0.0F); }

    void scale(double factor) {
        float* values = data();
        for (std::size_t i = 0, end = size(); i < end; ++i) values[i] *= static_cast<float>(factor);
    }

    /// Adds a multiple of a grid of the same shape.
    void add(const Grid& other, double factor) {
        const auto narrow = static_cast<float>(factor);
        arithmetic().add_product({&narrow, 0, 0, other.data(), 0, data(), 0, 1, 1, size()});
    }

    [[nodiscard]] Grid transposed() const {
        Grid turned(length_, lines_);
        for (std::size_t first = 0; first < length_; first += group_rows) {
            for (std::size_t line = 0; line < lines_; ++line) {
                for (std::size_t i = first; i < std::min(first + group_rows, length_); ++i)
                    turned[i][line] = (*this)[line][i];
            }
        }
        return turned;
    }

private:
    std::size_t lines_ = 0;
    std::size_t length_ = 0;
    std::size_t stride_ = 0;
    Buffer<float> values_;
};

/// `sums += left × right`, for as many columns as `sums` has.
inline void add_product(const Grid& left, const Grid& right, Grid& sums) {
    // A slab of `right` this deep stays in the cache while every line of `left` meets it.
    constexpr std::size_t slab = 128;
    for (std::size_t first = 0; first < right.lines(); first += slab) {
        arithmetic().add_product({left.data() + first, left.stride(), 1, right[first],
                                  right.stride(), sums.data(), sums.stride(), sums.lines(),
                                  std::min(slab, right.lines() - first), sums.stride()});
    }
}

} // namespace pydr::detail
