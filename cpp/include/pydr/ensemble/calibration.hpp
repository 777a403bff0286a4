// Scores of rows that a model has not learnt, and the factor that makes them honest probabilities.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace pydr::detail {

/// Writes the softmax of `sharpness * logits`, and returns the logarithm of its denominator.
inline double softmax(const float* logits, std::size_t classes, double sharpness, float* shares) {
    const float top = *std::max_element(logits, logits + classes);
    float total = 0;
    for (std::size_t i = 0; i < classes; ++i) {
        const float exponent = (logits[i] - top) * static_cast<float>(sharpness);
        total += shares[i] = exponent > -30 ? std::exp(exponent) : 0;
    }
    for (std::size_t i = 0; i < classes; ++i) shares[i] /= total;
    return sharpness * top + std::log(total);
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

class HeldOut {
public:
    struct Fit {
        double sharpness = 1;
        /// The mean log loss.
        double loss = 0;
    };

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

    /// The sharpness with the least loss, by Newton's method.
    [[nodiscard]] Fit calibrate() const {
        Fit fit;
        if (columns_.empty()) return fit;
        // A few rows that are all right do not prove certainty, so half a row is taken as wrong.
        const double doubt = 0.5 / static_cast<double>(size() + 1);
        std::vector<float> shares(classes_);
        for (int round = 0; round < 30; ++round) {
            double loss = 0;
            double slope = 0;
            double curvature = 1e-12;
            double total = 0;
            for (std::size_t row = 0; row < size(); ++row) {
                const float* scores = logits(row);
                const double normaliser = softmax(scores, classes_, fit.sharpness, shares.data());
                const Moments moments(scores, shares.data(), classes_);
                const double own = scores[columns_[row]];
                const double wanted = own + doubt * (rival(row) - own);
                loss += weights_[row] * (normaliser - fit.sharpness * wanted);
                slope += weights_[row] * (moments.mean - wanted);
                curvature += weights_[row] * moments.variance;
                total += weights_[row];
            }
            fit.loss = loss / total;
            const double before = fit.sharpness;
            const double next = std::clamp(before - slope / curvature, before * 0.6, before * 2);
            fit.sharpness = std::clamp(next, min_sharpness, max_sharpness);
            if (std::abs(fit.sharpness - before) < 0.01 * before) break;
        }
        return fit;
    }

private:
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
        softmax(logits, classes, value, scratch);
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
