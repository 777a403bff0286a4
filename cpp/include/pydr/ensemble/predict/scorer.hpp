// Takes a block of rows through a predictor: columns, features, cells, weights, answers.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "../../learn/probabilities.hpp"
#include "predictor.hpp"
#include "vote_accumulator.hpp"

namespace pydr::detail {

/// Each thread needs its own. Once it is made, it allocates nothing for single rows.
class Scorer {
public:
    /// Enough rows to pay for fetching each large view's table, and few enough to stay in the
    /// second cache.
    static std::size_t block_rows(const Predictor& model, std::size_t rows, std::size_t threads) {
        const std::size_t row_bytes =
            VoteAccumulator::bytes_per_row(model.sources.size(), model.votes) +
            4 * model.fitted.width();
        const auto most = std::clamp<std::size_t>((512 << 10) / row_bytes, 128, 2048);
        // Equal blocks, and as many for each thread.
        const std::size_t equal =
            rows == 0 ? 1 : divide_up(rows, round_up(divide_up(rows, most), threads));
        return equal < rows ? round_up(equal, byte_run) : equal;
    }

    Scorer(const Predictor& model, std::size_t capacity)
        : model_(model), run_(std::min(capacity, run_rows(model))), features_(model.encoder, run_),
          fitted_(model.fitted, capacity, run_), updates_(model.updates, capacity, run_),
          logits_(logit_room(std::min(capacity, answer_rows(model)) * model.classes())) {
        if (model.views_vote)
            votes_.emplace(model.views, model.sources.size(), model.votes, capacity);
    }

    void score(const Table& table, RowSpan rows) {
        rows_ = rows.count;
        for (std::size_t first = 0; first < rows.count; first += run_) {
            const RowSpan run = rows.part(first, run_);
            features_.read(table, run, model_.plan);
            if (votes_) {
                encoding_kernels().write_values(features_.job(model_.sources, votes_->stride()),
                                                votes_->values() + first);
            }
            fitted_.add(table, run, features_, first);
            updates_.add(table, run, features_, first);
        }
        if (votes_) votes_->count_all(rows.count);
    }

    /// Writes `[row * classes + class]` for `count` of the rows last scored, in label order.
    void write_logits(std::size_t first, std::size_t count, double* logits) const {
        const std::size_t classes = model_.classes();
        const auto add = [&](double factor, std::size_t outputs, const auto* sums,
                             std::size_t width) {
            factor *= model_.inverse_temperature;
            for (std::size_t c = 0; c < classes; ++c) {
                const auto [output, share] = output_of(model_.slots[c], outputs);
                const double scale = share * factor;
                for (std::size_t row = 0; share != 0 && row < count; ++row)
                    logits[row * classes + c] += sums[row * width + output] * scale;
            }
        };
        for (std::size_t c = 0; c < classes; ++c) {
            const double bias = model_.biases[model_.slots[c]];
            for (std::size_t row = 0; row < count; ++row) logits[row * classes + c] = bias;
        }
        if (votes_)
            add(model_.votes.logit_per_vote(), classes + 1, votes_->totals(first), votes_->width());
        add(model_.fitted_share, model_.fitted.outputs, fitted_.sums(first), model_.fitted.width());
        add(1, model_.updates.outputs, updates_.sums(first), model_.updates.width());
    }

    /// Each row's class is the first of those with the largest logit.
    void write_classes(std::size_t* found) {
        const std::size_t classes = model_.classes();
        for_each_answer([&](std::size_t first, std::size_t count, const double* logits) {
            for (std::size_t row = first; row < first + count; ++row, logits += classes) {
                std::size_t best = 0;
                double top = logits[0];
                for (std::size_t c = 1; c < classes; ++c) {
                    best = logits[c] > top ? c : best;
                    top = std::max(top, logits[c]);
                }
                found[row] = best;
            }
        });
    }

    /// Each logit less the mean of its row's.
    void write_scores(double* scores) {
        const std::size_t classes = model_.classes();
        for_each_answer([&](std::size_t, std::size_t count, const double* logits) {
            for (std::size_t row = 0; row < count; ++row, logits += classes) {
                double mean = 0;
                for (std::size_t c = 0; c < classes; ++c) mean += logits[c];
                mean /= static_cast<double>(classes);
                for (std::size_t c = 0; c < classes; ++c) *scores++ = logits[c] - mean;
            }
        });
    }

    void write_probabilities(double* shares) {
        const std::size_t classes = model_.classes();
        for_each_answer([&](std::size_t first, std::size_t count, double* logits) {
            detail::write_probabilities(logits, count, classes, shares + first * classes);
        });
    }

    /// The output of some terms that speaks for a slot, and the share of it that the slot gets.
    static std::pair<std::size_t, double> output_of(std::size_t slot, std::size_t outputs) {
        if (outputs == 1) return {0, slot == 0 ? -0.5 : slot == 1 ? 0.5 : 0};
        return {slot, slot < outputs ? 1 : 0};
    }

    // For explanations, which score no more than `byte_run` rows at once.
    [[nodiscard]] const FeatureBlock& features() const { return features_; }
    [[nodiscard]] const TermAccumulator& fitted() const { return fitted_; }
    [[nodiscard]] const TermAccumulator& updates() const { return updates_; }
    [[nodiscard]] VoteAccumulator& votes() { return *votes_; }

private:
    /// As many as keep their features in the first cache.
    static std::size_t run_rows(const Predictor& model) {
        const std::size_t features = model.plan.numbers.size() + model.plan.binned.size();
        return byte_run * std::clamp<std::size_t>(64 / (features + 1), 1, 4);
    }

    static std::size_t answer_rows(const Predictor& model) {
        return divide_up(1024, model.classes());
    }

    template <class Answer>
    void for_each_answer(const Answer& answer) {
        const std::size_t step = answer_rows(model_);
        for (std::size_t first = 0; first < rows_; first += step) {
            const std::size_t count = std::min(step, rows_ - first);
            write_logits(first, count, logits_.data());
            answer(first, count, logits_.data());
        }
    }

    const Predictor& model_;
    std::size_t run_;
    std::size_t rows_ = 0;
    FeatureBlock features_;
    TermAccumulator fitted_;
    TermAccumulator updates_;
    std::optional<VoteAccumulator> votes_;
    Buffer<double> logits_;
};

} // namespace pydr::detail
