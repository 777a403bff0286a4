// Draws new large views when the old ones no longer suit a stream: some more for numbers that have
// left their range, or all anew for a young stream that has outgrown its first rows.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "../train/labelled_batch.hpp"
#include "../train/rounding.hpp"
#include "update_terms.hpp"
#include "view_turnover.hpp"

namespace pydr::detail {

/// The predictor reads every feature.
class Renewal {
public:
    /// So many rows are sampled between checks of the ranges.
    static constexpr std::uint32_t watched_rows = 64;
    static constexpr std::size_t most_watched_rows = 256;
    /// Views for new ranges come in groups. Past the last, the oldest group is replaced.
    static constexpr std::size_t group_views = 16;
    static constexpr std::size_t groups = 4;

    Renewal(EnsembleState& state, const LabelledBatch& batch, Random& random)
        : state_(state), model_(state.predictor), learner_(*state.learner), batch_(batch),
          random_(random) {}

    /// Samples the batch's numbers, and once there are enough, adds views for those out of range.
    void watch_ranges() {
        // Of a run of small batches, every fourth row is taken.
        constexpr std::size_t gap = 4;
        const std::size_t rows = batch_.order.size();
        const std::size_t count = rows >= watched_rows
                                      ? std::min(rows, most_watched_rows)
                                      : (state_.total_rows + rows) / gap - state_.total_rows / gap;
        if (count == 0) return;
        const FeatureBlock block = read(count, 0);
        for (std::size_t i = 0; i < learner_.ranges.size(); ++i) {
            auto& recent = learner_.ranges[i].recent;
            if (rows >= watched_rows || learner_.watched_rows == 0) recent.clear();
            for (std::size_t row = 0; !model_.encoder.features[i].has_levels() && row < count;
                 ++row) {
                const double number = block.numbers(i)[row];
                if (std::isfinite(number))
                    recent.insert(std::upper_bound(recent.begin(), recent.end(), number), number);
            }
        }
        learner_.watched_rows += static_cast<std::uint32_t>(count);
        if (learner_.watched_rows < watched_rows) return;
        learner_.watched_rows = 0;
        std::vector<std::size_t> stale;
        for (std::size_t i = 0; i < learner_.ranges.size(); ++i) {
            const WatchedRange& range = learner_.ranges[i];
            if (range.recent.size() >= 8 &&
                !resolves(range.curve, range.recent, value_unit / 256, 3))
                stale.push_back(i);
        }
        for (const std::size_t i : stale) rescale(i, learner_.ranges[i].recent, false);
        if (!stale.empty()) add_views(stale);
        for (WatchedRange& range : learner_.ranges) range.recent.clear();
    }

    /// Forgets all weights, and draws views to suit the batch and the summaries together.
    void draw_all_views(std::size_t count, std::size_t size) {
        constexpr double most = 1024;
        const auto past = static_cast<double>(state_.total_rows);
        const double scale =
            std::min(most / (past + static_cast<double>(batch_.order.size())), 1.0);
        FeatureBlock block = read(
            static_cast<std::size_t>(std::ceil(scale * static_cast<double>(batch_.order.size()))),
            static_cast<std::size_t>(scale * past));
        for (std::size_t i = 0; i < learner_.ranges.size(); ++i) {
            if (model_.encoder.features[i].has_levels()) continue;
            std::vector<double> finite;
            std::copy_if(block.numbers(i), block.numbers(i) + block.rows(),
                         std::back_inserter(finite), [](double x) { return std::isfinite(x); });
            std::sort(finite.begin(), finite.end());
            if (!finite.empty()) rescale(i, finite, finite.size() < block.rows());
            learner_.ranges[i].is_renewed = false;
        }
        ViewSupply supply(state_, block, std::vector<double>(learner_.ranges.size(), 1), size,
                          random_);
        Views views{size, std::vector<Channel>(count * size)};
        std::vector<Source> sources;
        const auto specs = supply.draw(count);
        for (std::size_t view = 0; view < count; ++view)
            supply.put(specs[view], view, views, sources);
        Weights weights(views, model_.classes());
        std::vector<double> biases;
        for (const ClassHistory& history : learner_.history)
            biases.push_back(history.log_mass() + history.log_weight);
        adopt(std::move(views), std::move(sources), std::move(weights));
        model_.biases = std::move(biases);
        model_.fitted = {};
        model_.fitted_share = model_.inverse_temperature = 1;
        std::fill(model_.updates.linear.weights.begin(), model_.updates.linear.weights.end(), 0.0F);
        learner_.renewals = 0;
    }

private:
    /// The batch's first rows, and then rows drawn from the summaries.
    FeatureBlock read(std::size_t rows, std::size_t drawn) {
        FeatureBlock block(model_.encoder, rows + drawn);
        block.read(batch_.table, span_of(batch_.order).part(0, rows), model_.plan);
        if (drawn > 0) add_past_rows(state_, drawn, random_, block);
        return block;
    }

    /// Gives a number a new curve and frame, and starts its line afresh.
    void rescale(std::size_t feature, const std::vector<double>& sorted, bool has_missing) {
        const Bulk bulk(sorted);
        WatchedRange& range = learner_.ranges[feature];
        range.curve = Curve(sorted, bulk).approximated();
        range.curve.feature = static_cast<std::uint32_t>(feature);
        range.curve.missing =
            has_missing ? lowest_missing : value_of(range.curve, sorted[sorted.size() / 2]);
        range.is_renewed = true;
        learner_.summaries.reframe(feature, Frame(bulk.straight()));
        LinearTerm& linear = model_.updates.linear;
        const std::size_t width = model_.updates.width();
        for (std::size_t i = 0; i < linear.sources.size(); ++i) {
            if (linear.sources[i].feature != feature) continue;
            const Frame& frame = learner_.summaries.frames[feature];
            linear.sources[i] =
                i < straight_lines(model_) ? frame.source(feature) : frame.hinge(feature);
            std::fill_n(&linear.weights[i * width], width, 0.0F);
            learner_.linear_squares[i] = first_line_squares(0);
        }
    }

    void add_views(const std::vector<std::size_t>& stale) {
        const std::size_t features = learner_.ranges.size();
        std::vector<double> odds(features, 1);
        for (std::size_t i = 0; i < features; ++i) odds[i] *= learner_.ranges[i].is_renewed ? 3 : 1;
        for (const std::size_t i : stale)
            odds[i] += static_cast<double>(features) / static_cast<double>(stale.size());
        const std::size_t size = model_.views.size;
        const std::size_t count =
            std::min(group_views,
                     state_.options.views == 0 ? group_views : divide_up(state_.options.views, 4));
        ViewSupply supply(state_, read(std::min(batch_.order.size(), most_watched_rows), 0),
                          std::move(odds), size, random_);
        if (learner_.review.is_open()) {
            ViewTurnover(state_, random_)
                .renew(supply, static_cast<double>(stale.size()) / static_cast<double>(features));
            ++learner_.renewals;
            return;
        }
        const auto specs = supply.draw(count);

        // A number of views that was asked for is kept to.
        Views views = model_.views;
        const bool appends =
            state_.options.views == 0 && learner_.renewals < groups &&
            views.count() + count <= max_views &&
            ((views.count() + count) * model_.classes() << size) <= max_ensemble_weights;
        if (appends) views.channels.resize(views.channels.size() + count * size);
        const std::size_t turns = std::clamp<std::size_t>(views.count() / count, 1,
                                                          state_.options.views == 0 ? groups : 2);
        const std::size_t end =
            views.count() - (appends ? 0 : (turns - 1 - learner_.renewals % turns) * count);
        const std::size_t first = end - std::min(end, count);
        std::vector<Source> sources = model_.sources;
        for (std::size_t view = first; view < end; ++view)
            supply.put(specs[view - first], view, views, sources);
        sources = views.keep_used(sources);
        Weights weights = learner_.weights.widened(views, model_.classes());
        std::fill(weights.table(first), weights.table(end), 0);
        adopt(std::move(views), std::move(sources), std::move(weights));
        ++learner_.renewals;
    }

    void adopt(Views views, std::vector<Source> sources, Weights weights) {
        Votes votes(views, model_.classes());
        round_all(weights, votes, room_to_grow, 1);

        model_.views = std::move(views);
        model_.sources = std::move(sources);
        model_.votes = std::move(votes);
        learner_.weights = std::move(weights);
        learner_.review = {};
    }

    EnsembleState& state_;
    Predictor& model_;
    LearningState& learner_;
    const LabelledBatch& batch_;
    Random& random_;
};

} // namespace pydr::detail
