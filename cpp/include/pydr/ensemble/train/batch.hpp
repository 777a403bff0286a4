// A few rows on their way through the large views' full weights.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../encode/feature_block.hpp"
#include "weights.hpp"

namespace pydr::detail {

/// Some sources' values, row by row, since learning visits rows at random.
class ValueRows {
public:
    ValueRows(std::size_t sources, std::size_t rows)
        : width_(sources), values_(sources * rows), lines_(sources * group_rows) {}

    [[nodiscard]] std::size_t width() const { return width_; }
    Value* operator[](std::size_t row) { return values_.data() + row * width_; }
    const Value* operator[](std::size_t row) const { return values_.data() + row * width_; }

    /// Takes the block's rows.
    void fill(const FeatureBlock& features, const std::vector<Source>& sources) {
        for (std::size_t first = 0; first < features.rows(); first += group_rows) {
            const ScaleJob job = features.job(sources, group_rows, first, group_rows);
            encoding_kernels().write_values(job, lines_.data());
            for (std::size_t row = 0; row < job.rows; ++row) {
                Value* values = (*this)[first + row];
                for (std::size_t i = 0, width = width_; i < width; ++i)
                    values[i] = lines_[i * group_rows + row];
            }
        }
    }

private:
    std::size_t width_;
    Buffer<Value> values_;
    /// A group of rows, source by source.
    Buffer<Value> lines_;
};

/// Threads may work on different groups of rows in `load`, and on different views elsewhere.
class Batch {
public:
    static constexpr std::size_t max_rows = 256;

    Batch(const Views& views, const ValueRows& rows, std::size_t width, std::size_t capacity)
        : views_(views), rows_(rows), width_(width),
          stride_(round_up(std::min(capacity, max_rows), group_rows)),
          cells_(views.lookups() * stride_) {
        std::vector<std::uint32_t> places(rows.width());
        for (Channel& channel : views_.channels) {
            if (places[channel.source] == 0) {
                used_.push_back(channel.source);
                places[channel.source] = static_cast<std::uint32_t>(used_.size());
            }
            channel.source = places[channel.source] - 1;
        }
        values_ = Buffer<Value>((used_.size() + 1) * line_stride());
    }

    [[nodiscard]] std::size_t capacity() const { return stride_; }

    /// Takes the rows `numbers[first]` to `numbers[end - 1]`.
    void load(const RowNumber* numbers, std::size_t first, std::size_t end) {
        constexpr std::size_t together = 4;
        constexpr std::size_t ahead = 8;
        const std::size_t stride = line_stride();
        for (std::size_t place = first; place < end; place += together) {
            const Value* rows[together];
            for (std::size_t i = 0; i < together; ++i) {
                rows[i] = rows_[numbers[std::min(place + i, end - 1)]];
                const Value* later = rows_[numbers[std::min(place + i + ahead, end - 1)]];
                for (std::size_t next = 0; next < std::min<std::size_t>(rows_.width(), 256);
                     next += 16)
                    __builtin_prefetch(later + next);
            }
            Value* line = values_.data() + place;
            for (const std::uint32_t source : used_) {
                for (std::size_t i = 0; i < together; ++i) line[i] = rows[i][source];
                line += stride;
            }
        }
    }

    void find_cells(std::size_t view, std::size_t rows) {
        view_kernels().find_cells({views_[view], views_.size, values_.data(), line_stride(), rows,
                                   static_cast<std::uint32_t>(used_.size())},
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
            learning_kernels().add_weights(cells(view), weights.table(view), rows, sums);
        }
    }

private:
    [[nodiscard]] std::size_t line_stride() const { return stride_ | group_rows; }

    /// Its channels name places in `used_`.
    Views views_;
    const ValueRows& rows_;
    std::size_t width_;
    std::size_t stride_;
    std::vector<std::uint32_t> used_;
    Buffer<Value> values_;
    Buffer<Cell> cells_;
};

} // namespace pydr::detail
