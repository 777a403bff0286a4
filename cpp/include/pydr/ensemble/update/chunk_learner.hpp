// Takes one step on a chunk of rows, for every weight that can still learn.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <vector>

#include "../predict/scorer.hpp"
#include "../train/descent.hpp"
#include "../train/labelled_batch.hpp"
#include "../train/rounding.hpp"
#include "mixed_entries.hpp"
#include "review_notes.hpp"
#include "row_descent.hpp"
#include "term_descent.hpp"

namespace pydr::detail {

/// The state's update terms are open, and its classes and views stay as they are meanwhile.
class ChunkLearner {
public:
    /// `rows` is about how many it will learn in all.
    ChunkLearner(EnsembleState& state, std::size_t capacity, std::size_t rows,
                 const Execution& execution)
        : features(state.predictor.encoder, capacity), truth(state.predictor.classes(), capacity),
          state_(state), model_(state.predictor), classes_(model_.classes()),
          threads_{execution.threads}, plan_(model_.full_plan()),
          fitted_(model_.fitted, capacity, capacity), updates_(model_.updates, capacity, capacity),
          values_(model_.sources.size(), capacity), offsets_(capacity * classes_),
          logits_(capacity * classes_), residuals_(capacity * model_.updates.width()),
          shares_(classes_), order_(capacity), row_descent_(model_, state.learner->weights),
          notes_(state.learner->review, classes_), term_descent_(state), shape_(shape_of(state)) {
        if (capacity == 1) return;
        descent_.emplace(model_.views, state.learner->weights,
                         Examples{values_, truth, offsets_.data(), classes_}, capacity, rows,
                         threads_);
    }

    ChunkLearner(const ChunkLearner&) = delete;
    ChunkLearner& operator=(const ChunkLearner&) = delete;

    /// However learning ends, the votes must agree with the weights.
    ~ChunkLearner() {
        if (needs_rounding_)
            round_all(state_.learner->weights, model_.votes, room_to_grow, threads_.threads);
    }

    /// Whether a learner of single rows can go on with this state, which may have changed.
    [[nodiscard]] bool suits(const EnsembleState& state) const {
        return &state == &state_ && shape_of(state) == shape_;
    }

    /// Starts a chunk with these rows.
    void read(const LabelledBatch& batch, RowSpan rows) {
        features.read(batch.table, rows, plan_);
        for (std::size_t i = 0; i < rows.count; ++i) {
            truth.class_of_row[i] = batch.slot(rows[i]);
            truth.weights[i] = batch.relative_weight(rows[i], state_.learner->mean_weight);
        }
        table_ = &batch.table;
        rows_ = rows;
        entries_.reset();
    }

    /// Adds a row drawn from a class's summary, of that class.
    void add_drawn_row(std::size_t slot, Random& random) {
        const std::size_t row = features.add_row();
        state_.learner->summaries.draw(model_.encoder, slot, random, features, row);
        truth.class_of_row[row] = static_cast<std::uint32_t>(slot);
        truth.weights[row] = 1;
        const auto& bags = state_.learner->summaries.bags;
        if (bags.empty()) return;
        if (!entries_) entries_.emplace(*table_, rows_);
        entries_->add_drawn_row(slot < bags.size() ? &bags[slot] : nullptr, random);
    }

    /// Scores the chunk, all but its large views. `shifts`, if any, add to the slots' logits.
    void prepare(const std::vector<double>& shifts = {}) {
        if (entries_)
            entries_->write_rare_features(model_.encoder, state_.learner->summaries.frames,
                                          features);
        for (const std::uint32_t index : plan_.binned) {
            if (features.rows() > rows_.count &&
                model_.encoder.features[index].reading != Reading::level)
                features.find_bins(*table_, rows_, index);
        }
        fitted_.add(entry_table(), entry_rows(), features, 0);
        updates_.add(entry_table(), entry_rows(), features, 0);
        values_.fill(features, model_.sources);
        biases_.resize(classes_);
        for (std::size_t slot = 0; slot < classes_; ++slot)
            biases_[slot] = model_.biases[slot] - state_.learner->history[slot].log_weight +
                            (shifts.empty() ? 0 : shifts[slot]);
        for (std::size_t row = 0; row < features.rows(); ++row) {
            for (std::size_t slot = 0; slot < classes_; ++slot) {
                offsets_[row * classes_ + slot] =
                    static_cast<float>(biases_[slot] + model_.fitted_share * fitted(row, slot) +
                                       updates_.sums(row)[slot]);
            }
        }
        if (!descent_) score_row(0);
    }

    /// Before `learn`, adds the chunk's rows to the sums for the next review.
    void note_for_review(Random& random) {
        for (std::size_t row = 0; row < features.rows(); ++row) {
            if (descent_) score_row(row);
            find_shares(row);
            const std::size_t own = truth.class_of_row[row];
            if (shares_[own] > 1 - settings::least_noted_residual) continue;
            const std::size_t lines = model_.updates.linear.sources.size();
            for (std::size_t i = 0; i < std::min(lines, notes_.inputs.size()); ++i)
                notes_.inputs[i] = updates_.linear_inputs(i)[row];
            notes_.add(
                shares_.data(), own, truth.weights[row],
                [&](std::size_t slot, float* logits) { write_part_logits(row, slot, logits); },
                random);
        }
    }

    /// Gives each drawn row a class by the model's probabilities, times each class's `odds`, with
    /// some trust in the class that it was drawn from.
    void label_drawn_rows(const std::vector<double>& odds, Random& random) {
        const double own_odds = settings::odds_of_drawn_class;
        if (!descent_) return;
        std::iota(order_.begin(), order_.end(), 0);
        run(features.rows(), 0, 0);
        for (std::size_t row = rows_.count; row < features.rows(); ++row) {
            find_shares(row);
            shares_[truth.class_of_row[row]] *= own_odds;
            double total = 0;
            for (std::size_t slot = 0; slot < classes_; ++slot)
                shares_[slot] = total += shares_[slot] * odds[slot];
            const auto drawn = std::lower_bound(
                shares_.begin(), shares_.begin() + static_cast<std::ptrdiff_t>(classes_) - 1,
                random.uniform() * total);
            if (total > 0)
                truth.class_of_row[row] = static_cast<std::uint32_t>(drawn - shares_.begin());
        }
    }

    /// After the drawn rows are labelled, that of a row's class.
    double own_probability(std::size_t row) {
        find_shares(row);
        return shares_[truth.class_of_row[row]];
    }

    /// `step` is the large views'.
    void learn(double step, TermPace pace, std::uint64_t rows_seen, Random& random) {
        learn_views(step, rows_seen, random);
        const std::size_t width = model_.updates.width();
        for (std::size_t row = 0; row < features.rows(); ++row) {
            find_shares(row);
            for (std::size_t slot = 0; slot < classes_; ++slot)
                residuals_[row * width + slot] =
                    truth.weights[row] *
                    static_cast<float>((slot == truth.class_of_row[row] ? 1 : 0) - shares_[slot]);
        }
        term_descent_(entry_table(), entry_rows(), features, updates_, residuals_.data(), pace);
    }

    /// After `learn`, lets the predictor's two factors follow a row, which was scored before it was
    /// learnt. Returns the row's loss.
    double recalibrate(std::size_t row) {
        LearningState& learner = *state_.learner;
        refit_share(row);
        double& factor = model_.inverse_temperature;
        find_shares(row, factor);
        const double change = newton_step(
            row, learner.temperature_evidence,
            settings::first_evidence_of_temperature / (factor * factor),
            [&](std::size_t slot) { return logits_[row * classes_ + slot] - biases_[slot]; });
        const double most = settings::most_change_of_temperature * factor;
        // Rows that come a second time look easier than they are, so they must not sharpen it far.
        factor = std::clamp(factor + std::clamp(change, -most, most), 1 / max_factor,
                            std::max(factor, settings::sharpest_temperature));
        return std::min(-std::log(shares_[truth.class_of_row[row]]), settings::most_loss_of_a_row);
    }

    /// The same for the share of the fitted terms alone, on a sample of the chunk.
    void refit_share() {
        for (std::size_t i = 0; i < std::min(features.rows(), group_rows); ++i)
            refit_share(order_[i]);
    }

    /// After `learn`, a row's weight times its truth less its probability, for each class.
    [[nodiscard]] const float* residuals(std::size_t row) const {
        return &residuals_[row * model_.updates.width()];
    }

    FeatureBlock features;
    Truth truth;

private:
    /// The sizes that its buffers depend on.
    using Shape = std::array<std::size_t, 9>;

    static Shape shape_of(const EnsembleState& state) {
        const Predictor& model = state.predictor;
        return {model.classes(),
                model.views.size,
                model.views.channels.size(),
                model.sources.size(),
                model.fitted.outputs,
                model.fitted.linear.sources.size(),
                model.fitted.small_views.sources.size(),
                model.updates.linear.sources.size(),
                state.learner->review.parts.inputs};
    }

    [[nodiscard]] Table entry_table() const { return entries_ ? entries_->table() : *table_; }
    [[nodiscard]] RowSpan entry_rows() const { return entries_ ? entries_->rows() : rows_; }

    void refit_share(std::size_t row) {
        if (model_.fitted.outputs == 0) return;
        constexpr double most = settings::most_change_of_share;
        find_shares(row);
        const double change =
            newton_step(row, state_.learner->share_evidence, settings::first_evidence_of_share,
                        [&](std::size_t slot) { return fitted(row, slot); });
        model_.fitted_share = std::clamp(model_.fitted_share + std::clamp(change, -most, most),
                                         -max_factor, max_factor);
    }

    [[nodiscard]] double fitted(std::size_t row, std::size_t slot) const {
        const auto [output, share] = Scorer::output_of(slot, model_.fitted.outputs);
        return share != 0 ? share * fitted_.sums(row)[output] : 0;
    }

    void score_row(std::size_t row) {
        float* logits = &logits_[row * classes_];
        row_descent_.score(values_[row], truth.class_of_row[row], logits);
        for (std::size_t slot = 0; slot < classes_; ++slot)
            logits[slot] += offsets_[row * classes_ + slot];
    }

    /// For the row last scored alone: each part's logit for a class, less that for the row's own.
    void write_part_logits(std::size_t row, std::size_t slot, float* logits) const {
        const std::size_t own = truth.class_of_row[row];
        const std::size_t views = model_.views.count();
        for (std::size_t view = 0; view < views; ++view) {
            const Weight* sums = row_descent_.view_sums(view);
            logits[view] =
                static_cast<float>(as_signed(sums[slot] - sums[own])) * float{logit_per_weight};
        }
        const auto bounded = [](double logit) {
            return static_cast<float>(
                std::clamp<double>(logit, -ReviewSums::most_logit, ReviewSums::most_logit));
        };
        logits[views] = bounded(model_.fitted_share * (fitted(row, slot) - fitted(row, own)));
        logits[views + 1] = bounded(updates_.sums(row)[slot] - updates_.sums(row)[own]);
    }

    void learn_views(double step, std::uint64_t rows_seen, Random& random) {
        if (!descent_)
            return row_descent_.learn(logits_.data(), truth.class_of_row[0], truth.weights[0],
                                      step);
        const std::size_t count = features.rows();
        std::iota(order_.begin(), order_.end(), 0);
        if (count > rows_.count) random.shuffle(order_.data(), count);
        const bool was_rounded = !std::exchange(needs_rounding_, true);
        run(count, step, rows_seen);
        if (!was_rounded || count * model_.views.lookups() >= model_.votes.cells() / 8) return;
        bool fits = true;
        descent_->for_each_cell(order_.data(), count, [&](const Value* cells, std::size_t found) {
            fits &= round_cells(state_.learner->weights, cells, found, model_.votes);
        });
        needs_rounding_ = !fits;
    }

    void run(std::size_t count, double step, std::uint64_t rows_seen) {
        // A batch's rows all push the cells that they share. AdaGrad slows those only by the root
        // of the rows seen, and a batch that outgrew that would swing them ever further.
        const double stable_rows =
            settings::stable_batch_step * std::sqrt(static_cast<double>(rows_seen)) / (step + 1e-9);
        const auto most =
            static_cast<std::size_t>(std::clamp<double>(stable_rows, group_rows, Batch::max_rows));
        const Pass pass{order_.data(), count,     step,
                        step,          rows_seen, most / group_rows * group_rows};
        descent_->run(pass, [&](std::size_t first, std::size_t taken) {
            for (std::size_t i = 0; i < taken; ++i)
                std::copy_n(descent_->logits(i), classes_, &logits_[order_[first + i] * classes_]);
        });
    }

    /// Sets `shares_` to about the row's probabilities, at this inverse temperature.
    void find_shares(std::size_t row, double factor = 1) {
        double top = -HUGE_VAL;
        for (std::size_t slot = 0; slot < classes_; ++slot) {
            shares_[slot] =
                biases_[slot] + factor * (logits_[row * classes_ + slot] - biases_[slot]);
            top = std::max(top, shares_[slot]);
        }
        double total = 0;
        for (double& share : shares_) total += share = rough_exp(static_cast<float>(share - top));
        const double inverse = 1 / total;
        for (double& share : shares_) share *= inverse;
    }

    /// For a factor on `input`, against the curvature of the last few thousand rows.
    template <class Input>
    double newton_step(std::size_t row, double& evidence, double least_evidence,
                       const Input& input) const {
        const double own = input(truth.class_of_row[row]);
        double mean = 0;
        double squares = 0;
        for (std::size_t slot = 0; slot < classes_; ++slot) {
            const double gap = input(slot) - own;
            mean += shares_[slot] * gap;
            squares += shares_[slot] * gap * gap;
        }
        evidence = evidence * settings::memory_of_evidence +
                   truth.weights[row] * std::max(0.0, squares - mean * mean);
        return -truth.weights[row] * mean / (evidence + least_evidence);
    }

    EnsembleState& state_;
    Predictor& model_;
    std::size_t classes_;
    /// A chunk is too short to poll within.
    Execution threads_;
    ReadPlan plan_;
    const Table* table_ = nullptr;
    RowSpan rows_ = {0, 0};
    /// None unless rows with sparse entries have been drawn.
    std::optional<MixedEntries> entries_;
    TermAccumulator fitted_;
    TermAccumulator updates_;
    ValueRows values_;
    std::vector<double> biases_;
    /// These are `[row * classes + slot]`.
    std::vector<float> offsets_;
    std::vector<float> logits_;
    std::vector<float> residuals_;
    std::vector<double> shares_;
    RowList order_;
    RowDescent row_descent_;
    /// None if chunks have one row.
    std::optional<Descent> descent_;
    ReviewNotes notes_;
    TermDescent term_descent_;
    Shape shape_;
    bool needs_rounding_ = false;
};

} // namespace pydr::detail
