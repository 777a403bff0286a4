// The series to learn from, with their classes and weights. Copies of a series become one example,
// so that they never judge each other.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <numeric>
#include <tuple>
#include <vector>

#include "../../class_weights.hpp"
#include "../../data/series.hpp"
#include "../../detail/random.hpp"
#include "../../detail/roster.hpp"
#include "../../learn/loss.hpp"
#include "settings.hpp"

namespace pydr::detail {

inline std::uint64_t hash_of_series(const Matrix& series) {
    const std::size_t length = series_length(series);
    return series.visit([&](auto zero) {
        std::uint64_t hash = length;
        for (std::size_t input = 0; input < series.rows(); ++input) {
            for (std::size_t t = 0; t < length; ++t) {
                const auto value =
                    static_cast<double>(read_unaligned<decltype(zero)>(series.address(input, t)));
                // Adding zero makes -0.0 equal to 0.0.
                const double canonical = std::isfinite(value) ? value + 0.0 : HUGE_VAL;
                hash = (hash ^ read_unaligned<std::uint64_t>(&canonical)) * first_multiplier;
                hash ^= hash >> 32;
            }
        }
        return hash;
    });
}

class SeriesExamples {
public:
    /// Counts the series in `roster`, which has their classes. `series_weights` may be null.
    SeriesExamples(const SeriesSet& set, const Targets& targets, Roster& roster,
                   const ClassWeights& class_weights, const double* series_weights, Random& random)
        : set_(set), classes_(roster.size()), class_totals_(classes_), class_examples_(classes_) {
        merge_copies(weigh(targets, roster, class_weights, series_weights));
        if (examples_.empty()) fail("Every series has a weight of 0. Give some a positive weight.");
        shuffle_by_class(random);
    }

    /// Any leading examples are a fair sample of the classes.
    [[nodiscard]] std::size_t size() const { return examples_.size(); }
    [[nodiscard]] std::size_t classes() const { return classes_; }
    [[nodiscard]] std::size_t outputs() const { return outputs_for(classes_); }
    [[nodiscard]] Matrix series(std::size_t example) const {
        return set_[votes_[examples_[example].first_vote].series];
    }
    /// 1 on average.
    [[nodiscard]] float weight(std::size_t example) const { return examples_[example].weight; }

    /// Whether the other examples can know this one's class.
    [[nodiscard]] bool can_be_judged(std::size_t example) const {
        return class_examples_[votes_[examples_[example].first_vote].class_index] > 1;
    }

    /// The log of each class's share, as `Truth` has it for each output.
    [[nodiscard]] std::vector<float> prior_logits() const {
        Truth totals(classes_, classes_);
        std::iota(totals.class_of_row.data(), totals.class_of_row.data() + classes_, 0);
        std::copy(class_totals_.begin(), class_totals_.end(), totals.weights.begin());
        return totals.prior_logits();
    }

    /// `[output][i]`: the listed example's share of that class, less the share of all examples.
    [[nodiscard]] Grid targets(const std::vector<std::uint32_t>& listed) const {
        Grid targets(outputs(), listed.size());
        const std::size_t silent = classes_ - outputs();
        for (std::size_t output = 0; output < outputs(); ++output) {
            const double share = class_totals_[output + silent] / static_cast<double>(size());
            std::fill_n(targets[output], listed.size(),
                        static_cast<float>(-series_settings::target * share));
        }
        for_each_vote(listed, [&](std::size_t i, const Vote& vote) {
            if (vote.class_index < silent) return;
            targets[vote.class_index - silent][i] +=
                static_cast<float>(series_settings::target * vote.weight / weight(listed[i]));
        });
        return targets;
    }

    /// A row for each class of each listed example. `places` receives each row's place in the list.
    [[nodiscard]] Truth truth(const std::vector<std::uint32_t>& listed,
                              std::vector<std::size_t>& places) const {
        places.clear();
        for_each_vote(listed, [&](std::size_t i, const Vote&) { places.push_back(i); });
        Truth truth(classes_, places.size());
        std::size_t row = 0;
        for_each_vote(listed, [&](std::size_t i, const Vote& vote) {
            truth.class_of_row[row] = vote.class_index;
            truth.weights[row++] = can_be_judged(listed[i]) ? static_cast<float>(vote.weight) : 0;
        });
        return truth;
    }

private:
    /// The copies of a series that have one class.
    struct Vote {
        std::uint64_t hash;
        std::uint32_t class_index;
        std::uint32_t series;
        double weight;
    };

    struct Example {
        std::uint32_t first_vote;
        std::uint32_t votes;
        float weight;
        float sort_key;
    };

    template <class Visit>
    void for_each_vote(const std::vector<std::uint32_t>& listed, const Visit& visit) const {
        for (std::size_t i = 0; i < listed.size(); ++i) {
            const Example& example = examples_[listed[i]];
            for (std::size_t v = 0; v < example.votes; ++v)
                visit(i, votes_[example.first_vote + v]);
        }
    }

    std::vector<Vote> weigh(const Targets& targets, Roster& roster,
                            const ClassWeights& class_weights, const double* series_weights) const {
        const auto batch_rows = rows_by_label(targets);
        std::vector<std::uint32_t> class_of_label(batch_rows.size());
        std::vector<std::uint64_t> class_rows(classes_);
        for (std::size_t label = 0; label < batch_rows.size(); ++label) {
            class_of_label[label] =
                static_cast<std::uint32_t>(roster.column_of(targets.labels[label]));
            class_rows[class_of_label[label]] += batch_rows[label];
        }
        const auto factors = class_factors(class_weights, *roster.classes(), class_rows);
        std::vector<Vote> votes;
        votes.reserve(set_.size());
        for (std::uint32_t i = 0; i < set_.size(); ++i) {
            const std::uint32_t class_index = class_of_label[targets.codes[i]];
            const double own = series_weights != nullptr ? series_weights[i] : 1;
            check_weight(own, "sample");
            const double weight = own * factors[class_index];
            check_weight(weight, "sample times class");
            if (weight == 0) continue;
            votes.push_back({hash_of_series(set_[i]), class_index, i, weight});
            ++roster.rows(roster.ids()[class_index]);
        }
        return votes;
    }

    /// Sorting by hash also makes the model independent of the series' order.
    void merge_copies(std::vector<Vote> votes) {
        std::sort(votes.begin(), votes.end(), [](const Vote& a, const Vote& b) {
            return std::tie(a.hash, a.class_index, a.weight) <
                   std::tie(b.hash, b.class_index, b.weight);
        });
        double heaviest = 0;
        for (const Vote& vote : votes) heaviest = std::max(heaviest, vote.weight);
        double total = 0;
        for (Vote vote : votes) {
            // Floats must hold every weight and its inverse.
            total += vote.weight = std::max(vote.weight / heaviest, 1e-12);
            const bool is_copy = !votes_.empty() && votes_.back().hash == vote.hash;
            if (is_copy && votes_.back().class_index == vote.class_index) {
                votes_.back().weight += vote.weight;
                continue;
            }
            if (!is_copy) examples_.push_back({static_cast<std::uint32_t>(votes_.size()), 0, 0, 0});
            ++examples_.back().votes;
            ++class_examples_[vote.class_index];
            votes_.push_back(vote);
        }
        for (Example& example : examples_) {
            for (std::size_t v = 0; v < example.votes; ++v) {
                Vote& vote = votes_[example.first_vote + v];
                vote.weight /= total / static_cast<double>(size());
                example.weight += static_cast<float>(vote.weight);
                class_totals_[vote.class_index] += vote.weight;
            }
        }
    }

    void shuffle_by_class(Random& random) {
        random.shuffle(examples_.data(), size());
        std::vector<double> seen(classes_);
        for (Example& example : examples_) {
            const std::uint32_t c = votes_[example.first_vote].class_index;
            example.sort_key = static_cast<float>((seen[c]++ + 0.5) / class_examples_[c]);
        }
        std::stable_sort(
            examples_.begin(), examples_.end(),
            [](const Example& a, const Example& b) { return a.sort_key < b.sort_key; });
    }

    const SeriesSet& set_;
    std::size_t classes_;
    std::vector<Vote> votes_;
    std::vector<Example> examples_;
    std::vector<double> class_totals_;
    std::vector<std::uint32_t> class_examples_;
};

/// The examples from `first` up to `end`.
inline std::vector<std::uint32_t> example_range(std::size_t first, std::size_t end) {
    std::vector<std::uint32_t> listed(end - first);
    std::iota(listed.begin(), listed.end(), static_cast<std::uint32_t>(first));
    return listed;
}

} // namespace pydr::detail
