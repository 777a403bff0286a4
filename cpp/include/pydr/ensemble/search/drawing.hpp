// Draws random large views, in several styles, since no one style suits all tables.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <set>
#include <utility>
#include <vector>

#include "../../detail/random.hpp"
#include "../train/batch.hpp"
#include "candidates.hpp"
#include "lottery.hpp"

namespace pydr::detail {

struct Style {
    enum class Values : std::uint8_t {
        /// Scaled, and half of them negated, so that the order shows their size too.
        mirrored,
        /// Scaled, so that the order compares features with each other.
        scaled,
        /// As they come, as in the thesis. The order ignores a row's level and gain.
        raw,
    };
    enum class Columns : std::uint8_t {
        any,
        /// One to five, several times each, which gives finer thresholds on them.
        few,
        /// Evenly spaced, which suits curves.
        window,
    };

    Values values;
    Columns columns;
    /// The deviation of the random offsets.
    double spread;
    /// How far the offsets move the channels towards a tie at some training row. A view tells rows
    /// apart best around a tie.
    double anchor;
    /// Its share of the views before any have been tried.
    double odds;
};

inline const std::array<Style, 8> styles = {{
    {Style::Values::mirrored, Style::Columns::any, 1.0, 0, 0.2},
    {Style::Values::mirrored, Style::Columns::any, 0.2, 1, 0.3},
    {Style::Values::mirrored, Style::Columns::few, 0.7, 0.5, 0.2},
    {Style::Values::scaled, Style::Columns::any, 0.2, 0, 0.1},
    {Style::Values::scaled, Style::Columns::any, 0.2, 1, 0.1},
    {Style::Values::scaled, Style::Columns::window, 0.3, 0, 0.1},
    {Style::Values::raw, Style::Columns::any, 0, 0, 0.1},
    {Style::Values::raw, Style::Columns::window, 0, 0, 0.1},
}};

/// Places among the styles.
inline constexpr std::size_t mirrored_style = 1;
inline constexpr std::size_t few_features_style = 2;
inline constexpr std::size_t scaled_style = 3;
inline constexpr std::size_t raw_style = 6;

/// A view whose sources are numbered as the candidates for large views are.
struct ViewSpec {
    std::size_t style = 0;
    std::vector<Channel> channels;
};

/// A model's view as a parent: its sources numbered as the features, in the style that it seems to
/// have.
inline ViewSpec as_parent(const Views& views, std::size_t view,
                          const std::vector<Source>& sources) {
    ViewSpec spec{scaled_style, {views[view], views[view + 1]}};
    std::set<std::uint32_t> features;
    bool is_mirrored = false;
    for (Channel& channel : spec.channels) {
        if (sources[channel.source].form == Source::Form::raw) spec.style = raw_style;
        features.insert(channel.source = sources[channel.source].feature);
        is_mirrored |= channel.flip != 0;
    }
    if (is_mirrored)
        spec.style = 2 * features.size() <= views.size ? few_features_style : mirrored_style;
    return spec;
}

/// How often to draw each style and feature.
struct Odds {
    std::vector<double> styles;
    std::vector<double> features;
};

inline std::vector<double> first_style_odds(const SourceChoices& candidates,
                                            std::size_t view_size) {
    const std::size_t features = candidates.comparable;
    std::vector<double> odds;
    for (const Style& style : styles) {
        const std::size_t needed = style.columns == Style::Columns::window   ? 2 * view_size
                                   : style.values == Style::Values::mirrored ? 1
                                                                             : 4;
        odds.push_back(features < needed && needed > 1 ? 0 : style.odds);
    }
    return odds;
}

class ViewSampler {
public:
    ViewSampler(const SourceChoices& candidates, const ValueSupply& rows, std::size_t row_count,
                const Odds& odds, std::size_t size, Random& random)
        : candidates_(candidates), rows_(rows), row_count_(row_count), styles_(odds.styles),
          features_(odds.features), size_(size), random_(random) {}

    /// Adds views until there are `count`, with each style in its share.
    void fill(std::vector<ViewSpec>& specs, std::size_t count) {
        const std::size_t wanted = count - specs.size();
        const double start = random_.uniform();
        for (std::size_t turn = 0; turn < wanted; ++turn) {
            const double share = (start + static_cast<double>(turn)) / static_cast<double>(wanted);
            specs.push_back(draw(styles_.at(share)));
        }
    }

    /// A view of the same style, on mostly the same features.
    ViewSpec vary(const ViewSpec& parent) {
        if (styles[parent.style].columns == Style::Columns::window) return draw(parent.style);
        Features features;
        for (const Channel& channel : parent.channels)
            features.push_back(candidates_.large[channel.source].feature);
        std::sort(features.begin(), features.end());
        for (auto first = features.begin(); first != features.end();) {
            const auto end = std::upper_bound(first, features.end(), *first);
            if (random_.chance(0.3)) std::fill(first, end, any_feature());
            first = end;
        }
        return draw(parent.style, features);
    }

    /// A view that reads these features in turn.
    ViewSpec draw_on(const std::vector<std::size_t>& some) {
        Features features(size_);
        for (std::size_t i = 0; i < size_; ++i) features[i] = some[i % some.size()];
        return draw(few_features_style, features);
    }

private:
    using Features = std::vector<std::size_t>;

    std::size_t any_feature() { return features_.draw(random_); }

    ViewSpec draw(std::size_t style) {
        return draw(style, styles[style].columns == Style::Columns::window
                               ? window()
                               : scattered(styles[style]));
    }

    ViewSpec draw(std::size_t style, const Features& features) {
        const std::size_t anchor = random_.below(row_count_);
        ViewSpec spec{style, {}};
        for (const std::size_t feature : features)
            spec.channels.push_back(channel(styles[style], feature, anchor));
        random_.shuffle(spec.channels.data(), size_);
        return spec;
    }

    Channel channel(const Style& style, std::size_t feature, std::size_t anchor) {
        const SourceChoices::OfFeature& own = candidates_.of_feature[feature];
        if (style.values == Style::Values::raw && own.raw != SourceChoices::none) return {own.raw};
        const std::uint32_t source = own.large[random_.below(own.large.size())];
        const Value flip =
            style.values == Style::Values::mirrored && random_.chance(0.5) ? ~channel_bits : 0;
        const Value at_anchor = rows_.at(anchor, source) ^ flip;
        const double offset = random_.bell() * style.spread * value_unit - style.anchor * at_anchor;
        return {source, flip, static_cast<Value>(offset) & ~channel_bits};
    }

    /// Narrow and wide gaps are equally likely, on a logarithmic scale.
    Features window() {
        const std::size_t features = candidates_.comparable;
        const std::size_t widest = (features - 1) / (size_ - 1);
        const double drawn = std::pow(static_cast<double>(widest + 1), random_.uniform());
        const std::size_t gap = std::min(widest, static_cast<std::size_t>(drawn));
        std::size_t next = random_.below(features - gap * (size_ - 1));
        Features chosen(size_);
        for (auto& feature : chosen) feature = std::exchange(next, next + gap);
        return chosen;
    }

    Features scattered(const Style& style) {
        const std::size_t drawn =
            style.columns == Style::Columns::few ? 1 + random_.below(5) : size_;
        Features chosen;
        while (chosen.size() < std::min(drawn, size_)) {
            std::size_t feature = any_feature();
            // Without offsets, a second channel of one feature says nothing new.
            for (int tries = style.spread == 0 ? 16 : 0; tries > 0; --tries) {
                if (std::count(chosen.begin(), chosen.end(), feature) > 0) feature = any_feature();
            }
            chosen.push_back(feature);
        }
        while (chosen.size() < size_) chosen.push_back(chosen[chosen.size() - drawn]);
        return chosen;
    }

    const SourceChoices& candidates_;
    const ValueSupply& rows_;
    std::size_t row_count_;
    Lottery styles_;
    Lottery features_;
    std::size_t size_;
    Random& random_;
};

inline Views views_of(const std::vector<ViewSpec>& specs) {
    std::vector<Channel> channels;
    for (const ViewSpec& spec : specs) {
        channels.insert(channels.end(), spec.channels.begin(), spec.channels.end());
    }
    return {specs.front().channels.size(), std::move(channels)};
}

} // namespace pydr::detail
