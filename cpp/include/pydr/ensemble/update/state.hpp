// All that an ensemble knows.
#pragma once

#include <cstddef>
#include <optional>
#include <utility>

#include "../predict/trained.hpp"
#include "learning_state.hpp"

namespace pydr::detail {

struct EnsembleState : TrainedEnsemble {
    using TrainedEnsemble::TrainedEnsemble;
    explicit EnsembleState(TrainedEnsemble trained) : TrainedEnsemble(std::move(trained)) {}

    [[nodiscard]] std::size_t bytes() const {
        return predictor.bytes() + (learner ? learner->bytes() : 0);
    }

    void check_can_learn() const {
        if (!is_fitted()) fail("The model holds no rows. Call fit or partial_fit first.");
        if (!learner) {
            fail("The model was saved for predicting only, so it cannot learn more. Train it "
                 "again, and save it without predict_only.");
        }
    }

    /// None in a model that only predicts.
    std::optional<LearningState> learner;
};

} // namespace pydr::detail
