// Takes a block of rows through a predictor: columns, features, cells, weights, answers.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <vector>

#include "../../kernels/answers.hpp"
#include "predictor.hpp"
#include "vote_accumulator.hpp"

namespace pydr::detail {

/// Writes each logit less the mean of all.
inline void centre_logits(const double* logits, std::size_t classes, double* scores) {
    const double mean =
        std::accumulate(logits, logits + classes, 0.0) / static_cast<double>(classes);
    for (std::size_t c = 0; c < classes; ++c) scores[c] = logits[c] - mean;
}

/// Each thread needs its own.
class Scorer {
public:
    /// The capacity that suits so many rows and threads.
    static std::size_t block_rows(const Predictor& model, std::size_t rows, std::size_t threads) {
        const std::size_t most = most_rows(model);
        // Equal blocks, and as many for each thread.
        const std::size_t equal =
            rows == 0 ? 1 : divide_up(rows, round_up(divide_up(rows, most), threads));
        return equal < rows ? round_up(equal, byte_run) : equal;
    }

    Scorer(const Predictor& model, std::size_t capacity)
        : model_(model), run_(std::min(capacity, run_rows(model))), features_(model.encoder, run_),
          fitted_(model.fitted, capacity, run_), updates_(model.updates, capacity, run_),
          scratch_(AnswerJob::scratch_for(model.classes())) {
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
    /// `first` is a multiple of `answer_lanes`.
    void write_logits(std::size_t first, std::size_t count, double* logits) {
        answer_kernels().write_logits(answer_job(first, count), logits);
    }

    /// Each row's class is the first of those with the largest logit.
    void write_classes(std::size_t* found) {
        answer_kernels().write_classes(answer_job(0, rows_), found);
    }

    void write_scores(double* scores) {
        const std::size_t classes = model_.classes();
        write_logits(0, rows_, scores);
        for (std::size_t row = 0; row < rows_; ++row)
            centre_logits(scores + row * classes, classes, scores + row * classes);
    }

    void write_probabilities(double* shares) {
        answer_kernels().write_probabilities(answer_job(0, rows_), shares);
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
    /// Enough to pay for fetching each large view's table, and few enough to stay in the second
    /// cache. With no table to fetch, more than a run would only cost memory.
    static std::size_t most_rows(const Predictor& model) {
        constexpr std::size_t block_bytes = 512 << 10;
        constexpr std::size_t least = 128;
        constexpr std::size_t most = 2048;
        if (!model.views_vote || VoteAccumulator::can_shuffle(model.views, model.votes))
            return run_rows(model);
        const std::size_t row_bytes =
            VoteAccumulator::bytes_per_row(model.sources.size(), model.votes) +
            sizeof(float) * model.fitted.width();
        return std::clamp(block_bytes / row_bytes, least, most);
    }

    /// Enough to spread the cost of each step's start, and few enough to keep their features
    /// cached.
    static std::size_t run_rows(const Predictor& model) {
        constexpr std::size_t few_lines = 16;
        constexpr std::size_t many_lines = 256;
        const std::size_t lines = model.plan.numbers.size() + model.plan.binned.size();
        return byte_run * (lines < few_lines ? 4 : lines < many_lines ? 2 : 1);
    }

    AnswerJob answer_job(std::size_t first, std::size_t count) {
        const auto part = [&](const Terms& terms, const TermAccumulator& sums, double share) {
            return LogitPart<float>{sums.sums(first), terms.width(), terms.outputs,
                                    share * model_.inverse_temperature};
        };
        LogitPart<std::int32_t> votes = {};
        if (votes_) {
            votes = {votes_->totals(first), votes_->width(), model_.classes(),
                     model_.votes.logit_per_vote() * model_.inverse_temperature};
        }
        return {
            count,
            model_.classes(),
            model_.slots.data(),
            model_.biases.data(),
            votes,
            {part(model_.fitted, fitted_, model_.fitted_share), part(model_.updates, updates_, 1)},
            scratch_.data()};
    }

    const Predictor& model_;
    std::size_t run_;
    std::size_t rows_ = 0;
    FeatureBlock features_;
    TermAccumulator fitted_;
    TermAccumulator updates_;
    std::optional<VoteAccumulator> votes_;
    Buffer<double> scratch_;
};

} // namespace pydr::detail
