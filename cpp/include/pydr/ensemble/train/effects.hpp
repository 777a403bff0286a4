// Learns a weight for each of a feature's bins, by ridge-penalised Newton steps, a feature at a
// time.
//
// A number has tables of several widths of bin and a straight line, which add up to one table. Each
// table's penalty is estimated from its own weights, as in MacKay's evidence rule, so a useless one
// shrinks to nothing.
#pragma once

#include <algorithm>
#include <cassert>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "../study/column_study.hpp"

namespace pydr::detail {

struct Moments {
    float residual = 0;
    float curvature = 0;
};

/// Sums an output's derivatives over the rows of each bin.
template <class Index>
void sum_by_bin(const Index* bins, const Derivatives& derivatives, std::size_t output,
                std::size_t rows, Moments* sums) {
    const float* residuals = derivatives.residuals[output];
    const float* curvatures = derivatives.curvatures[output];
    using Both [[gnu::vector_size(8)]] = float;
    for (std::size_t row = 0; row < rows; ++row) {
        const Both sum =
            read_unaligned<Both>(sums + bins[row]) + Both{residuals[row], curvatures[row]};
        std::memcpy(static_cast<void*>(sums + bins[row]), &sum, sizeof sum);
    }
}

class EffectSolver {
public:
    EffectSolver(const ColumnStudy& study, std::size_t index, std::size_t outputs)
        : bins_(study.encoder.features[index].bin_count()), outputs_(outputs),
          weights(outputs * bins_) {
        const Feature& feature = study.encoder.features[index];
        const std::size_t ordered = feature.has_levels() ? 0 : bins_ - 1;
        if (ordered > 2) {
            const auto& edges = feature.bins.edges();
            for (std::size_t bin = 0; bin < ordered; ++bin) {
                const double middle =
                    edges[bin == 0 ? 0 : bin - 1] / 2 + edges[std::min(bin, ordered - 2)] / 2;
                line_.push_back(static_cast<float>(value_of(study.numbers[index].curve, middle)) /
                                value_unit);
            }
            tables_.emplace_back(0, outputs);
        }
        for (std::size_t shift = 8; shift-- > 1;) {
            if ((std::size_t{1} << shift) < ordered)
                tables_.emplace_back(shift, outputs * (node_of(ordered - 1, shift) + 2));
        }
        tables_.emplace_back(0, outputs * bins_);
    }

    /// Takes `[output][bin]` sums, and leaves each bin's change in `changes`.
    void step(std::vector<Moments>& sums, std::vector<float>& changes) {
        changes.assign(sums.size(), 0);
        std::vector<Moments> nodes;
        for (Table& table : tables_) {
            const bool is_line = !line_.empty() && &table == tables_.data();
            const std::size_t count = table.weights.size() / outputs_;
            double used = 0;
            double squares = 0;
            for (std::size_t output = 0; output < outputs_; ++output) {
                Moments* own = &sums[output * bins_];
                nodes.assign(count, {});
                for_each_bin(table, is_line, [&](std::size_t bin, std::size_t node, float x) {
                    nodes[node].residual += x * own[bin].residual;
                    nodes[node].curvature += x * x * own[bin].curvature;
                });
                for (std::size_t i = 0; i < count; ++i) {
                    float& weight = table.weights[output * count + i];
                    const float slope = nodes[i].residual - table.penalty * weight;
                    const float curvature = nodes[i].curvature + table.penalty;
                    // All classes move at once, and a bin that is far from right has too little
                    // curvature.
                    const float caution =
                        (outputs_ > 1 ? 0.4F * nodes[i].curvature : 0) + 0.5F * std::abs(slope);
                    weight += nodes[i].residual = slope / (curvature + caution);
                    used += settings::freedom_of_a_table * nodes[i].curvature / curvature;
                    squares += weight * weight;
                }
                for_each_bin(table, is_line, [&](std::size_t bin, std::size_t node, float x) {
                    const float change = x * nodes[node].residual;
                    changes[output * bins_ + bin] += change;
                    // The coarser table has done its part, though the curvature may not show it.
                    own[bin].residual -=
                        (own[bin].curvature +
                         (own[bin].residual * change > 0
                              ? 0.3F * std::min(std::abs(own[bin].residual),
                                                std::abs(own[bin].residual / change))
                              : 0)) *
                        change;
                });
            }
            table.penalty =
                static_cast<float>(std::clamp((used + 0.5) / (squares + 0.005), 0.1, 1e4));
        }
        evidence = 0;
        for (std::size_t i = 0; i < sums.size(); ++i) {
            weights[i] += changes[i];
            evidence += sums[i].curvature * weights[i] * weights[i];
        }
    }

private:
    struct Table {
        Table(std::size_t width_shift, std::size_t count) : shift(width_shift), weights(count) {}

        /// A node spans 2^shift bins.
        std::size_t shift;
        std::vector<float> weights;
        float penalty = settings::first_effect_penalty;
    };

    /// Tables start a third of a node early, so that their edges do not coincide.
    static std::size_t node_of(std::size_t bin, std::size_t shift) {
        return (bin + (std::size_t{1} << shift) / 3) >> shift;
    }

    /// Calls `visit(bin, node, input)`. NaN has a node of its own in each table.
    template <class Visit>
    void for_each_bin(const Table& table, bool is_line, const Visit& visit) const {
        if (is_line) {
            for (std::size_t bin = 0; bin < line_.size(); ++bin) visit(bin, 0, line_[bin]);
            return;
        }
        for (std::size_t bin = 0, shift = table.shift; bin + 1 < bins_; ++bin)
            visit(bin, node_of(bin, shift), 1.0F);
        visit(bins_ - 1, table.weights.size() / outputs_ - 1, 1.0F);
    }

    std::size_t bins_;
    std::size_t outputs_;
    std::vector<float> line_;
    std::vector<Table> tables_;

public:
    /// `[output][bin]`.
    std::vector<float> weights;
    /// About twice the loss that the weights save.
    double evidence = 0;
};

/// The effects of all features, for one fold.
class EffectsFit {
public:
    /// It learns from the first `rows` of the sample.
    EffectsFit(const ColumnStudy& study, const Sample& sample, std::size_t fold, std::size_t rows)
        : biases(sample.priors), study_(study), truth_(sample.without(fold, rows)),
          has_all_rows_(truth_.rows == sample.size()), logits_(sample.prior_logits(truth_.rows)) {}

    /// One pass over the features, among them any that are new to the study.
    void improve() {
        const std::size_t known = solvers_.size();
        for (std::size_t i = known; i < study_.numbers.size(); ++i) {
            solvers_.emplace_back(study_, i, truth_.outputs());
            is_used_.push_back(study_.varies(i));
        }
        Derivatives derivatives(truth_);
        for (std::size_t i = 0; i < solvers_.size(); ++i) {
            if (!is_used_[i]) continue;
            derivatives.update(logits_, truth_);
            step(i, derivatives, i < known);
        }
    }

    /// In place of any passes: gives the features that `is_counted` marks the weights of naive
    /// Bayes, which need no logits for the rows of `learnt`. They all have levels.
    void count_levels(const std::vector<bool>& is_counted, const Truth& learnt) {
        assert(solvers_.empty() && learnt.classes > 2);
        is_used_ = is_counted;
        const auto class_weights = learnt.class_weights();
        const double total = learnt.total_weight();
        for (std::size_t index = 0; index < is_used_.size(); ++index) {
            auto& weights =
                solvers_.emplace_back(study_, index, is_used_[index] ? learnt.classes : 0).weights;
            if (!is_used_[index]) continue;
            const std::size_t levels = study_.encoder.features[index].bin_count();
            const Bin* found = study_.bins(index);
            std::vector<double> shares(levels);
            for (std::size_t row = 0; row < learnt.rows; ++row) {
                weights[learnt.class_of_row[row] * levels + found[row]] += learnt.weights[row];
                shares[found[row]] += learnt.weights[row] / total;
            }
            constexpr double usual = settings::rows_of_usual_levels;
            for (std::size_t c = 0; c < learnt.classes; ++c) {
                for (std::size_t level = 0; level < levels; ++level) {
                    float& weight = weights[c * levels + level];
                    if (shares[level] == 0) continue;
                    weight = static_cast<float>(
                        std::log((weight / shares[level] + usual) / (class_weights[c] + usual)));
                }
            }
        }
    }

    /// `[output][bin]`, or null for a feature that has no effect.
    [[nodiscard]] const float* weights(std::size_t index) const {
        return is_used_[index] ? solvers_[index].weights.data() : nullptr;
    }

    /// Of some of the sample's rows.
    [[nodiscard]] Grid logits(RowSpan rows) const {
        if (has_all_rows_) return columns_of(logits_, rows);
        Grid found(truth_.outputs(), rows.count);
        study_.for_each_block(rows, ReadPlan::bin, [&](std::size_t first, const auto& block) {
            for (std::size_t output = 0; output < found.lines(); ++output)
                std::fill_n(found[output] + first, block.rows(), biases[output]);
            for (std::size_t i = 0; i < solvers_.size(); ++i) {
                if (is_used_[i]) add(i, block.bins(i), weights(i), {first, block.rows()}, found);
            }
        });
        return found;
    }

    std::vector<float> biases;

private:
    /// Adds a feature's weights to a run of the logits, whose rows have these bins.
    void add(std::size_t index, const Bin* bins, const float* by_bin, RowSpan run,
             Grid& logits) const {
        const std::size_t count = study_.encoder.features[index].bin_count();
        for (std::size_t output = 0; output < logits.lines(); ++output) {
            encoding_kernels().add_effects(bins, run.count, by_bin + output * count, count, 1,
                                           logits[output] + run.first);
        }
    }

    void step(std::size_t index, const Derivatives& derivatives, bool may_drop) {
        EffectSolver& solver = solvers_[index];
        const std::size_t bins = study_.encoder.features[index].bin_count();
        sums_.assign(solver.weights.size(), {});
        std::vector<float> shifts(truth_.outputs());
        for (std::size_t output = 0; output < shifts.size(); ++output) {
            Moments* own = &sums_[output * bins];
            sum_by_bin(study_.bins(index), derivatives, output, truth_.rows, own);
            // The bias takes what all bins share, since it has no penalty.
            Moments all = {0, 1};
            for (std::size_t bin = 0; bin < bins; ++bin)
                all = {all.residual + own[bin].residual, all.curvature + own[bin].curvature};
            biases[output] += shifts[output] =
                std::clamp(0.7F * all.residual / all.curvature, -1.0F, 1.0F);
            for (std::size_t bin = 0; bin < bins; ++bin)
                own[bin].residual -= own[bin].curvature * shifts[output];
        }
        solver.step(sums_, changes_);
        is_used_[index] = !may_drop || solver.evidence > static_cast<double>(shifts.size());
        for (std::size_t i = 0; i < changes_.size(); ++i)
            changes_[i] += shifts[i / bins] - (is_used_[index] ? 0 : solver.weights[i]);
        add(index, study_.bins(index), changes_.data(), {0, truth_.rows}, logits_);
    }

    const ColumnStudy& study_;
    Truth truth_;
    bool has_all_rows_;
    Grid logits_;
    std::vector<EffectSolver> solvers_;
    std::vector<bool> is_used_;
    std::vector<Moments> sums_;
    std::vector<float> changes_;
};

} // namespace pydr::detail
