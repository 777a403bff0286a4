// A set of views that improves: those that helped stay, and new ones take after them.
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
    Population(const ColumnStudy& study, const Matrix& rows, const RowList& anchors,
               std::size_t views, std::size_t view_size, bool open_ended, Random& random)
        : study_(study), rows_(rows), anchors_(anchors), random_(random), view_size_(view_size),
          odds_(first_odds(study, view_size, open_ended)) {
        drawer().fill(sketches_, views);
    }

    [[nodiscard]] Views views() const { return views_of(study_, sketches_); }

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
        std::vector<Sketch> next(std::min(count, part(ranking.size(), kept * trust)));
        for (std::size_t i = 0; i < next.size(); ++i) next[i] = sketches_[ranking[i]];
        Drawer draw = drawer();
        const std::size_t parents = divide_up(ranking.size(), 4);
        for (std::size_t i = 0, children = part(count - next.size(), trust * 0.5); i < children;
             ++i) {
            next.push_back(draw.vary(sketches_[ranking[i % parents]]));
        }
        draw.fill(next, count);
        sketches_ = std::move(next);
    }

private:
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

    Drawer drawer() { return {study_, rows_, anchors_, odds_, view_size_, random_}; }

    void shift_odds(const std::vector<std::size_t>& ranking, double trust) {
        std::vector<Merit> by_style(odds_.styles.size());
        std::vector<Merit> by_feature(odds_.features.size());
        for (std::size_t place = 0; place < ranking.size(); ++place) {
            const double merit =
                1 - static_cast<double>(2 * place + 1) / static_cast<double>(ranking.size());
            const Sketch& sketch = sketches_[ranking[place]];
            by_style[sketch.style].add(merit);
            if (styles[sketch.style].columns == Style::Columns::window) continue;
            for (const Channel& channel : sketch.channels)
                by_feature[ColumnStudy::feature_of(channel.source)].add(merit);
        }
        for (std::size_t i = 0; i < by_style.size(); ++i)
            odds_.styles[i] *= std::exp(2.5 * trust * by_style[i].mean(4));
        for (std::size_t i = 0; i < by_feature.size(); ++i)
            odds_.features[i] *= std::exp(3.0 * trust * by_feature[i].mean(8));
    }

    const ColumnStudy& study_;
    const Matrix& rows_;
    const RowList& anchors_;
    Random& random_;
    std::size_t view_size_;
    Odds odds_;
    std::vector<Sketch> sketches_;
};

} // namespace pydr::detail
