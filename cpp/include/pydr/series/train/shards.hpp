// Joins models that learnt the same views from different series.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <utility>

#include "fitting.hpp"

namespace pydr::detail {

/// A seed and a sample fix all of the views, so a few of their numbers tell them apart.
inline bool have_same_views(const SeriesViews& a, const SeriesViews& b) {
    const auto same = [](const SlidingView& x, const SlidingView& y) {
        return std::tie(x.spacing, x.windows, x.gain, x.inputs, x.offsets) ==
               std::tie(y.spacing, y.windows, y.gain, y.inputs, y.offsets);
    };
    return a.inputs.size() == b.inputs.size() &&
           std::equal(a.sliding.begin(), a.sliding.end(), b.sliding.begin(), b.sliding.end(), same);
}

/// Each model counts by its number of series.
inline void average_series(SeriesState& ours, const SeriesState& theirs) {
    ours.check_fitted();
    theirs.check_fitted();
    if (!have_same_views(ours.predictor.views, theirs.predictor.views) ||
        ours.roster.classes()->labels != theirs.roster.classes()->labels) {
        fail("The models have different views or classes. Fit both with fit_shard, with one seed "
             "and one sample, and declare every class.");
    }
    const double share = static_cast<double>(theirs.total_rows) /
                         static_cast<double>(ours.total_rows + theirs.total_rows);
    // Either may have dropped its fixed views.
    const SeriesPredictor& wider = ours.predictor.means.size() < theirs.predictor.means.size()
                                       ? theirs.predictor
                                       : ours.predictor;
    SeriesPredictor joined;
    joined.views = wider.views;
    joined.means = wider.means;
    LinearLogits logits(ours.predictor, joined.means);
    const LinearLogits other(theirs.predictor, joined.means);
    logits.weights.scale(1 - share);
    logits.weights.add(other.weights, share);
    for (std::size_t i = 0; i < logits.bases.size(); ++i)
        logits.bases[i] += static_cast<float>(share * (other.bases[i] - logits.bases[i]));
    logits.round_into(joined);

    const auto rows = theirs.roster.rows_by_column();
    for (std::size_t c = 0; c < rows.size(); ++c) ours.roster.rows(ours.roster.ids()[c]) += rows[c];
    ours.total_rows += theirs.total_rows;
    ours.predictor = std::move(joined);
}

/// A mean of calibrated models is more accurate than each, and so too modest.
inline void recalibrate_series(SeriesState& state, const SeriesSet& set, const Targets& targets,
                               const Execution& execution) {
    state.check_fitted();
    check_labelled_series(state, set, targets);
    Roster uncounted = state.roster;
    Random random(state.options.seed);
    const SeriesExamples examples(set, targets, uncounted, state.options.class_weights, nullptr,
                                  random);
    const std::size_t count = std::min(examples.size(), series_settings::most_calibrating_series);
    const std::size_t classes = examples.classes();
    Grid scores(examples.outputs(), count);
    const SeriesSet held(count, [&](std::size_t i) { return examples.series(i); });
    score_series(state.predictor, classes, held, count * state.predictor.views.typical_length,
                 execution, [&](const SeriesScorer& scorer, std::size_t place, std::size_t i) {
                     for (std::size_t output = 0; output < scores.lines(); ++output)
                         scores[output][i] = static_cast<float>(scorer.output_logit(place, output));
                 });
    const HeldOutSeries judged(examples, example_range(0, count));
    const Calibration found = calibrate(judged.by_row(scores), judged.truth);
    const double factor = std::max(found.factors[0], least_inverse_temperature);

    SeriesPredictor& model = state.predictor;
    model.logit_per_vote = std::max(model.logit_per_vote * factor, 1e-12);
    for (std::size_t output = 0; output < model.outputs(); ++output)
        model.biases[output] += std::llround(found.biases[output] / model.logit_per_vote);
}

} // namespace pydr::detail
