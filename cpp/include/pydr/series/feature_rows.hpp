// A matrix of 16-bit features or weights, and its exact products.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../detail/buffer.hpp"
#include "../kernels/series.hpp"

namespace pydr::detail {

/// Some neighbouring features.
struct FeatureRange {
    std::size_t first;
    std::size_t count;
};

class FeatureRows {
public:
    FeatureRows() = default;
    /// An odd number of cache lines in a row keeps rows from competing for places in the cache.
    FeatureRows(std::size_t rows, std::size_t features)
        : rows_(rows), features_(features), stride_(features | view_sets), values_(rows * stride_) {
    }

    [[nodiscard]] std::size_t rows() const { return rows_; }
    [[nodiscard]] std::size_t features() const { return features_; }
    [[nodiscard]] std::size_t stride() const { return stride_; }
    [[nodiscard]] std::size_t bytes() const { return values_.bytes(); }
    std::int16_t* operator[](std::size_t row) { return values_.data() + row * stride_; }
    const std::int16_t* operator[](std::size_t row) const { return values_.data() + row * stride_; }

private:
    std::size_t rows_ = 0;
    std::size_t features_ = 0;
    std::size_t stride_ = 0;
    Buffer<std::int16_t> values_;
};

} // namespace pydr::detail
