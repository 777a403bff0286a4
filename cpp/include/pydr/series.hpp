// Small views that slide along a series, each encoded by the thesis's method, with learned weights.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "data/series.hpp"
#include "detail/model.hpp"
#include "export/series_export.hpp"
#include "file/disk.hpp"
#include "file/series_format.hpp"
#include "results.hpp"
#include "series/attribution.hpp"
#include "series/train/fitting.hpp"
#include "series/train/shards.hpp"

namespace pydr {

/// Why each series got its class. That class's score, as `decision_function` gives it, is the
/// series' base plus its parts.
struct SeriesContributions {
    Predictions predictions;
    Scores probabilities;
    /// What the average training series scores for that class.
    std::vector<double> bases;
    /// `parts[series][channel * length + sample]`.
    std::vector<std::vector<double>> parts;
};

class SeriesClassifier : public detail::Model<detail::SeriesState> {
    using State = detail::SeriesState;
    using Scorer = detail::SeriesScorer;

public:
    explicit SeriesClassifier(std::size_t channels = 1, SeriesOptions options = {})
        : Model(State(channels, std::move(options))) {}

    [[nodiscard]] std::size_t channels() const { return features(); }

    [[nodiscard]] SeriesOptions options() const {
        return read([](const State& state) { return state.options; });
    }

    /// Learns these series in place of all before. If it fails, the model is unchanged.
    /// `series_weights` is null or has a weight for each; a series of weight 0 is left out.
    void fit(const SeriesSet& series, const Targets& targets, const Execution& execution = {},
             const double* series_weights = nullptr) {
        State fresh(channels(), options());
        detail::fit_series(fresh, series, targets, series_weights, nullptr, execution);
        replace(std::move(fresh));
    }

    [[nodiscard]] Predictions predict(const SeriesSet& series,
                                      const Execution& execution = {}) const {
        return judge<Predictions>(series, execution,
                                  [](Predictions& out, std::size_t i, Scorer& scorer,
                                     std::size_t place) { out.columns[i] = scorer.winner(place); });
    }

    /// Each class's logit, less the mean of all.
    [[nodiscard]] Scores decision_function(const SeriesSet& series,
                                           const Execution& execution = {}) const {
        return judge<Scores>(series, execution,
                             [](Scores& out, std::size_t i, Scorer& scorer, std::size_t place) {
                                 scorer.write_logits(place, out.row(i));
                             });
    }

    [[nodiscard]] Scores predict_proba(const SeriesSet& series,
                                       const Execution& execution = {}) const {
        return judge<Scores>(series, execution,
                             [](Scores& out, std::size_t i, Scorer& scorer, std::size_t place) {
                                 scorer.write_probabilities(place, out.row(i));
                             });
    }

    [[nodiscard]] SeriesContributions explain(const SeriesSet& series,
                                              const Execution& execution = {}) const {
        return read([&](const State& state) {
            state.check_fitted();
            const std::size_t samples = detail::check_series(series, channels());
            const auto& classes = state.roster.classes();
            SeriesContributions out{{classes, series.size()},
                                    {classes, series.size()},
                                    std::vector<double>(series.size()),
                                    std::vector<std::vector<double>>(series.size())};
            const std::size_t steps = 8 * samples * state.predictor.views.sliding.size();
            detail::for_each_task(series.size(), steps, execution, [&] {
                return [&, scorer =
                               Scorer(state.predictor, classes->size(), 1)](std::size_t i) mutable {
                    scorer.score(series, i, 1);
                    scorer.write_probabilities(0, out.probabilities.row(i));
                    out.predictions.columns[i] = scorer.winner(0);
                    const detail::SeriesAttribution attribution(state.predictor, classes->size(),
                                                                scorer.winner(0));
                    out.bases[i] = attribution.base();
                    out.parts[i] = attribution.parts(scorer.prepared(), scorer.features(0));
                };
            });
            return out;
        });
    }

    /// The sliding views.
    [[nodiscard]] std::size_t views() const {
        return read([](const State& state) { return state.predictor.views.sliding.size(); });
    }

    /// 0 unless held-out series showed that patterns keep their places.
    [[nodiscard]] std::size_t fixed_views() const {
        return read([](const State& state) { return state.predictor.views.fixed.size(); });
    }

    /// The median length in a sample of the series learnt.
    [[nodiscard]] std::size_t typical_length() const {
        return read([](const State& state) { return state.predictor.views.typical_length; });
    }

    // Fitting in shards, for series that are never in one place.

    /// Like `fit`, but draws the views from the first series of `sample`. Models with one seed, one
    /// sample and the same classes, present or declared, can be averaged.
    void fit_shard(const SeriesSet& sample, const SeriesSet& series, const Targets& targets,
                   const Execution& execution = {}) {
        if (sample.size() == 0) detail::fail("The sample has no series. Pass a few dozen.");
        detail::check_series(sample, channels(), min_series_length);
        State fresh(channels(), options());
        detail::fit_series(fresh, series, targets, nullptr, &sample, execution);
        replace(std::move(fresh));
    }

    /// Takes in a model of another shard. Each counts by its number of series.
    void average(const SeriesClassifier& other) {
        if (&other != this) write_with(other, detail::average_series);
    }

    /// Sets the probabilities' sharpness from series that it has not learnt.
    void calibrate(const SeriesSet& series, const Targets& targets,
                   const Execution& execution = {}) {
        write([&](State& state) { detail::recalibrate_series(state, series, targets, execution); });
    }

    [[nodiscard]] std::string to_bytes(const Execution& execution = {}) const {
        return read([&](const State& state) { return detail::write_series(state, execution); });
    }

    static SeriesClassifier from_bytes(std::string_view bytes, const Execution& execution = {}) {
        return SeriesClassifier(detail::read_series(bytes, execution));
    }

    /// The file is replaced whole or not at all.
    void save(const std::filesystem::path& path, const Execution& execution = {}) const {
        detail::replace_file(path, to_bytes(execution), execution);
    }

    /// Writes the model as one C99 header, whose public names start with `name`.
    void export_c(const std::filesystem::path& path, const std::string& name = "model",
                  const Execution& execution = {}) const {
        detail::replace_file(path, to_c(name), execution);
    }

    [[nodiscard]] std::string to_c(const std::string& name = "model") const {
        return read([&](const State& state) {
            state.check_fitted();
            return detail::export_series(state.predictor, *state.roster.classes(), name);
        });
    }

    static SeriesClassifier load(const std::filesystem::path& path,
                                 const Execution& execution = {}) {
        return detail::read_model_file(
            path, execution, [&](std::string_view bytes) { return from_bytes(bytes, execution); });
    }

private:
    explicit SeriesClassifier(State state) : Model(std::move(state)) {}

    /// Calls `write_one(result, series, scorer, place in its batch)` for each series.
    template <class Result, class WriteOne>
    Result judge(const SeriesSet& series, const Execution& execution,
                 const WriteOne& write_one) const {
        return read([&](const State& state) {
            state.check_fitted();
            const std::size_t samples = detail::check_series(series, channels());
            Result result(state.roster.classes(), series.size());
            detail::score_series(state.predictor, state.roster.size(), series, samples, execution,
                                 [&](Scorer& scorer, std::size_t place, std::size_t i) {
                                     write_one(result, i, scorer, place);
                                 });
            return result;
        });
    }
};

} // namespace pydr
