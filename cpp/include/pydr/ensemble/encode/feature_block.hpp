// The features of a block of rows, read from any table into lines that the kernels take.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../../data/table.hpp"
#include "../../detail/buffer.hpp"
#include "../../kernels/reading.hpp"
#include "features.hpp"

namespace pydr::detail {

/// The features that have to be read, so that the others cost nothing.
struct ReadPlan {
    enum Need : std::uint8_t { nothing, number, bin };

    ReadPlan() = default;

    ReadPlan(const Encoder& encoder, std::vector<Need> needs) {
        for (std::size_t i = needs.size(); i-- > 0;) {
            const Feature& feature = encoder.features[i];
            if (needs[i] != nothing && feature.reading == Reading::pair)
                needs[feature.first] = needs[feature.second] = bin;
        }
        for (std::uint32_t i = 0; i < needs.size(); ++i) {
            const Feature& feature = encoder.features[i];
            if (needs[i] == nothing) continue;
            if (feature.has_levels() || needs[i] == bin) binned.push_back(i);
            if (feature.has_levels()) continue;
            numbers.push_back(i);
            columns.push_back(feature.column);
        }
    }

    static ReadPlan all(const Encoder& encoder, Need need = bin) {
        return {encoder, std::vector<Need>(encoder.features.size(), need)};
    }

    std::vector<std::uint32_t> numbers;
    /// Of those features.
    std::vector<std::uint32_t> columns;
    std::vector<std::uint32_t> binned;
};

class FeatureBlock {
public:
    FeatureBlock(const Encoder& encoder, std::size_t capacity)
        // An odd number of cache lines keeps lines from competing for one cache set.
        : encoder_(&encoder), stride_(round_up(capacity, group_rows) | group_rows),
          numbers_(encoder.features.size() * stride_), bins_(numbers_.size()) {}

    [[nodiscard]] std::size_t rows() const { return rows_; }
    [[nodiscard]] std::size_t stride() const { return stride_; }
    [[nodiscard]] double* numbers(std::size_t feature) {
        return numbers_.data() + feature * stride_;
    }
    [[nodiscard]] const double* numbers(std::size_t feature) const {
        return numbers_.data() + feature * stride_;
    }
    [[nodiscard]] Bin* bins(std::size_t feature) { return bins_.data() + feature * stride_; }
    [[nodiscard]] const Bin* bins(std::size_t feature) const {
        return bins_.data() + feature * stride_;
    }

    /// The table has the encoder's kinds.
    void read(const Table& table, RowSpan rows, const ReadPlan& plan) {
        rows_ = rows.count;
        if (const Matrix* matrix = table.matrix(); matrix != nullptr && lies_in_rows(*matrix)) {
            read_rows(*matrix, rows, plan);
        } else if (const SparseMatrix* sparse = table.sparse()) {
            read_entries(*sparse, rows, plan);
        } else {
            for (std::size_t i = 0; i < plan.numbers.size(); ++i)
                read_column(table.column(plan.columns[i]), rows, numbers(plan.numbers[i]));
        }
        for (const std::uint32_t index : plan.numbers) {
            const Reading part = encoder_->features[index].reading;
            double* line = numbers(index);
            for (std::size_t i = 0; part != Reading::number && i < rows_; ++i)
                line[i] = part_of_date(part, line[i]);
        }
        for (const std::uint32_t index : plan.binned) find_bins(table, rows, index);
    }

    /// Adds a row that the caller will fill, and returns its place.
    std::size_t add_row() { return rows_++; }

    /// For a feature whose number, or whose pair's levels, have been read.
    void find_bins(const Table& table, RowSpan rows, std::size_t index) {
        const Feature& feature = encoder_->features[index];
        Bin* found = bins(index);
        if (feature.reading == Reading::level) {
            read_levels(table.column(feature.column), rows, index);
        } else if (feature.reading == Reading::pair) {
            const Bin* first = bins(feature.first);
            const Bin* second = bins(feature.second);
            for (std::size_t i = 0; i < rows_; ++i)
                found[i] = feature.levels.find(key_of_pair(first[i], second[i]));
        } else {
            feature.bins.find(numbers(index), rows_, found);
        }
    }

    /// Of `count` rows from `first`, for results whose lines are `line_stride` apart.
    [[nodiscard]] ScaleJob job(const std::vector<Source>& sources, std::size_t line_stride,
                               std::size_t first = 0, std::size_t count = ~std::size_t{0}) const {
        return {sources.data(),       sources.size(), numbers_.data() + first,
                bins_.data() + first, stride_,        std::min(count, rows_ - first),
                line_stride};
    }

private:
    static bool lies_in_rows(const Matrix& matrix) {
        return std::abs(matrix.feature_stride()) < std::abs(matrix.row_stride()) &&
               matrix.feature_stride() != 0;
    }

    void read_rows(const Matrix& matrix, RowSpan rows, const ReadPlan& plan) {
        if (plan.numbers.empty()) return;
        constexpr std::size_t rows_ahead = 2 * tile_rows;
        for (std::size_t first = 0; first < rows.count; first += tile_rows) {
            const char* starts[tile_rows];
            for (std::size_t lane = 0; lane < tile_rows; ++lane) {
                starts[lane] = matrix.address(rows[std::min(first + lane, rows.count - 1)], 0);
                if (first + rows_ahead + lane >= rows.count) continue;
                prefetch_row(matrix, rows[first + rows_ahead + lane], plan.columns.front(),
                             plan.columns.back());
            }
            read_tile({starts, matrix.features(), plan.columns.data(), plan.numbers.data(),
                       plan.numbers.size(), numbers_.data() + first, stride_},
                      matrix);
        }
    }

    static void read_tile(const TileJob& job, const Matrix& matrix) {
        matrix.visit([&](auto zero) {
            using T = decltype(zero);
            const std::ptrdiff_t step = matrix.feature_stride();
            if (step == sizeof(T) && job.width >= tile_rows) {
                if constexpr (std::is_same_v<T, float>)
                    return reading_kernels().read_float_tile(job);
                if constexpr (std::is_same_v<T, double>)
                    return reading_kernels().read_double_tile(job);
            }
            for (std::size_t i = 0; i < job.count; ++i) {
                const std::ptrdiff_t offset = job.columns[i] * step;
                double tile[tile_rows];
#pragma GCC unroll 8
                for (std::size_t lane = 0; lane < tile_rows; ++lane)
                    tile[lane] = static_cast<double>(read_unaligned<T>(job.rows[lane] + offset));
                std::copy_n(tile, tile_rows, job.numbers + job.lines[i] * job.stride);
            }
        });
    }

    void read_entries(const SparseMatrix& matrix, RowSpan rows, const ReadPlan& plan) {
        for (const std::uint32_t index : plan.numbers) std::fill_n(numbers(index), rows.count, 0);
        if (plan.numbers.empty()) return;
        // Most entries are of no feature, which one bit shows.
        constexpr std::size_t bits = 4096;
        std::uint64_t wanted[bits / 64] = {};
        for (const std::uint32_t column : plan.columns)
            wanted[column % bits / 64] |= std::uint64_t{1} << column % 64;
        for (std::size_t i = 0; i < rows.count; ++i) {
            matrix.for_each_entry(rows[i], [&](std::size_t column, double value) {
                if ((wanted[column % bits / 64] >> column % 64 & 1) == 0) return;
                const auto found =
                    std::lower_bound(plan.columns.begin(), plan.columns.end(), column);
                if (found != plan.columns.end() && *found == column)
                    numbers(
                        plan.numbers[static_cast<std::size_t>(found - plan.columns.begin())])[i] =
                        value;
            });
        }
    }

    /// A column of texts can stand for numbers only by being all missing.
    static void read_column(const Column& column, RowSpan rows, double* line) {
        if (column.texts()) {
            std::fill_n(line, rows.count, std::numeric_limits<double>::quiet_NaN());
            return;
        }
        convert(*column.values(), rows, line);
    }

    static void convert(const Matrix& values, RowSpan rows, double* line) {
        values.visit([&](auto zero) {
            using T = decltype(zero);
            const char* start = values.address(rows.list != nullptr ? 0 : rows.first, 0);
            const std::ptrdiff_t step = values.row_stride();
            if (rows.list == nullptr && step == sizeof(T)) {
                // The processor follows a few streams by itself, but not one for each column.
                const std::size_t next_end = std::min(2 * rows.count, values.rows() - rows.first);
                for (std::size_t i = rows.count; i < next_end; i += cache_line / sizeof(T))
                    __builtin_prefetch(start + i * sizeof(T), 0, 2);
                if constexpr (std::is_same_v<T, float>)
                    return reading_kernels().widen(start, rows.count, line);
                for (std::size_t i = 0; i < rows.count; ++i)
                    line[i] = static_cast<double>(read_unaligned<T>(start + i * sizeof(T)));
                return;
            }
            for (std::size_t i = 0; i < rows.count; ++i) {
                const auto row = static_cast<std::ptrdiff_t>(rows.list != nullptr ? rows[i] : i);
                line[i] = static_cast<double>(read_unaligned<T>(start + row * step));
            }
        });
    }

    void read_levels(const Column& column, RowSpan rows, std::size_t index) {
        const LevelTable& levels = encoder_->features[index].levels;
        Bin* found = bins(index);
        if (column.texts() && column.values() && column.texts()->size() < column.rows())
            return read_codes(column, rows, index);
        CellTexts cells(column);
        for (std::size_t i = 0; i < rows.count; ++i)
            found[i] = levels.find(key_of_text(cells[rows[i]]));
    }

    /// Each code's text is looked up once.
    void read_codes(const Column& column, RowSpan rows, std::size_t index) {
        constexpr Bin not_yet = ~Bin{0};
        const LevelTable& levels = encoder_->features[index].levels;
        const Texts& texts = *column.texts();
        levels_of_codes_.resize(encoder_->features.size());
        std::vector<Bin>& known = levels_of_codes_[index];
        known.resize(texts.size() + 1, not_yet);
        double* codes = numbers(index);
        convert(*column.values(), rows, codes);
        const auto end = static_cast<double>(texts.size());
        Bin* found = bins(index);
        for (std::size_t i = 0; i < rows.count; ++i) {
            const auto code =
                static_cast<std::uint32_t>(codes[i] >= 0 && codes[i] < end ? codes[i] : end);
            if (known[code] == not_yet)
                known[code] =
                    levels.find(code < texts.size() ? key_of_text(texts[code]) : missing_key);
            found[i] = known[code];
        }
    }

    const Encoder* encoder_;
    std::size_t stride_;
    std::size_t rows_ = 0;
    Buffer<double> numbers_;
    Buffer<Bin> bins_;
    /// So a block that has read several rows at once serves that one table.
    std::vector<std::vector<Bin>> levels_of_codes_;
};

} // namespace pydr::detail
