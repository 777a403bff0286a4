// The weighted softmax loss of some rows.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../kernels/softmax.hpp"
#include "grid.hpp"

namespace pydr::detail {

inline double dot(const Grid& a, const Grid& b) {
    return softmax_kernels().dot(a.data(), b.data(), a.size());
}

/// Each row's class and weight. Both lists are padded to whole groups with rows of weight 0, which
/// is also how a fold leaves rows out.
struct Truth {
    Truth(std::size_t class_count, std::size_t row_count)
        : classes(class_count), rows(row_count), class_of_row(round_up(rows, group_rows)),
          weights(class_of_row.size()) {}

    [[nodiscard]] std::size_t outputs() const { return outputs_for(classes); }
    /// The class that an output speaks for.
    [[nodiscard]] std::size_t class_of_output(std::size_t output) const {
        return classes == 2 ? 1 : output;
    }

    [[nodiscard]] std::vector<double> class_weights() const {
        std::vector<double> totals(classes);
        for (std::size_t row = 0; row < rows; ++row) totals[class_of_row[row]] += weights[row];
        return totals;
    }

    [[nodiscard]] double total_weight() const {
        double total = 0;
        for (const float weight : weights) total += weight;
        return total;
    }

    /// The logits of a model that knows only the classes' shares.
    [[nodiscard]] std::vector<float> prior_logits() const {
        const auto totals = class_weights();
        const auto smoothed = [&](std::size_t c) { return std::log(totals[c] + 0.1); };
        const double centre = classes == 2
                                  ? smoothed(0)
                                  : std::log(total_weight() / static_cast<double>(classes) + 0.1);
        std::vector<float> logits(outputs());
        for (std::size_t i = 0; i < logits.size(); ++i)
            logits[i] = static_cast<float>(smoothed(class_of_output(i)) - centre);
        return logits;
    }

    std::size_t classes;
    std::size_t rows;
    std::vector<std::uint32_t> class_of_row;
    /// About 1 on average.
    std::vector<float> weights;
};

/// The loss's derivatives at some logits, as SoftmaxJob describes them.
class Derivatives {
public:
    explicit Derivatives(const Truth& truth, bool with_curvatures = true)
        : residuals(truth.outputs(), truth.rows),
          curvatures(with_curvatures ? truth.outputs() : 0, truth.rows), losses(1, truth.rows) {}

    void update(const Grid& logits, const Truth& truth) { run(logits, truth, nullptr); }

    /// Returns the sum of the rows' weighted losses.
    double update_with_loss(const Grid& logits, const Truth& truth) {
        run(logits, truth, losses.data());
        return weighted_loss(truth);
    }

    /// After `update_with_loss`, for any weights of the same rows.
    [[nodiscard]] double weighted_loss(const Truth& truth) const {
        return softmax_kernels().dot(losses.data(), truth.weights.data(), losses.size());
    }

    Grid residuals;
    Grid curvatures;
    Grid losses;

private:
    void run(const Grid& logits, const Truth& truth, float* row_losses) {
        softmax_kernels().differentiate({logits.data(), logits.stride(), truth.classes, truth.rows,
                                         truth.class_of_row.data(), truth.weights.data(),
                                         residuals.data(), curvatures.data(), row_losses});
    }
};

} // namespace pydr::detail
