// Takes a single row through a predictor. Its logits have the same bits as a Scorer's.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "../../kernels/row.hpp"
#include "../../learn/probabilities.hpp"
#include "scorer.hpp"

namespace pydr::detail {

/// One row of a table that is not sparse.
struct TableRow {
    [[nodiscard]] double number(std::size_t column) const {
        if (const Matrix* matrix = table.matrix()) return (*matrix)(row, column);
        const Column cells = table.column(column);
        return cells.texts() ? std::numeric_limits<double>::quiet_NaN() : (*cells.values())(row, 0);
    }
    [[nodiscard]] LevelKey key(std::size_t column) const {
        return key_of_text(CellTexts(table.column(column))[row]);
    }

    const Table& table;
    std::size_t row;
};

/// Each thread needs its own. Once it is made, it allocates nothing.
class RowScorer {
public:
    explicit RowScorer(const Predictor& model)
        : model_(&model), features_(model.encoder.features.size()),
          total_room_(round_up(std::max<std::size_t>(model.classes(), 2), 16)),
          value_room_(std::max({model.sources.size(), model.fitted.linear.sources.size(),
                                model.updates.linear.sources.size(),
                                model.fitted.small_views.sources.size()})),
          doubles_(features_ + logit_room(model.classes())),
          // The last part holds two bytes for each source, and 16 more.
          integers_(features_ + total_room_ + 2 * value_room_ + 8),
          sums_(std::max(model.fitted.width(), model.updates.width())) {}

    /// A row has `number(column)` and `key(column)`.
    template <class Row>
    void score(const Row& row) {
        const Predictor& model = *model_;
        read(row);
        for (std::size_t c = 0; c < model.classes(); ++c)
            logits()[c] = model.biases[model.slots[c]];
        if (model.views_vote) add_large_views();
        add_terms(model.fitted, model.fitted_share, row);
        add_terms(model.updates, 1, row);
    }

    // These answer for the row last scored, as a Scorer's do. The last spoils its logits.

    double* logits() { return numbers() + features_; }

    void write_classes(std::size_t* found) {
        *found = std::max_element(logits(), logits() + model_->classes()) - logits();
    }

    void write_scores(double* scores) { centre_logits(logits(), model_->classes(), scores); }

    void write_probabilities(double* shares) {
        detail::write_probabilities(logits(), 1, model_->classes(), shares);
    }

private:
    using Four = plain::Vector<float, 4>;

    double* numbers() { return doubles_.data(); }
    Bin* bins() { return reinterpret_cast<Bin*>(integers_.data()); }
    std::int32_t* totals() { return integers_.data() + features_; }
    Value* values() { return totals() + total_room_; }
    std::int8_t* bytes() { return reinterpret_cast<std::int8_t*>(values() + value_room_); }

    template <class Row>
    void read(const Row& row) {
        const Feature* features = model_->encoder.features.data();
        double* numbers = this->numbers();
        Bin* bins = this->bins();
        for (const std::uint32_t i : model_->plan.numbers) {
            const double number = row.number(features[i].column);
            const Reading part = features[i].reading;
            numbers[i] = part == Reading::number ? number : part_of_date(part, number);
        }
        for (const std::uint32_t i : model_->plan.binned) {
            const Feature& feature = features[i];
            if (!feature.has_levels()) {
                bins[i] = feature.bins.of(numbers[i]);
                continue;
            }
            bins[i] =
                feature.levels.find(feature.reading == Reading::level
                                        ? row.key(feature.column)
                                        : key_of_pair(bins[feature.first], bins[feature.second]));
        }
    }

    /// A curve's pieces lie in the lanes.
    static Value curve_value(const Source& source, float number) {
        using plain::larger, plain::load, plain::smaller;
        if (source.pieces == 1) {
            const float within = smaller(larger(number, source.knots[0]), source.knots[1]);
            return source.lowest +
                   static_cast<Value>((within - source.knots[0]) * source.slopes[0]);
        }
        plain::Values sum = {source.lowest};
#pragma GCC unroll 2
        for (std::size_t i = 0; i < Source::max_pieces; i += 4) {
            const auto start = load<Four>(source.knots + i);
            const Four within =
                smaller(larger(number - Four{}, start), load<Four>(source.knots + i + 1));
            sum += __builtin_convertvector((within - start) * load<Four>(source.slopes + i),
                                           plain::Values);
        }
        return sum[0] + sum[1] + sum[2] + sum[3];
    }

    static Value value_of(const Source& source, double raw, Bin bin) {
        if (source.form == Source::Form::table)
            return source.table[bin < source.table.size() ? bin : 0] * (1 << byte_shift);
        const auto number = static_cast<float>((raw - source.centre) * source.unit);
        if (std::isnan(number)) return source.missing;
        if (source.form == Source::Form::curve) return curve_value(source, number);
        if (source.form == Source::Form::rank)
            return source.lowest + static_cast<Value>(bin) * source.step;
        return plain::raw_value(Four{number})[0];
    }

    void write_values(const std::vector<Source>& sources, Value kept_bits = ~0) {
        const double* numbers = this->numbers();
        const Bin* bins = this->bins();
        Value* next = values();
        for (const Source& source : sources)
            *next++ = value_of(source, numbers[source.feature], bins[source.feature]) & kept_bits;
    }

    void add_large_views() {
        const Predictor& model = *model_;
        write_values(model.sources, ~channel_bits);
        std::fill_n(totals(), total_room_, 0);
        row_kernels().vote_large({model.views.channels.data(), model.views.count(),
                                  model.views.size, values(), model.votes.cell(0),
                                  model.votes.cell_bytes(), model.classes()},
                                 totals());
        add_logits(model.votes.logit_per_vote(), model.classes() + 1, totals());
    }

    template <class Row>
    void add_terms(const Terms& terms, double factor, const Row& row) {
        if (terms.outputs == 0) return;
        const std::size_t width = terms.width();
        write_values(terms.linear.sources);
        if (width == 1) sum_weights<float>(terms, 0);
        for (std::size_t first = 0; first + 4 <= width; first += 4) sum_weights<Four>(terms, first);
        const SparseTerm& sparse = terms.sparse;
        for (std::size_t column = 0; column < sparse.places.size(); ++column) {
            const double number = sparse.places[column] != 0 ? row.number(column) : 0;
            if (number == 0 || std::isnan(number)) continue;
            const std::size_t place = sparse.places[column] - 1;
            const float input = sparse.input(place, number);
            for (std::size_t i = 0; i < width; ++i)
                sums_[i] += plain::product(input, sparse.weights[place * width + i]);
        }
        if (terms.small_views.count() > 0) add_small_views(terms.small_views);
        add_logits(factor, terms.outputs, sums_.data());
    }

    /// Sets the sums of some outputs to those of the effects and the straight lines.
    template <class V>
    void sum_weights(const Terms& terms, std::size_t first) {
        const std::size_t width = terms.width();
        const Bin* bins = this->bins();
        V sum = {};
        for (const Effect& effect : terms.effects) {
            const std::size_t place = bins[effect.feature] * width;
            sum += plain::load<V>(
                &effect.weights[(place < effect.weights.size() ? place : 0) + first]);
        }
        const LinearTerm& linear = terms.linear;
        const Value* values = this->values();
        if (!linear.sources.empty() && !linear.intercepts.empty()) {
            float intercepts[4] = {};
            for (std::size_t i = first; i < std::min(first + 4, terms.outputs); ++i)
                intercepts[i - first] = linear.intercepts[i];
            sum += plain::load<V>(intercepts);
        }
        for (std::size_t i = 0, count = linear.sources.size(); i < count; ++i) {
            sum += plain::product(plain::load<V>(&linear.weights[i * width + first]),
                                  static_cast<float>(values[i]) * (1.0F / value_unit));
        }
        plain::store(&sums_[first], sum);
    }

    void add_small_views(const SmallViews& views) {
        write_values(views.sources);
        const std::size_t sources = views.sources.size();
        const Value* values = this->values();
        std::int8_t* bytes = this->bytes();
        for (std::size_t i = 0; i < sources; ++i) {
            const auto byte =
                static_cast<std::int8_t>(std::clamp(values[i] >> byte_shift, -128, 127));
            bytes[line_of(i, false)] = byte;
            bytes[line_of(i, true)] = static_cast<std::int8_t>(~byte);
        }
        std::fill_n(totals(), total_room_, 0);
        row_kernels().vote_small(views.row_job(bytes), totals());
        for (std::size_t i = 0; i < views.outputs; ++i)
            sums_[i] += plain::product(static_cast<float>(totals()[i]), views.logit_per_vote);
    }

    template <class T>
    void add_logits(double factor, std::size_t outputs, const T* sums) {
        factor *= model_->inverse_temperature;
        for (std::size_t c = 0; c < model_->classes(); ++c) {
            const auto [output, share] = Scorer::output_of(model_->slots[c], outputs);
            if (share != 0)
                logits()[c] += plain::product(static_cast<double>(sums[output]), share * factor);
        }
    }

    const Predictor* model_;
    std::size_t features_;
    std::size_t total_room_;
    std::size_t value_room_;
    /// The scratch lies in few blocks, since a call from Python makes it for a single row.
    std::vector<double> doubles_;
    std::vector<std::int32_t> integers_;
    std::vector<float> sums_;
};

} // namespace pydr::detail
