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
#include "view_turnover.hpp"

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
        ViewTurnover(state_, random_).breed();
        for (std::uint8_t& trials : sums_.trials_left) trials -= trials > 0 ? 1 : 0;
        move_lines(changes);
        scale_parts(factors);
        round_all(learner_.weights, model_.votes, room_to_grow, threads);
        fade_sums();
        sums_.rows_until_review = rows_between_reviews(state_);
    }

private:
    /// The curvatures hold earlier rows too, but the slopes only those since the last review.
    [[nodiscard]] std::vector<double> part_factors() const {
        constexpr double most = settings::most_factor_of_a_part;
        auto factors = sums_.parts.step(settings::ridge_of_parts, most);
        for (double& factor : factors)
            factor = std::clamp(1 + factor * (1 - settings::memory_of_parts), 1 / most, most);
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
        // Rows that come again would have all views sharpened, so views only gain on each other.
        for (std::size_t view = 0; view < views_; ++view) {
            factors[view] /= std::exp(std::max(mean_log, 0.0));
            learner_.weights.scale_view(view, factors[view]);
        }
        model_.fitted_share =
            std::clamp(model_.fitted_share * factors[views_], -max_factor, max_factor);
        scale_update_terms(model_.updates, factors[views_ + 1]);
        for (std::size_t part = 0; part < factors.size(); ++part)
            keep_part_means(state_, part, factors[part]);
        // A temperature would not scale what the biases have taken over, so the factors replace it.
        model_.inverse_temperature = 1;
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
