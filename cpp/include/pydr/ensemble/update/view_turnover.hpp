// Replaces the views of a stream that help least, as its review sums judge them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "view_supply.hpp"

namespace pydr::detail {

/// When a part is scaled, the biases make up for what its mean logits lose.
inline void keep_part_means(EnsembleState& state, std::size_t part, double factor) {
    ReviewSums& sums = state.learner->review;
    for (std::size_t slot = 0; slot < state.predictor.classes(); ++slot) {
        float& mean = sums.part_means[slot * sums.parts.stride() + part];
        state.predictor.biases[slot] += (1 - factor) * mean;
        mean = std::clamp(mean * static_cast<float>(factor), -ReviewSums::most_logit,
                          ReviewSums::most_logit);
    }
}

/// The review sums are open. If memory runs out, the predictor is as it was.
class ViewTurnover {
public:
    ViewTurnover(EnsembleState& state, Random& random)
        : state_(state), model_(state.predictor), learner_(*state.learner), sums_(learner_.review),
          random_(random), views_(model_.views.count()) {}

    /// At a review. The longer the rule has held, the more a view has to lose.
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

    /// Between reviews, for numbers in a new range: the weakest views make way for new ones.
    void renew(ViewSupply& supply, double stale_share) {
        std::fill(sums_.trials_left.begin(), sums_.trials_left.end(), 0);
        const auto count = static_cast<std::size_t>(std::ceil(
            std::min(settings::share_replaced, 2 * stale_share) * static_cast<double>(views_)));
        replace_last(best_first(), supply.draw(count), supply);
        // The sums describe the numbers' old scales.
        for (auto* sums : {&sums_.lines.slopes, &sums_.interactions.slopes})
            std::fill(sums->begin(), sums->end(), 0.0F);
    }

private:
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
        keep_part_means(state_, view, 0);
        sums_.trials_left[view] = settings::trials_of_a_view;
    }

    EnsembleState& state_;
    Predictor& model_;
    LearningState& learner_;
    ReviewSums& sums_;
    Random& random_;
    std::size_t views_;
};

} // namespace pydr::detail
