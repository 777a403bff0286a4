// A whole training: several shuffled passes, with a step that falls to nothing.
#pragma once

#include <algorithm>
#include <cstddef>

#include "../detail/random.hpp"
#include "descent.hpp"

namespace pydr::detail {

/// The step's share when training is this far along.
inline double step_share(double progress) { return std::min(1.0, 2 * (1 - progress)); }

struct Schedule {
    double step;
    std::size_t epochs;
};

/// Makes a schedule's passes from `first` to `end`.
inline void train(const Views& views, Weights& weights, const Examples& examples, RowList& rows,
                  Schedule schedule, std::size_t first, std::size_t end, Random& random,
                  const Execution& execution) {
    Descent descent(views, weights, examples, rows.size(), execution);
    const auto step = [&](std::size_t epoch) {
        return schedule.step *
               step_share(static_cast<double>(epoch) / static_cast<double>(schedule.epochs));
    };
    for (std::size_t epoch = first; epoch < end; ++epoch) {
        poll(execution);
        random.shuffle(rows.data(), rows.size());
        descent.run({rows.data(), rows.size(), step(epoch), step(epoch + 1), epoch * rows.size()});
    }
}

} // namespace pydr::detail
