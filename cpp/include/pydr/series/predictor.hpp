// All that classifies a series. An output's votes are its bias plus its weights times the features,
// all integers. Two classes have one output, for the second; the first then has no votes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../learn/probabilities.hpp"
#include "encoder.hpp"
#include "feature_rows.hpp"
#include "views.hpp"

namespace pydr::detail {

struct SeriesPredictor {
    SeriesViews views;
    /// A row for each output.
    FeatureRows weights;
    std::vector<std::int64_t> biases;
    double logit_per_vote = 0;
    /// Each feature's mean over training series. Explanations measure from it.
    std::vector<std::int16_t> means;

    [[nodiscard]] std::size_t outputs() const { return biases.size(); }

    [[nodiscard]] std::size_t bytes() const {
        return weights.bytes() + biases.size() * sizeof biases[0] + means.size() * sizeof means[0] +
               views.inputs.size() * sizeof(InputScale) +
               views.sliding.size() * sizeof(SlidingView) + views.fixed.size() * sizeof(FixedView);
    }

    /// The votes for a series with the mean features.
    [[nodiscard]] std::int64_t base_votes(std::size_t output) const {
        std::int64_t votes = biases[output];
        series_kernels().add_dots(
            {weights[output], 0, means.data(), 0, &votes, 0, 1, 1, means.size()});
        return votes;
    }
};

/// Counts the votes for a few series at a time. Each thread needs its own.
class SeriesScorer {
public:
    /// Several series share each reading of the weights.
    static constexpr std::size_t batch = 4;

    SeriesScorer(const SeriesPredictor& model, std::size_t classes, std::size_t most_series)
        : model_(model), classes_(classes), encoder_(model.views),
          features_(most_series, model.means.size()), votes_(most_series * classes),
          logits_(logit_room(classes)) {}

    /// `set[i]` is a Matrix.
    template <class Set>
    void score(const Set& set, std::size_t first, std::size_t count) {
        const std::size_t silent = classes_ - model_.outputs();
        for (std::size_t i = 0; i < count; ++i) {
            encoder_(set[first + i], features_[i]);
            std::copy(model_.biases.begin(), model_.biases.end(), &votes_[i * classes_ + silent]);
        }
        series_kernels().add_dots({features_[0], features_.stride(), model_.weights[0],
                                   model_.weights.stride(), &votes_[silent], classes_, count,
                                   model_.outputs(), features_.features()});
    }

    /// The first class of those with the most votes.
    [[nodiscard]] std::size_t winner(std::size_t i) const {
        const std::int64_t* votes = &votes_[i * classes_];
        return static_cast<std::size_t>(std::max_element(votes, votes + classes_) - votes);
    }

    [[nodiscard]] double output_logit(std::size_t i, std::size_t output) const {
        const std::int64_t votes = votes_[(i + 1) * classes_ - model_.outputs() + output];
        return static_cast<double>(votes) * model_.logit_per_vote;
    }

    /// Each class's logit, less the mean of all.
    void write_logits(std::size_t i, double* logits) const {
        const std::int64_t* votes = &votes_[i * classes_];
        double total = 0;
        for (std::size_t c = 0; c < classes_; ++c) total += static_cast<double>(votes[c]);
        const double mean = total / static_cast<double>(classes_);
        for (std::size_t c = 0; c < classes_; ++c)
            logits[c] = (static_cast<double>(votes[c]) - mean) * model_.logit_per_vote;
    }

    void write_probabilities(std::size_t i, double* probabilities) {
        write_logits(i, logits_.data());
        detail::write_probabilities(logits_.data(), 1, classes_, probabilities);
    }

    [[nodiscard]] const std::int16_t* features(std::size_t i) const { return features_[i]; }
    /// The last series of the batch.
    [[nodiscard]] const PreparedSeries& prepared() const { return encoder_.prepared(); }

private:
    const SeriesPredictor& model_;
    std::size_t classes_;
    SeriesEncoder encoder_;
    FeatureRows features_;
    std::vector<std::int64_t> votes_;
    std::vector<double> logits_;
};

/// Calls `use(scorer, place in its batch, series)` for each series. `samples` is their total
/// length.
template <class Use>
void score_series(const SeriesPredictor& model, std::size_t classes, const SeriesSet& set,
                  std::size_t samples, const Execution& execution, const Use& use) {
    const std::size_t length = samples / std::max<std::size_t>(set.size(), 1);
    // Long series gain nothing from a batch, and threads can share them more evenly without.
    const std::size_t batch = length > 4096 ? 1 : SeriesScorer::batch;
    for_each_block(set.size(), batch, SeriesEncoder::steps(model.views, length), execution, [&] {
        return [&, scorer = SeriesScorer(model, classes, std::min(batch, set.size()))](
                   std::size_t first, std::size_t count) mutable {
            scorer.score(set, first, count);
            for (std::size_t i = 0; i < count; ++i) use(scorer, i, first + i);
        };
    });
}

} // namespace pydr::detail
