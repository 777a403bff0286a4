// A few rows on their way through the large views' full weights.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../encode/feature_block.hpp"
#include "weights.hpp"

namespace pydr::detail {

/// Where a batch gets some sources' values in any rows.
class ValueSupply {
public:
    virtual ~ValueSupply() = default;
    /// The number of sources.
    [[nodiscard]] virtual std::size_t width() const = 0;
    [[nodiscard]] virtual Value at(std::size_t row, std::uint32_t source) const = 0;
    /// Writes a line for each of `sources`, and may fill up its last group of rows. Threads that
    /// call it at once differ in their `share`.
    virtual void write_lines(RowSpan rows, const std::vector<std::uint32_t>& sources, Value* lines,
                             std::size_t stride, std::size_t share) const = 0;
};

/// Stores the values row by row, since learning visits rows at random.
class ValueRows final : public ValueSupply {
public:
    ValueRows(std::size_t sources, std::size_t rows)
        : width_(sources), values_(sources * rows), lines_(sources * group_rows) {}

    [[nodiscard]] std::size_t width() const override { return width_; }
    Value* operator[](std::size_t row) { return values_.data() + row * width_; }
    const Value* operator[](std::size_t row) const { return values_.data() + row * width_; }

    [[nodiscard]] Value at(std::size_t row, std::uint32_t source) const override {
        return (*this)[row][source];
    }

    /// Takes the block's rows as its own from `start` on.
    void fill(const FeatureBlock& features, const std::vector<Source>& sources,
              std::size_t start = 0) {
        for (std::size_t first = 0; first < features.rows(); first += group_rows) {
            const ScaleJob job = features.job(sources, group_rows, first, group_rows);
            encoding_kernels().write_values(job, lines_.data());
            for (std::size_t row = 0; row < job.rows; ++row) {
                Value* values = (*this)[start + first + row];
                for (std::size_t i = 0, width = width_; i < width; ++i)
                    values[i] = lines_[i * group_rows + row];
            }
        }
    }

    void write_lines(RowSpan rows, const std::vector<std::uint32_t>& sources, Value* lines,
                     std::size_t stride, std::size_t) const override {
        constexpr std::size_t together = 4;
        constexpr std::size_t rows_ahead = 8;
        constexpr std::size_t most_prefetched = 256;
        const std::size_t prefetched = std::min(width_, most_prefetched);
        for (std::size_t place = 0; place < rows.count; place += together) {
            const Value* some[together];
            for (std::size_t i = 0; i < together; ++i) {
                some[i] = (*this)[rows[std::min(place + i, rows.count - 1)]];
                const Value* later =
                    (*this)[rows[std::min(place + i + rows_ahead, rows.count - 1)]];
                for (std::size_t next = 0; next < prefetched; next += cache_line / sizeof(Value))
                    __builtin_prefetch(later + next);
            }
            Value* line = lines + place;
            for (const std::uint32_t source : sources) {
                for (std::size_t i = 0; i < together; ++i) line[i] = some[i][source];
                line += stride;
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

    Batch(const Views& views, const ValueSupply& rows, std::size_t width, std::size_t capacity)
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

    /// Takes the rows `numbers[first]` to `numbers[end - 1]`. Threads differ in their `share`.
    void load(const RowNumber* numbers, std::size_t first, std::size_t end, std::size_t share = 0) {
        rows_.write_lines({first, end - first, numbers}, used_, values_.data() + first,
                          line_stride(), share);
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
    const ValueSupply& rows_;
    std::size_t width_;
    std::size_t stride_;
    std::vector<std::uint32_t> used_;
    Buffer<Value> values_;
    Buffer<Cell> cells_;
};

} // namespace pydr::detail
