// The parts of a model in which each feature speaks alone: effects and straight lines.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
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
        : study_(study), sample_(sample), execution_(execution), inputs_(study, sample) {
        if (sample.judged == 0) return;
        fit_effects(study);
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

    /// For all rows, the priors plus each part's share of what it adds to them. A row's part is
    /// that of a fold which has not learnt it, if there is one.
    [[nodiscard]] Grid logits(const std::vector<double>& factors) const {
        Grid sums = sample_.prior_logits(sample_.size());
        for (std::size_t part = 0; part < count; ++part) {
            const std::size_t folds = part == effects_part ? effect_folds_ : sample_.judged;
            for (std::size_t fold = 0; factors[part] > 0 && fold < folds; ++fold) {
                const Grid own = logits_of(part, fold);
                for (std::size_t output = 0; output < sums.lines(); ++output) {
                    for (std::size_t row = 0; row < sample_.size(); ++row) {
                        if (sample_.fold_without(row, folds) == fold)
                            sums[output][row] += static_cast<float>(factors[part]) *
                                                 (own[output][row] - sample_.priors[output]);
                    }
                }
            }
        }
        return sums;
    }

    /// Writes the parts as all rows teach them, each times its factor.
    void write(const std::vector<double>& factors, Terms& terms,
               std::vector<double>& biases) const {
        if (factors[effects_part] > 0) write_effects(factors[effects_part], terms, biases);
        Grid dense(sample_.outputs(), inputs_.values.lines());
        const auto add = [&](const Grid& weights, double factor, Grid& sums) {
            sums.add(weights, factor);
            for (std::size_t i = 0; i < biases.size(); ++i)
                biases[i] += factor * (weights[i][weights.length() - 1] - sample_.priors[i]);
        };
        const bool has_dense_logistic = factors[logistic_part] > 0 && sparse_ == nullptr;
        if (has_dense_logistic) {
            add(logistic_->final_weights(), factors[logistic_part], dense);
        } else if (factors[logistic_part] > 0) {
            Grid weights(sample_.outputs(), design_->inputs());
            add(logistic_->final_weights(), factors[logistic_part], weights);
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
    /// Without the biases.
    static std::vector<float> by_input(const Grid& weights, std::size_t width) {
        std::vector<float> turned((weights.length() - 1) * width);
        for (std::size_t output = 0; output < weights.lines(); ++output) {
            for (std::size_t i = 0; i + 1 < weights.length(); ++i)
                turned[i * width + output] = weights[output][i];
        }
        return turned;
    }

    [[nodiscard]] Grid logits_of(std::size_t part, std::size_t fold) const {
        if (part == effects_part) return effects[fold].logits();
        Grid found(sample_.outputs(), sample_.size());
        if (part == logistic_part && sparse_ != nullptr) {
            sparse_->add_logits(logistic_->weights[fold], found);
        } else {
            add_product(part == logistic_part ? logistic_->weights[fold] : discriminants_[fold],
                        inputs_.values, found);
        }
        return found;
    }

    void note_held(std::size_t part) {
        held_[part] = Grid(sample_.outputs(), sample_.held.size());
        for (std::size_t fold = 0; fold < sample_.judged; ++fold) {
            if (part != discriminant_part) {
                sample_.collect(fold, logits_of(part, fold), held_[part]);
                continue;
            }
            // With thousands of classes, logits for all rows would not fit in memory.
            const RowSpan rows = sample_.held_by(fold);
            Grid own(sample_.outputs(), rows.count);
            add_product(discriminants_[fold], inputs_.of_rows(rows), own);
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
            has_rare_levels |= feature.has_levels() && feature.bin_count() * 200 > sample_.size();
        }
        // Many classes of numbers alone are better served by the other parts.
        const std::size_t outputs = sample_.outputs();
        if (std::max(bins, sample_.size()) * outputs > std::size_t{1} << 26 ||
            (!has_levels && outputs > 32))
            return;
        const std::size_t rows =
            has_levels || outputs == 1
                ? sample_.size()
                : std::max<std::size_t>(2000, (std::size_t{1} << 21) / features.size() / outputs);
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
            derivatives.update(effects[0].logits(), learnt);
            for (const auto& [first, second] :
                 telling_pairs(study, derivatives.residuals, execution_))
                study.add_pair(first, second);
            solve(settings::pair_passes);
        }
        note_held(effects_part);
    }

    void fit_logistic() {
        std::size_t rows = sample_.size();
        if (sample_.table.sparse() != nullptr && study_.numbers.size() < sample_.table.features()) {
            auto design = std::make_unique<SparseDesign>(sample_);
            sparse_ = design.get();
            design_ = std::move(design);
            if (std::max(design_->inputs(), rows) * sample_.outputs() > std::size_t{1} << 27)
                return;
        } else {
            const std::size_t weights = inputs_.values.lines() * sample_.outputs();
            rows = std::min(rows, std::max({40 * inputs_.values.lines(), 50 * sample_.classes(),
                                            (std::size_t{1} << 21) / weights}));
            if (inputs_.sources.empty() ||
                (sample_.classes() > 64 && rows * weights > std::size_t{1} << 28))
                return;
            design_ = std::make_unique<DenseDesign>(inputs_.of_rows({0, rows}));
        }
        logistic_.emplace(*design_, sample_, rows, execution_);
        note_held(logistic_part);
    }

    void fit_discriminant() {
        const std::size_t most_inputs = logistic_ ? 256 : 2048;
        if (inputs_.sources.empty() || inputs_.sources.size() > most_inputs) return;
        discriminants_.resize(sample_.judged);
        parallel_for(sample_.judged, sample_.judged * inputs_.values.size(), execution_,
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
            std::vector<double> shares(bins);
            for (std::size_t row = 0; row < sample_.size(); ++row)
                shares[study_.features.bins(index)[row]] += 1 / static_cast<double>(sample_.size());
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
    std::unique_ptr<Design> design_;
    const SparseDesign* sparse_ = nullptr;
    std::optional<LogisticFit> logistic_;
    std::vector<Grid> discriminants_;
    Grid held_[count];
};

} // namespace pydr::detail
