// Reads what an ensemble of format version 1 needs to learn more, but for its weights. That layout
// is released, so this reader must never change what it accepts.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "../ensemble/update/bookkeeping.hpp"
#include "bytes.hpp"

namespace pydr::detail::version_1 {

inline LearningState read_learner(Reader& reader, const EnsembleState& state) {
    LearningState learner;
    learner.designed_rows = learner.searched_rows = state.total_rows;
    learner.step = reader.within(0.0, 100.0);
    reader.within<std::uint32_t>(1, 1000);
    const double mean_weight = reader.at_least(std::numeric_limits<double>::denorm_min());
    learner.temperature_evidence = reader.at_least(0.0);
    // Its weights have learnt the classes' weights, and its mean weight includes them.
    const auto logs = log_class_weights(state);
    const auto rows = state.roster.rows_by_column();
    double class_weight = 0;
    for (std::size_t c = 0; c < rows.size(); ++c) {
        learner.history.push_back({static_cast<double>(rows[c]), logs[c]});
        learner.history.back().mixed_mass = learner.history.back().mass;
        class_weight += std::exp(logs[c]) * static_cast<double>(rows[c]) /
                        static_cast<double>(state.total_rows);
    }
    learner.mean_weight = std::clamp(mean_weight / class_weight, 1e-300, 1e300);
    return learner;
}

} // namespace pydr::detail::version_1
