// A few rows on their way through the ensemble's full weights.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "../detail/buffer.hpp"
#include "examples.hpp"
#include "views.hpp"
#include "weights.hpp"

namespace pydr::detail {

/// Threads may work on different groups of rows in `load`, and on different views elsewhere.
class Batch {
public:
    static constexpr std::size_t max_rows = 256;

    Batch(const Views& views, std::size_t width, std::size_t capacity)
        : views_(views), width_(width), stride_(round_up(std::min(capacity, max_rows), group_rows)),
          values_(views, stride_), cells_(views.lookups() * stride_) {}

    [[nodiscard]] std::size_t capacity() const { return stride_; }
    [[nodiscard]] ValueBlock& values() { return values_; }

    /// Takes the matrix's rows `numbers[first]` to `numbers[end - 1]`.
    void load(const Matrix& rows, const RowNumber* numbers, std::size_t first, std::size_t end) {
        values_.fill(rows, first, end - first,
                     [numbers](std::size_t place) { return numbers[place]; });
    }

    void find_cells(std::size_t view, std::size_t rows) {
        kernel().find_cells(values_.job(views_.channels(view), rows),
                            cells_.data() + view * views_.levels() * stride_, stride_);
    }

    [[nodiscard]] CellJob cells(std::size_t view) const {
        return {cells_.data() + view * views_.levels() * stride_, views_.levels(), stride_, width_};
    }

    /// Writes each row's sums over the views from `first` to `end`.
    void score(const Weights& weights, std::size_t first, std::size_t end, std::size_t rows,
               Weight* sums) {
        std::fill_n(sums, rows * width_, 0);
        for (std::size_t view = first; view < end; ++view) {
            find_cells(view, rows);
            kernel().add_weights(cells(view), weights.table(view), rows, sums);
        }
    }

private:
    const Views& views_;
    std::size_t width_;
    std::size_t stride_;
    ValueBlock values_;
    Buffer<Cell> cells_;
};

/// Logits less the class `own`'s, since only differences survive a sum that wrapped.
inline void write_logits(const Weight* sums, std::size_t classes, std::size_t own, float* logits) {
    for (std::size_t i = 0; i < classes; ++i) {
        logits[i] = static_cast<float>(as_signed(sums[i] - sums[own])) * float{logit_per_weight};
    }
}

} // namespace pydr::detail
