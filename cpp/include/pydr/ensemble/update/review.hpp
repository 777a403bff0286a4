// From time to time, a stream does for itself what a search does for a fit. It weighs its parts
// anew, takes Newton's step on its lines, and replaces the views that help least.
//
// Each row is scored before it is learnt, so it judges the model as a held-out row would.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "../train/rounding.hpp"
#include "update_terms.hpp"
#include "view_supply.hpp"

namespace pydr::detail {

/// A review rewrites every weight, so large tables get fewer.
inline std::uint32_t rows_between_reviews(const EnsembleState& state) {
    const std::uint64_t for_the_tables =
        state.learner->weights.bytes() / settings::reviewed_bytes_a_row;
    // Newton's step needs several rows for each line.
    const std::uint64_t for_the_lines = 4 * state.learner->review.lines.inputs;
    return static_cast<std::uint32_t>(
        std::min(std::max({settings::least_rows_between_reviews, for_the_tables, for_the_lines,
                           state.learner->pace.steady_rows(state.total_rows) / 16}),
                 settings::most_rows_between_reviews));
}

/// Scales the weights by the inverse temperature, which becomes 1. No probability changes.
inline void absorb_temperature(EnsembleState& state) {
    Predictor& model = state.predictor;
    const double factor = std::exchange(model.inverse_temperature, 1);
    if (factor == 1) return;
    state.learner->weights.scale(factor);
    round_all(state.learner->weights, model.votes, room_to_grow, 1);
    model.fitted_share = std::clamp(model.fitted_share * factor, -max_factor, max_factor);
    scale_update_terms(model.updates, factor);
}

/// Starts the sums, once most of the model's rows have come as updates or are expected to.
inline void open_review(EnsembleState& state) {
    LearningState& learner = *state.learner;
    const Predictor& model = state.predictor;
    if (learner.review.is_open() || !learner.lives_on_updates(state.total_rows) ||
        learner.awaits_design() || !ReviewSums::can_serve(model))
        return;
    if (2 * straight_lines(model) <= ReviewSums::most_lines) add_hinges(state);
    learner.review = ReviewSums(model);
    absorb_temperature(state);
    learner.review.rows_until_review = rows_between_reviews(state);
}

/// After the rule has changed, reviews come often again, and replace many views.
inline void note_change(EnsembleState& state) {
    LearningState& learner = *state.learner;
    learner.pace.changed_at = state.total_rows;
    learner.review.rows_until_review =
        std::min(learner.review.rows_until_review, rows_between_reviews(state));
}

class Review {
public:
    Review(EnsembleState& state, Random& random)
        : state_(state), model_(state.predictor), learner_(*state.learner), sums_(learner_.review),
          random_(random), views_(model_.views.count()) {}

    /// If memory runs out, the model is as it was.
    void operator()(std::size_t threads) {
        const auto factors = part_factors();
        const auto changes = line_changes();
        breed();
        for (std::uint8_t& trials : sums_.trials_left) trials -= trials > 0 ? 1 : 0;
        move_lines(changes);
        scale_parts(factors);
        round_all(learner_.weights, model_.votes, room_to_grow, threads);
        fade_sums();
        sums_.rows_until_review = rows_between_reviews(state_);
    }

    /// Between reviews, for numbers in a new range: the weakest views make way for new ones.
    void renew(ViewSupply& supply, double stale_share) {
        std::fill(sums_.trials_left.begin(), sums_.trials_left.end(), 0);
        const auto count = static_cast<std::size_t>(std::ceil(
            std::min(settings::share_replaced, 2 * stale_share) * static_cast<double>(views_)));
        replace_last(best_first(), supply.draw(count), supply);
        // The sums describe the numbers' old scales.
        for (auto* sums : {&sums_.lines.slopes, &sums_.interactions.slopes}) fade(*sums, 0);
    }

private:
    /// The curvatures hold earlier rows too, but the slopes only those since the last review.
    [[nodiscard]] std::vector<double> part_factors() const {
        auto factors = sums_.parts.step(settings::ridge_of_parts, 2);
        for (double& factor : factors)
            factor = std::clamp(1 + factor * (1 - settings::memory_of_parts), 0.5, 2.0);
        return factors;
    }

    /// The rows of a fit have shaped the logits too, though the curvatures do not hold them.
    [[nodiscard]] std::vector<double> line_changes() const {
        const double ridge =
            settings::ridge_of_lines + settings::first_ridge_of_a_line *
                                           static_cast<double>(sums_.lines.inputs) /
                                           static_cast<double>(sums_.rows_noted + 1);
        auto changes = sums_.lines.step(ridge, settings::most_line_change);
        const double share = learner_.share_of_updates(state_.total_rows);
        for (double& change : changes) change *= share;
        return changes;
    }

    void scale_parts(std::vector<double> factors) {
        double mean_log = 0;
        for (std::size_t view = 0; view < views_; ++view)
            mean_log += std::log(factors[view]) / static_cast<double>(views_);
        // Views that have to be cooled have learnt too fast.
        learner_.pace.scale_step(std::exp(settings::power_of_factors * mean_log));
        // Rows that come again would have them all sharpened, so they only gain on each other.
        for (std::size_t view = 0; view < views_; ++view) {
            factors[view] /= std::exp(std::max(mean_log, 0.0));
            learner_.weights.scale_view(view, factors[view]);
        }
        model_.fitted_share =
            std::clamp(model_.fitted_share * factors[views_], -max_factor, max_factor);
        scale_update_terms(model_.updates, factors[views_ + 1]);
        for (std::size_t part = 0; part < factors.size(); ++part) keep_means(part, factors[part]);
        // The factors have done its work, and it would not scale what the biases have taken over.
        model_.inverse_temperature = 1;
    }

    /// The biases make up for what a part's mean logits lose by a factor.
    void keep_means(std::size_t part, double factor) {
        for (std::size_t slot = 0; slot < model_.classes(); ++slot) {
            float& mean = sums_.part_means[slot * sums_.parts.stride() + part];
            model_.biases[slot] += (1 - factor) * mean;
            mean = std::clamp(mean * static_cast<float>(factor), -ReviewSums::most_logit,
                              ReviewSums::most_logit);
        }
    }

    void move_lines(const std::vector<double>& changes) {
        const NewtonSums& lines = sums_.lines;
        const std::size_t width = model_.updates.width();
        for (std::size_t slot = 0; slot < lines.outputs; ++slot) {
            const double* own = &changes[slot * lines.inputs];
            for (std::size_t line = 0; line + 1 < lines.inputs; ++line)
                model_.updates.linear.weights[line * width + slot] += static_cast<float>(own[line]);
            model_.biases[slot] += own[lines.inputs - 1];
        }
    }

    /// The views that have had their trial, by how much the loss would rise without each.
    [[nodiscard]] std::vector<std::size_t> best_first() const {
        const NewtonSums& parts = sums_.parts;
        const auto worth = [&](std::size_t view) {
            return parts.slopes[view] + parts.curvatures[view * parts.stride() + view] / 2 *
                                            (1 - settings::memory_of_parts);
        };
        std::vector<std::size_t> ranking;
        for (std::size_t view = 0; view < views_; ++view) {
            if (sums_.trials_left[view] == 0) ranking.push_back(view);
        }
        std::stable_sort(ranking.begin(), ranking.end(),
                         [&](auto a, auto b) { return worth(a) > worth(b); });
        return ranking;
    }

    /// The longer the rule has held, the more a view has to lose.
    void breed() {
        const auto ranking = best_first();
        const auto steady = static_cast<double>(learner_.pace.steady_rows(state_.total_rows));
        const double share = settings::share_replaced * settings::rows_of_youth /
                             std::max(steady, settings::rows_of_youth);
        const auto wanted =
            static_cast<std::size_t>(share * static_cast<double>(views_) + random_.uniform());
        const std::size_t count = std::min(wanted, ranking.size() / 2);
        FeatureBlock anchors(model_.encoder, 2 * count);
        add_past_rows(state_, 2 * count, random_, anchors);
        if (anchors.rows() == 0) return;
        ViewSupply supply(state_, anchors, std::vector<double>(learner_.ranges.size(), 1),
                          model_.views.size, random_);
        auto interactions = strongest_interactions(count * model_.views.size);
        std::vector<ViewSpec> specs;
        while (specs.size() < count) {
            const std::size_t parent = ranking[random_.below(divide_up(ranking.size(), 4))];
            specs.push_back(new_view(supply, interactions, parent));
        }
        replace_last(ranking, specs, supply);
    }

    void replace_last(const std::vector<std::size_t>& ranking, const std::vector<ViewSpec>& specs,
                      const ViewSupply& supply) {
        Views views = model_.views;
        std::vector<Source> sources = model_.sources;
        for (std::size_t i = 0; i < specs.size(); ++i)
            supply.put(specs[i], ranking[ranking.size() - 1 - i], views, sources);
        model_.sources = views.keep_used(sources);
        model_.views = std::move(views);
        for (std::size_t i = 0; i < specs.size(); ++i)
            start_afresh(ranking[ranking.size() - 1 - i]);
    }

    struct Interaction {
        /// Its squared slope over what chance would give.
        double evidence;
        std::size_t first;
        std::size_t second;
    };

    /// It reads numbers whose interaction the model lacks, takes after a good view, or is random.
    ViewSpec new_view(ViewSupply& supply, std::vector<Interaction>& interactions,
                      std::size_t parent) {
        if (random_.chance(settings::chance_of_interactions)) {
            const auto features = take_features(interactions);
            if (!features.empty()) return supply.sampler().draw_on(features);
        }
        if (!random_.chance(settings::chance_of_a_child)) return supply.draw(1).front();
        return supply.sampler().vary(as_parent(model_.views, parent, model_.sources));
    }

    [[nodiscard]] std::vector<Interaction> strongest_interactions(std::size_t most) const {
        InteractionSums& sums = sums_.interactions;
        std::vector<Interaction> found;
        for (std::size_t first = 0; first < sums.numbers; ++first) {
            for (std::size_t second = 0; second <= first; ++second) {
                double squares = 0;
                for (std::size_t output = 0; output < sums.outputs; ++output)
                    squares += std::pow(double{sums.slope(output, first, second)}, 2);
                const double evidence =
                    squares / (1 + std::abs(sums.variances[first * sums.stride() + second]));
                if (evidence > settings::evidence_of_an_interaction)
                    found.push_back({evidence, first, second});
            }
        }
        sort_by_evidence(found);
        found.resize(std::min(found.size(), most));
        return found;
    }

    static void sort_by_evidence(std::vector<Interaction>& interactions) {
        std::stable_sort(interactions.begin(), interactions.end(),
                         [](const auto& a, const auto& b) { return a.evidence > b.evidence; });
    }

    /// Those of the strongest interactions, whose evidence the new view then partly spends.
    std::vector<std::size_t> take_features(std::vector<Interaction>& interactions) {
        std::vector<std::size_t> features;
        if (interactions.empty()) return features;
        const double least = std::max(settings::evidence_of_an_interaction,
                                      settings::share_of_strongest * interactions.front().evidence);
        constexpr float left = settings::slope_left_by_a_view;
        for (auto& [evidence, first, second] : interactions) {
            if (evidence < least || features.size() >= model_.views.size) break;
            for (const std::size_t line : {first, second})
                features.push_back(model_.updates.linear.sources[line].feature);
            evidence *= left * left;
            for (std::size_t output = 0; output < sums_.interactions.outputs; ++output)
                sums_.interactions.slope(output, first, second) *= left;
        }
        sort_by_evidence(interactions);
        return features;
    }

    void start_afresh(std::size_t view) {
        std::fill(learner_.weights.table(view), learner_.weights.table(view + 1), 0);
        const std::size_t cells = model_.views.cells();
        std::fill(model_.votes.cell(view * cells), model_.votes.cell((view + 1) * cells), 0);
        NewtonSums& parts = sums_.parts;
        for (std::size_t other = 0; other < parts.inputs; ++other)
            parts.curvatures[view * parts.stride() + other] =
                parts.curvatures[other * parts.stride() + view] = 0;
        parts.slopes[view] = 0;
        keep_means(view, 0);
        sums_.trials_left[view] = settings::trials_of_a_view;
    }

    static void fade(std::vector<float>& sums, double kept) {
        // A sum that fades for ever would become subnormal, and slow.
        for (float& sum : sums) sum = std::abs(sum) < 1e-20F ? 0 : sum * static_cast<float>(kept);
    }

    void fade_sums() {
        fade(sums_.parts.slopes, 0);
        fade(sums_.parts.curvatures, settings::memory_of_parts);
        // What is left keeps the next row from standing alone in a saved sum.
        fade(sums_.lines.slopes, settings::memory_of_line_slopes);
        fade(sums_.lines.curvatures, settings::memory_of_lines);
        fade(sums_.interactions.slopes, settings::memory_of_interactions);
        fade(sums_.interactions.variances, std::pow(settings::memory_of_interactions, 2));
    }

    EnsembleState& state_;
    Predictor& model_;
    LearningState& learner_;
    ReviewSums& sums_;
    Random& random_;
    std::size_t views_;
};

} // namespace pydr::detail
