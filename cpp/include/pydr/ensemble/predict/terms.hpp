// The parts of a row's logits that do not come from large views.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../encode/feature_block.hpp"
#include "small_views.hpp"
#include "votes.hpp"

namespace pydr::detail {

/// No weight is larger, so every sum of them is finite.
inline constexpr float max_term_weight = 1e12F;

/// A weight for each of a feature's bins and each output.
struct Effect {
    std::uint32_t feature = 0;
    /// `[bin * width + output]`.
    std::vector<float> weights;
};

/// A straight line in each of some sources.
struct LinearTerm {
    std::vector<Source> sources;
    /// `[source * width + output]`.
    std::vector<float> weights;
    /// One for each output, or none.
    std::vector<float> intercepts = {}; // NOLINT(readability-redundant-member-init)
};

/// A straight line in each column of a sparse table, which only a row's entries pay for.
struct SparseTerm {
    /// An entry is held to this many of its column's units, so that no one entry rules a row.
    static constexpr double reach = 8;

    [[nodiscard]] bool empty() const { return places.empty(); }

    [[nodiscard]] float input(std::size_t place, double value) const {
        return static_cast<float>(std::clamp(value * units[place], -reach, reach));
    }

    /// Calls `visit(column, place, input)` for each of a row's entries that has weights.
    template <class Visit>
    void for_each_input(const Table& table, std::size_t row, const Visit& visit) const {
        table.for_each_entry(row, [&](std::size_t column, double value) {
            if (places[column] == 0 || std::isnan(value)) return;
            const std::size_t place = places[column] - 1;
            visit(column, place, input(place, value));
        });
    }

    /// For each column, its place from 1, or 0 if it has no weights.
    std::vector<std::uint32_t> places;
    std::vector<double> units;
    /// `[place * width + output]`.
    std::vector<float> weights;
};

struct Terms {
    /// One output is the log odds of the second class. More are the logits of as many classes.
    [[nodiscard]] std::size_t width() const {
        return outputs <= 1 ? outputs : padded_width(outputs, 4, 16);
    }

    [[nodiscard]] std::size_t bytes() const {
        std::size_t floats = linear.weights.size() + sparse.weights.size() + sparse.places.size() +
                             2 * sparse.units.size();
        for (const Effect& effect : effects) floats += effect.weights.size();
        return 4 * floats + bytes_of(linear.sources) + small_views.bytes();
    }

    /// 0 if there are no terms.
    std::size_t outputs = 0;
    std::vector<Effect> effects;
    LinearTerm linear;
    SparseTerm sparse;
    SmallViews small_views;
};

/// Adds up terms for a block of rows. Each thread needs its own.
class TermAccumulator {
public:
    /// `run` is the most rows of one call to `add`.
    TermAccumulator(const Terms& terms, std::size_t capacity, std::size_t run)
        : terms_(terms), width_(terms.width()),
          float_stride_(round_up(run, group_rows) | group_rows),
          byte_stride_(round_up(run, byte_run) | byte_run),
          sums_((round_up(capacity, group_rows) + 1) * width_),
          floats_(terms.linear.sources.size() * float_stride_),
          bytes_(terms.small_views.count() == 0
                     ? 0
                     : line_of(terms.small_views.sources.size(), false) * byte_stride_),
          totals_(terms.small_views.outputs * byte_stride_) {}

    /// Sets the sums of the rows from `first` on to those of the rows that `features` holds. The
    /// first of those are `rows` of the table, and any others have no sparse entries.
    void add(const Table& table, RowSpan rows, const FeatureBlock& features, std::size_t first) {
        if (width_ == 0) return;
        float* sums = sums_.data() + first * width_;
        std::fill_n(sums, features.rows() * width_, 0.0F);
        for (const Effect& effect : terms_.effects) {
            encoding_kernels().add_effects(features.bins(effect.feature), features.rows(),
                                           effect.weights.data(), effect.weights.size() / width_,
                                           width_, sums);
        }
        if (!terms_.linear.sources.empty()) add_linear(features, sums);
        for (std::size_t i = 0; !terms_.sparse.empty() && i < rows.count; ++i)
            add_sparse(table, rows[i], sums + i * width_);
        if (terms_.small_views.count() > 0) add_small_views(features, sums);
    }

    [[nodiscard]] const float* sums(std::size_t row) const { return sums_.data() + row * width_; }

    // What the last `add` read.
    [[nodiscard]] const float* linear_inputs(std::size_t source) const {
        return floats_.data() + source * float_stride_;
    }
    [[nodiscard]] std::size_t linear_stride() const { return float_stride_; }
    [[nodiscard]] const std::int8_t* line(std::size_t number) const {
        return bytes_.data() + number * byte_stride_;
    }

private:
    void add_linear(const FeatureBlock& features, float* sums) {
        const LinearTerm& linear = terms_.linear;
        const std::size_t rows = features.rows();
        const std::size_t depth = linear.sources.size();
        for (std::size_t row = 0; !linear.intercepts.empty() && row < rows; ++row) {
            for (std::size_t i = 0; i < terms_.outputs; ++i)
                sums[row * width_ + i] += linear.intercepts[i];
        }
        encoding_kernels().write_floats(features.job(linear.sources, float_stride_),
                                        floats_.data());
        // Vectors run along the rows if there is one output, and otherwise along the outputs.
        arithmetic().add_product(
            width_ == 1 ? ProductJob{linear.weights.data(), 0, 1, floats_.data(), float_stride_,
                                     sums, 0, 1, depth, round_up(rows, 4)}
                        : ProductJob{floats_.data(), 1, float_stride_, linear.weights.data(),
                                     width_, sums, width_, rows, depth, width_});
    }

    void add_sparse(const Table& table, std::size_t row, float* sums) const {
        if (width_ == 1) return add_sparse_output(table, row, *sums);
        terms_.sparse.for_each_input(table, row, [&](std::size_t, std::size_t place, float input) {
            const float* weights = &terms_.sparse.weights[place * width_];
            for (std::size_t i = 0; i < width_; ++i) sums[i] += plain::product(input, weights[i]);
        });
    }

    /// Keeps the one sum in a register. An entry without a weight adds 0, since a branch on that
    /// could not be predicted.
    [[gnu::flatten]] void add_sparse_output(const Table& table, std::size_t row,
                                            float& total) const {
        const SparseTerm& sparse = terms_.sparse;
        if (sparse.units.empty()) return;
        float sum = total;
        table.for_each_entry(row, [&](std::size_t column, double value) {
            if (std::isnan(value)) return;
            const std::uint32_t has_weight = sparse.places[column] != 0 ? 1 : 0;
            const std::size_t place = sparse.places[column] - has_weight;
            sum += plain::product(sparse.input(place, value) * static_cast<float>(has_weight),
                                  sparse.weights[place]);
        });
        total = sum;
    }

    void add_small_views(const FeatureBlock& features, float* sums) {
        const SmallViews& views = terms_.small_views;
        const std::size_t rows = features.rows();
        encoding_kernels().write_bytes(features.job(views.sources, byte_stride_),
                                       bytes_.data() + byte_stride_);
        view_kernels().vote_small({views.channels.data(), views.count(), views.tables.data(),
                                   views.outputs, views.multipliers.data(), bytes_.data(),
                                   byte_stride_, rows, totals_.data()});
        const std::uint32_t blank = views.blank_total;
        const float logit_per_vote = views.logit_per_vote;
        for (std::size_t output = 0; output < views.outputs; ++output) {
            const std::uint32_t* totals = totals_.data() + output * byte_stride_;
            for (std::size_t row = 0; row < rows; ++row)
                sums[row * width_ + output] += plain::product(
                    static_cast<float>(static_cast<std::int32_t>(totals[row] - blank)),
                    logit_per_vote);
        }
    }

    const Terms& terms_;
    std::size_t width_;
    std::size_t float_stride_;
    std::size_t byte_stride_;
    /// With a spare row, since a vector may read past a narrow one.
    Buffer<float> sums_;
    Buffer<float> floats_;
    Buffer<std::int8_t> bytes_;
    Buffer<std::uint32_t> totals_;
};

} // namespace pydr::detail
