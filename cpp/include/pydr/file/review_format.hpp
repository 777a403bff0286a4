// What a stream has noted for its next review, in a model file. docs/model-file.md has the layout.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../ensemble/update/learning_state.hpp"
#include "fields.hpp"

namespace pydr::detail {

template <class File, class AnyLearner>
void transfer_review(File& file, AnyLearner& learner, const Predictor& model) {
    auto& pace = learner.pace;
    file.number(pace.alarming_rows, 0, ~0U);
    file.number(pace.changed_at, 0, std::uint64_t{1} << 60);
    file.number(pace.step_factor, Pace::least_step_factor, 1);
    file.number(pace.residual_products, -1e30, 1e30);
    file.number(pace.residual_squares, 0, 1e30);
    file.list(pace.last_residuals, 0, model.classes(),
              [&](auto& residual) { file.number(residual, -1, 1); });

    auto& sums = learner.review;
    bool is_open = sums.is_open();
    file.flag(is_open);
    if (!is_open) return;
    if constexpr (File::loads) {
        expect(model.updates.outputs > 0 && ReviewSums::can_serve(model),
               "it has sums for a review that it cannot make");
        sums = ReviewSums(model);
    }
    file.number(sums.rows_until_review, 0, settings::most_rows_between_reviews);
    file.number(sums.rows_noted, 0, std::uint64_t{1} << 60);
    file.numbers(sums.trials_left, sums.trials_left.size(), 0, 255);
    file.numbers(sums.part_means, sums.part_means.size(), -1e6F, 1e6F);
    for (auto* floats :
         {&sums.parts.slopes, &sums.parts.curvatures, &sums.lines.slopes, &sums.lines.curvatures,
          &sums.interactions.slopes, &sums.interactions.variances})
        file.numbers(*floats, floats->size(), -1e30F, 1e30F);
}

} // namespace pydr::detail
