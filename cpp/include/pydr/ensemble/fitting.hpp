// Builds an ensemble from its first rows.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "design.hpp"
#include "state.hpp"
#include "weighed_rows.hpp"

namespace pydr::detail {

/// The rows that make the features' influence known well enough.
inline constexpr std::size_t influence_rows = 256;

inline void count_rows(EnsembleState& state, const Examples& examples, const RowNumber* rows,
                       std::size_t count) {
    for (std::size_t i = 0; i < count; ++i)
        ++state.roster.rows(state.roster.ids()[examples.columns[rows[i]]]);
    state.total_rows += count;
}

inline void check_some_weight(const WeighedRows& batch) {
    if (batch.examples.rows.rows() == 0) fail("Found no rows to learn from. Pass at least one.");
    if (batch.order.empty() || batch.mean_weight == 0)
        fail("Every row's weight is zero. Give some rows a positive weight.");
}

inline void adopt_design(EnsembleState& state, Blueprint design) {
    state.views = std::move(design.views);
    state.schedule = design.schedule;
    state.weights = Weights(state.views, state.roster.size());
    state.votes = Votes(state.views, state.roster.size());
}

inline TrialFit calibrate(const EnsembleState& state, const Examples& examples, RowList rows,
                          const Execution& execution) {
    HeldOut held(examples.classes);
    Validation(state.views, state.weights, examples, std::move(rows), execution).add_to(held);
    return held.calibrate();
}

/// The last step of a training. The influence comes from the first of `order`, which is shuffled.
inline void finish(EnsembleState& state, const TrialFit& calibration, const Matrix& rows,
                   const RowList& order, const Execution& execution) {
    state.sharpness = {calibration.sharpness};
    for (std::size_t column = 0; column < calibration.biases.size(); ++column) {
        // Sums of weights wrap at 512 logits.
        state.weights.add_bias(
            column, std::clamp(calibration.biases[column] / calibration.sharpness, -100.0, 100.0));
    }
    state.votes.round_all(state.weights, 1, execution.threads);
    const std::size_t explained = std::min(order.size(), influence_rows);
    std::fill(state.influence.begin(), state.influence.end(), 0);
    state.note_influence(rows, order.data(), explained,
                         static_cast<double>(state.total_rows) / static_cast<double>(explained));
}

/// The rows to calibrate on, where the search did not.
inline std::size_t calibration_rows(std::size_t classes) { return classes <= 256 ? 4000 : 2000; }

/// What a stream's first batch says of the rest.
inline Outlook stream_outlook(const EnsembleState& state) {
    const auto rows = state.roster.rows_by_column();
    const auto seen = static_cast<std::size_t>(
        std::count_if(rows.begin(), rows.end(), [](auto count) { return count > 0; }));
    return {std::max<std::uint64_t>(state.total_rows, 100'000),
            state.total_rows < 100 || seen < 2 || 2 * seen < rows.size()};
}

/// `state` is new. With `begins_stream`, it is designed for many more rows than these.
inline void fit(EnsembleState& state, const Matrix& rows, const Targets& targets,
                const double* row_weights, bool begins_stream, const Execution& execution) {
    check_features(rows, state.features());
    state.roster = state.roster.with(targets, max_ensemble_classes);
    Random random(state.options.seed);
    WeighedRows batch(rows, targets, row_weights, state.roster, state.options.class_weights, false,
                      random);
    check_some_weight(batch);
    batch.scale_weights(state.mean_weight = batch.mean_weight);
    const Examples& examples = batch.examples;
    RowList& order = batch.order;
    count_rows(state, examples, order.data(), order.size());

    const Outlook outlook = begins_stream ? stream_outlook(state) : Outlook{order.size(), false};
    Blueprint chosen = Designer(examples, state.options, outlook, random, execution)(order);
    const std::size_t kept_out =
        chosen.calibration || order.size() < 200
            ? 0
            : std::min(order.size() / 8, calibration_rows(examples.classes));
    TrialFit calibration = chosen.calibration.value_or(TrialFit());
    adopt_design(state, std::move(chosen));

    // Rows that are kept out for calibrating join the others once little is left to change.
    const std::size_t epochs = state.schedule.epochs;
    const std::size_t joining_epoch = kept_out == 0 ? 0 : epochs * 3 / 4;
    if (kept_out > 0) {
        const RowList late(order.end() - static_cast<std::ptrdiff_t>(kept_out), order.end());
        order.resize(order.size() - kept_out);
        train(state.views, state.weights, examples, order, state.schedule, 0, joining_epoch, random,
              execution);
        calibration = calibrate(state, examples, late, execution);
        order.insert(order.end(), late.begin(), late.end());
    }
    train(state.views, state.weights, examples, order, state.schedule, joining_epoch, epochs,
          random, execution);
    finish(state, calibration, rows, order, execution);
}

} // namespace pydr::detail
