// Teaches a fitted ensemble one more batch.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "../train/bookkeeping.hpp"
#include "chunk_learner.hpp"
#include "prototypes.hpp"
#include "recollection.hpp"
#include "rehearsal.hpp"
#include "renewal.hpp"

namespace pydr::detail {

/// A model's classes with those of a batch, which take the next slots.
struct JoinedClasses {
    JoinedClasses(const EnsembleState& state, const Targets& targets)
        : roster(state.roster.with(targets, max_ensemble_classes)) {
        const Classes& known = *state.roster.classes();
        auto next = static_cast<std::uint32_t>(known.size());
        for (const Label& label : roster.classes()->labels) {
            const std::size_t column = known.find(label);
            slots.push_back(column < known.size() ? state.predictor.slots[column] : next++);
        }
    }

    Roster roster;
    std::vector<std::uint32_t> slots;
};

/// Nothing changes if memory runs out.
inline void take_classes(EnsembleState& state, JoinedClasses joined) {
    Predictor& model = state.predictor;
    LearningState& learner = *state.learner;
    const std::size_t known = model.classes();
    const std::size_t classes = joined.slots.size();
    check_table_size(model.views.count(), model.views.size, classes);
    Weights wider = learner.weights.has_room_for(classes)
                        ? Weights()
                        : learner.weights.widened(model.views, classes);
    Votes votes = classes <= model.votes.cell_bytes() ? Votes() : Votes(model.views, classes);
    model.biases.reserve(classes);
    learner.history.reserve(classes);
    learner.summaries.clusters.resize(classes);

    // A new class starts as unlikely as its share of the rows makes it, beside the mean of the
    // others.
    double level = 0;
    for (std::size_t slot = 0; slot < known; ++slot)
        level += (model.biases[slot] - learner.history[slot].log_mass() -
                  learner.history[slot].log_weight) /
                 static_cast<double>(known);
    model.biases.resize(classes, level + ClassHistory().log_mass());
    learner.history.resize(classes);
    state.roster = std::move(joined.roster);
    model.slots = std::move(joined.slots);
    if (!wider.empty()) learner.weights = std::move(wider);
    if (votes.cells() > 0) model.votes = std::move(votes);
    learner.weights.add_classes(model.votes.classes = classes);
    if (classes > known) round_all(learner.weights, model.votes, 1.2, 1);
}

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
        const bool is_odd = (is_lopsided(learner_.history, masses_, rows_) || brings_a_class()) &&
                            state_.total_rows > 0;
        open_update_terms(state_);
        if (!model_.views_vote) model_.plan = model_.full_plan();
        model_.views_vote = true;
        const bool starts_afresh = has_outgrown_views();
        starts_afresh ? draw_all_views() : Renewal(state_, batch_, random_).watch_ranges();
        if (is_odd && learner_.is_stream && model_.classes() >= classes_for_prototypes &&
            !has_fitted_terms())
            follow_prototypes();
        if (starts_afresh) relearn_summaries();
        is_odd ? learn_with_rehearsal() : learn_alone();
        follow_influence();
    }

private:
    /// A stream is young while summaries can hold most of what it knows.
    static constexpr std::uint64_t young_rows = 4096;
    static constexpr std::size_t classes_for_prototypes = 8;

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
        const bool had_few_rows = learner_.searched_rows == 0 && learner_.designed_rows < 100 &&
                                  state_.total_rows + rows_ >= 6 * learner_.designed_rows;
        return had_few_rows || classes_seen() >= 2 * std::size_t{learner_.designed_classes};
    }

    void draw_all_views() {
        const std::size_t features = model_.encoder.features.size();
        const std::size_t seen = classes_seen();
        // Classes that come one after another are likely to go on coming.
        const std::size_t classes = std::max(
            model_.classes(), seen > std::size_t{2} * learner_.designed_classes ? 0 : 4 * seen);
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
            learner_.is_stream || state_.total_rows > 2 * learner_.designed_rows
                ? std::min(bold, std::sqrt(static_cast<double>(state_.total_rows)) / 30)
                : 0;

        // A few rows more must not move a model that many have shaped.
        const double fresh = 1 - static_cast<double>(learner_.designed_rows) /
                                     static_cast<double>(state_.total_rows + 1);
        const double caution = learner_.is_stream || learner_.renewals > 0
                                   ? 1
                                   : std::clamp(2 * std::sqrt(std::max(fresh, 0.0)), 0.05, 1.0);
        return std::max(
            {caution * learner_.step / 2, earned, learner_.seems_changed() ? 2 * bold : 0});
    }

    /// Early corrections are large, so they must not pile up unseen.
    [[nodiscard]] std::size_t chunk_rows() const {
        return std::clamp<std::uint64_t>(state_.total_rows / 16, group_rows, Batch::max_rows);
    }

    void count(RowSpan rows) {
        count_rows(state_, batch_, rows);
        if (state_.options.class_weights.balanced || rows.first == 0) apply_class_weights(state_);
    }

    void learn_alone() {
        ChunkLearner chunk(state_, std::min(rows_, Batch::max_rows), rows_, execution_);
        const std::vector<double> shifts(masses_.size());
        std::vector<double> masses(masses_.size());
        for (std::size_t first = 0; first < rows_;) {
            if (first > 0) pause(first, rows_);
            const RowSpan rows = span_of(batch_.order).part(first, chunk_rows());
            admit(state_, batch_.table, rows);
            chunk.read(batch_, rows);
            chunk.prepare(shifts);
            chunk.learn(step(), 1, state_.total_rows, random_);
            // A sample of a chunk calibrates as well as all of it.
            for (std::size_t row = 0; row < std::min<std::size_t>(rows.count, 64); ++row)
                note_loss(chunk.recalibrate(row));
            std::fill(masses.begin(), masses.end(), 0);
            for (std::size_t row = 0; row < rows.count; ++row)
                masses[chunk.truth.class_of_row[row]] += chunk.truth.weights[row];
            add_masses(state_, masses);
            for (std::size_t slot = 0; slot < masses.size(); ++slot)
                learner_.history[slot].mixed_mass += masses[slot];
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
                chunk.learn(pace * (pace < 1 ? step() : std::max(step(), settings::step_for_news)),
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
        std::vector<double> masses;
        for (std::size_t slot = 0; slot < masses_.size(); ++slot)
            masses.push_back(
                learner_.summaries.clusters[slot].empty() ? 0 : learner_.history[slot].mass);
        if (std::count_if(masses.begin(), masses.end(), [](double mass) { return mass > 0; }) < 2)
            return;
        const Lottery classes(masses);
        const std::size_t rows = 2 * state_.total_rows;
        constexpr std::size_t together = 32;
        ChunkLearner chunk(state_, together, rows, execution_);
        for (std::size_t first = 0; first < rows; first += together) {
            chunk.read(batch_, {0, 0});
            for (std::size_t i = 0; i < together; ++i) {
                const std::size_t slot = classes.draw(random_);
                if (masses[slot] > 0) chunk.add_drawn_row(slot, random_);
            }
            chunk.prepare(std::vector<double>(masses.size()));
            chunk.learn(step(), 1, first, random_);
            chunk.refit_share();
        }
    }

    void pause(std::size_t done, std::size_t all) const {
        poll(execution_);
        report(execution_, static_cast<double>(done) / static_cast<double>(all));
    }

    void note_loss(double loss) {
        if (learner_.usual_loss == 0) learner_.usual_loss = learner_.recent_loss = 0.5;
        learner_.recent_loss += (loss - learner_.recent_loss) / 64;
        // It falls quickly and rises slowly, so that a change stands out against it.
        const double gap = learner_.recent_loss - learner_.usual_loss;
        learner_.usual_loss += gap / (gap < 0 ? 500 : 2000);
    }

    /// Explains ever fewer of the rows, since each matters ever less.
    void follow_influence() {
        const std::uint64_t gap = state_.total_rows / influence_rows + 1;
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
