// Grows small views in every judged fold, until the held-out rows stop gaining.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "../../detail/team.hpp"
#include "growing.hpp"
#include "interactions.hpp"

namespace pydr::detail {

/// The final model takes the views of all folds in turn, each at a fold's share of the rate. So it
/// is about their average, and they judge it fairly.
class SmallViewSearch {
public:
    /// `start` has the logits that the views add to, and `odds` each fold's odds for the features.
    SmallViewSearch(const Sample& sample, const Candidates& candidates,
                    const std::vector<std::vector<double>>& odds, Grid start,
                    std::size_t most_views, Random random, const Execution& execution)
        : held(sample.outputs(), sample.held.size()), sample_(sample), candidates_(candidates),
          execution_(execution), lines_{candidates.small_bytes(), candidates.byte_stride()},
          start_(std::move(start)) {
        // Few views would be too few to share among folds, so then the others only judge.
        folds_ =
            std::clamp<std::size_t>(most_views / settings::least_views_of_a_fold, 1, sample.judged);
        const std::size_t most_each = most_views / folds_;
        const auto size = static_cast<double>(sample.size());
        rate_ = std::clamp(std::sqrt(size) / static_cast<double>(most_each),
                           settings::least_boosting_rate, settings::most_boosting_rate);
        for (std::size_t fold = 0; fold < sample.judged; ++fold)
            boosters_.emplace_back(lines_, sample.without(fold), start_);
        // A lone fold grows two views at once, so that it has work for two threads.
        together_ = sample.judged == 1 && most_each >= 100 ? 2 : 1;
        for (std::size_t i = 0; i < sample.judged * together_; ++i)
            growers_.emplace_back(candidates, lines_, odds[i / together_], sample.size(),
                                  Random(random.next()));
        grow(most_each / together_);
    }

    [[nodiscard]] std::size_t count() const { return views_.size(); }

    /// Whether the final model averages folds, and so is better than any of them showed.
    [[nodiscard]] bool is_averaged() const { return folds_ > 1; }

    /// With weights from all rows.
    [[nodiscard]] SmallViews final_views(double factor) const {
        if (views_.empty()) return {};
        Booster booster(lines_, sample_.truth, start_);
        std::vector<std::vector<float>> weights;
        for (const SmallView& view : views_) {
            poll(execution_);
            weights.push_back(booster.add(view, rate_ / static_cast<double>(folds_)));
            booster.derivatives.update(booster.logits, booster.truth);
        }
        return rounded_views(views_, weights, candidates_.small, factor);
    }

    /// With the start's.
    Grid held;

private:
    void grow(std::size_t most_rounds) {
        const std::size_t steps = sample_.size() * sample_.outputs() * sample_.judged;
        parallel_for(sample_.judged, steps * candidates_.small.size(), execution_,
                     [&](std::size_t fold) {
                         for (const auto& [first, second] :
                              interacting_sources(candidates_, lines_, boosters_[fold]))
                             growers_[fold * together_].suggest(first, second);
                     });
        std::vector<SmallView> grown(growers_.size());
        std::vector<double> losses(sample_.judged);
        double best = HUGE_VAL;
        double first_loss = 0;
        std::size_t best_round = 0;
        std::size_t best_count = 0;
        Team team(std::min(execution_.threads, growers_.size()));
        for (std::size_t round = 1;
             round <= most_rounds && round <= best_round + settings::patience(best_round, rate_);
             ++round) {
            poll(execution_);
            team.for_each(growers_.size(), [&](std::size_t i) {
                grown[i] = growers_[i](boosters_[i / together_], settings::tries_to_grow);
            });
            team.for_each(sample_.judged, [&](std::size_t fold) {
                losses[fold] = add(fold, &grown[fold * together_]);
            });
            views_.insert(views_.end(), grown.begin(),
                          grown.begin() + static_cast<std::ptrdiff_t>(folds_ * together_));
            const double loss = std::accumulate(losses.begin(), losses.end(), 0.0) /
                                sample_.held_truth.total_weight();
            if (round == 1) first_loss = loss;
            // Each view costs time, so it must gain a little.
            const double cost = std::log(loss + settings::loss_floor) +
                                settings::price_of_a_small_view *
                                    static_cast<double>(views_.size() * sample_.outputs());
            if (cost >= best) continue;
            best = cost;
            best_round = round;
            best_count = views_.size();
            for (std::size_t fold = 0; fold < sample_.judged; ++fold)
                sample_.collect(fold, boosters_[fold].logits, held);
            // Calibration can do the little that is left.
            if (loss < settings::loss_floor / 20 && loss < 0.01 * first_loss) break;
        }
        views_.resize(best_count);
        boosters_.clear();
        growers_.clear();
    }

    /// Returns the summed loss of the fold's held-out rows.
    double add(std::size_t fold, const SmallView* views) {
        Booster& booster = boosters_[fold];
        double learnt_loss = 0;
        for (std::size_t i = 0; i < together_; ++i) {
            booster.add(views[i], rate_);
            learnt_loss = booster.derivatives.update_with_loss(booster.logits, booster.truth);
        }
        return booster.derivatives.weighted_loss(sample_.truth) - learnt_loss;
    }

    const Sample& sample_;
    const Candidates& candidates_;
    const Execution& execution_;
    ByteLines lines_;
    Grid start_;
    /// How many folds give their views to the final model.
    std::size_t folds_ = 1;
    std::size_t together_ = 1;
    double rate_ = 0;
    std::vector<Booster> boosters_;
    std::vector<ViewGrower> growers_;
    std::vector<SmallView> views_;
};

} // namespace pydr::detail
