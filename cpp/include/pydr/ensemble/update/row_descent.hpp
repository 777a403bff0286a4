// Takes one row through the large views' full weights, as Descent takes a batch.
#pragma once

#include <cstddef>

#include "../../kernels/row_learning.hpp"
#include "../predict/predictor.hpp"
#include "../train/gradient.hpp"
#include "../train/rounding.hpp"

namespace pydr::detail {

class RowDescent {
public:
    RowDescent(Predictor& model, Weights& weights)
        : model_(model), weights_(weights),
          cells_(round_up(model.views.count(), group_rows) * (model.views.size + 4)),
          view_sums_(round_up(model.views.count(), group_rows) * weights.width()),
          sums_(weights.width()), steps_(weights.width()) {}

    /// Writes the views' logits for a row with these values of the sources, less the class `own`'s.
    void score(const Value* values, std::size_t own, float* logits) {
        const Views& views = model_.views;
        const std::size_t width = weights_.width();
        count_ = row_learning_kernels().sum_views(
            {views.channels.data(), views.count(), views.size, values, nullptr, 0, 0},
            weights_.cell(0), width, cells_.data(), view_sums_.data());
        using Four = plain::Vector<Weight, 4>;
        for (std::size_t first = 0, count = views.count(); first < width; first += 4) {
            Four total = {};
            for (std::size_t view = 0; view < count; ++view)
                total += plain::load<Four>(view_sums(view) + first);
            plain::store(&sums_[first], total);
        }
        write_logits(sums_.data(), weights_.classes(), own, logits);
    }

    /// For each class, what one view gave the row last scored.
    [[nodiscard]] const Weight* view_sums(std::size_t view) const {
        return view_sums_.data() + view * weights_.width();
    }

    /// Corrects the weights and the votes of the row last scored, given its whole logits.
    void learn(const float* logits, std::size_t own, float row_weight, double step) {
        const float norm = write_steps(logits, weights_.classes(), own, row_weight,
                                       step_of_a_cell(step, model_.views), steps_.data());
        if (norm == 0 || step == 0) return;
        row_learning_kernels().correct_cells(cells_.data(), count_, weights_.cell(0),
                                             weights_.width(), steps_.data(), norm);
        if (!round_cells(weights_, cells_.data(), count_, model_.votes))
            round_all(weights_, model_.votes, room_to_grow, 1);
    }

private:
    Predictor& model_;
    Weights& weights_;
    Buffer<Value> cells_;
    std::size_t count_ = 0;
    Buffer<Weight> view_sums_;
    Buffer<Weight> sums_;
    Buffer<float> steps_;
};

} // namespace pydr::detail
