// Builds a predictor from a sample: tries each part of a model, and blends those that earn their
// time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "../options.hpp"
#include "../train/rounding.hpp"
#include "additive.hpp"
#include "large_view_search.hpp"
#include "small_view_search.hpp"

namespace pydr::detail {

/// The rows that a model is to be designed for.
struct ExpectedData {
    std::uint64_t rows;
    /// Whether most of them will come as updates, which only the large views can learn in full.
    bool is_stream = false;
};

struct FoundModel {
    Predictor predictor;
    Weights weights;
    double step = 0;
    /// Of the held-out rows, or 0 if there were none.
    double loss = 0;
};

class ModelSearch {
public:
    ModelSearch(const Sample& sample, std::vector<Kind> kinds, const EnsembleOptions& options,
                ExpectedData expected, Random& random, const Execution& execution)
        : sample_(sample), options_(options), expected_(expected), random_(random),
          execution_(execution), study_(sample, std::move(kinds), execution),
          additive_(study_, sample, execution),
          candidates_(study_, sample, additive_.effects, Random(random.next())),
          odds_(sample.judged + 1) {
        parallel_for(odds_.size(), odds_.size() * sample.size() * study_.numbers.size(), execution,
                     [&](std::size_t fold) {
                         odds_[fold] = feature_odds(
                             study_, sample.without(fold < sample.judged ? fold : Sample::no_fold));
                     });
        study_.release_number_bins();
    }

    [[nodiscard]] const ColumnStudy& study() const { return study_; }

    /// It gives the encoder away, so it is called once.
    FoundModel operator()() {
        const auto [count, size] =
            settings::large_views({options_.views, options_.view_size}, expected_.rows,
                                  study_.numbers.size(), sample_.classes(), expected_.is_stream);
        LargeViewSearch large(sample_, candidates_, odds_, count, size, Random(random_.next()),
                              execution_);
        const std::vector<double> factors =
            sample_.judged > 0 ? choose(large) : std::vector<double>{0, 0, 0, 0, 1};

        report(execution_, 0.8);
        FoundModel found;
        found.loss = loss_;
        Predictor& model = found.predictor;
        if (std::any_of(factors.begin(), factors.begin() + large_part,
                        [](double factor) { return factor > 0; }))
            model.fitted.outputs = sample_.outputs();
        if (factors[small_part] > 0)
            model.fitted.small_views = small_->final_views(factors[small_part]);
        small_.reset();
        additive_.write(factors, model.fitted, biases_);
        model.views = large.final_views();
        model.views_vote = factors[large_part] > 0;
        found.weights =
            model.views_vote ? large.trained(model.views) : Weights(model.views, sample_.classes());
        found.step = large.schedule.step * (model.views_vote ? factors[large_part] : 1);
        model.sources = model.views.keep_used(large.sources());
        model.votes = Votes(model.views, sample_.classes());
        if (model.views_vote) {
            found.weights.scale(factors[large_part]);
            round_all(found.weights, model.votes, 1, execution_.threads);
        }
        model.biases =
            sample_.classes() == 2 ? std::vector<double>{-biases_[0] / 2, biases_[0] / 2} : biases_;
        model.encoder = std::move(study_.encoder);
        const auto needs = model.needs(model.updates, true);
        for (std::size_t i = 0; i < needs.size(); ++i) {
            if (needs[i] != ReadPlan::bin) model.encoder.features[i].bins = {};
        }
        return found;
    }

private:
    static constexpr std::size_t small_part = AdditiveParts::count;
    static constexpr std::size_t large_part = small_part + 1;

    /// Returns each part's factor, and sets the biases.
    std::vector<double> choose(LargeViewSearch& large) {
        const std::size_t outputs = sample_.outputs();
        const double fixed_time = settings::fixed_time(study_.numbers.size(), outputs);
        const double price = settings::price_of_time_for(sample_.size(), sample_.classes());
        report(execution_, 0.15);
        std::vector<Part> parts = additive_.parts();
        const bool tries_large = !settings::has_tiny_classes(sample_.size(), sample_.classes()) ||
                                 !additive_.serves_tiny_classes();
        // They come first, so that their memory is free again before the small views take theirs.
        if (tries_large) large.search();
        report(execution_, 0.5);
        std::vector<double> start(AdditiveParts::count);
        const std::size_t small_count = most_small_views();
        double small_time = 0;
        if (small_count > 0) {
            // The views start from part of what single features tell, and add the rest.
            start = Blender(sample_, parts, fixed_time)(price).factors;
            for (std::size_t i = 0; i < start.size(); ++i) {
                start[i] *= settings::start_of_small_views;
                small_time += start[i] > 0 ? parts[i].time : 0;
            }
            small_.emplace(sample_, candidates_, odds_, additive_.logits(start), small_count,
                           Random(random_.next()), execution_);
            small_time +=
                settings::time_of_small_views(small_->count(), study_.numbers.size(), outputs);
        }
        parts.push_back({small_ ? &small_->held : nullptr, small_time, 1,
                         small_ && small_->is_averaged() ? settings::credit_for_averaging : 0});
        // Where only large views can tell the classes apart, larger ones are worth their time.
        if (tries_large && options_.view_size == 0 && !expected_.is_stream &&
            is_far_ahead(large.held, parts))
            large.search_again(options_.views != 0 ? options_.views : settings::views_alone.count,
                               settings::views_alone.size);
        parts.push_back({tries_large ? &large.held : nullptr,
                         settings::time_of_large_views(large.count(), large.size(), outputs)});

        Calibration best = blend(parts, fixed_time, price);
        biases_ = best.biases;
        loss_ = best.loss;
        for (std::size_t i = 0; i < start.size(); ++i)
            best.factors[i] += best.factors[small_part] * start[i];
        return best.factors;
    }

    [[nodiscard]] bool is_far_ahead(const Grid& held, const std::vector<Part>& others) const {
        const auto loss = [&](const Grid& logits) {
            return sample_.calibrate(logits).loss + settings::loss_floor;
        };
        return sample_.classes() == 2 &&
               std::all_of(others.begin(), others.end(), [&, own = loss(held)](const Part& other) {
                   return other.held == nullptr ||
                          own < settings::loss_far_ahead * loss(*other.held);
               });
    }

    [[nodiscard]] Calibration blend(std::vector<Part> parts, double fixed_time,
                                    double price) const {
        const bool needs_large =
            parts[large_part].held != nullptr && (expected_.is_stream || options_.view_size != 0);
        if (options_.views == 0 || !small_)
            return Blender(sample_, parts, fixed_time)(price,
                                                       needs_large ? large_part : parts.size());
        // A number of views that was asked for goes to one kind, and speed counts for more.
        std::vector<Part> without_small = parts;
        without_small[small_part].held = parts[large_part].held = nullptr;
        const Blender small(sample_, parts, fixed_time);
        const Blender large(sample_, without_small, fixed_time);
        Calibration with_small = small(2 * price);
        Calibration with_large = large(2 * price);
        return small.cost(with_small, 4 * price) < large.cost(with_large, 4 * price) ? with_small
                                                                                     : with_large;
    }

    [[nodiscard]] std::size_t most_small_views() const {
        const std::size_t usual = settings::most_small_views(sample_.outputs());
        if (options_.view_size != 0 || usual == 0 ||
            (expected_.is_stream && sample_.size() < settings::rows_to_fit_a_stream))
            return 0;
        return options_.views != 0 ? options_.views : usual;
    }

    const Sample& sample_;
    const EnsembleOptions& options_;
    ExpectedData expected_;
    Random& random_;
    const Execution& execution_;
    ColumnStudy study_;
    AdditiveParts additive_;
    Candidates candidates_;
    std::vector<std::vector<double>> odds_;
    std::optional<SmallViewSearch> small_;
    double loss_ = 0;
    std::vector<double> biases_ = {sample_.priors.begin(), sample_.priors.end()};
};

} // namespace pydr::detail
