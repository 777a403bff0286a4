// Finds views and a step that suit the data, by short trainings on a sample, judged on rows that
// each kept out. The views that helped stay, and new ones take after them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

#include "drawing.hpp"
#include "training.hpp"
#include "validation.hpp"

namespace pydr::detail {

class Search {
public:
    /// `sample` is in random order.
    Search(const ColumnStudy& study, const Examples& examples, RowList sample, std::size_t views,
           std::size_t view_size, bool open_ended, Random& random, const Execution& execution)
        : study_(study), examples_(examples), sample_(std::move(sample)), random_(random),
          execution_(execution), size_(view_size),
          odds_(first_odds(study, view_size, !open_ended)) {
        drawer().fill(sketches_, views);
    }

    struct Trial {
        HeldOut::Fit fit;
        /// Of each view, if that was asked for.
        std::vector<double> worth;
    };

    Trial try_out(Schedule schedule, bool weigh_views, Random random) {
        const Views views = views_of(study_, sketches_);
        if (weights_.empty() || weights_.cells() != views.count() * views.cells())
            weights_ = Weights(views, examples_.classes);
        Trial trial{{}, std::vector<double>(views.count())};
        HeldOut all(examples_.classes);
        RowList order = sample_;
        random.shuffle(order.data(), order.size());
        const std::size_t folds = 4;
        for (std::size_t fold = 0; fold < folds && all.size() < size_t(2000); ++fold) {
            RowList learnt;
            RowList kept_out;
            for (std::size_t i = 0; i < order.size(); ++i)
                (i % folds == fold ? kept_out : learnt).push_back(order[i]);
            weights_.clear();
            train(views, weights_, examples_, learnt, schedule, 0, schedule.epochs, random,
                  execution_);
            Validation validation(views, weights_, examples_, std::move(kept_out), execution_);
            HeldOut held(examples_.classes);
            validation.add_to(held);
            if (weigh_views) validation.add_worth(held, trial.worth);
            all.append(held);
        }
        trial.fit = all.calibrate();
        return trial;
    }

    /// Keeps the best views, moves the odds towards them, and draws others until there are `count`.
    void breed(const std::vector<double>& worth, std::size_t count) {
        std::vector<std::size_t> ranking(worth.size());
        std::iota(ranking.begin(), ranking.end(), 0);
        std::stable_sort(ranking.begin(), ranking.end(),
                         [&](auto a, auto b) { return worth[a] > worth[b]; });

        Odds lift{std::vector<double>(odds_.styles.size()),
                  std::vector<double>(odds_.features.size())};
        Odds uses = lift;
        for (std::size_t place = 0; place < ranking.size(); ++place) {
            const double merit = 1 - (2 * place + 1.0) / ranking.size();
            const Sketch& sketch = sketches_[ranking[place]];
            lift.styles[sketch.style] += merit;
            ++uses.styles[sketch.style];
            if (styles[sketch.style].window) continue;
            for (const Channel& channel : sketch.channels) {
                lift.features[ColumnStudy::feature_of(channel.source)] += merit;
                ++uses.features[ColumnStudy::feature_of(channel.source)];
            }
        }
        const double trust = std::min(1.0, std::pow(sample_.size() / 2000., 0.5));
        for (std::size_t i = 0; i < lift.styles.size(); ++i)
            odds_.styles[i] *= std::exp(trust * 2.5 * lift.styles[i] / (uses.styles[i] + 4));
        for (std::size_t i = 0; i < lift.features.size(); ++i)
            odds_.features[i] *= std::exp(trust * 3. * lift.features[i] / (uses.features[i] + 8));

        std::vector<Sketch> next;
        const std::size_t kept = std::min<std::size_t>(count, ranking.size() * .5 * trust);
        for (std::size_t i = 0; i < kept; ++i) next.push_back(sketches_[ranking[i]]);
        Drawer draw = drawer();
        const std::size_t children = (count - kept) * .5 * trust;
        for (std::size_t i = 0; i < children; ++i)
            next.push_back(
                draw.vary(sketches_[ranking[i % std::max<size_t>(1, ranking.size() * .25)]]));
        draw.fill(next, count);
        sketches_ = std::move(next);
    }

    [[nodiscard]] Views views() const { return views_of(study_, sketches_); }

private:
    Drawer drawer() { return {study_, examples_, sample_, odds_, size_, random_}; }

    const ColumnStudy& study_;
    const Examples& examples_;
    RowList sample_;
    Random& random_;
    const Execution& execution_;
    std::size_t size_;
    Odds odds_;
    std::vector<Sketch> sketches_;
    Weights weights_;
};

} // namespace pydr::detail
