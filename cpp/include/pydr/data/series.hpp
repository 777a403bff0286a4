// A view of the caller's series: any arithmetic type, any lengths, any strides.
#pragma once

#include <cmath>
#include <cstddef>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "../error.hpp"
#include "../limits.hpp"
#include "../matrix.hpp"

namespace pydr {

/// Each series is a Matrix with a row for each channel and a column for each sample. A value that
/// is not finite is missing, and a series ends with the last sample that any channel has.
class SeriesSet {
public:
    /// Threads call `series_at` at once.
    SeriesSet(std::size_t count, std::function<Matrix(std::size_t)> series_at)
        : count_(count), series_at_(std::move(series_at)) {}

    /// `data[(series * channels + channel) * length + sample]`.
    template <class T>
    SeriesSet(const T* data, std::size_t count, std::size_t channels, std::size_t length)
        : SeriesSet(count, [=](std::size_t i) {
              return Matrix(data + i * channels * length, channels, length);
          }) {}

    /// Each row is a series of one channel.
    SeriesSet(const Matrix& rows) : SeriesSet(rows.rows(), row_reader(rows)) {}

    template <class T>
    SeriesSet(const T* data, std::size_t count, std::size_t length)
        : SeriesSet(Matrix(data, count, length)) {}

    template <class T>
    SeriesSet(const std::vector<T>& values, std::size_t length)
        : SeriesSet(Matrix(values, length)) {}

    /// Series of any lengths, each channel after channel. The list must outlive the view.
    template <class T>
    SeriesSet(const std::vector<std::vector<T>>& list, std::size_t channels = 1)
        : SeriesSet(list.size(), [&list, channels](std::size_t i) {
              if (channels == 0 || list[i].size() % channels != 0) {
                  detail::fail("Series ", i, " has ", list[i].size(), " values, which do not make ",
                               channels, " channels of one length. Pad the shorter with NaN.");
              }
              return Matrix(list[i].data(), channels, list[i].size() / channels);
          }) {}

    [[nodiscard]] std::size_t size() const { return count_; }
    Matrix operator[](std::size_t index) const { return series_at_(index); }

private:
    static std::function<Matrix(std::size_t)> row_reader(const Matrix& rows) {
        if (rows.feature_stride() != 0 || rows.features() == 0) {
            return [rows](std::size_t i) {
                return rows.visit([&](auto zero) {
                    return Matrix(reinterpret_cast<const decltype(zero)*>(rows.address(i, 0)), 1,
                                  rows.features(), 0, rows.feature_stride());
                });
            };
        }
        // Columns that lie apart have no stride, so they are copied.
        auto copy = std::make_shared<std::vector<double>>(rows.rows() * rows.features());
        for (std::size_t i = 0; i < copy->size(); ++i)
            (*copy)[i] = rows(i / rows.features(), i % rows.features());
        return [copy, length = rows.features()](std::size_t i) {
            return Matrix(copy->data() + i * length, 1, length);
        };
    }

    std::size_t count_;
    std::function<Matrix(std::size_t)> series_at_;
};

namespace detail {

/// The samples up to the last that any channel has.
inline std::size_t series_length(const Matrix& series) {
    return series.visit([&](auto zero) {
        std::size_t length = 0;
        for (std::size_t channel = 0; channel < series.rows(); ++channel) {
            std::size_t end = series.features();
            while (end > length &&
                   !std::isfinite(static_cast<double>(
                       read_unaligned<decltype(zero)>(series.address(channel, end - 1))))) {
                --end;
            }
            length = end;
        }
        return length;
    });
}

/// Refuses a series that a model of `channels` cannot take. Errors call it by its `number`.
inline std::size_t checked_length(const Matrix& series, std::size_t channels, std::size_t shortest,
                                  std::size_t number) {
    if (series.rows() != channels) {
        fail("Series ", number, " has ", series.rows(),
             series.rows() == 1 ? " channel" : " channels", ", but the model takes ", channels,
             ". Pass each series as channels by time.");
    }
    const std::size_t length = series_length(series);
    if (length == 0) fail("Series ", number, " is empty: it has no finite value. Leave it out.");
    if (length < shortest) {
        fail("Series ", number, " is too short: its length is ", length, ", and the least is ",
             shortest, ". Leave it out, or check that time is the last axis.");
    }
    if (length > max_series_length) {
        fail("Series ", number, " has a length of ", length, ", past the limit of ",
             max_series_length, ". Cut it into pieces, or resample it.");
    }
    return length;
}

/// Checks each series, and numbers them from `first`. Returns the sum of the lengths.
inline std::size_t check_series(const SeriesSet& set, std::size_t channels,
                                std::size_t shortest = min_classified_length,
                                std::size_t first = 0) {
    std::size_t samples = 0;
    for (std::size_t i = 0; i < set.size(); ++i)
        samples += checked_length(set[i], channels, shortest, first + i);
    return samples;
}

} // namespace detail
} // namespace pydr
