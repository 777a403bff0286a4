// Draws large views for a model that has no sample to search on, and puts them in its predictor.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "../search/drawing.hpp"
#include "state.hpp"

namespace pydr::detail {

/// The classes that have summaries, in their shares of the rows learnt.
class PastClasses {
public:
    explicit PastClasses(const LearningState& learner) {
        std::vector<double> masses;
        for (std::size_t slot = 0; slot < learner.history.size(); ++slot) {
            if (learner.summaries.clusters[slot].empty() || learner.history[slot].mass == 0)
                continue;
            slots_.push_back(slot);
            masses.push_back(learner.history[slot].mass);
        }
        lottery_ = Lottery(std::move(masses));
    }

    [[nodiscard]] std::size_t count() const { return slots_.size(); }
    /// There is at least one.
    std::size_t draw(Random& random) const { return slots_[lottery_.draw(random)]; }

private:
    std::vector<std::size_t> slots_;
    Lottery lottery_{{}};
};

/// Adds rows drawn from the summaries to a block, if there are any summaries.
inline void add_past_rows(const EnsembleState& state, std::size_t count, Random& random,
                          FeatureBlock& block) {
    const PastClasses classes(*state.learner);
    for (std::size_t i = 0; classes.count() > 0 && i < count; ++i) {
        const std::size_t slot = classes.draw(random);
        state.learner->summaries.draw(state.predictor.encoder, slot, random, block,
                                      block.add_row());
    }
}

/// Its views number their sources as the features, and read each by its newest curve.
class ViewSupply {
public:
    /// Views are made to tie at rows of `anchors`. `odds` says how often to draw each feature.
    ViewSupply(const EnsembleState& state, const FeatureBlock& anchors, std::vector<double> odds,
               std::size_t view_size, Random& random)
        : choices_(newest_sources(state, random)), values_(choices_.large.size(), anchors.rows()),
          sampler_(choices_, values_, anchors.rows(),
                   {first_style_odds(choices_, view_size), std::move(odds)}, view_size, random) {
        values_.fill(anchors, choices_.large);
    }

    ViewSupply(const ViewSupply&) = delete;
    ViewSupply& operator=(const ViewSupply&) = delete;
    ~ViewSupply() = default;

    ViewSampler& sampler() { return sampler_; }

    std::vector<ViewSpec> draw(std::size_t count) {
        std::vector<ViewSpec> specs;
        sampler_.fill(specs, count);
        return specs;
    }

    /// Writes a view over the one at `place`, and adds to `sources` those that they lack.
    void put(const ViewSpec& spec, std::size_t place, Views& views,
             std::vector<Source>& sources) const {
        Channel* next = &views.channels[place * views.size];
        for (Channel channel : spec.channels) {
            const Source& wanted = choices_.large[channel.source];
            const auto found = std::find_if(sources.begin(), sources.end(), [&](const Source& own) {
                return are_same(own, wanted);
            });
            channel.source = static_cast<std::uint32_t>(found - sources.begin());
            if (found == sources.end()) sources.push_back(wanted);
            *next++ = channel;
        }
    }

private:
    /// A category's levels, those to come too, get random values.
    static SourceChoices newest_sources(const EnsembleState& state, Random& random) {
        constexpr std::size_t coded_levels = 128;
        constexpr double deviation_of_codes = 32;
        const auto& ranges = state.learner->ranges;
        SourceChoices choices;
        std::vector<SourceChoices::Middle> middles;
        for (std::uint32_t i = 0; i < ranges.size(); ++i) {
            choices.of_feature.push_back({{i}, {}});
            Source& source = choices.large.emplace_back(ranges[i].curve);
            source.feature = i;
            const Feature& feature = state.predictor.encoder.features[i];
            if (feature.reading == Reading::number)
                middles.push_back(
                    {state.learner->summaries.frames[i].centre, source.missing == lowest_missing});
            if (!feature.has_levels()) continue;
            source.form = Source::Form::table;
            source.table = {0};
            while (feature.reading == Reading::level && feature.levels.count() < coded_levels &&
                   source.table.size() < coded_levels)
                source.table.push_back(
                    static_cast<std::int8_t>(deviation_of_codes * random.bell()));
        }
        if (middles.size() == ranges.size()) choices.add_raw(middles);
        return choices;
    }

    static bool are_same(const Source& a, const Source& b) {
        return a.feature == b.feature && a.form == b.form && a.centre == b.centre &&
               a.unit == b.unit && a.missing == b.missing && a.lowest == b.lowest &&
               a.pieces == b.pieces && a.table == b.table &&
               std::equal(std::begin(a.knots), std::end(a.knots), b.knots) &&
               std::equal(std::begin(a.slopes), std::end(a.slopes), b.slopes);
    }

    SourceChoices choices_;
    ValueRows values_;
    ViewSampler sampler_;
};

} // namespace pydr::detail
