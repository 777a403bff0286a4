// Straight lines in the numbers: logistic regression, and Fisher's discriminant.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <vector>

#include "../../learn/logistic.hpp"
#include "../study/column_study.hpp"

namespace pydr::detail {

/// The z-scores of the numbers that vary, and then a constant.
class LinearInputs {
public:
    explicit LinearInputs(const ColumnStudy& study) : study_(study) {
        for (const NumberStudy& number : study.numbers) {
            if (!number.varies || number.is_constant) continue;
            sources.push_back(number.straight);
            least_variances.push_back(number.least_variance);
        }
    }

    /// With the constant.
    [[nodiscard]] std::size_t count() const { return sources.size() + 1; }

    /// Calls `visit(first, values)` for blocks of some of the sample's rows, as `[input][row]`.
    template <class Visit>
    void for_each_block(RowSpan rows, const Visit& visit) const {
        Grid values;
        study_.for_each_block(rows, ReadPlan::number, [&](std::size_t first, const auto& block) {
            if (values.length() != block.rows()) values = Grid(count(), block.rows());
            write(block, values, 0);
            visit(first, values);
        });
    }

    /// `[input][row]`.
    [[nodiscard]] Grid of_rows(RowSpan rows) const {
        Grid values(count(), rows.count);
        study_.for_each_block(rows, ReadPlan::number, [&](std::size_t first, const auto& block) {
            write(block, values, first);
        });
        return values;
    }

    /// What weights of `[output][input]` give some of the sample's rows.
    [[nodiscard]] Grid logits(const Grid& weights, RowSpan rows) const {
        Grid all(weights.lines(), rows.count);
        for_each_block(rows, [&](std::size_t first, const Grid& values) {
            Grid some(weights.lines(), values.length());
            add_product(weights, values, some);
            for (std::size_t output = 0; output < all.lines(); ++output)
                std::copy_n(some[output], some.length(), all[output] + first);
        });
        return all;
    }

    std::vector<Source> sources;
    std::vector<float> least_variances;

private:
    void write(const FeatureBlock& block, Grid& values, std::size_t first) const {
        const std::size_t end = first + block.rows();
        encoding_kernels().write_floats(block.job(sources, values.stride()), values.data() + first);
        for (std::size_t i = 0; i < sources.size(); ++i)
            std::fill(values[i] + end, values[i] + round_up(end, group_rows), 0.0F);
        std::fill_n(values[sources.size()] + first, block.rows(), 1.0F);
    }

    const ColumnStudy& study_;
};

/// Logistic regression for each judged fold and for all rows, with the penalty that the folds like.
class LogisticFit {
public:
    /// `design` has the sample's first `rows`.
    LogisticFit(const Design& design, const Sample& sample, std::size_t rows,
                const Execution& execution)
        : weights(sample.judged), sample_(sample), rows_(rows), execution_(execution) {
        std::vector<Truth> learnt;
        std::vector<Logistic> solvers;
        Grid start(sample.outputs(), design.inputs());
        for (std::size_t output = 0; output < start.lines(); ++output)
            start[output][start.length() - 1] = sample.priors[output];
        for (std::size_t fold = 0; fold < sample.judged; ++fold)
            learnt.push_back(sample.without(fold, rows));
        for (const Truth& truth : learnt) solvers.emplace_back(design, truth, &start);
        const Truth all = sample.without(Sample::no_fold, rows);
        double best = HUGE_VAL;
        for (int cut = 0; cut < 8; ++cut) {
            const double penalty = std::ldexp(first_penalty, -2 * cut);
            std::vector<double> losses(sample.judged);
            parallel_for(sample.judged, rows * start.size(), execution, [&](std::size_t fold) {
                solvers[fold].solve(penalty, most_steps, {}, tolerance);
                Derivatives derivatives(all, false);
                losses[fold] = derivatives.update_with_loss(solvers[fold].logits, all) -
                               derivatives.weighted_loss(learnt[fold]);
            });
            poll(execution);
            const double loss = std::accumulate(losses.begin(), losses.end(), 0.0);
            if (loss >= best) break;
            const bool has_settled = loss > 0.997 * best;
            best = loss;
            penalty_ = penalty;
            for (std::size_t fold = 0; fold < sample.judged; ++fold)
                weights[fold] = solvers[fold].weights;
            if (has_settled) break;
        }
    }

    [[nodiscard]] std::size_t rows() const { return rows_; }

    /// Of all those rows, for a design like the first.
    [[nodiscard]] Grid final_weights(const Design& design) const {
        const Truth all = sample_.without(Sample::no_fold, rows_);
        Logistic solver(design, all, weights.data());
        solver.solve(penalty_, most_steps, execution_, tolerance);
        return std::move(solver.weights);
    }

    /// For each judged fold, `[output][input]`.
    std::vector<Grid> weights;

private:
    static constexpr double first_penalty = 128;
    static constexpr std::size_t most_steps = 25;
    static constexpr double tolerance = 1e-3;

    const Sample& sample_;
    std::size_t rows_;
    const Execution& execution_;
    double penalty_ = first_penalty;
};

/// Each class's mean, as `[input][class]`.
inline Grid class_means(const LinearInputs& inputs, const Truth& truth) {
    const std::size_t count = inputs.sources.size();
    std::vector<double> sums(truth.classes * count);
    inputs.for_each_block({0, truth.rows}, [&](std::size_t first, const Grid& values) {
        for (std::size_t row = 0; row < values.length(); ++row) {
            double* own = &sums[truth.class_of_row[first + row] * count];
            const float weight = truth.weights[first + row];
            for (std::size_t input = 0; input < count; ++input)
                own[input] += weight * values[input][row];
        }
    });
    const auto class_weights = truth.class_weights();
    Grid means(count, truth.classes);
    for (std::size_t input = 0; input < count; ++input) {
        for (std::size_t c = 0; c < truth.classes; ++c)
            means[input][c] =
                static_cast<float>(sums[c * count + input] / (class_weights[c] + 1e-9));
    }
    return means;
}

/// The weights that are right for normal classes with one covariance. They need no search, so they
/// serve few rows, columns that nearly repeat each other, and thousands of classes.
inline Grid discriminant_weights(const LinearInputs& inputs, const Truth& truth) {
    const std::size_t count = inputs.sources.size();
    const auto class_weights = truth.class_weights();
    const Grid means = class_means(inputs, truth);
    const std::size_t rows = std::min(truth.rows, std::max<std::size_t>(8192, 20 * count));
    Grid spread(count, rows);
    double total = 0;
    inputs.for_each_block({0, rows}, [&](std::size_t first, const Grid& values) {
        for (std::size_t row = first; row < first + values.length(); ++row) {
            const std::size_t c = truth.class_of_row[row];
            const float weight = truth.weights[row];
            total += weight * std::max(0.0, 1 - weight / (class_weights[c] + 1e-9));
            const float root = std::sqrt(weight);
            for (std::size_t input = 0; input < count; ++input)
                spread[input][row] = root * (values[input][row - first] - means[input][c]);
        }
    });
    Grid products(count, count);
    add_product(spread, spread.transposed(), products);
    total += 1;
    // Few rows for their columns cannot show how those vary together.
    const double doubt = static_cast<double>(count) / total;
    std::vector<double> covariance(count * count);
    for (std::size_t i = 0; i < count; ++i) {
        for (std::size_t j = i; j < count; ++j) covariance[i * count + j] = products[i][j] / total;
        covariance[i * count + i] +=
            covariance[i * count + i] * doubt * doubt + 1e-5 + settings::discriminant_ridge / total;
    }
    for (std::size_t i = 0; i < count; ++i) covariance[i * count + i] += inputs.least_variances[i];
    const Cholesky cholesky(std::move(covariance), count);
    const auto priors = truth.prior_logits();
    Grid weights(truth.outputs(), count + 1);
    std::vector<double> direction(count);
    for (std::size_t output = 0; output < weights.lines(); ++output) {
        const std::size_t c = truth.class_of_output(output);
        const auto other = [&](std::size_t i) { return truth.classes == 2 ? means[i][0] : 0.0F; };
        for (std::size_t i = 0; i < count; ++i) direction[i] = means[i][c] - other(i);
        cholesky.solve(direction.data());
        double bias = priors[output];
        for (std::size_t i = 0; i < count; ++i) {
            weights[output][i] = static_cast<float>(direction[i]);
            bias -= direction[i] * (means[i][c] + other(i)) / 2;
        }
        weights[output][count] = static_cast<float>(bias);
    }
    return weights;
}

} // namespace pydr::detail
