// Many small views of a row, each encoded by the thesis's method, with learned weights.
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
#include "ensemble/rounds.hpp"
#include "ensemble/streaming.hpp"
#include "file/disk.hpp"
#include "file/ensemble_format.hpp"
#include "results.hpp"

namespace pydr {

/// Why each row got its class. That class's score, as `decision_function` gives it, is the row's
/// base plus its parts.
struct Contributions {
    Predictions predictions;
    /// What random rows score for that class.
    detail::Buffer<double> bases;
    /// `parts[row * features + feature]`.
    detail::Buffer<double> parts;
};

class Ensemble : public detail::Model<detail::EnsembleState> {
    using State = detail::EnsembleState;

public:
    explicit Ensemble(std::size_t features, EnsembleOptions options = {})
        : Model(State(features, std::move(options))) {}

    [[nodiscard]] EnsembleOptions options() const {
        return read([](const State& state) { return state.options; });
    }

    /// For the rows that it learns from now on.
    void set_class_weights(const ClassWeights& weights) {
        detail::check_options({0, 0, 0, weights});
        write([&](State& state) { state.options.class_weights = weights; });
    }

    /// Learns these rows in place of all before. If it fails, the model is unchanged.
    /// `row_weights` is null or has a weight for each row; a row of weight 0 is left out.
    void fit(const Matrix& rows, const Targets& targets, const Execution& execution = {},
             const double* row_weights = nullptr) {
        State fresh(features(), options());
        detail::fit(fresh, rows, targets, row_weights, false, execution);
        replace(std::move(fresh));
    }

    /// The first batch fixes the scaling and the views, and is fitted; later ones get one pass.
    /// Bad input changes nothing. If `execution.poll` throws, the model holds some of the batch's
    /// rows, and `rows()` counts them.
    void partial_fit(const Matrix& rows, const Targets& targets, const Execution& execution = {},
                     const double* row_weights = nullptr) {
        write([&](State& state) {
            if (state.has_views())
                return detail::learn_more(state, rows, targets, row_weights, execution);
            State fresh(features(), state.options);
            detail::fit(fresh, rows, targets, row_weights, true, execution);
            fresh.description = std::move(state.description);
            state = std::move(fresh);
        });
    }

    [[nodiscard]] Predictions predict(const Matrix& rows, const Execution& execution = {}) const {
        return judge<Predictions>(rows, execution,
                                  [](Predictions& out, std::size_t row,
                                     const detail::Ballot& ballot, std::size_t i,
                                     double) { out.columns[row] = ballot.winner(i); });
    }

    /// Each class's logit, less the mean of all.
    [[nodiscard]] Scores decision_function(const Matrix& rows,
                                           const Execution& execution = {}) const {
        return judge<Scores>(
            rows, execution,
            [](Scores& out, std::size_t row, const detail::Ballot& ballot, std::size_t i,
               double logit_per_vote) { ballot.write_logits(i, logit_per_vote, out.row(row)); });
    }

    [[nodiscard]] Scores predict_proba(const Matrix& rows, const Execution& execution = {}) const {
        return judge<Scores>(rows, execution,
                             [](Scores& out, std::size_t row, const detail::Ballot& ballot,
                                std::size_t i, double logit_per_vote) {
                                 ballot.write_probabilities(i, logit_per_vote, out.row(row));
                             });
    }

    [[nodiscard]] Contributions explain(const Matrix& rows, const Execution& execution = {}) const {
        using detail::Attribution;
        return read([&](const State& state) {
            detail::check_query(state, rows);
            Contributions out{{state.roster.classes(), rows.rows()},
                              detail::Buffer<double>(rows.rows()),
                              detail::Buffer<double>(rows.rows() * features())};
            const std::size_t block = std::min(rows.rows(), Attribution::block_rows);
            const std::size_t steps =
                detail::Ballot::steps(state.views, state.votes) * state.views.size();
            detail::for_each_block(rows.rows(), Attribution::block_rows, steps, execution, [&] {
                return [&, attribute = Attribution(state.views, state.votes, block)](
                           std::size_t first, std::size_t count) mutable {
                    attribute(
                        rows, count, [first](std::size_t i) { return first + i; },
                        state.sharpness.value, &out.predictions.columns[first], &out.bases[first],
                        &out.parts[first * features()]);
                };
            });
            return out;
        });
    }

    /// Each feature's share of the contributions to a sample of the rows learnt.
    [[nodiscard]] std::vector<double> importances() const {
        auto shares = read([](const State& state) { return state.influence; });
        const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
        for (double& share : shares) share = total > 0 ? share / total : 0;
        return shares;
    }

    [[nodiscard]] std::size_t views() const {
        return read([](const State& state) { return state.views.count(); });
    }

    [[nodiscard]] std::size_t view_size() const {
        return read([](const State& state) { return state.views.size(); });
    }

    /// The sets that vote, at each level from 1, over all views.
    [[nodiscard]] std::vector<std::uint64_t> sets() const {
        return read([](const State& state) { return state.votes.sets_by_level(); });
    }

    // Fitting in rounds, for rows that are never in one place.

    /// Fixes the scaling and the views from a sample, in place of all before. `class_rows` has the
    /// whole data's rows of each class that the sample holds or declares, in label order. Returns
    /// the passes over the data that `fit` would make.
    std::size_t begin_rounds(const Matrix& sample, const Targets& targets,
                             const std::vector<std::uint64_t>& class_rows,
                             const Execution& execution = {}) {
        State fresh(features(), options());
        detail::begin_rounds(fresh, sample, targets, class_rows, execution);
        replace(std::move(fresh));
        return rounds();
    }

    [[nodiscard]] std::size_t rounds() const {
        return read([](const State& state) { return state.schedule.epochs; });
    }

    /// One shuffled pass, which is the part from `start` to `stop` of a training from 0 to 1.
    void learn_round(const Matrix& rows, const Targets& targets, double start, double stop,
                     std::uint64_t seed, const Execution& execution = {}) {
        write([&](State& state) {
            detail::learn_round(state, rows, targets, start, stop, seed, execution);
        });
    }

    /// Moves the weights `share` of the way to those of a copy that learnt other rows.
    void average(const Ensemble& other, double share, const Execution& execution = {}) {
        if (&other == this) return;
        write_with(other, [&](State& ours, const State& theirs) {
            detail::average(ours, theirs, share, execution);
        });
    }

    /// Sets the probabilities' sharpness, and the importances, from rows that it has not learnt.
    void calibrate(const Matrix& rows, const Targets& targets, const Execution& execution = {}) {
        write([&](State& state) { detail::finish_rounds(state, rows, targets, execution); });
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

    static Ensemble load(const std::filesystem::path& path, const Execution& execution = {}) {
        return detail::read_model_file(
            path, execution, [&](std::string_view bytes) { return from_bytes(bytes, execution); });
    }

private:
    explicit Ensemble(State state) : Model(std::move(state)) {}

    /// Calls `write_row(result, row, ballot, place in the ballot, logit per vote)` for each row.
    template <class Result, class WriteRow>
    Result judge(const Matrix& rows, const Execution& execution, const WriteRow& write_row) const {
        using detail::Ballot;
        return read([&](const State& state) {
            detail::check_query(state, rows);
            Result result(state.roster.classes(), rows.rows());
            const double logit_per_vote = state.logit_per_vote();
            const std::size_t steps = Ballot::steps(state.views, state.votes);
            const std::size_t block =
                Ballot::block_rows(state.views, state.votes, rows.rows(),
                                   detail::threads_for(rows.rows() * steps, execution));
            detail::for_each_block(rows.rows(), block, steps, execution, [&] {
                return [&, ballot = Ballot(state.views, state.votes, block)](
                           std::size_t first, std::size_t count) mutable {
                    ballot.load(rows, count, [first](std::size_t i) { return first + i; });
                    ballot.count_all();
                    for (std::size_t i = 0; i < count; ++i)
                        write_row(result, first + i, ballot, i, logit_per_vote);
                };
            });
            return result;
        });
    }
};

} // namespace pydr
