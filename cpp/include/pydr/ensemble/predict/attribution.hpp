// Shares a row's score out among its columns.
//
// An effect or a line belongs to its column. In each view, a random row becomes this row one source
// at a time, and each source's column gets the change that it makes. The changes add up exactly.
// Views start from different rows and take their sources in different orders, so their sum
// estimates the Shapley values.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../../detail/random.hpp"
#include "../../kernels/learning.hpp"
#include "scorer.hpp"

namespace pydr::detail {

class Attribution {
public:
    static constexpr std::size_t block_rows = byte_run;

    Attribution(const Predictor& model, std::size_t capacity)
        : model_(model), scorer_(model, capacity) {}

    /// Calls `credit(row, column, points)` any number of times. Points are of the predicted class's
    /// score, which is its logit less the mean of all.
    template <class Credit>
    void operator()(const Table& table, RowSpan rows, const Credit& credit) {
        rows_ = rows.count;
        scorer_.score(table, rows);
        note_answers();
        const auto credit_feature = [&](std::size_t row, std::size_t index, double points) {
            const auto& features = model_.encoder.features;
            const Feature& feature = features[index];
            if (feature.reading != Reading::pair) return credit(row, feature.column, points);
            credit(row, feature.column, points / 2);
            credit(row, features[feature.second].column, points / 2);
        };
        for (const bool is_fitted : {true, false}) {
            terms_ = is_fitted ? &model_.fitted : &model_.updates;
            factor_ = model_.inverse_temperature * (is_fitted ? model_.fitted_share : 1);
            share_lines(is_fitted ? scorer_.fitted() : scorer_.updates(), credit_feature);
            for (std::size_t row = 0; !terms_->sparse.empty() && row < rows_; ++row) {
                terms_->sparse.for_each_input(
                    table, rows[row], [&](auto column, auto place, float input) {
                        credit(row, column,
                               input *
                                   score(row, &terms_->sparse.weights[place * terms_->width()]));
                    });
            }
            for (std::size_t view = 0; view < terms_->small_views.count(); ++view)
                share_small_view(view, credit_feature);
        }
        for (std::size_t view = 0; view < model_.voting_views(); ++view)
            share_large_view(view, credit_feature);
    }

    /// Of the last rows, as places in label order.
    std::size_t classes[block_rows] = {};
    /// Of those classes.
    double scores[block_rows] = {};
    double probabilities[block_rows] = {};

private:
    void note_answers() {
        std::vector<double> all(rows_ * model_.classes());
        scorer_.write_classes(classes);
        scorer_.write_scores(all.data());
        for (std::size_t row = 0; row < rows_; ++row)
            scores[row] = all[row * model_.classes() + classes[row]];
        scorer_.write_probabilities(all.data());
        for (std::size_t row = 0; row < rows_; ++row)
            probabilities[row] = all[row * model_.classes() + classes[row]];
    }

    /// What weights for each output of the present terms add to a row's score.
    [[nodiscard]] double score(std::size_t row, const float* weights) const {
        const auto [output, share] = Scorer::output_of(model_.slots[classes[row]], terms_->outputs);
        double sum = 0;
        for (std::size_t i = 0; terms_->outputs > 1 && i < terms_->outputs; ++i) sum += weights[i];
        return factor_ * ((share != 0 ? share * weights[output] : 0) -
                          sum / static_cast<double>(model_.classes()));
    }

    template <class Credit>
    void share_lines(const TermAccumulator& inputs, const Credit& credit) const {
        const std::size_t width = terms_->width();
        for (std::size_t row = 0; row < rows_; ++row) {
            for (const Effect& effect : terms_->effects) {
                const std::size_t place = scorer_.features().bins(effect.feature)[row] * width;
                credit(row, effect.feature,
                       score(row, &effect.weights[place < effect.weights.size() ? place : 0]));
            }
            const LinearTerm& linear = terms_->linear;
            for (std::size_t i = 0; i < linear.sources.size(); ++i) {
                credit(row, linear.sources[i].feature,
                       inputs.linear_inputs(i)[row] * score(row, &linear.weights[i * width]));
            }
        }
    }

    static Value random_value(const Source& source, std::size_t view, std::size_t number) {
        const auto deviation = static_cast<Value>(Random(view, number).bell() * source.spread);
        return (source.typical + deviation) & ~channel_bits;
    }

    /// `channels` starts as those of a random row. `rescore` sets `view_scores_` by them.
    template <class AnyChannel, class SourceOf, class Rescore, class Credit>
    void walk(const AnyChannel* actual, AnyChannel* channels, std::size_t size,
              const SourceOf& source_of, const Rescore& rescore, const Credit& credit) {
        rescore();
        for (std::size_t next = 0; next < size; ++next) {
            const Source* source = source_of(actual[next]);
            if (source == nullptr || source_of(channels[next]) != nullptr) continue;
            for (std::size_t i = next; i < size; ++i) {
                if (source_of(actual[i]) == source) channels[i] = actual[i];
            }
            double before[block_rows];
            std::copy_n(view_scores_, rows_, before);
            rescore();
            for (std::size_t row = 0; row < rows_; ++row)
                credit(row, source->feature, view_scores_[row] - before[row]);
        }
    }

    template <class Credit>
    void share_large_view(std::size_t view, const Credit& credit) {
        VoteAccumulator& votes = scorer_.votes();
        const Channel* actual = model_.views[view];
        Channel channels[max_view_size];
        for (std::size_t i = 0; i < model_.views.size; ++i) {
            const auto [source, flip, offset] = actual[i];
            channels[i] = {votes.zero_source(), 0,
                           (random_value(model_.sources[source], view, source) ^ flip) + offset};
        }
        const double logit_per_vote = model_.votes.logit_per_vote() * model_.inverse_temperature;
        const auto source_of = [&](const Channel& channel) {
            return channel.source == votes.zero_source() ? nullptr
                                                         : &model_.sources[channel.source];
        };
        const auto rescore = [&] {
            votes.count_one(view, channels);
            for (std::size_t row = 0; row < rows_; ++row) {
                const std::int32_t* totals = votes.totals(row);
                std::int32_t sum = 0;
                for (std::size_t i = 0; i < model_.classes(); ++i) sum += totals[i];
                const double mean = sum / static_cast<double>(model_.classes());
                view_scores_[row] = (totals[model_.slots[classes[row]]] - mean) * logit_per_vote;
            }
        };
        walk(actual, channels, model_.views.size, source_of, rescore, credit);
    }

    template <class Credit>
    void share_small_view(std::size_t view, const Credit& credit) {
        const SmallViews& views = terms_->small_views;
        const SmallChannel* actual = views[view];
        SmallChannel channels[small_view_size];
        const auto to_byte = [](int value) { return std::clamp(value, -128, 127); };
        for (std::size_t i = 0; i < small_view_size; ++i) {
            channels[i] = actual[i];
            if (actual[i].line == zero_line) continue;
            const std::size_t source = source_of(actual[i].line);
            const int byte =
                to_byte(random_value(views.sources[source], view, source) >> byte_shift);
            channels[i] = {zero_line, to_byte((is_negated(actual[i].line) ? ~byte : byte) +
                                              actual[i].offset())};
        }
        int all_outputs[small_view_cells] = {};
        for (std::size_t i = 0; views.outputs > 1 && i < views.outputs * small_view_cells; ++i)
            all_outputs[i % small_view_cells] += views.votes_of(view, 0)[i];
        const std::uint32_t multiplier = views.multipliers[view / views_per_multiplier];
        const double logit_per_vote = factor_ * views.logit_per_vote * multiplier;
        const double per_class = 1 / static_cast<double>(model_.classes());
        const auto source = [&](const SmallChannel& channel) {
            return channel.line == zero_line ? nullptr : &views.sources[source_of(channel.line)];
        };
        const auto rescore = [&] {
            const std::int8_t* lines[small_view_size];
            for (std::size_t i = 0; i < small_view_size; ++i)
                lines[i] = scorer_.fitted().line(channels[i].line);
            Order orders[block_rows];
            learning_kernels().find_orders(channels, lines, rows_, orders);
            for (std::size_t row = 0; row < rows_; ++row) {
                const auto [output, share] =
                    Scorer::output_of(model_.slots[classes[row]], views.outputs);
                const std::int8_t* votes = views.votes_of(view, share != 0 ? output : 0);
                int own = 0;
                int all = 0;
                for (const std::uint8_t set : order_sets.of[orders[row]]) {
                    own += votes[set];
                    all += all_outputs[set];
                }
                view_scores_[row] = (share * own - all * per_class) * logit_per_vote;
            }
        };
        walk(actual, channels, small_view_size, source, rescore, credit);
    }

    const Predictor& model_;
    Scorer scorer_;
    std::size_t rows_ = 0;
    const Terms* terms_ = nullptr;
    double factor_ = 1;
    double view_scores_[block_rows] = {};
};

} // namespace pydr::detail
