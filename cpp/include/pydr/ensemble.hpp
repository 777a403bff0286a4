// The classifier for any table: an effect for each column, and many views of a row, each encoded by
// the thesis's method.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "detail/model.hpp"
#include "ensemble/fit/averaging.hpp"
#include "ensemble/fit/streams.hpp"
#include "ensemble/predict/contents.hpp"
#include "ensemble/predict/explanations.hpp"
#include "ensemble/predict/queries.hpp"
#include "export/ensemble_export.hpp"
#include "file/disk.hpp"
#include "file/ensemble_format.hpp"
#include "results.hpp"

namespace pydr {

class Ensemble : public detail::Model<detail::EnsembleState> {
    using State = detail::EnsembleState;

public:
    explicit Ensemble(std::size_t features, EnsembleOptions options = {})
        : Model(State(features, std::move(options))) {}

    [[nodiscard]] EnsembleOptions options() const {
        return read([](const State& state) { return state.options; });
    }

    /// They take effect with the next batch.
    void set_class_weights(const ClassWeights& weights) {
        detail::check_options({0, 0, 0, weights});
        write([&](State& state) { state.options.class_weights = weights; });
    }

    /// Learns these rows in place of all before. If it fails, the model is unchanged.
    /// `row_weights` is null or has a weight for each row; a row of weight 0 is left out.
    void fit(const Table& rows, const Targets& targets, const Execution& execution = {},
             const double* row_weights = nullptr) {
        State fresh(features(), options());
        detail::fit(fresh, rows, targets, row_weights, false, execution);
        replace(std::move(fresh));
    }

    /// Learns more rows, which may bring new classes and levels. Bad input changes nothing. If
    /// `execution.poll` throws, the model holds some of the batch's rows, and `rows()` counts them.
    void partial_fit(const Table& rows, const Targets& targets, const Execution& execution = {},
                     const double* row_weights = nullptr) {
        write([&](State& state) {
            detail::learn_batch(state, rows, targets, row_weights, execution);
        });
    }

    [[nodiscard]] Predictions predict(const Table& rows, const Execution& execution = {}) const {
        return ask(detail::predict, rows, execution);
    }

    /// Each class's logit, less the mean of all.
    [[nodiscard]] Scores decision_function(const Table& rows,
                                           const Execution& execution = {}) const {
        return ask(detail::decision_function, rows, execution);
    }

    [[nodiscard]] Scores predict_proba(const Table& rows, const Execution& execution = {}) const {
        return ask(detail::predict_proba, rows, execution);
    }

    [[nodiscard]] Contributions explain(const Table& rows, const Execution& execution = {}) const {
        return ask(detail::explain, rows, execution);
    }

    /// What it takes each column for. Empty until it has learnt.
    [[nodiscard]] std::vector<Kind> kinds() const {
        return read([](const State& state) { return state.predictor.encoder.kinds; });
    }

    /// A category's levels in the order of their rows, most first.
    [[nodiscard]] std::vector<CategoryLevel> levels(std::size_t column) const {
        return read(
            [&](const State& state) { return detail::levels_of(state.predictor.encoder, column); });
    }

    /// For each cell, whether the category has it as a level.
    [[nodiscard]] std::vector<bool> knows(std::size_t column, const Column& cells) const {
        return read([&](const State& state) {
            return detail::known_cells(state.predictor.encoder, column, cells);
        });
    }

    /// Each feature's share of the contributions to a sample of the rows learnt.
    [[nodiscard]] std::vector<double> importances() const {
        auto shares = read([](const State& state) { return state.influence; });
        const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
        for (double& share : shares) share = total > 0 ? share / total : 0;
        return shares;
    }

    /// Those that vote, of both sizes.
    [[nodiscard]] std::size_t views() const {
        return read([](const State& state) {
            return state.predictor.voting_views() + state.predictor.fitted.small_views.count();
        });
    }

    /// Of its largest views.
    [[nodiscard]] std::size_t view_size() const {
        return read([](const State& state) { return detail::largest_view_size(state.predictor); });
    }

    /// The sets that vote, at each level from 1, over all views.
    [[nodiscard]] std::vector<std::uint64_t> sets() const {
        return read([](const State& state) { return detail::sets_by_level(state.predictor); });
    }

    // Fitting rows that are never in one place, by the rounds of `plan_rounds`.

    /// Searches on a sample, in place of all before. `class_rows` has the whole data's rows of each
    /// class that the sample holds or declares, in label order.
    void begin_rounds(const Table& sample, const Targets& targets,
                      const std::vector<std::uint64_t>& class_rows, const Execution& execution = {},
                      const double* row_weights = nullptr) {
        State fresh(features(), options());
        detail::begin_rounds(fresh, sample, targets, row_weights, class_rows, execution);
        replace(std::move(fresh));
    }

    /// The rows are the round's, or a copy's part of them.
    void learn_round(const Table& rows, const Targets& targets, const Round& round,
                     std::uint64_t seed, const Execution& execution = {},
                     const double* row_weights = nullptr) {
        write([&](State& state) {
            state.check_can_learn();
            state.check_table(rows);
            detail::Random random(state.options.seed, seed);
            const detail::LabelledBatch batch(rows, targets, row_weights, state.roster,
                                              state.predictor.slots, state.options.class_weights,
                                              random);
            detail::learn_round(state, batch, detail::span_of(batch.order), round, random,
                                execution);
        });
    }

    /// Moves the weights `share` of the way to those of a copy that learnt other rows.
    void average(const Ensemble& other, double share, const Execution& execution = {}) {
        if (&other == this) return;
        write_with(other, [&](State& ours, const State& theirs) {
            detail::average(ours, theirs, share, execution);
        });
    }

    /// With `predict_only`, it leaves out what only learning needs.
    [[nodiscard]] std::string to_bytes(const Execution& execution = {},
                                       bool predict_only = false) const {
        return read([&](const State& state) {
            return detail::write_ensemble(state, predict_only, execution);
        });
    }

    static Ensemble from_bytes(std::string_view bytes, const Execution& execution = {}) {
        return Ensemble(detail::read_ensemble(bytes, execution));
    }

    /// The file is replaced whole or not at all.
    void save(const std::filesystem::path& path, const Execution& execution = {},
              bool predict_only = false) const {
        detail::replace_file(path, to_bytes(execution, predict_only), execution);
    }

    /// Writes the model as one C99 header, whose public names start with `name`.
    void export_c(const std::filesystem::path& path, const std::string& name = "model",
                  const Execution& execution = {}) const {
        detail::replace_file(path, to_c(name), execution);
    }

    [[nodiscard]] std::string to_c(const std::string& name = "model") const {
        return read([&](const State& state) {
            if (!state.is_fitted())
                detail::fail(
                    "The model holds no rows. Call fit or partial_fit before exporting it.");
            return detail::export_ensemble(state.predictor, *state.roster.classes(),
                                           state.description, name);
        });
    }

    static Ensemble load(const std::filesystem::path& path, const Execution& execution = {}) {
        return detail::read_model_file(
            path, execution, [&](std::string_view bytes) { return from_bytes(bytes, execution); });
    }

private:
    explicit Ensemble(State state) : Model(std::move(state)) {}

    template <class Result>
    Result ask(Result (*query)(const detail::Query&), const Table& rows,
               const Execution& execution) const {
        return read([&](const State& state) {
            detail::check_query(state, rows);
            state.check_table(rows);
            return query({state.predictor, state.roster.classes(), rows, execution});
        });
    }
};

} // namespace pydr
