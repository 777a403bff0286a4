// Turns the logits that models gave rows which they had not learnt into honest probabilities.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "cholesky.hpp"
#include "loss.hpp"

namespace pydr::detail {

/// Honest logits are each model's times its factor, plus the biases. With one model, the factor is
/// its inverse temperature.
struct Calibration {
    std::vector<double> factors;
    /// One for each output.
    std::vector<double> biases;
    /// The mean log loss.
    double loss = 0;
};

/// Minimises the held-out loss by Newton's method, with no factor below 0.
class Calibrator {
public:
    /// `priors`, if given, are the biases to expect: the logits of a model that knows nothing.
    Calibrator(std::vector<const Grid*> models, const Truth& truth,
               const std::vector<float>& priors = {})
        : models_(std::move(models)), priors_(priors.begin(), priors.end()), truth_(truth),
          total_weight_(truth.total_weight() + 1e-30), logits_(truth.outputs(), truth.rows),
          derivatives_(truth) {
        priors_.resize(truth.outputs());
        for (const Grid* model : models_) conceded_.push_back(conceded(*model));
    }

    /// Starts at `expected` factors. Each is held near its own by a normal prior of its
    /// `precision`.
    Calibration operator()(const std::vector<double>& expected, std::vector<double> precision) {
        expected_ = expected;
        precision_ = std::move(precision);
        Calibration fit{expected, priors_};
        double cost = objective(fit);
        for (int round = 0; round < 40; ++round) {
            const Calibration change = newton_step(fit);
            const double before = cost;
            for (int halvings = 0; halvings < 12; ++halvings) {
                Calibration tried = moved(fit, change, std::ldexp(1.0, -halvings));
                const double found = objective(tried);
                if (found < cost) {
                    fit = std::move(tried);
                    cost = found;
                    break;
                }
            }
            if (before - cost <= 0.005 + 1e-5 * std::abs(cost)) break;
        }
        return fit;
    }

private:
    /// A normal prior holds a bias in place until enough rows speak for it.
    static constexpr double bias_precision = 20;

    /// A few rows that are all right do not prove certainty, so part of a row is taken to have the
    /// best wrong class. This is what that adds to the loss, for each unit of a model's factor.
    [[nodiscard]] double conceded(const Grid& model) const {
        constexpr double doubted_rows = 0.5;
        if (truth_.classes < 2) return 0;
        std::vector<float> rivals(truth_.rows, -1e30F);
        for (std::uint32_t c = 0; truth_.classes > 2 && c < truth_.classes; ++c) {
            for (std::size_t row = 0; row < truth_.rows; ++row) {
                if (truth_.class_of_row[row] != c)
                    rivals[row] = std::max(rivals[row], model[c][row]);
            }
        }
        double margins = 0;
        for (std::size_t row = 0; row < truth_.rows; ++row) {
            const std::uint32_t own = truth_.class_of_row[row];
            const float margin = truth_.classes > 2 ? model[own][row] - rivals[row]
                                 : own == 1         ? model[0][row]
                                                    : -model[0][row];
            margins += double{truth_.weights[row]} * margin;
        }
        return std::max(0.0, doubted_rows * margins / (total_weight_ + 1));
    }

    double objective(Calibration& fit) {
        double cost = 0;
        for (std::size_t output = 0; output < logits_.lines(); ++output) {
            std::fill_n(logits_[output], truth_.rows, static_cast<float>(fit.biases[output]));
            const double gap = fit.biases[output] - priors_[output];
            cost += bias_precision / 2 * gap * gap;
        }
        for (std::size_t m = 0; m < models_.size(); ++m) {
            logits_.add(*models_[m], fit.factors[m]);
            const double gap = fit.factors[m] - expected_[m];
            cost += conceded_[m] * fit.factors[m] + precision_[m] / 2 * gap * gap;
        }
        const double loss = derivatives_.update_with_loss(logits_, truth_);
        fit.loss = loss / total_weight_;
        return cost + loss;
    }

    /// The loss's Hessian in the logits, times a model's logits.
    [[nodiscard]] Grid curved(const Grid& model) const {
        Grid result(model.lines(), model.length());
        std::vector<float> means(truth_.rows);
        for (std::size_t output = 0; output < model.lines(); ++output) {
            const std::size_t c = truth_.class_of_output(output);
            for (std::size_t row = 0; row < truth_.rows; ++row) {
                const float truth = truth_.class_of_row[row] == c ? truth_.weights[row] : 0;
                result[output][row] = truth - derivatives_.residuals[output][row];
                means[row] += result[output][row] * model[output][row];
            }
        }
        for (std::size_t row = 0; row < truth_.rows; ++row)
            means[row] /= std::max(truth_.weights[row], 1e-20F);
        for (std::size_t output = 0; output < model.lines(); ++output) {
            for (std::size_t row = 0; row < truth_.rows; ++row)
                result[output][row] *= model[output][row] - means[row];
        }
        return result;
    }

    [[nodiscard]] std::vector<double> line_sums(const Grid& grid) const {
        const std::vector<float> ones(grid.stride(), 1);
        std::vector<double> sums(grid.lines());
        for (std::size_t line = 0; line < sums.size(); ++line)
            sums[line] = softmax_kernels().dot(grid[line], ones.data(), ones.size());
        return sums;
    }

    /// At the point that `objective` saw last. The biases' own Hessian is taken as diagonal, so
    /// they can be eliminated however many they are.
    [[nodiscard]] Calibration newton_step(const Calibration& fit) const {
        const std::size_t count = models_.size();
        Calibration change{std::vector<double>(count), line_sums(derivatives_.residuals)};
        auto bias_curvatures = line_sums(derivatives_.curvatures);
        for (std::size_t i = 0; i < bias_curvatures.size(); ++i) {
            // Twice the diagonal bounds the Hessian of many classes.
            bias_curvatures[i] = bias_curvatures[i] * (truth_.classes > 2 ? 2 : 1) + bias_precision;
            change.biases[i] = (change.biases[i] - bias_precision * (fit.biases[i] - priors_[i])) /
                               bias_curvatures[i];
        }
        std::vector<double> hessian(count * count);
        std::vector<std::vector<double>> mixed(count);
        for (std::size_t b = 0; b < count; ++b) {
            const Grid bent = curved(*models_[b]);
            mixed[b] = line_sums(bent);
            double& slope = change.factors[b] = dot(derivatives_.residuals, *models_[b]) -
                                                conceded_[b] -
                                                precision_[b] * (fit.factors[b] - expected_[b]);
            for (std::size_t i = 0; i < mixed[b].size(); ++i)
                slope -= mixed[b][i] * change.biases[i];
            for (std::size_t a = 0; a <= b; ++a) {
                double& entry = hessian[a * count + b] = dot(bent, *models_[a]);
                for (std::size_t i = 0; i < mixed[b].size(); ++i)
                    entry -= mixed[a][i] * mixed[b][i] / bias_curvatures[i];
            }
            const bool is_at_bound = fit.factors[b] == 0 && slope < 0;
            hessian[b * count + b] += precision_[b] + (is_at_bound ? 1e30 : 1e-6);
        }
        Cholesky(std::move(hessian), count).solve(change.factors.data());
        for (std::size_t m = 0; m < count; ++m) {
            for (std::size_t i = 0; i < change.biases.size(); ++i)
                change.biases[i] -= mixed[m][i] * change.factors[m] / bias_curvatures[i];
        }
        return change;
    }

    static Calibration moved(Calibration fit, const Calibration& change, double length) {
        constexpr double largest_factor = 64;
        for (std::size_t m = 0; m < fit.factors.size(); ++m) {
            fit.factors[m] =
                std::clamp(fit.factors[m] + length * change.factors[m], 0.0, largest_factor);
        }
        for (std::size_t i = 0; i < fit.biases.size(); ++i)
            fit.biases[i] += length * change.biases[i];
        return fit;
    }

    std::vector<const Grid*> models_;
    std::vector<double> priors_;
    const Truth& truth_;
    double total_weight_;
    Grid logits_;
    Derivatives derivatives_;
    std::vector<double> conceded_;
    std::vector<double> expected_;
    std::vector<double> precision_;
};

/// One model's inverse temperature and biases.
inline Calibration calibrate(const Grid& logits, const Truth& truth, double expected = 1) {
    return Calibrator({&logits}, truth)({expected}, {0.1 / (expected * expected)});
}

} // namespace pydr::detail
