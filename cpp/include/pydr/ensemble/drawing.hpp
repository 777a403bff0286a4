// Draws random views, in several styles, since no one style suits all tables.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "../detail/random.hpp"
#include "column_study.hpp"
#include "views.hpp"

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

/// A view whose sources are those of a ColumnStudy.
struct Sketch {
    std::size_t style = 0;
    std::vector<Channel> channels;
};

/// How often to draw each style and feature.
struct Odds {
    std::vector<double> styles;
    std::vector<double> features;
};

inline Odds first_odds(const ColumnStudy& study, std::size_t view_size, bool open_ended) {
    const std::size_t features = study.information.size();
    Odds odds;
    for (const Style& style : styles) {
        const std::size_t needed = style.columns == Style::Columns::window   ? 2 * view_size
                                   : style.values == Style::Values::mirrored ? 1
                                                                             : 4;
        const bool lacks_anchors = open_ended && style.anchor == 1;
        odds.styles.push_back(features < needed ? 0 : lacks_anchors ? 0 : style.odds);
    }
    // The first style takes the place of those that need fair rows to anchor on.
    if (open_ended) odds.styles[0] += styles[1].odds;
    const double best = *std::max_element(study.information.begin(), study.information.end());
    // All the features that seem useless get, together, no more than a few useful ones would.
    const double least = std::min(0.02, 400. / static_cast<double>(features * features));
    for (std::size_t i = 0; i < features; ++i) {
        const double share =
            open_ended || best <= 0 ? 1 : std::max(0.0, study.information[i] / best);
        odds.features.push_back(study.varies[i] != 0 ? std::pow(share + least, 0.5) : 1e-9);
    }
    return odds;
}

class Drawer {
public:
    Drawer(const ColumnStudy& study, const Matrix& rows, const RowList& anchors, Odds odds,
           std::size_t size, Random& random)
        : study_(study), rows_(rows), anchors_(anchors), totals_(std::move(odds)), size_(size),
          random_(random) {
        for (auto* weights : {&totals_.styles, &totals_.features}) {
            std::partial_sum(weights->begin(), weights->end(), weights->begin());
        }
    }

    /// Adds views until there are `count`, with each style in its share.
    void fill(std::vector<Sketch>& sketches, std::size_t count) {
        const std::size_t wanted = count - sketches.size();
        const double start = random_.uniform();
        for (std::size_t turn = 0; turn < wanted; ++turn) {
            const double share = (start + static_cast<double>(turn)) / static_cast<double>(wanted);
            sketches.push_back(draw(place_among(totals_.styles, share)));
        }
    }

    /// A view of the same style, on mostly the same features.
    Sketch vary(const Sketch& parent) {
        if (styles[parent.style].columns == Style::Columns::window) return draw(parent.style);
        Features features;
        for (const Channel& channel : parent.channels)
            features.push_back(ColumnStudy::feature_of(channel.source));
        std::sort(features.begin(), features.end());
        for (auto first = features.begin(); first != features.end();) {
            const auto end = std::upper_bound(first, features.end(), *first);
            if (random_.chance(0.3)) std::fill(first, end, any_feature());
            first = end;
        }
        return draw(parent.style, features);
    }

private:
    using Features = std::vector<std::size_t>;

    /// Among weights with these running totals, the place of the one that reaches `share` of all.
    static std::size_t place_among(const std::vector<double>& totals, double share) {
        const auto found =
            std::upper_bound(totals.begin(), totals.end() - 1, share * totals.back());
        return static_cast<std::size_t>(found - totals.begin());
    }

    std::size_t any_feature() { return place_among(totals_.features, random_.uniform()); }

    Sketch draw(std::size_t style) {
        return draw(style, styles[style].columns == Style::Columns::window
                               ? window()
                               : scattered(styles[style]));
    }

    Sketch draw(std::size_t style, const Features& features) {
        const RowNumber anchor = anchors_[random_.below(anchors_.size())];
        Sketch sketch{style, {}};
        for (const std::size_t feature : features)
            sketch.channels.push_back(channel(styles[style], feature, anchor));
        random_.shuffle(sketch.channels.data(), size_);
        return sketch;
    }

    Channel channel(const Style& style, std::size_t feature, RowNumber anchor) {
        if (style.values == Style::Values::raw) return {ColumnStudy::raw_source(feature)};
        const std::uint32_t source = ColumnStudy::scaled_source(feature);
        const Value flip =
            style.values == Style::Values::mirrored && random_.chance(0.5) ? ~channel_bits : 0;
        const Value at_anchor = value_of(study_.sources[source], rows_(anchor, feature)) ^ flip;
        const double offset = random_.bell() * style.spread * value_unit - style.anchor * at_anchor;
        return {source, flip, static_cast<Value>(offset) & ~channel_bits};
    }

    /// Narrow and wide gaps are equally likely, on a logarithmic scale.
    Features window() {
        const std::size_t features = totals_.features.size();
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

    const ColumnStudy& study_;
    const Matrix& rows_;
    const RowList& anchors_;
    Odds totals_;
    std::size_t size_;
    Random& random_;
};

inline Views views_of(const ColumnStudy& study, const std::vector<Sketch>& sketches) {
    std::vector<Channel> channels;
    for (const Sketch& sketch : sketches) {
        channels.insert(channels.end(), sketch.channels.begin(), sketch.channels.end());
    }
    return {study.sources, std::move(channels), sketches.front().channels.size()};
}

} // namespace pydr::detail
