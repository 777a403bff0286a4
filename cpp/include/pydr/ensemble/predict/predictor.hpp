// All that classifying reads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "terms.hpp"
#include "votes.hpp"

namespace pydr::detail {

/// No factor of a predictor is larger than this.
inline constexpr double max_factor = 64;

/// A class's logit is
///     inverse_temperature × (large views + fitted_share × fitted + updates) + bias.
/// Weights are kept by slot. A class takes the next one when it comes, so no weight ever moves.
struct Predictor {
    [[nodiscard]] std::size_t classes() const { return slots.size(); }
    [[nodiscard]] std::size_t voting_views() const { return views_vote ? views.count() : 0; }

    [[nodiscard]] std::size_t bytes() const {
        return encoder.bytes() + bytes_of(sources) + views.channels.size() * sizeof(Channel) +
               votes.bytes() + fitted.bytes() + updates.bytes();
    }

    /// The work in a row, in steps of a few nanoseconds.
    [[nodiscard]] std::size_t steps() const {
        // One vector adds so many classes' weights, or one output of so many small views.
        constexpr std::size_t per_step = 32;
        constexpr std::size_t numbers_per_step = 4;
        constexpr std::size_t answer_steps = 2;
        constexpr std::size_t sparse_steps = 100;
        const std::size_t lines = divide_up(classes(), per_step);
        return (voting_views() + plan.numbers.size() / numbers_per_step + plan.binned.size() +
                answer_steps) *
                   lines +
               fitted.small_views.count() * fitted.outputs / per_step +
               (fitted.sparse.empty() ? 0 : sparse_steps);
    }

    /// What each feature is read for, with these update terms.
    [[nodiscard]] std::vector<ReadPlan::Need> needs(const Terms& updating, bool with_views) const {
        std::vector<ReadPlan::Need> found(encoder.features.size());
        const auto note = [&](const std::vector<Source>& some) {
            for (const Source& source : some) {
                found[source.feature] = std::max(
                    found[source.feature], source.reads_bins() ? ReadPlan::bin : ReadPlan::number);
            }
        };
        if (with_views) note(sources);
        for (const Terms* terms : {&fitted, &updating}) {
            note(terms->linear.sources);
            note(terms->small_views.sources);
            for (const Effect& effect : terms->effects) found[effect.feature] = ReadPlan::bin;
        }
        return found;
    }

    /// Learning reads every feature.
    [[nodiscard]] ReadPlan full_plan() const {
        auto found = needs(updates, true);
        for (auto& need : found) need = std::max(need, ReadPlan::number);
        return {encoder, std::move(found)};
    }

    /// Call it whenever the features that are read may have changed.
    void plan_reading() { plan = ReadPlan(encoder, needs(updates, views_vote)); }

    Encoder encoder;
    ReadPlan plan;
    /// Each class's, in label order.
    std::vector<std::uint32_t> slots;

    /// Of the large views.
    std::vector<Source> sources;
    Views views;
    Votes votes;
    /// False while the large views only stand ready for updates.
    bool views_vote = false;

    /// What `fit` found, which updates can only scale.
    Terms fitted;
    double fitted_share = 1;
    /// What updates have learnt of levels and of sparse columns.
    Terms updates;

    double inverse_temperature = 1;
    /// By slot.
    std::vector<double> biases;
};

} // namespace pydr::detail
