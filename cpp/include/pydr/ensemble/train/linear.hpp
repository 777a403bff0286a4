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
struct LinearInputs {
    LinearInputs(const ColumnStudy& study, const Sample& sample) {
        for (const NumberStudy& number : study.numbers) {
            if (number.varies && !number.is_constant) sources.push_back(number.straight);
        }
        values = Grid(sources.size() + 1, sample.size());
        encoding_kernels().write_floats(study.features.job(sources, values.stride()),
                                        values.data());
        for (std::size_t i = 0; i < sources.size(); ++i)
            std::fill(values[i] + sample.size(), values[i + 1], 0.0F);
        std::fill_n(values[sources.size()], sample.size(), 1.0F);
        for (std::size_t i = 0; i < sources.size(); ++i) {
            const double* numbers = study.features.numbers(sources[i].feature);
            const auto usual = std::count(numbers, numbers + sample.size(),
                                          study.numbers[sources[i].feature].median);
            const auto [least, most] = std::minmax_element(values[i], values[i] + sample.size());
            const bool is_mostly_one_value = 2 * static_cast<std::size_t>(usual) >= sample.size();
            least_variances.push_back(is_mostly_one_value ? (*most - *least) * (*most - *least) / 16
                                                          : 0);
        }
    }

    [[nodiscard]] Grid of_rows(RowSpan rows) const {
        Grid some(values.lines(), rows.count);
        for (std::size_t input = 0; input < values.lines(); ++input) {
            for (std::size_t i = 0; i < rows.count; ++i) some[input][i] = values[input][rows[i]];
        }
        return some;
    }

    std::vector<Source> sources;
    /// A column that is mostly one value hardly varies within the classes that have only that, yet
    /// one odd cell must not rule those out.
    std::vector<float> least_variances;
    /// `[input][row]`.
    Grid values;
};

/// Logistic regression for each judged fold and for all rows, with the penalty that the folds like.
class LogisticFit {
public:
    /// `design` has the sample's first `rows`.
    LogisticFit(const Design& design, const Sample& sample, std::size_t rows,
                const Execution& execution)
        : design_(design), sample_(sample), rows_(rows), execution_(execution),
          weights(sample.judged) {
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

    /// Of all rows.
    [[nodiscard]] Grid final_weights() const {
        const Truth all = sample_.without(Sample::no_fold, rows_);
        Logistic solver(design_, all, weights.data());
        solver.solve(penalty_, most_steps, execution_, tolerance);
        return std::move(solver.weights);
    }

private:
    static constexpr double first_penalty = 128;
    static constexpr std::size_t most_steps = 25;
    static constexpr double tolerance = 1e-3;

    const Design& design_;
    const Sample& sample_;
    std::size_t rows_;
    const Execution& execution_;
    double penalty_ = first_penalty;

public:
    /// For each judged fold, `[output][input]`.
    std::vector<Grid> weights;
};

/// The weights that are right for normal classes with one covariance. They need no search, so they
/// serve few rows, columns that nearly repeat each other, and thousands of classes.
inline Grid discriminant_weights(const LinearInputs& inputs, const Truth& truth) {
    const std::size_t count = inputs.sources.size();
    const auto class_weights = truth.class_weights();
    Grid means(count, truth.classes);
    for (std::size_t input = 0; input < count; ++input) {
        std::vector<double> sums(truth.classes);
        for (std::size_t row = 0; row < truth.rows; ++row)
            sums[truth.class_of_row[row]] += truth.weights[row] * inputs.values[input][row];
        for (std::size_t c = 0; c < truth.classes; ++c)
            means[input][c] = static_cast<float>(sums[c] / (class_weights[c] + 1e-9));
    }
    const std::size_t rows = std::min(truth.rows, std::max<std::size_t>(8192, 20 * count));
    Grid spread(count, rows);
    double total = 0;
    for (std::size_t row = 0; row < rows; ++row) {
        const std::size_t c = truth.class_of_row[row];
        total +=
            truth.weights[row] * std::max(0.0, 1 - truth.weights[row] / (class_weights[c] + 1e-9));
        const float root = std::sqrt(truth.weights[row]);
        for (std::size_t input = 0; input < count; ++input)
            spread[input][row] = root * (inputs.values[input][row] - means[input][c]);
    }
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
