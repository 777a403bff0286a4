// Builds an ensemble from its first rows.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "../search/model_search.hpp"
#include "../update/updating.hpp"
#include "rounds.hpp"

namespace pydr::detail {

/// The table's, unless the state has its kinds already.
inline std::vector<Kind> kinds_of(const Table& table, const EnsembleState& state) {
    if (!state.predictor.encoder.kinds.empty()) return state.predictor.encoder.kinds;
    const EnsembleOptions& options = state.options;
    if (table.sparse() == nullptr && table.features() > max_features)
        EnsembleState::fail_width(table.features());
    if (table.sparse() != nullptr && !options.categorical.empty())
        fail("A sparse matrix cannot have categories. Encode them one-hot, or pass a dense table.");
    std::vector<Kind> kinds(table.features());
    for (std::size_t column = 0; column < kinds.size(); ++column)
        kinds[column] = table.kind(column);
    for (const std::size_t column : options.categorical) kinds[column] = Kind::category;
    return kinds;
}

/// Gives a new state the batch's classes, and checks the batch.
inline LabelledBatch first_batch(EnsembleState& state, const Table& table, const Targets& targets,
                                 const double* row_weights, Random& random) {
    check_features(table, state.features());
    state.roster = state.roster.with(targets, max_ensemble_classes);
    state.predictor.slots.resize(state.roster.size());
    std::iota(state.predictor.slots.begin(), state.predictor.slots.end(), 0);
    LabelledBatch batch(table, targets, row_weights, state.roster, state.predictor.slots,
                        state.options.class_weights, random);
    batch.check_some_weight();
    return batch;
}

inline LearningState new_learner(const Predictor& model, const std::vector<NumberStudy>& numbers,
                                 double mean_weight) {
    LearningState learner;
    learner.mean_weight = mean_weight;
    learner.history.resize(model.classes());
    learner.summaries.clusters.resize(model.classes());
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        const bool is_number = !model.encoder.features[i].has_levels();
        learner.summaries.frames.push_back(is_number ? Frame(numbers[i].straight) : Frame());
        learner.ranges.push_back({is_number ? numbers[i].curve : Frame().source(i), {}});
    }
    return learner;
}

/// Makes each class's summary from its first rows in the sample.
inline void summarise_classes(EnsembleState& state, const Sample& sample, Random& random) {
    const Encoder& encoder = state.predictor.encoder;
    Summaries& summaries = state.learner->summaries;
    std::vector<std::size_t> taken(sample.classes());
    RowList rows;
    std::vector<std::uint32_t> slots;
    for (std::size_t row = 0; row < sample.size(); ++row) {
        const std::uint32_t slot = sample.truth.class_of_row[row];
        if (taken[slot]++ >= Summaries::rows_worth_adding) continue;
        rows.push_back(sample.rows[row]);
        slots.push_back(slot);
    }
    const ReadPlan plan = ReadPlan::all(encoder, ReadPlan::number);
    FeatureBlock block(encoder, byte_run);
    for (std::size_t first = 0; first < rows.size(); first += byte_run) {
        const RowSpan part = span_of(rows).part(first, byte_run);
        block.read(sample.table, part, plan);
        for (std::size_t i = 0; i < part.count; ++i) {
            summaries.add(encoder, block, i, slots[first + i], random);
            summaries.add_entries(sample.table, part[i], slots[first + i], random);
        }
    }
}

/// Searches on `rows` of the batch. The state has counted all the rows that it is to learn, whose
/// weights `masses` has for each class.
inline void search(EnsembleState& state, const LabelledBatch& batch, RowSpan rows,
                   const std::vector<double>& masses, bool is_stream, Random& random,
                   const Execution& execution) {
    const Sample sample(batch.table, rows, batch.truth(rows, batch.mean_weight));
    const ExpectedData expected{
        std::max<std::uint64_t>(rows.count < state.total_rows ? state.total_rows : sample.size(),
                                is_stream ? settings::stream_rows : 0),
        is_stream};
    ModelSearch model_search(sample, kinds_of(batch.table, state), state.options, expected, random,
                             execution);
    FoundModel found = model_search();
    found.predictor.slots = std::move(state.predictor.slots);
    Predictor& model = state.predictor = std::move(found.predictor);
    model.plan_reading();
    LearningState& learner =
        state.learner.emplace(new_learner(model, model_search.study().numbers, batch.mean_weight));
    learner.weights = std::move(found.weights);
    learner.step = std::min(found.step, LearningState::max_step);
    learner.is_stream = is_stream;
    learner.pace.usual_loss = learner.pace.recent_loss = found.loss;
    // The held-out rows have spoken for the factors, so a few new ones must not move them far.
    learner.temperature_evidence = learner.share_evidence =
        0.5 * static_cast<double>(std::min<std::size_t>(sample.held.size(), 2000));
    // Copies are the rarer in a sample the smaller its share of the rows.
    const double unsampled =
        static_cast<double>(state.total_rows) / static_cast<double>(rows.count);
    learner.copies =
        1 + unsampled * (static_cast<double>(rows.count) / static_cast<double>(sample.size()) - 1);
    learner.designed_rows = state.total_rows;
    learner.searched_rows = rows.count;

    // The biases go from the sample's shares to those of all rows.
    const auto sampled = sample.truth.class_weights();
    const double total = std::accumulate(masses.begin(), masses.end(), 0.0);
    const double scale = sample.truth.total_weight() / total;
    for (std::size_t slot = 0; slot < masses.size(); ++slot) {
        learner.history[slot].mass = learner.history[slot].mixed_mass = masses[slot];
        learner.designed_classes += masses[slot] > 0 ? 1 : 0;
        if (rows.count < state.total_rows)
            model.biases[slot] += std::log((masses[slot] * scale + 0.1) / (sampled[slot] + 0.1));
    }
    apply_class_weights(state);
    summarise_classes(state, sample, random);
    const RowSpan explained = rows.part(0, influence_rows);
    note_influence(state, batch.table, explained,
                   static_cast<double>(state.total_rows) / static_cast<double>(explained.count));
}

/// Whether a stream's first batch has rows and classes enough to search on.
inline bool is_fair(const LabelledBatch& batch) {
    std::vector<bool> is_seen(batch.classes);
    for (const RowNumber row : batch.order) is_seen[batch.slot(row)] = true;
    const auto seen = static_cast<std::size_t>(std::count(is_seen.begin(), is_seen.end(), true));
    return batch.order.size() >= settings::rows_to_design_a_stream && seen >= 2 &&
           2 * seen >= batch.classes;
}

/// Starts a stream with a model that knows nothing, and lets the first batch update it.
inline void start_blank(EnsembleState& state, const LabelledBatch& batch, Random& random,
                        const Execution& execution) {
    const RowSpan rows = span_of(batch.order).part(0, 1000);
    const Sample sample(batch.table, rows, batch.truth(rows, batch.mean_weight));
    ColumnStudy study(sample, kinds_of(batch.table, state), execution);
    Predictor& model = state.predictor;
    model.encoder = std::move(study.encoder);
    for (Feature& feature : model.encoder.features) feature = {feature.column, feature.reading};
    model.biases.resize(model.classes());
    LearningState& learner =
        state.learner.emplace(new_learner(model, study.numbers, batch.mean_weight));
    learner.is_stream = true;
    learn_update({state, batch, random, execution});
}

/// `state` is new. With `is_stream`, it is designed for many more rows than these.
inline void fit(EnsembleState& state, const Table& table, const Targets& targets,
                const double* row_weights, bool is_stream, const Execution& execution) {
    Random random(state.options.seed);
    poll(execution);
    LabelledBatch batch = first_batch(state, table, targets, row_weights, random);
    poll(execution);
    if (is_stream && !is_fair(batch)) return start_blank(state, batch, random, execution);
    RowList& order = batch.order;
    count_rows(state, batch, span_of(order));
    std::vector<double> masses(batch.classes);
    for (const RowNumber row : order)
        masses[batch.slot(row)] += batch.relative_weight(row, batch.mean_weight);

    const std::size_t most = settings::sample_rows(
        table.sparse() != nullptr ? std::min(table.features(), settings::sparse_features)
                                  : table.features());
    // A few rows more are not worth rounds of their own.
    const std::size_t sampled = order.size() <= most + most / 4 ? order.size() : most;
    const double searching =
        sampled == order.size()
            ? 1
            : 3.0 * static_cast<double>(sampled) / static_cast<double>(2 * sampled + order.size());
    Execution part = execution;
    if (execution.progress)
        part.progress = [&](double share) { execution.progress(share * searching); };
    search(state, batch, span_of(order).part(0, sampled), masses, is_stream, random, part);
    for (const Round& round : plan_rounds(order.size(), sampled, 8)) {
        report(execution, searching + (1 - searching) * round.start);
        const auto place = [&](double share) {
            return static_cast<std::size_t>(
                std::llround(share * static_cast<double>(order.size())));
        };
        const RowSpan rows =
            span_of(order).part(place(round.first), place(round.last) - place(round.first));
        random.shuffle(order.data() + rows.first, rows.count);
        learn_round(state, batch, rows, round, random, execution);
    }
    report(execution, 1);
}

/// `state` is new. `class_rows` has the whole data's rows of each class that the sample declares.
inline void begin_rounds(EnsembleState& state, const Table& table, const Targets& targets,
                         const double* row_weights, const std::vector<std::uint64_t>& class_rows,
                         const Execution& execution) {
    Random random(state.options.seed);
    const LabelledBatch batch = first_batch(state, table, targets, row_weights, random);
    if (class_rows.size() != state.roster.size())
        fail("Found ", class_rows.size(), " counts for ", state.roster.size(),
             " classes. Pass one for each, in label order.");
    // A class's rows are taken to weigh what those in the sample do.
    std::vector<double> weights(class_rows.size(), 1e-9);
    std::vector<double> rows = weights;
    for (const RowNumber row : batch.order) {
        weights[batch.slot(row)] += batch.relative_weight(row, batch.mean_weight);
        ++rows[batch.slot(row)];
    }
    for (std::size_t c = 0; c < class_rows.size(); ++c) {
        const bool is_left_out =
            state.options.class_weights.of(state.roster.classes()->labels[c]) == 0;
        const std::uint64_t count =
            is_left_out ? 0 : std::max(class_rows[c], static_cast<std::uint64_t>(rows[c]));
        state.total_rows += state.roster.rows(state.roster.ids()[c]) = count;
        weights[c] *= static_cast<double>(count) / rows[c];
    }
    search(state, batch, span_of(batch.order), weights, false, random, execution);
}

} // namespace pydr::detail
