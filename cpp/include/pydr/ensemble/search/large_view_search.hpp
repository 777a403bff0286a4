// Chooses the large views and their step, by short trainings.
#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include "../train/descent.hpp"
#include "breeding.hpp"
#include "fresh_values.hpp"

namespace pydr::detail {

class LargeViewSearch {
public:
    /// `odds` has the features' odds for each judged fold, and then for all rows.
    LargeViewSearch(const Sample& sample, const Candidates& candidates,
                    const std::vector<std::vector<double>>& odds, std::size_t count,
                    std::size_t size, Random random, const Execution& execution)
        : sample_(sample), candidates_(candidates), odds_(odds), execution_(execution),
          count_(count), size_(size), random_(random), styles_(first_style_odds(candidates, size)),
          priors_(sample.priors) {
        if (sample.classes() == 2) priors_.insert(priors_.begin(), 0);
        check_table_size(count, size, sample.classes());
        read_all_sources();
        schedule = {2 * brief.step, settings::epochs(sample.size())};
    }

    /// Breeds the views and chooses the step. Afterwards `held` has their held-out logits.
    void search() {
        open_supply();
        breed();
        schedule.step = brief.step;
        // Many rows need no care over the step, and take long to try.
        sample_.size() > settings::rows_to_try_steps_on_all ? choose_step_on_few() : choose_step();
        release();
    }

    /// Searches again for views of another shape, in the styles that did best.
    void search_again(std::size_t count, std::size_t size) {
        count_ = count;
        size_ = size;
        bred_ = {};
        read_all_sources();
        const auto possible = first_style_odds(candidates_, size);
        for (std::size_t i = 0; i < styles_.size(); ++i) styles_[i] *= possible[i] > 0 ? 1 : 0;
        search();
    }

    [[nodiscard]] std::size_t count() const { return count_; }
    [[nodiscard]] std::size_t size() const { return size_; }

    /// The views of the final model, which read `sources()`.
    Views final_views() {
        if (bred_.count() == 0) open_supply();
        return views_for(sample_.judged);
    }

    [[nodiscard]] std::vector<Source> sources() const { return candidates_.large_sources(read_); }

    /// The final views' weights, from all rows.
    Weights trained(const Views& views) {
        open_supply();
        Weights weights(views, sample_.classes());
        train(views, weights, examples(), learnt_rows(Sample::no_fold), schedule,
              Random(random_.next()), execution_);
        release();
        return weights;
    }

    Grid held;
    Schedule schedule = {};

private:
    static constexpr Schedule brief = {10, 3};
    /// Between one step that is tried and the next.
    static constexpr double step_ratio = 3;
    static constexpr int most_step_cuts = 3;

    struct Trial {
        /// By how much the judges' loss would rise without each view, to second order.
        std::vector<double> worth;
        double loss = 0;
    };

    void read_all_sources() {
        read_.resize(candidates_.large.size());
        std::iota(read_.begin(), read_.end(), 0);
    }

    /// Keeps these views, and reads only their sources from now on.
    void keep(Views views) {
        read_.clear();
        for (const Channel& channel : views.channels) read_.push_back(channel.source);
        std::sort(read_.begin(), read_.end());
        read_.erase(std::unique(read_.begin(), read_.end()), read_.end());
        views.keep_used(candidates_.large);
        bred_ = std::move(views);
        supply_.reset();
        open_supply();
    }

    void open_supply() {
        if (supply_ != nullptr) return;
        // Reading a row anew must be cheap beside its views, and serves one training at a time.
        const bool can_read_anew = sample_.table.sparse() == nullptr &&
                                   read_.size() <= count_ * size_ &&
                                   sample_.size() >= settings::rows_to_share_a_training;
        if (can_read_anew && sample_.size() * read_.size() > settings::most_stored_values) {
            supply_ = std::make_unique<FreshValues>(
                candidates_, read_,
                std::clamp<std::size_t>(execution_.threads, 1,
                                        std::max(count_, settings::candidates_of_few_views)));
        } else {
            supply_ = std::make_unique<ValueRows>(candidates_.large_values(read_));
        }
    }

    void release() {
        supply_.reset();
        scratch_.clear();
    }

    [[nodiscard]] Examples examples() const { return {*supply_, sample_.truth, priors_.data(), 0}; }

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
        return Population(candidates_, *supply_, sample_.size(), {styles_, odds_[fold]}, count_,
                          size_, random)
            .views();
    }

    /// Calls `visit(first, count, write)` for batches of the rows. `write(first_view, end_view,
    /// logits, place)` writes the logits that those views give the batch.
    template <class Visit>
    void for_each_batch(const Views& views, const Weights& weights, RowSpan rows,
                        const Visit& visit) const {
        Batch batch(views, *supply_, weights.width(), rows.count);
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

    /// Calls `task(number, weights, execution)` for trainings that do not depend on each other.
    /// Few rows cannot keep threads busy within one training, so then each takes whole ones.
    template <class Task>
    void for_each_training(std::size_t count, const Task& task) {
        const bool are_apart = sample_.size() < settings::rows_to_share_a_training;
        scratch_.resize(std::max(scratch_.size(), count));
        std::atomic<std::size_t> threads{0};
        for_each_task(count, are_apart ? count * sample_.size() * count_ * 16 : 0, execution_, [&] {
            return [&, thread = threads++](std::size_t number) {
                task(number, scratch_[thread], are_apart ? Execution{} : execution_);
            };
        });
    }

    /// Gives the views weights of zero, in the memory that `weights` has if it fits.
    void reset(Weights& weights, const Views& views) const {
        if (weights.cells() == views.count() * views.cells()) return weights.clear();
        weights = Weights();
        weights = Weights(views, sample_.classes());
    }

    /// Returns the calibrated loss.
    double judge(Schedule tried, Grid& logits, std::size_t most_rows = ~std::size_t{0}) {
        logits = Grid(sample_.outputs(), sample_.held.size());
        for_each_training(
            sample_.judged, [&](std::size_t fold, Weights& weights, const Execution& execution) {
                const Views views = views_for(fold);
                reset(weights, views);
                train(views, weights, examples(), learnt_rows(fold, most_rows), tried,
                      Random(seed_, fold), execution);
                score(views, weights, sample_.held_by(fold), logits, sample_.held_by(fold).first);
            });
        return sample_.calibrate(logits).loss;
    }

    void choose_step() {
        double best = judge(schedule, held);
        const auto improves = [&](double factor) {
            Grid tried;
            const double loss = judge({schedule.step * factor, schedule.epochs}, tried);
            if (loss >= best) return false;
            const bool gains_much = loss < settings::loss_worth_another_step * best;
            best = loss;
            held = std::move(tried);
            schedule.step *= factor;
            return gains_much;
        };
        // Logits that have to be cooled show a step that was too large.
        const double factor =
            sample_.calibrate(held).factors[0] < 1.0 ? 1 / step_ratio : step_ratio;
        for (int tries = factor < 1 ? most_step_cuts : 1; tries > 0 && improves(factor);) --tries;
    }

    void choose_step_on_few() {
        constexpr std::size_t few = settings::rows_to_try_steps;
        Grid logits;
        double best = judge(brief, logits, few);
        for (int cuts = 0; cuts < most_step_cuts; ++cuts) {
            const double loss = judge({schedule.step / step_ratio, brief.epochs}, logits, few);
            if (loss >= best) break;
            best = loss;
            schedule.step /= step_ratio;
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
            std::max(count_, std::min({3 * count_, settings::candidates_of_few_views,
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
        Population population(candidates_, *supply_, sample_.size(),
                              {styles_, odds_[sample_.judged == 1 ? 0 : sample_.judged]},
                              candidates, size_, random_);
        const int usual_generations =
            rows.size() < settings::rows_to_breed_again ? 1 : settings::usual_generations;
        double loss = HUGE_VAL;
        for (int generation = 1, last = usual_generations; generation <= last; ++generation) {
            random_.shuffle(rows.data(), rows.size());
            const Trial trial = try_in_turns(population.views(), rows);
            const double before = std::exchange(loss, trial.loss);
            // Breeding goes on while it gains much.
            if (generation > 1 && loss < settings::loss_worth_more_generations * before)
                last = std::min(generation + 2, settings::most_generations);
            const double kept = settings::share_of_views_kept(generation, generation == last);
            population.breed(trial.worth, generation < last ? candidates : count_, kept, trust);
        }
        styles_ = population.odds().styles;
        if (keeps_views) keep(population.views());
    }

    /// Lets parts of the rows judge in turn until enough have. It leaves the rows rotated.
    Trial try_in_turns(const Views& views, RowList& rows) {
        const std::size_t judges = divide_up(rows.size(), settings::most_turns);
        const std::size_t turns =
            std::min(settings::most_turns, divide_up(settings::rows_to_judge_worth, judges));
        std::vector<std::pair<RowList, Random>> starts;
        for (std::size_t turn = 0; turn < turns; ++turn) {
            starts.emplace_back(rows, Random(random_.next()));
            std::rotate(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(judges),
                        rows.end());
        }
        std::vector<Trial> trials(turns);
        for_each_training(
            turns, [&](std::size_t turn, Weights& weights, const Execution& execution) {
                const auto& [own, random] = starts[turn];
                const auto split = own.begin() + static_cast<std::ptrdiff_t>(judges);
                reset(weights, views);
                train(views, weights, examples(), {split, own.end()}, brief, random, execution);
                trials[turn] = judge_views(views, weights, {own.begin(), split}, execution);
            });
        Trial all{std::vector<double>(views.count())};
        for (const Trial& trial : trials) {
            all.loss += trial.loss + settings::loss_floor;
            for (std::size_t view = 0; view < views.count(); ++view)
                all.worth[view] += trial.worth[view];
        }
        return all;
    }

    /// The weights have not learnt the judges.
    [[nodiscard]] Trial judge_views(const Views& views, const Weights& weights,
                                    const RowList& judges, const Execution& execution) const {
        std::vector<double> worth(views.count());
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
                           poll(execution);
                           for (std::size_t view = 0; view < views.count(); ++view) {
                               write(view, view + 1, own, 0);
                               worth[view] += factor * rise_without(own, first, count, factor,
                                                                    truth, derivatives);
                           }
                       });
        return {std::move(worth), calibration.loss};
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
    /// The numbers of the candidates that the views read. Channels name places in this list.
    std::vector<std::uint32_t> read_;
    /// The values of those sources, which are held only during trainings.
    std::unique_ptr<ValueSupply> supply_;
    /// Weights for each thread, which one training leaves to the next.
    std::vector<Weights> scratch_;
    std::vector<double> styles_;
    /// For each class.
    std::vector<float> priors_;
    Views bred_;
};

} // namespace pydr::detail
