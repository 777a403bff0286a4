// Draws random views, in several styles, since no one style suits all tables.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "../detail/random.hpp"
#include "column_study.hpp"
#include "views.hpp"

namespace pydr::detail {

struct Style {
    /// Ranks the numbers as they come, as the thesis does. That ignores a row's level and gain.
    bool raw;
    /// Takes evenly spaced columns, which suits curves.
    bool window;
    /// Negates half of the channels. Without it, a view only compares features with each other.
    bool signs;
    /// The deviation of the offsets.
    double spread;
    /// How far the offsets move the channels towards a tie at some training row.
    double anchor;
    /// Keeps to this many features, for finer thresholds on each. 0 for any number.
    std::size_t features;
    /// Its share of the views before any have been tried.
    double odds;
};

inline const std::array<Style, 8> styles = {{
    {false, false, true, 1.0, 0, 0, .2},
    {false, false, true, .2, 1, 0, .3},
    {false, false, true, .7, .5, size_t(3), .1},
    {false, false, false, 0.2, 0, 0, .1},
    {false, false, false, 0.2, 1, 0, .1},
    {false, true, false, 0.3, 0., 0, .1},
    {true, false, false, 0, 0, 0, .1},
    {true, true, false, 0, 0, 0, .1},
}};

struct Sketch {
    std::size_t style = 0;
    /// Their sources are those of a ColumnStudy.
    std::vector<Channel> channels;
};

/// How often to draw each style and feature.
struct Odds {
    std::vector<double> styles;
    std::vector<double> features;
};

inline Odds first_odds(const ColumnStudy& study, std::size_t view_size, bool trust_information) {
    const std::size_t features = study.information.size();
    Odds odds{{}, std::vector<double>(features)};
    for (const Style& style : styles) {
        const std::size_t needed = style.window ? 2 * view_size : style.signs ? 1 : 4;
        odds.styles.push_back(features >= needed ? style.odds : 0);
    }
    const double best = *std::max_element(study.information.begin(), study.information.end());
    for (std::size_t i = 0; i < features; ++i) {
        const double share =
            trust_information && best > 0 ? std::max(0.0, study.information[i] / best) : 1;
        odds.features[i] = study.varies[i] != 0 ? std::pow(share + 0.02, 0.5) : 1e-9;
    }
    return odds;
}

class Drawer {
public:
    Drawer(const ColumnStudy& study, const Examples& examples, const RowList& anchors,
           const Odds& odds, std::size_t size, Random& random)
        : study_(study), examples_(examples), anchors_(anchors), totals_(odds), size_(size),
          random_(random) {
        for (auto* weights : {&totals_.styles, &totals_.features}) {
            std::partial_sum(weights->begin(), weights->end(), weights->begin());
        }
    }

    /// Adds views until there are `count`, with each style in its share.
    void fill(std::vector<Sketch>& sketches, std::size_t count) {
        const auto wanted = static_cast<double>(count - sketches.size());
        for (double turn = random_.uniform(); sketches.size() < count; ++turn) {
            const auto place = std::upper_bound(totals_.styles.begin(), totals_.styles.end() - 1,
                                                turn / wanted * totals_.styles.back());
            sketches.push_back(draw(static_cast<std::size_t>(place - totals_.styles.begin())));
        }
    }

    /// A view of the same style, on mostly the same features.
    Sketch vary(const Sketch& parent) {
        const Style& style = styles[parent.style];
        if (style.window) return draw(parent.style);
        std::vector<std::size_t> features;
        for (const Channel& channel : parent.channels)
            features.push_back(ColumnStudy::feature_of(channel.source));
        std::sort(features.begin(), features.end());
        std::size_t replaced = 0;
        std::size_t replacement = 0;
        for (std::size_t i = 0; i < size_; ++i) {
            if (i == 0 || features[i] != replaced) {
                replaced = replacement = features[i];
                if (random_.chance(0.3)) replacement = random_.weighted(totals_.features);
            }
            features[i] = replacement;
        }
        return draw(parent.style, features);
    }

private:
    Sketch draw(std::size_t number) {
        return draw(number, styles[number].window ? window() : scattered(styles[number]));
    }

    Sketch draw(std::size_t number, const std::vector<std::size_t>& features) {
        const Style& style = styles[number];
        const RowNumber anchor = anchors_[random_.below(anchors_.size())];
        Sketch sketch{number, {}};
        for (const std::size_t feature : features) {
            Channel channel{style.raw ? ColumnStudy::raw_source(feature)
                                      : ColumnStudy::scaled_source(feature)};
            if (!style.raw) {
                if (style.signs && random_.chance(0.5)) channel.flip = ~channel_bits;
                const Value at_anchor =
                    value_of(study_.sources[channel.source], examples_.rows(anchor, feature)) ^
                    channel.flip;
                const double offset =
                    random_.bell() * style.spread * value_unit - style.anchor * at_anchor;
                channel.offset = static_cast<Value>(offset) & ~channel_bits;
            }
            sketch.channels.push_back(channel);
        }
        random_.shuffle(sketch.channels.data(), size_);
        return sketch;
    }

    std::vector<std::size_t> window() {
        const std::size_t features = totals_.features.size();
        const auto widest = static_cast<double>(features - 1) / static_cast<double>(size_ - 1);
        const auto gap =
            static_cast<std::size_t>(std::pow(std::floor(widest) + 1, random_.uniform()));
        std::size_t next = random_.below(features - gap * (size_ - 1));
        std::vector<std::size_t> chosen(size_);
        for (auto& feature : chosen) feature = std::exchange(next, next + gap);
        return chosen;
    }

    std::vector<std::size_t> scattered(const Style& style) {
        std::vector<std::size_t> chosen;
        const std::size_t distinct = style.features == 0 ? size_ : style.features;
        while (chosen.size() < size_) {
            if (chosen.size() >= distinct) {
                chosen.push_back(chosen[chosen.size() - distinct]);
                continue;
            }
            std::size_t feature = random_.weighted(totals_.features);
            for (int tries = style.raw ? 16 : 0;
                 tries > 0 && std::count(chosen.begin(), chosen.end(), feature) > 0; --tries) {
                feature = random_.weighted(totals_.features);
            }
            chosen.push_back(feature);
        }
        return chosen;
    }

    const ColumnStudy& study_;
    const Examples& examples_;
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
