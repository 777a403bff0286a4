// What a stream notes of its rows, before it learns them, for its next review.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../../detail/parallel.hpp"
#include "../../kernels/arithmetic.hpp"
#include "../../learn/cholesky.hpp"
#include "../predict/predictor.hpp"

namespace pydr::detail {

/// The update terms' first lines are straight, one for each number. A hinge for each may follow.
inline std::size_t straight_lines(const Predictor& model) {
    return model.encoder.features.size() - model.updates.effects.size();
}

/// `sums[i * width + j] += left[i] * right[j]`. The width is a multiple of 4.
inline void add_outer_product(const float* left, std::size_t height, const float* right,
                              std::size_t width, float* sums) {
    arithmetic().add_product({left, 1, 0, right, 0, sums, width, height, 1, width});
}

/// The slopes and curvatures of the loss in the coefficients of some inputs.
struct NewtonSums {
    NewtonSums() = default;
    NewtonSums(std::size_t input_count, std::size_t output_count)
        : inputs(input_count), outputs(output_count), slopes(outputs * stride()),
          curvatures(inputs * stride()) {}

    [[nodiscard]] std::size_t stride() const { return round_up(inputs, group_rows); }

    /// Newton's step, `[output * inputs + input]`, with no part of it larger than `limit`.
    [[nodiscard]] std::vector<double> step(double ridge, double limit) const {
        std::vector<double> matrix(inputs * inputs);
        for (std::size_t i = 0; i < inputs; ++i) {
            std::copy_n(&curvatures[i * stride()], inputs, &matrix[i * inputs]);
            matrix[i * inputs + i] += ridge;
        }
        const Cholesky solver(std::move(matrix), inputs);
        std::vector<double> changes(outputs * inputs);
        for (std::size_t output = 0; output < outputs; ++output) {
            std::copy_n(&slopes[output * stride()], inputs, &changes[output * inputs]);
            solver.solve(&changes[output * inputs]);
        }
        for (double& change : changes)
            change = std::isnan(change) ? 0 : std::clamp(change, -limit, limit);
        return changes;
    }

    std::size_t inputs = 0;
    std::size_t outputs = 0;
    /// `[output * stride() + input]`, downhill.
    std::vector<float> slopes;
    /// `[input * stride() + input]`. All outputs share them.
    std::vector<float> curvatures;
};

/// For each two numbers, the sum of their product times the residual. It grows faster than chance
/// would have it if the model lacks their interaction.
struct InteractionSums {
    InteractionSums() = default;
    InteractionSums(std::size_t number_count, std::size_t output_count)
        : numbers(number_count), outputs(output_count), slopes(outputs * numbers * stride()),
          variances(numbers * stride()) {}

    [[nodiscard]] std::size_t stride() const { return round_up(numbers, group_rows); }
    float& slope(std::size_t output, std::size_t first, std::size_t second) {
        return slopes[(output * numbers + first) * stride() + second];
    }

    std::size_t numbers = 0;
    /// Classes share these in turn.
    std::size_t outputs = 0;
    std::vector<float> slopes;
    /// Those that chance would give the slopes, summed over the outputs.
    std::vector<float> variances;
};

struct ReviewSums {
    /// Past these sizes, a row's sums would cost more than learning it.
    static constexpr std::size_t most_views = 512;
    static constexpr std::size_t most_lines = 256;
    static constexpr std::size_t most_interaction_slopes = std::size_t{1} << 17;
    static constexpr std::size_t most_interaction_outputs = 8;

    /// No one row may rule the sums, however large a term is for it.
    static constexpr float most_logit = 512;

    ReviewSums() = default;

    static bool can_serve(const Predictor& model) {
        return model.classes() >= 2 && model.views.count() <= most_views;
    }

    /// The model's update terms are open.
    explicit ReviewSums(const Predictor& model)
        : parts(model.views.count() + 2, 1), part_means(model.classes() * parts.stride()),
          trials_left(model.views.count()) {
        const std::size_t classes = model.classes();
        const std::size_t numbers = straight_lines(model);
        const std::size_t all_lines = model.updates.linear.sources.size();
        if (all_lines <= most_lines) lines = {all_lines + 1, classes};
        const std::size_t outputs =
            std::min({classes == 2 ? 1 : classes, most_interaction_outputs,
                      most_interaction_slopes / std::max<std::size_t>(numbers * numbers, 1)});
        if (outputs > 0) interactions = {numbers, outputs};
    }

    [[nodiscard]] bool is_open() const { return parts.inputs > 0; }

    [[nodiscard]] std::size_t bytes() const {
        return sizeof(float) * (parts.curvatures.size() + part_means.size() + lines.slopes.size() +
                                lines.curvatures.size() + interactions.slopes.size() +
                                interactions.variances.size());
    }

    /// Of a factor for each large view, then for the fitted terms and for the update terms.
    NewtonSums parts;
    /// `[slot * parts.stride() + part]`: the logits that a bias could give in a part's place. The
    /// factors scale only the rest.
    std::vector<float> part_means;
    /// Of the update terms' lines, and then of the biases.
    NewtonSums lines;
    InteractionSums interactions;
    /// For each view, the reviews that must pass before it can be replaced.
    std::vector<std::uint8_t> trials_left;
    std::uint32_t rows_until_review = 0;
    std::uint64_t rows_noted = 0;
};

} // namespace pydr::detail
