// Scores of rows that a model has not learnt, and the factor that makes them honest probabilities.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace pydr::detail {

/// Turns logits into probabilities, and returns the logarithm of their denominator.
inline double softmax(float* values, std::size_t classes) {
    const float top = *std::max_element(values, values + classes);
    float total = 0;
    for (std::size_t i = 0; i < classes; ++i)
        total += values[i] = values[i] - top > -30 ? std::exp(values[i] - top) : 0;
    for (std::size_t i = 0; i < classes; ++i) values[i] /= total;
    return top + std::log(total);
}

/// The mean and variance of some scores under a softmax.
struct Moments {
    Moments(const float* scores, const float* shares, std::size_t classes) {
        for (std::size_t i = 0; i < classes; ++i) {
            mean += shares[i] * scores[i];
            variance += shares[i] * scores[i] * scores[i];
        }
        variance = std::max(0.0F, variance - mean * mean);
    }
    float mean = 0;
    float variance = 0;
};

inline constexpr double min_sharpness = 1.0 / 64;
inline constexpr double max_sharpness = 64;

/// Honest logits are `sharpness * logits + biases`.
struct TrialFit {
    double sharpness = 1;
    /// One for each class, or none if no rows were held out.
    std::vector<float> biases;
    /// The mean log loss.
    double loss = 0;
};

class HeldOut {
public:
    explicit HeldOut(std::size_t classes) : classes_(classes) {}

    /// Returns where to write the row's logits.
    float* add(std::uint32_t column, float weight) {
        columns_.push_back(column);
        weights_.push_back(weight);
        logits_.resize(logits_.size() + classes_);
        return logits_.data() + logits_.size() - classes_;
    }

    void append(const HeldOut& other) {
        columns_.insert(columns_.end(), other.columns_.begin(), other.columns_.end());
        weights_.insert(weights_.end(), other.weights_.begin(), other.weights_.end());
        logits_.insert(logits_.end(), other.logits_.begin(), other.logits_.end());
    }

    [[nodiscard]] std::size_t size() const { return columns_.size(); }
    [[nodiscard]] const float* logits(std::size_t row) const {
        return logits_.data() + row * classes_;
    }

    /// The calibration with the least loss. Where a model can tell its rows apart, it memorises
    /// weighted rows rather than favours their class, so the biases are what makes weights count.
    [[nodiscard]] TrialFit calibrate() const {
        TrialFit fit{1, std::vector<float>(classes_)};
        for (int round = 0; round < 30 && size() > 0; ++round) {
            if (improve(fit) < 0.01) break;
        }
        return fit;
    }

    /// Writes a row's calibrated probabilities, and returns its loss.
    double write_shares(std::size_t row, const TrialFit& fit, float* shares) const {
        for (std::size_t i = 0; i < classes_; ++i) {
            shares[i] = logits(row)[i] * static_cast<float>(fit.sharpness) + fit.biases[i];
        }
        const float own = shares[columns_[row]];
        return softmax(shares, classes_) - own;
    }

private:
    /// A step of Newton's method for the sharpness and for each bias. Returns the largest change.
    double improve(TrialFit& fit) const {
        // A few rows that are all right do not prove certainty, so half a row is taken as wrong.
        const double doubt = 0.5 / static_cast<double>(size() + 1);
        std::vector<float> shares(classes_);
        // A normal prior holds a bias near 0 until enough rows speak for it.
        constexpr double prior = 3;
        std::vector<double> bias_curvatures(classes_, prior);
        std::vector<double> bias_slopes(classes_);
        for (std::size_t i = 0; i < classes_; ++i) bias_slopes[i] = prior * fit.biases[i];
        double loss = 0;
        double slope = 0;
        double curvature = 1e-12;
        double total = 0;
        for (std::size_t row = 0; row < size(); ++row) {
            const double weight = weights_[row];
            const double own = logits(row)[columns_[row]];
            const double conceded = doubt * (own - rival(row));
            loss += weight * (write_shares(row, fit, shares.data()) + fit.sharpness * conceded);
            const Moments moments(logits(row), shares.data(), classes_);
            slope += weight * (moments.mean - own + conceded);
            curvature += weight * moments.variance;
            total += weight;
            for (std::size_t i = 0; i < classes_; ++i) {
                bias_slopes[i] += weight * (shares[i] - (i == columns_[row] ? 1.0 : 0.0));
                bias_curvatures[i] += weight * shares[i] * (1 - shares[i]);
            }
        }
        fit.loss = loss / total;
        const double before = fit.sharpness;
        const double next = std::clamp(before - slope / curvature, before * 0.6, before * 2);
        fit.sharpness = std::clamp(next, min_sharpness, max_sharpness);
        double largest = std::abs(fit.sharpness / before - 1);
        for (std::size_t i = 0; i < classes_; ++i) {
            // All biases move at once, and each would correct the same rows, so they go half way.
            const double change = std::clamp(bias_slopes[i] / bias_curvatures[i] / 2, -0.5, 0.5);
            fit.biases[i] -= static_cast<float>(change);
            largest = std::max(largest, std::abs(change));
        }
        return largest;
    }

    /// The best logit of a wrong class.
    [[nodiscard]] float rival(std::size_t row) const {
        const float* scores = logits(row);
        float best = *std::min_element(scores, scores + classes_);
        for (std::size_t i = 0; i < classes_; ++i) {
            if (i != columns_[row]) best = std::max(best, scores[i]);
        }
        return best;
    }

    std::size_t classes_;
    std::vector<std::uint32_t> columns_;
    std::vector<float> weights_;
    std::vector<float> logits_;
};

/// A sharpness that follows a stream, whose rows are each scored before they are learnt.
struct Sharpness {
    /// One step of Newton's method, against the curvature of the last few thousand rows.
    void observe(const float* logits, std::size_t classes, std::size_t own, double weight,
                 float* scratch) {
        for (std::size_t i = 0; i < classes; ++i)
            scratch[i] = logits[i] * static_cast<float>(value);
        softmax(scratch, classes);
        const Moments moments(logits, scratch, classes);
        evidence = evidence * 0.9995 + weight * moments.variance;
        const double change =
            weight * (logits[own] - moments.mean) / (evidence + 100 / (value * value));
        // Rows that come a second time look easier than they are, so they must not sharpen it far.
        value = std::clamp(value + std::clamp(change, -0.05 * value, 0.05 * value), min_sharpness,
                           std::max(value, 1.25));
    }

    double value = 1;
    double evidence = 0;
};

} // namespace pydr::detail
