// Learns the weights of a series model. Sliding and fixed views each get their own ridge
// regression, and held-out series decide how much each counts.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "../state.hpp"
#include "blending.hpp"
#include "drawing.hpp"
#include "regression.hpp"

namespace pydr::detail {

class SeriesTrainer {
public:
    SeriesTrainer(const SeriesViews& views, const SeriesExamples& examples,
                  const Execution& execution)
        : views_(views), examples_(examples), execution_(execution),
          is_exact_(examples.size() <= series_settings::most_exact_series),
          block_(views, examples, pilot_size(), execution),
          scales_(block_.load_and_measure(example_range(0, pilot_size()))),
          regressions_{
              {examples, {0, views.sliding_features()}, execution},
              {examples, {views.sliding_features(), views.fixed.size() * view_sets}, execution}} {}

    SeriesPredictor learn(Random& random) { return is_exact_ ? solve_exactly() : descend(random); }

private:
    /// Weights on standardised features, and each regression's bases.
    struct Fit {
        Fit(std::size_t outputs, std::size_t features)
            : weights(outputs, features),
              bases{std::vector<double>(outputs), std::vector<double>(outputs)} {}

        void move_towards(const Fit& other, double share) {
            weights.scale(1 - share);
            weights.add(other.weights, share);
            for (std::size_t r = 0; r < 2; ++r) {
                for (std::size_t i = 0; i < bases[r].size(); ++i)
                    bases[r][i] += static_cast<float>(share * (other.bases[r][i] - bases[r][i]));
            }
        }

        Grid weights;
        std::vector<double> bases[2];
    };

    [[nodiscard]] std::size_t pilot_size() const {
        return is_exact_ ? examples_.size() : series_settings::pilot_series;
    }

    void report(double share) const {
        if (execution_.progress) execution_.progress(share);
    }

    SeriesPredictor solve_exactly() {
        report(0.4);
        const Grid targets = examples_.targets(block_.listed());
        KernelRidge solutions[] = {regressions_[0].tune(block_, targets),
                                   regressions_[1].tune(block_, targets)};
        report(0.9);
        const SeriesBlend blend(examples_, block_.listed(), solutions[0].held_out,
                                solutions[1].held_out);
        Fit fit(examples_.outputs(), views_.features());
        for (std::size_t r = 0; r < 2; ++r) {
            if (blend.factors[r] > 0)
                regressions_[r].add(block_, std::move(solutions[r].duals), fit.weights,
                                    fit.bases[r]);
        }
        return finish(fit, blend);
    }

    /// Each block in turn moves the weights as little as fits its residuals (a damped block
    /// Kaczmarz method). A mean over the epoch, in which later fits count for more, removes the
    /// noise of single blocks.
    SeriesPredictor descend(Random& random) {
        namespace settings = series_settings;
        const Grid pilot_targets = examples_.targets(block_.listed());
        for (SeriesRegression& regression : regressions_) regression.tune(block_, pilot_targets);

        const std::size_t count = examples_.size();
        const std::size_t learnt = count - std::min(count / 6, settings::most_calibrating_series);
        epochs_ = settings::epochs(count);
        steps_wanted_ = (epochs_ - 1) * learnt + count;
        Fit fit(examples_.outputs(), views_.features());
        for (std::size_t epoch = 2; epoch < epochs_; ++epoch) run_epoch(learnt, fit, random);
        const SeriesBlend blend = judge(run_epoch(learnt, fit, random), learnt);
        return finish(run_epoch(count, fit, random), blend);
    }

    /// Learns the leading `count` examples in random order, and returns the mean fit.
    Fit run_epoch(std::size_t count, Fit& fit, Random& random) {
        auto order = example_range(0, count);
        random.shuffle(order.data(), count);
        const std::size_t blocks = divide_up(count, series_settings::block_series);
        Fit mean(examples_.outputs(), views_.features());
        FeatureRows rounded(examples_.outputs(), views_.features());
        for (std::size_t b = 0; b < blocks; ++b) {
            block_.load(
                {order.data() + b * count / blocks, order.data() + (b + 1) * count / blocks},
                scales_);
            const Grid targets = examples_.targets(block_.listed());
            const float unit = round_weights(fit.weights, rounded);
            for (std::size_t r = 0; r < 2; ++r) {
                const SeriesRegression& regression = regressions_[r];
                const Grid residuals = shortfalls(targets, logits(fit, r, rounded, unit));
                const float damping = regression.penalty * static_cast<float>(epochs_);
                regression.add(block_, regression.step(block_, residuals, damping), fit.weights,
                               fit.bases[r]);
            }
            mean.move_towards(fit, 2 / static_cast<double>(b + 2));
            steps_done_ += block_.size();
            report(static_cast<double>(steps_done_) / static_cast<double>(steps_wanted_));
        }
        return mean;
    }

    /// A logit past its target is no error. That gains up to a point on many series.
    static Grid shortfalls(const Grid& targets, Grid logits) {
        for (std::size_t i = 0; i < logits.size(); ++i) {
            const float residual = targets.data()[i] - logits.data()[i];
            logits.data()[i] = residual * targets.data()[i] < 0 ? 0 : residual;
        }
        return logits;
    }

    /// One regression's logits for the block, by the rounded weights.
    [[nodiscard]] Grid logits(const Fit& fit, std::size_t r, const FeatureRows& rounded,
                              float unit) const {
        Grid logits(examples_.outputs(), block_.size());
        for (std::size_t output = 0; output < logits.lines(); ++output)
            std::fill_n(logits[output], block_.size(), static_cast<float>(fit.bases[r][output]));
        logits.add(block_.votes(rounded, regressions_[r].range), unit);
        return logits;
    }

    /// By the examples from `first` on.
    SeriesBlend judge(const Fit& fit, std::size_t first) {
        const std::size_t count = examples_.size() - first;
        FeatureRows rounded(examples_.outputs(), views_.features());
        const float unit = round_weights(fit.weights, rounded);
        Grid held_out[] = {Grid(examples_.outputs(), count), Grid(examples_.outputs(), count)};
        for (std::size_t done = 0; done < count; done += block_.size()) {
            const std::size_t end = std::min(count, done + series_settings::block_series);
            block_.load(example_range(first + done, first + end), scales_);
            for (std::size_t r = 0; r < 2; ++r) {
                const Grid found = logits(fit, r, rounded, unit);
                for (std::size_t output = 0; output < found.lines(); ++output)
                    std::copy_n(found[output], block_.size(), held_out[r][output] + done);
            }
        }
        return {examples_, example_range(first, examples_.size()), held_out[0], held_out[1]};
    }

    [[nodiscard]] SeriesPredictor finish(const Fit& fit, const SeriesBlend& blend) const {
        SeriesPredictor model;
        model.views = views_;
        if (blend.factors[1] == 0) model.views.fixed.clear();
        const std::size_t features = model.views.features();
        model.means.assign(scales_.means.data(), scales_.means.data() + features);
        LinearLogits logits(examples_.outputs(), features);
        logits.bases = blend.biases;
        for (std::size_t r = 0; r < 2 && regressions_[r].range.first < features; ++r) {
            const auto [first, count] = regressions_[r].range;
            const auto factor = static_cast<float>(blend.factors[r]);
            for (std::size_t output = 0; output < examples_.outputs(); ++output) {
                logits.bases[output] += static_cast<float>(factor * fit.bases[r][output]);
                for (std::size_t f = first; f < first + count; ++f)
                    logits.weights[output][f] = factor * scales_.gains[f] * fit.weights[output][f];
            }
        }
        logits.round_into(model);
        report(1);
        return model;
    }

    const SeriesViews& views_;
    const SeriesExamples& examples_;
    const Execution& execution_;
    bool is_exact_;
    SeriesBlock block_;
    Standardiser scales_;
    /// On the sliding views' features, and on the fixed views'.
    SeriesRegression regressions_[2];
    std::size_t epochs_ = 0;
    std::size_t steps_done_ = 0;
    std::size_t steps_wanted_ = 0;
};

inline void check_labelled_series(const SeriesState& state, const SeriesSet& set,
                                  const Targets& targets) {
    if (set.size() != targets.rows())
        fail("Found ", set.size(), " series but ", targets.rows(),
             " labels. Pass one label for each series.");
    if (set.size() == 0) fail("Found no series. Pass at least one to learn from.");
    if (set.size() > std::numeric_limits<std::uint32_t>::max())
        fail("Found ", set.size(), " series, past the limit of 2^32 - 1. Pass a sample of them.");
    check_series(set, state.channels, min_series_length);
}

/// Fits a state that has learnt nothing. The views are drawn from `sample`, unless that is null.
inline void fit_series(SeriesState& state, const SeriesSet& set, const Targets& targets,
                       const double* series_weights, const SeriesSet* sample,
                       const Execution& execution) {
    check_labelled_series(state, set, targets);
    state.roster = state.roster.with(targets, max_series_classes);
    Random random(state.options.seed);
    const SeriesExamples examples(set, targets, state.roster, state.options.class_weights,
                                  series_weights, random);
    for (const std::uint64_t rows : state.roster.rows_by_column()) state.total_rows += rows;

    const SeriesSet leading(
        std::min(sample != nullptr ? sample->size() : examples.size(),
                 SeriesViewSampler::most_series),
        [&](std::size_t i) { return sample != nullptr ? (*sample)[i] : examples.series(i); });
    const std::size_t count = state.options.views > 0
                                  ? state.options.views
                                  : series_settings::sliding_views(state.channels);
    const SeriesViews views = SeriesViewSampler(leading, state.options.seed, execution).draw(count);
    if (std::uint64_t{views.features()} * examples.outputs() > max_series_weights) {
        fail("A model of ", count, " views and ", examples.classes(),
             " classes is past the limit of ", max_series_weights, " weights. Use fewer views.");
    }
    state.predictor = SeriesTrainer(views, examples, execution).learn(random);
}

} // namespace pydr::detail
