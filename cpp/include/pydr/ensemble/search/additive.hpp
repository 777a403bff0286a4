// The parts of a model in which each feature speaks alone: effects and straight lines.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "../predict/predictor.hpp"
#include "../train/linear.hpp"
#include "../train/sparse_design.hpp"
#include "blending.hpp"
#include "level_pairs.hpp"

namespace pydr::detail {

class AdditiveParts {
public:
    enum Index : std::uint8_t { effects_part, logistic_part, discriminant_part, count };

    /// It may add pairs of categories to the study.
    AdditiveParts(ColumnStudy& study, const Sample& sample, const Execution& execution)
        : study_(study), sample_(sample), execution_(execution), inputs_(study) {
        if (sample.judged == 0) return;
        if (settings::counts_effects(sample.size(), sample.classes())) count_effects();
        if (!has_counts_) fit_effects(study);
        if (!effects.empty()) note_effects();
        fit_logistic();
        fit_discriminant();
    }

    [[nodiscard]] std::vector<Part> parts() const {
        const auto lines = static_cast<double>(divide_up(sample_.outputs(), 16));
        const auto numbers = static_cast<double>(inputs_.sources.size());
        const double times[] = {static_cast<double>(study_.numbers.size()) * (0.5 + 0.5 * lines),
                                0.4 * numbers * lines, 0.4 * numbers * lines};
        std::vector<Part> found;
        for (std::size_t i = 0; i < count; ++i)
            found.push_back({held_[i].lines() > 0 ? &held_[i] : nullptr, times[i],
                             settings::trust_in_additive_parts});
        return found;
    }

    /// Whether a part was tried that needs only a few rows of each class.
    [[nodiscard]] bool serves_tiny_classes() const {
        return has_counts_ || !discriminants_.empty();
    }

    /// For all rows, the priors plus each part's share of what it adds to them. A row's part is
    /// that of a fold which has not learnt it, if there is one.
    [[nodiscard]] Grid logits(const std::vector<double>& factors) const {
        Grid sums = sample_.prior_logits(sample_.size());
        for (std::size_t part = 0; part < count; ++part) {
            const std::size_t folds = part == effects_part ? effect_folds_ : sample_.judged;
            for (std::size_t fold = 0; factors[part] > 0 && fold < folds; ++fold) {
                RowList rows;
                for (RowNumber row = 0; row < sample_.size(); ++row) {
                    if (sample_.fold_without(row, folds) == fold) rows.push_back(row);
                }
                const Grid own = logits_of(part, fold, span_of(rows));
                for (std::size_t output = 0; output < sums.lines(); ++output) {
                    for (std::size_t i = 0; i < rows.size(); ++i)
                        sums[output][rows[i]] += static_cast<float>(factors[part]) *
                                                 (own[output][i] - sample_.priors[output]);
                }
            }
        }
        return sums;
    }

    /// Writes the parts as all rows teach them, each times its factor.
    void write(const std::vector<double>& factors, Terms& terms,
               std::vector<double>& biases) const {
        if (factors[effects_part] > 0) write_effects(factors[effects_part], terms, biases);
        Grid dense(sample_.outputs(), inputs_.count());
        const auto add = [&](const Grid& weights, double factor, Grid& sums) {
            sums.add(weights, factor);
            for (std::size_t i = 0; i < biases.size(); ++i)
                biases[i] += factor * (weights[i][weights.length() - 1] - sample_.priors[i]);
        };
        const bool has_dense_logistic = factors[logistic_part] > 0 && !sparse_;
        if (has_dense_logistic) {
            add(logistic_->final_weights(dense_design(logistic_->rows())), factors[logistic_part],
                dense);
        } else if (factors[logistic_part] > 0) {
            Grid weights(sample_.outputs(), sparse_->inputs());
            add(logistic_->final_weights(*sparse_), factors[logistic_part], weights);
            terms.sparse = sparse_->term;
            terms.sparse.weights = by_input(weights, terms.width());
        }
        if (factors[discriminant_part] > 0)
            add(discriminant_weights(inputs_, sample_.truth), factors[discriminant_part], dense);
        if (has_dense_logistic || factors[discriminant_part] > 0)
            terms.linear = {inputs_.sources, by_input(dense, terms.width())};
    }

    /// A fit for each of the first folds, and then one of all rows. None if they were not tried.
    std::vector<EffectsFit> effects;

private:
    static constexpr std::size_t most_outputs_of_numbers = 32;
    /// Dense fits learn from about so many products of a row and a weight.
    static constexpr std::size_t usual_products = std::size_t{1} << 21;

    /// Without the biases.
    static std::vector<float> by_input(const Grid& weights, std::size_t width) {
        std::vector<float> turned((weights.length() - 1) * width);
        for (std::size_t output = 0; output < weights.lines(); ++output) {
            for (std::size_t i = 0; i + 1 < weights.length(); ++i)
                turned[i * width + output] = weights[output][i];
        }
        return turned;
    }

    [[nodiscard]] DenseDesign dense_design(std::size_t rows) const {
        return DenseDesign(inputs_.of_rows({0, rows}));
    }

    [[nodiscard]] Grid logits_of(std::size_t part, std::size_t fold, RowSpan rows) const {
        if (part == effects_part) return effects[fold].logits(rows);
        if (part == discriminant_part) return inputs_.logits(discriminants_[fold], rows);
        if (!sparse_) return inputs_.logits(logistic_->weights[fold], rows);
        Grid all(sample_.outputs(), sample_.size());
        sparse_->add_logits(logistic_->weights[fold], all);
        return columns_of(all, rows);
    }

    void note_held(std::size_t part) {
        held_[part] = Grid(sample_.outputs(), sample_.held.size());
        for (std::size_t fold = 0; fold < sample_.judged; ++fold) {
            const RowSpan rows = sample_.held_by(fold);
            const Grid own = logits_of(part, fold, rows);
            for (std::size_t output = 0; output < own.lines(); ++output) {
                for (std::size_t i = 0; i < rows.count; ++i)
                    held_[part][output][rows.first + i] = own[output][i] - sample_.priors[output];
            }
        }
    }

    void fit_effects(ColumnStudy& study) {
        const auto& features = study.encoder.features;
        std::size_t bins = 0;
        bool has_levels = false;
        bool has_rare_levels = false;
        for (const Feature& feature : features) {
            bins += feature.bin_count();
            has_levels |= feature.has_levels();
            has_rare_levels |=
                feature.has_levels() &&
                feature.bin_count() * settings::rows_of_a_common_level > sample_.size();
        }
        // Many classes of numbers alone are better served by the other parts.
        const std::size_t outputs = sample_.outputs();
        if (std::max(bins, sample_.size()) * outputs > settings::most_solved_effects ||
            (!has_levels && outputs > most_outputs_of_numbers))
            return;
        const std::size_t rows =
            has_levels || outputs == 1
                ? sample_.size()
                : std::max<std::size_t>(2000, usual_products / features.size() / outputs);
        // What rare levels have learnt of a row must not reach the views through it.
        effect_folds_ = has_rare_levels && sample_.folds <= 10 ? sample_.folds : sample_.judged;
        for (std::size_t fold = 0; fold <= effect_folds_; ++fold)
            effects.emplace_back(study, sample_, fold < effect_folds_ ? fold : Sample::no_fold,
                                 rows);
        const auto solve = [&](int passes) {
            for (int pass = 0; pass < passes; ++pass) {
                poll(execution_);
                parallel_for(effects.size(), effects.size() * rows * features.size() * outputs,
                             execution_, [&](std::size_t fold) { effects[fold].improve(); });
            }
        };
        solve(settings::effect_passes);
        if (has_levels) {
            const Truth learnt = sample_.without(0);
            Derivatives derivatives(learnt, false);
            derivatives.update(effects[0].logits({0, sample_.size()}), learnt);
            for (const auto& [first, second] :
                 telling_pairs(study, derivatives.residuals, execution_))
                study.add_pair(first, second);
            solve(settings::pair_passes);
        }
    }

    /// The categories with the fewest levels come first.
    void count_effects() {
        const auto& features = study_.encoder.features;
        std::vector<std::pair<std::size_t, std::size_t>> by_size;
        for (std::size_t index = 0; index < features.size(); ++index) {
            if (features[index].has_levels() && study_.varies(index))
                by_size.emplace_back(features[index].bin_count() * sample_.outputs(), index);
        }
        std::sort(by_size.begin(), by_size.end());
        std::vector<bool> is_counted(features.size());
        std::size_t weights = 0;
        for (const auto& [size, index] : by_size) {
            is_counted[index] = (weights += size) <= settings::most_counted_effects;
            has_counts_ |= is_counted[index];
        }
        if (!has_counts_) return;
        effect_folds_ = sample_.judged;
        for (std::size_t turn = 0; turn <= effect_folds_; ++turn) {
            poll(execution_);
            const std::size_t fold = turn < effect_folds_ ? turn : Sample::no_fold;
            effects.emplace_back(study_, sample_, fold, 0)
                .count_levels(is_counted, sample_.without(fold));
        }
    }

    void note_effects() {
        const auto& features = study_.encoder.features;
        note_held(effects_part);
        for (std::size_t index = 0; index < features.size(); ++index) {
            auto& shares = shares_of_bins_.emplace_back(features[index].bin_count());
            const Bin* found = study_.bins(index);
            for (std::size_t row = 0; row < sample_.size(); ++row)
                shares[found[row]] += 1 / static_cast<double>(sample_.size());
        }
    }

    /// Without its lines, a sparse table would be judged by a few of its columns alone.
    void check_sparse_size(std::size_t columns, std::size_t rows) const {
        if (std::max(columns, rows) * sample_.outputs() <= max_sparse_weights) return;
        fail<TooLarge>("Found ", sample_.classes(), " classes in a sparse sample of ", rows,
                       " rows that use ", columns,
                       " columns. The classes times the larger of those is past the limit of ",
                       max_sparse_weights, ". Merge rare classes, or use fewer columns.");
    }

    void fit_logistic() {
        std::size_t rows = sample_.size();
        if (sample_.table.sparse() != nullptr && study_.numbers.size() < sample_.table.features()) {
            sparse_.emplace(sample_);
            check_sparse_size(sparse_->inputs() - 1, rows);
            logistic_.emplace(*sparse_, sample_, rows, execution_);
        } else {
            const std::size_t weights = inputs_.count() * sample_.outputs();
            rows = std::min(rows, std::max({40 * inputs_.count(), 50 * sample_.classes(),
                                            usual_products / weights}));
            if (inputs_.sources.empty() ||
                (sample_.classes() > 64 && rows * weights > std::size_t{1} << 28))
                return;
            logistic_.emplace(dense_design(rows), sample_, rows, execution_);
        }
        note_held(logistic_part);
    }

    void fit_discriminant() {
        const std::size_t most_inputs = logistic_ ? 256 : 2048;
        if (inputs_.sources.empty() || inputs_.sources.size() > most_inputs) return;
        discriminants_.resize(sample_.judged);
        parallel_for(sample_.judged, sample_.judged * inputs_.count() * sample_.size(), execution_,
                     [&](std::size_t fold) {
                         discriminants_[fold] =
                             discriminant_weights(inputs_, sample_.without(fold));
                     });
        note_held(discriminant_part);
    }

    /// Each effect is centred, so that a level or a NaN that no row had adds what a typical one
    /// does.
    void write_effects(double factor, Terms& terms, std::vector<double>& biases) const {
        const EffectsFit& fit = effects.back();
        for (std::size_t i = 0; i < biases.size(); ++i)
            biases[i] += factor * (fit.biases[i] - sample_.priors[i]);
        for (std::uint32_t index = 0; index < study_.numbers.size(); ++index) {
            const float* weights = fit.weights(index);
            if (weights == nullptr) continue;
            const Feature& feature = study_.encoder.features[index];
            const NumberStudy& number = study_.numbers[index];
            const std::size_t bins = feature.bin_count();
            const std::vector<double>& shares = shares_of_bins_[index];
            Effect effect{index, std::vector<float>(bins * terms.width())};
            for (std::size_t output = 0; output < terms.outputs; ++output, weights += bins) {
                const double mean = std::inner_product(shares.begin(), shares.end(), weights, 0.0);
                biases[output] += factor * mean;
                for (std::size_t bin = 0; bin < bins; ++bin) {
                    const bool is_unseen_nan =
                        !feature.has_levels() && bin + 1 == bins && !number.has_missing;
                    effect.weights[bin * terms.width() + output] = static_cast<float>(
                        factor *
                        (weights[is_unseen_nan ? feature.bins.of(number.median) : bin] - mean));
                }
            }
            terms.effects.push_back(std::move(effect));
        }
    }

    const ColumnStudy& study_;
    const Sample& sample_;
    const Execution& execution_;
    LinearInputs inputs_;
    std::size_t effect_folds_ = 0;
    bool has_counts_ = false;
    /// For each feature, the share of the rows in each bin.
    std::vector<std::vector<double>> shares_of_bins_;
    std::optional<SparseDesign> sparse_;
    std::optional<LogisticFit> logistic_;
    std::vector<Grid> discriminants_;
    Grid held_[count];
};

} // namespace pydr::detail
