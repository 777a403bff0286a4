// Chooses the large views and their step, by short trainings.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "../train/descent.hpp"
#include "breeding.hpp"

namespace pydr::detail {

class LargeViewSearch {
public:
    /// `odds` has the features' odds for each judged fold, and then for all rows.
    LargeViewSearch(const Sample& sample, const Candidates& candidates,
                    const std::vector<std::vector<double>>& odds, std::size_t count,
                    std::size_t size, Random random, const Execution& execution)
        : sample_(sample), candidates_(candidates), odds_(odds), execution_(execution),
          count_(count), size_(size), random_(random), values_(candidates.large_values()),
          styles_(first_style_odds(candidates, size)), priors_(sample.priors) {
        if (sample.classes() == 2) priors_.insert(priors_.begin(), 0);
        check_table_size(count, size, sample.classes());
        schedule = {2 * brief.step, settings::epochs(sample.size())};
    }

    /// Breeds the views and chooses the step. Afterwards `held` has their held-out logits.
    void search() {
        breed();
        schedule.step = brief.step;
        // Many rows need no care over the step, and take long to try.
        if (sample_.size() > 30'000) return choose_step_on_few();
        double best = judge(schedule, held);
        const auto improves = [&](double factor) {
            Grid tried;
            const double loss = judge({schedule.step * factor, schedule.epochs}, tried);
            if (loss >= best) return false;
            const bool gains_much = loss < 0.99 * best;
            best = loss;
            held = std::move(tried);
            schedule.step *= factor;
            return gains_much;
        };
        // Logits that have to be cooled show a step that was too large.
        const double factor = sample_.calibrate(held).factors[0] < 1.0 ? 1.0 / 3 : 3;
        for (int tries = factor < 1 ? 3 : 1; tries > 0 && improves(factor);) --tries;
    }

    /// Searches again for views of another shape, in the styles that did best.
    void search_again(std::size_t count, std::size_t size) {
        count_ = count;
        size_ = size;
        bred_ = {};
        const auto possible = first_style_odds(candidates_, size);
        for (std::size_t i = 0; i < styles_.size(); ++i) styles_[i] *= possible[i] > 0 ? 1 : 0;
        search();
    }

    [[nodiscard]] std::size_t count() const { return count_; }
    [[nodiscard]] std::size_t size() const { return size_; }

    /// The views of the final model. Their sources are the candidates'.
    Views final_views() { return views_for(sample_.judged); }

    Weights trained(const Views& views) {
        Weights weights(views, sample_.classes());
        train(views, weights, examples(), learnt_rows(Sample::no_fold), schedule,
              Random(random_.next()), execution_);
        return weights;
    }

    Grid held;
    Schedule schedule = {};

private:
    static constexpr Schedule brief = {10, 3};

    [[nodiscard]] Examples examples() const { return {values_, sample_.truth, priors_.data(), 0}; }

    [[nodiscard]] RowList learnt_rows(std::size_t fold, std::size_t most = ~std::size_t{0}) const {
        RowList rows;
        for (RowNumber row = 0; row < sample_.size() && rows.size() < most; ++row) {
            if (sample_.is_learnt(row, fold)) rows.push_back(row);
        }
        return rows;
    }

    /// Unless they were bred, each fold draws its own, with no help from the rows that judge them.
    [[nodiscard]] Views views_for(std::size_t fold) const {
        if (bred_.count() > 0) return bred_;
        Random random(seed_, fold);
        return Population(candidates_, values_, sample_.size(), {styles_, odds_[fold]}, count_,
                          size_, random)
            .views();
    }

    /// Calls `visit(first, count, write)` for batches of the rows. `write(first_view, end_view,
    /// logits, place)` writes the logits that those views give the batch.
    template <class Visit>
    void for_each_batch(const Views& views, const Weights& weights, RowSpan rows,
                        const Visit& visit) const {
        Batch batch(views, values_, weights.width(), rows.count);
        Buffer<Weight> sums(batch.capacity() * weights.width());
        for (std::size_t first = 0; first < rows.count; first += batch.capacity()) {
            const RowSpan part = rows.part(first, batch.capacity());
            batch.load(part.list + part.first, 0, part.count);
            visit(
                first, part.count,
                [&](std::size_t first_view, std::size_t end_view, Grid& logits, std::size_t place) {
                    batch.score(weights, first_view, end_view, part.count, sums.data());
                    for (std::size_t i = 0; i < part.count; ++i) {
                        const Weight* own = sums.data() + i * weights.width();
                        for (std::size_t output = 0; output < logits.lines(); ++output) {
                            logits[output][place + i] =
                                static_cast<float>(as_signed(
                                    own[sample_.truth.class_of_output(output)] - own[0])) *
                                float{logit_per_weight};
                        }
                    }
                });
        }
    }

    /// Writes the rows' logits from `place` on.
    void score(const Views& views, const Weights& weights, RowSpan rows, Grid& logits,
               std::size_t place) const {
        for_each_batch(views, weights, rows,
                       [&](std::size_t first, std::size_t, const auto& write) {
                           write(0, views.count(), logits, place + first);
                       });
    }

    /// Returns the calibrated loss.
    double judge(Schedule tried, Grid& logits, std::size_t most_rows = ~std::size_t{0}) const {
        logits = Grid(sample_.outputs(), sample_.held.size());
        const std::size_t folds = sample_.judged;
        const auto train_fold = [&](std::size_t fold, Weights& weights,
                                    const Execution& execution) {
            const Views views = views_for(fold);
            weights.empty() ? static_cast<void>(weights = Weights(views, sample_.classes()))
                            : weights.clear();
            train(views, weights, examples(), learnt_rows(fold, most_rows), tried,
                  Random(seed_, fold), execution);
            score(views, weights, sample_.held_by(fold), logits, sample_.held_by(fold).first);
        };
        // Few rows cannot keep threads busy within one training.
        const bool by_fold = sample_.size() < 4000;
        for_each_task(folds, by_fold ? folds * sample_.size() * count_ * 16 : 0, execution_, [&] {
            return [&, weights = Weights()](std::size_t fold) mutable {
                train_fold(fold, weights, by_fold ? Execution{} : execution_);
            };
        });
        return sample_.calibrate(logits).loss;
    }

    void choose_step_on_few() {
        constexpr std::size_t few = 12'000;
        Grid logits;
        double best = judge(brief, logits, few);
        for (int cuts = 0; cuts < 3; ++cuts) {
            const double loss = judge({schedule.step / 3, brief.epochs}, logits, few);
            if (loss >= best) break;
            best = loss;
            schedule.step /= 3;
        }
        // Rows that wanted a small step are noisy, so more passes must not fit them any harder.
        if (schedule.step < brief.step)
            schedule.step *=
                static_cast<double>(brief.epochs) / static_cast<double>(schedule.epochs);
        judge(schedule, held);
    }

    /// Breeds candidates down to the views, keeping more of each generation than of the last. Among
    /// many features some suit any few rows by chance, so then only the styles' odds are kept.
    void breed() {
        // A small ensemble is the best of a larger one.
        const std::size_t candidates =
            std::max(count_, std::min({3 * count_, std::size_t{48},
                                       settings::usual_weights / sample_.classes() >> size_}));
        const std::size_t affordable =
            settings::trial_rows(candidates * (size_ - 1), sample_.classes());
        RowList rows = learnt_rows(sample_.judged == 1 ? 0 : Sample::no_fold, affordable);
        if (rows.size() < std::min(sample_.size() / 2, 10 * sample_.classes())) return;
        const bool keeps_views =
            rows.size() >= std::max<std::size_t>(settings::rows_to_keep_bred_views,
                                                 settings::rows_a_feature_to_keep_them *
                                                     candidates_.of_feature.size());
        const double trust = std::min(
            1.0, std::sqrt(static_cast<double>(rows.size()) / settings::rows_to_trust_worth));
        Population population(candidates_, values_, sample_.size(),
                              {styles_, odds_[sample_.judged == 1 ? 0 : sample_.judged]},
                              candidates, size_, random_);
        Weights weights(population.views(), sample_.classes());
        const int usual_generations = rows.size() < 300 ? 1 : settings::usual_generations;
        double loss = HUGE_VAL;
        for (int generation = 1, last = usual_generations; generation <= last; ++generation) {
            random_.shuffle(rows.data(), rows.size());
            const Views views = population.views();
            std::vector<double> worth(candidates);
            const std::size_t judges = divide_up(rows.size(), 4);
            const double before = std::exchange(loss, 0);
            for (std::size_t turn = 0; turn < 4 && turn * judges < settings::rows_to_judge_worth;
                 ++turn) {
                loss += add_worth(views, weights, rows, judges, worth) + settings::loss_floor;
                std::rotate(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(judges),
                            rows.end());
            }
            // Breeding goes on while it gains much.
            if (generation > 1 && loss < 0.93 * before) last = std::min(generation + 2, 12);
            const double kept = generation < last ? std::min(0.2 + 0.12 * generation, 0.7) : 0.8;
            population.breed(worth, generation < last ? candidates : count_, kept, trust);
        }
        styles_ = population.odds().styles;
        if (keeps_views) bred_ = population.views();
    }

    /// Adds by how much the loss of the first rows would rise without each view, to second order,
    /// after a training on the others. Returns their mean loss.
    double add_worth(const Views& views, Weights& weights, const RowList& rows,
                     std::size_t judge_count, std::vector<double>& worth) {
        const auto split = rows.begin() + static_cast<std::ptrdiff_t>(judge_count);
        const RowList judges(rows.begin(), split);
        weights.clear();
        train(views, weights, examples(), {split, rows.end()}, brief, Random(random_.next()),
              execution_);
        const Truth truth = Sample::subset(sample_.truth, judges);
        Grid logits(truth.outputs(), truth.rows);
        score(views, weights, span_of(judges), logits, 0);
        Calibrator calibrator({&logits}, truth, sample_.priors);
        const Calibration calibration = calibrator({1}, {0.1});
        const double factor = std::max(calibration.factors[0], 0.05);
        Grid whole = sample_.prior_logits(truth.rows);
        whole.add(logits, factor);
        Derivatives derivatives(truth);
        derivatives.update(whole, truth);
        Grid own(truth.outputs(), Batch::max_rows);
        for_each_batch(views, weights, span_of(judges),
                       [&](std::size_t first, std::size_t count, const auto& write) {
                           poll(execution_);
                           for (std::size_t view = 0; view < views.count(); ++view) {
                               write(view, view + 1, own, 0);
                               worth[view] += factor * rise_without(own, first, count, factor,
                                                                    truth, derivatives);
                           }
                       });
        return calibration.loss;
    }

    static double rise_without(const Grid& own, std::size_t first, std::size_t count, double factor,
                               const Truth& truth, const Derivatives& derivatives) {
        float slopes[Batch::max_rows] = {};
        float means[Batch::max_rows] = {};
        float squares[Batch::max_rows] = {};
        const float* weights = &truth.weights[first];
        for (std::size_t output = 0; output < own.lines(); ++output) {
            const auto c = static_cast<std::uint32_t>(truth.class_of_output(output));
            const float* residuals = derivatives.residuals[output] + first;
            const std::uint32_t* classes = &truth.class_of_row[first];
            const float* logits = own[output];
            for (std::size_t i = 0; i < count; ++i) {
                const float share = static_cast<float>(classes[i] == c) * weights[i] - residuals[i];
                slopes[i] += residuals[i] * logits[i];
                means[i] += share * logits[i];
                squares[i] += share * logits[i] * logits[i];
            }
        }
        double rise = 0;
        for (std::size_t i = 0; i < count; ++i)
            rise += slopes[i] + factor / 2 * (squares[i] - means[i] * means[i] / weights[i]);
        return rise;
    }

    const Sample& sample_;
    const Candidates& candidates_;
    const std::vector<std::vector<double>>& odds_;
    const Execution& execution_;
    std::size_t count_;
    std::size_t size_;
    Random random_;
    std::uint64_t seed_ = random_.next();
    ValueRows values_;
    std::vector<double> styles_;
    /// For each class.
    std::vector<float> priors_;
    Views bred_;
};

} // namespace pydr::detail
