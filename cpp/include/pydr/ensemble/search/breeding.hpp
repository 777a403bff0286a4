// A set of large views that improves: those that helped stay, and new ones take after them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

#include "drawing.hpp"

namespace pydr::detail {

class Population {
public:
    Population(const Candidates& candidates, const ValueSupply& rows, std::size_t row_count,
               Odds odds, std::size_t views, std::size_t view_size, Random& random)
        : candidates_(candidates), rows_(rows), row_count_(row_count), random_(random),
          view_size_(view_size), odds_(std::move(odds)) {
        sampler().fill(specs_, views);
    }

    [[nodiscard]] Views views() const { return views_of(specs_); }
    [[nodiscard]] const Odds& odds() const { return odds_; }

    /// Makes the next `count` views, given each view's worth. The best `kept` share stays. `trust`,
    /// up to 1, is how far the worth is to be believed.
    void breed(const std::vector<double>& worth, std::size_t count, double kept, double trust) {
        std::vector<std::size_t> ranking(worth.size());
        std::iota(ranking.begin(), ranking.end(), 0);
        std::stable_sort(ranking.begin(), ranking.end(),
                         [&](auto a, auto b) { return worth[a] > worth[b]; });
        shift_odds(ranking, trust);

        const auto part = [](std::size_t whole, double share) {
            return static_cast<std::size_t>(static_cast<double>(whole) * share);
        };
        std::vector<ViewSpec> next(std::min(count, part(ranking.size(), kept * trust)));
        for (std::size_t i = 0; i < next.size(); ++i) next[i] = specs_[ranking[i]];
        ViewSampler draw = sampler();
        const std::size_t parents = divide_up(ranking.size(), 4);
        for (std::size_t i = 0, children = part(count - next.size(), trust * 0.5); i < children;
             ++i) {
            next.push_back(draw.vary(specs_[ranking[i % parents]]));
        }
        draw.fill(next, count);
        specs_ = std::move(next);
    }

private:
    /// The log of the factor by which one generation's best style or feature can gain odds.
    static constexpr double style_pressure = 2.5;
    static constexpr double feature_pressure = 3;

    /// The merits of the views that have a style or a feature, from -1 for the worst to 1.
    struct Merit {
        double sum = 0;
        double uses = 0;

        void add(double merit) {
            sum += merit;
            ++uses;
        }
        /// Near 0 while there are few uses.
        [[nodiscard]] double mean(double caution) const { return sum / (uses + caution); }
    };

    ViewSampler sampler() { return {candidates_, rows_, row_count_, odds_, view_size_, random_}; }

    void shift_odds(const std::vector<std::size_t>& ranking, double trust) {
        std::vector<Merit> by_style(odds_.styles.size());
        std::vector<Merit> by_feature(odds_.features.size());
        for (std::size_t place = 0; place < ranking.size(); ++place) {
            const double merit =
                1 - static_cast<double>(2 * place + 1) / static_cast<double>(ranking.size());
            const ViewSpec& spec = specs_[ranking[place]];
            by_style[spec.style].add(merit);
            if (styles[spec.style].columns == Style::Columns::window) continue;
            for (const Channel& channel : spec.channels)
                by_feature[candidates_.large[channel.source].feature].add(merit);
        }
        for (std::size_t i = 0; i < by_style.size(); ++i)
            odds_.styles[i] *= std::exp(style_pressure * trust * by_style[i].mean(4));
        for (std::size_t i = 0; i < by_feature.size(); ++i)
            odds_.features[i] *= std::exp(feature_pressure * trust * by_feature[i].mean(8));
    }

    const Candidates& candidates_;
    const ValueSupply& rows_;
    std::size_t row_count_;
    Random& random_;
    std::size_t view_size_;
    Odds odds_;
    std::vector<ViewSpec> specs_;
};

} // namespace pydr::detail
