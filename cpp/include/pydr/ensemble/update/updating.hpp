// Teaches a fitted ensemble one more batch.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "bookkeeping.hpp"
#include "chunk_learner.hpp"
#include "new_classes.hpp"
#include "prototypes.hpp"
#include "recollection.hpp"
#include "rehearsal.hpp"
#include "renewal.hpp"
#include "review.hpp"

namespace pydr::detail {

class Update {
public:
    /// The state has the batch's classes.
    Update(EnsembleState& state, const LabelledBatch& batch, Random& random,
           const Execution& execution)
        : state_(state), model_(state.predictor), learner_(*state.learner), batch_(batch),
          random_(random), execution_(execution), rows_(batch.order.size()),
          masses_(model_.classes()), taken_(model_.classes()) {}

    /// If it is stopped, the state has counted the rows that it has learnt.
    void operator()() {
        learner_.mean_weight +=
            (batch_.mean_weight - learner_.mean_weight) *
            (static_cast<double>(rows_) / static_cast<double>(state_.total_rows + rows_));
        for (const RowNumber row : batch_.order)
            masses_[batch_.slot(row)] += batch_.relative_weight(row, learner_.mean_weight);
        const ClassMix mix = note_class_mix(learner_.history, masses_, rows_);
        const bool is_odd = (mix.is_lopsided || brings_a_class()) && state_.total_rows > 0;
        open_update_terms(state_);
        if (!model_.views_vote) model_.plan = model_.full_plan();
        model_.views_vote = true;
        const bool starts_afresh = has_outgrown_views();
        starts_afresh ? draw_all_views() : Renewal(state_, batch_, random_).watch_ranges();
        if (is_odd && learner_.is_stream && model_.classes() >= classes_for_prototypes &&
            !has_fitted_terms())
            follow_prototypes();
        if (starts_afresh) relearn_summaries();
        is_odd ? learn_with_rehearsal() : learn_alone(!mix.misses_a_class);
        follow_influence();
    }

private:
    /// A stream is young while summaries can hold most of what it knows.
    static constexpr std::uint64_t young_rows = 4096;
    static constexpr std::size_t classes_for_prototypes = 8;
    /// So few rows would leave most of a batch's lanes empty.
    static constexpr std::size_t rows_learnt_singly = 8;

    [[nodiscard]] std::size_t classes_seen() const {
        std::size_t seen = 0;
        for (std::size_t slot = 0; slot < masses_.size(); ++slot)
            seen += learner_.history[slot].mass + masses_[slot] > 0 ? 1 : 0;
        return seen;
    }

    /// Whether most of the batch is of classes that a grown model has not seen among its others.
    [[nodiscard]] bool brings_a_class() const {
        double balance = 0;
        for (std::size_t slot = 0; slot < masses_.size(); ++slot)
            balance += learner_.history[slot].mass < 10 && learner_.history[slot].mixed_mass == 0
                           ? masses_[slot]
                           : -masses_[slot];
        return balance > 0 && state_.total_rows >= 100;
    }

    [[nodiscard]] bool has_fitted_terms() const {
        return model_.fitted.outputs > 0 && model_.fitted.linear.intercepts.empty();
    }

    [[nodiscard]] bool has_outgrown_views() const {
        if (!learner_.is_stream || state_.total_rows > young_rows) return false;
        const bool had_few_rows =
            learner_.awaits_design() && state_.total_rows + rows_ >= 6 * learner_.designed_rows;
        return had_few_rows || classes_seen() >= 2 * std::size_t{learner_.designed_classes};
    }

    void draw_all_views() {
        const std::size_t features = model_.encoder.features.size();
        const std::size_t seen = classes_seen();
        // Classes that come one after another are likely to go on coming.
        const bool expects_more = seen > 2 && seen <= std::size_t{2} * learner_.designed_classes;
        const std::size_t classes = std::max(model_.classes(), expects_more ? 4 * seen : 0);
        const EnsembleOptions& options = state_.options;
        const auto [count, size] = settings::large_views(
            {options.views, options.view_size}, settings::stream_rows, features, classes, true);
        Renewal(state_, batch_, random_).draw_all_views(count, size);
        learner_.searched_rows = 0;
        learner_.designed_rows = state_.total_rows + rows_;
        learner_.designed_classes = static_cast<std::uint32_t>(seen);
    }

    /// The batch is summarised first, so that its own classes have their prototypes.
    void follow_prototypes() {
        FeatureBlock block(model_.encoder, Batch::max_rows);
        for (std::size_t first = 0; first < rows_; first += Batch::max_rows) {
            const RowSpan rows = span_of(batch_.order).part(first, Batch::max_rows);
            block.read(batch_.table, rows, ReadPlan::all(model_.encoder, ReadPlan::number));
            summarise(block, rows);
        }
        std::fill(taken_.begin(), taken_.end(), Summaries::rows_worth_adding);
        Terms terms = prototype_terms(model_.encoder, learner_.summaries);
        if (!terms.linear.sources.empty()) model_.fitted = std::move(terms);
    }

    void summarise(const FeatureBlock& block, RowSpan rows) {
        for (std::size_t i = 0; i < rows.count; ++i) {
            const std::size_t slot = batch_.slot(rows[i]);
            if (taken_[slot]++ >= Summaries::rows_worth_adding) continue;
            learner_.summaries.add(model_.encoder, block, i, slot, random_);
            learner_.summaries.add_entries(batch_.table, rows[i], slot, random_);
        }
    }

    /// A stream has no end at which the step could fall to nothing, so it takes half. The caution
    /// that a small first batch called for fades as rows come, and ends when the rule seems to have
    /// changed.
    [[nodiscard]] double step() const {
        constexpr double bold = 10;
        const double earned =
            learner_.lives_on_updates(state_.total_rows)
                ? std::min(bold, std::sqrt(static_cast<double>(state_.total_rows)) / 30)
                : 0;

        // A few rows more must not move a model that many have shaped.
        const double fresh = learner_.share_of_updates(state_.total_rows);
        const double caution = learner_.is_stream || learner_.renewals > 0
                                   ? 1
                                   : std::clamp(2 * std::sqrt(fresh), 0.05, 1.0);
        const Pace& pace = learner_.pace;
        return std::max({pace.step_factor * std::max(caution * learner_.step / 2, earned),
                         rows_ == 1 ? pace.step_for_streaks() : 0,
                         pace.seems_changed() ? 2 * bold : 0});
    }

    /// Early corrections are large, so they must not pile up unseen.
    [[nodiscard]] std::size_t chunk_rows() const {
        if (rows_ <= rows_learnt_singly) return 1;
        return std::clamp<std::uint64_t>(state_.total_rows / 16, group_rows, Batch::max_rows);
    }

    void count(RowSpan rows) {
        count_rows(state_, batch_, rows);
        if (state_.options.class_weights.balanced || rows.first == 0) apply_class_weights(state_);
    }

    /// A review would drop what only a missing class needs, so it waits for all to be there.
    void learn_alone(bool may_review) {
        const ReviewSums& sums = learner_.review;
        for (std::size_t first = 0; first < rows_;) {
            if (may_review) open_review(state_);
            const bool is_reviewed = may_review && sums.is_open();
            const RowSpan rows =
                span_of(batch_.order).part(first, is_reviewed ? sums.rows_until_review : rows_);
            if (batch_.table.rows() == 1) {
                learn_stretch(row_learner(), rows, is_reviewed);
            } else {
                ChunkLearner chunk(state_, chunk_rows() == 1 ? 1 : std::min(rows_, Batch::max_rows),
                                   rows.count, execution_);
                learn_stretch(chunk, rows, is_reviewed);
            }
            if (learner_.pace.has_surely_changed()) note_change(state_);
            if (is_reviewed && sums.rows_until_review == 0)
                Review(state_, random_)(execution_.threads);
            first += rows.count;
        }
    }

    ChunkLearner& row_learner() {
        auto& kept = learner_.row_learner;
        if (!kept || !kept->suits(state_))
            kept = std::make_shared<ChunkLearner>(state_, 1, 1, Execution{});
        return *kept;
    }

    void learn_stretch(ChunkLearner& chunk, RowSpan stretch, bool is_reviewed) {
        // A sample of a chunk calibrates as well as all of it.
        constexpr std::size_t calibrating_rows = 64;
        std::uint32_t& rows_until_review = learner_.review.rows_until_review;
        for (std::size_t first = 0; first < stretch.count;) {
            if (stretch.first + first > 0) pause(stretch.first + first, rows_);
            const RowSpan rows = stretch.part(first, chunk_rows());
            admit(state_, batch_.table, rows);
            chunk.read(batch_, rows);
            chunk.prepare();
            if (is_reviewed) {
                if (rows_until_review <= settings::rows_to_review) chunk.note_for_review(random_);
                rows_until_review -= static_cast<std::uint32_t>(rows.count);
            }
            chunk.learn(step(), 1, state_.total_rows, random_);
            if (rows_ == 1)
                learner_.pace.note_residuals(chunk.residuals(0), chunk.truth.weights[0],
                                             masses_.size());
            for (std::size_t row = 0; row < std::min(rows.count, calibrating_rows); ++row)
                learner_.pace.note_loss(chunk.recalibrate(row));
            std::fill(masses_.begin(), masses_.end(), 0);
            for (std::size_t row = 0; row < rows.count; ++row)
                masses_[chunk.truth.class_of_row[row]] += chunk.truth.weights[row];
            add_masses(state_, masses_);
            for (std::size_t slot = 0; slot < masses_.size(); ++slot)
                learner_.history[slot].mixed_mass += masses_[slot];
            count(rows);
            summarise(chunk.features, rows);
            first += rows.count;
        }
    }

    void learn_with_rehearsal() {
        add_masses(state_, masses_);
        const Rehearsal rehearsal(learner_, masses_, rows_);
        const std::size_t real = std::min(
            rows_, static_cast<std::size_t>(std::ceil(128 / (1 + rehearsal.drawn_per_row))));
        const auto drawn_for = [&](std::size_t rows) {
            return static_cast<std::size_t>(
                std::ceil(static_cast<double>(rows) * rehearsal.drawn_per_row));
        };
        const auto passes = static_cast<std::size_t>(rehearsal.passes);
        ChunkLearner chunk(state_, real + drawn_for(real), (rows_ + drawn_for(rows_)) * passes,
                           execution_);
        for (std::size_t pass = 0; pass < passes; ++pass) {
            for (std::size_t first = 0; first < rows_; first += real) {
                if (first + pass > 0) pause(pass * rows_ + first, passes * rows_);
                const RowSpan rows = span_of(batch_.order).part(first, real);
                if (pass == 0) admit(state_, batch_.table, rows);
                chunk.read(batch_, rows);
                for (std::size_t i = drawn_for(rows.count); i > 0; --i)
                    chunk.add_drawn_row(rehearsal.classes.draw(random_), random_);
                chunk.prepare(rehearsal.shifts);
                chunk.label_drawn_rows(rehearsal.odds, random_);
                const double pace =
                    rehearsal.teaches_a_class ? 1 : pace_for_surprise(chunk, rows.count);
                chunk.learn(pace * (pace < 1 ? step() : std::max(step(), rehearsal.least_step)),
                            pace, state_.total_rows, random_);
                if (pass > 0) continue;
                if (!has_fitted_terms() && learner_.is_stream) chunk.refit_share();
                count(rows);
                summarise(chunk.features, rows);
            }
        }
    }

    /// Real rows of one class beside drawn rows of the others would teach that real rows have that
    /// class. So rows of a known class are learnt only as far as they are news.
    double pace_for_surprise(ChunkLearner& chunk, std::size_t rows) {
        double surprise = 0;
        for (std::size_t row = 0; row < rows; ++row) {
            ClassHistory& history = learner_.history[chunk.truth.class_of_row[row]];
            history.surprise +=
                ((chunk.own_probability(row) < 0.5 ? 1 : 0) - history.surprise) / 24;
            surprise += history.surprise / static_cast<double>(rows);
        }
        return std::clamp((surprise - settings::usual_surprise) * 3, settings::pace_without_news,
                          1.0);
    }

    /// New views learn the past from its summaries.
    void relearn_summaries() {
        const PastClasses classes(learner_);
        if (classes.count() < 2) return;
        const std::size_t rows = 2 * state_.total_rows;
        constexpr std::size_t together = 32;
        ChunkLearner chunk(state_, together, rows, execution_);
        for (std::size_t first = 0; first < rows; first += together) {
            chunk.read(batch_, {0, 0});
            for (std::size_t i = 0; i < together; ++i)
                chunk.add_drawn_row(classes.draw(random_), random_);
            chunk.prepare();
            chunk.learn(step(), 1, first, random_);
            chunk.refit_share();
        }
    }

    void pause(std::size_t done, std::size_t all) const {
        poll(execution_);
        report(execution_, static_cast<double>(done) / static_cast<double>(all));
    }

    /// Explains ever fewer of the rows, since each matters ever less.
    void follow_influence() {
        const std::uint64_t gap = state_.total_rows / (influence_rows / 4) + 1;
        const std::size_t count = state_.total_rows / gap - (state_.total_rows - rows_) / gap;
        if (count > 0)
            note_influence(state_, batch_.table, span_of(batch_.order).part(0, count),
                           static_cast<double>(gap));
    }

    EnsembleState& state_;
    Predictor& model_;
    LearningState& learner_;
    const LabelledBatch& batch_;
    Random& random_;
    const Execution& execution_;
    std::size_t rows_;
    /// The batch's weight of each slot, and the rows of each that the summaries have been offered.
    std::vector<double> masses_;
    std::vector<std::size_t> taken_;
};

/// The state can learn, and the table suits it.
inline void learn_more(EnsembleState& state, const Table& table, const Targets& targets,
                       const double* row_weights, const Execution& execution) {
    Random random(state.options.seed, state.total_rows);
    std::optional<JoinedClasses> joined;
    if (state.roster.lacks(targets)) joined.emplace(state, targets);
    const LabelledBatch batch(table, targets, row_weights, joined ? joined->roster : state.roster,
                              joined ? joined->slots : state.predictor.slots,
                              state.options.class_weights, random);
    if (state.learner->summaries.frames.empty() && !batch.order.empty())
        recollect(state, table, span_of(batch.order).part(0, 256), random);
    if (joined) take_classes(state, std::move(*joined));
    if (!batch.order.empty()) Update(state, batch, random, execution)();
}

} // namespace pydr::detail
