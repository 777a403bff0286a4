// Judges trained weights on rows that were kept from them: as a whole, and view by view.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "batch.hpp"
#include "calibration.hpp"

namespace pydr::detail {

class Validation {
public:
    Validation(const Views& views, const Weights& weights, const Examples& examples, RowList rows,
               const Execution& execution)
        : views_(views), weights_(weights), examples_(examples), execution_(execution),
          rows_(std::move(rows)), batch_(views, weights.width(), rows_.size()),
          sums_(batch_.capacity() * weights.width()) {}

    void add_to(HeldOut& held) {
        for_each_batch(rows_, [&](const RowNumber* rows, std::size_t count, std::size_t) {
            batch_.score(weights_, 0, views_.count(), count, sums_.data());
            for (std::size_t i = 0; i < count; ++i) {
                const std::uint32_t own = examples_.columns[rows[i]];
                write_logits(sums(i), weights_.classes(), own,
                             held.add(own, examples_.weight(rows[i])));
            }
        });
    }

    /// Adds what each view is worth: by how much the loss would rise without it, to second order.
    /// `held` has just these rows.
    void add_worth(const HeldOut& held, std::vector<double>& worth) {
        const std::size_t classes = weights_.classes();
        const TrialFit fit = held.calibrate();
        const double sharpness = fit.sharpness;
        RowList doubtful;
        std::vector<float> shares;
        for (std::size_t i = 0; i < rows_.size(); ++i) {
            shares.resize((doubtful.size() + 1) * classes);
            float* own_shares = shares.data() + doubtful.size() * classes;
            held.write_shares(i, fit, own_shares);
            if (own_shares[examples_.columns[rows_[i]]] < 0.995F) doubtful.push_back(rows_[i]);
        }
        std::vector<float> logits(classes);
        for_each_batch(doubtful, [&](const RowNumber* rows, std::size_t count, std::size_t first) {
            for (std::size_t view = 0; view < views_.count(); ++view) {
                batch_.score(weights_, view, view + 1, count, sums_.data());
                for (std::size_t i = 0; i < count; ++i) {
                    write_logits(sums(i), classes, examples_.columns[rows[i]], logits.data());
                    const Moments moments(logits.data(), shares.data() + (first + i) * classes,
                                          classes);
                    worth[view] += examples_.weight(rows[i]) * sharpness *
                                   (sharpness * moments.variance / 2 - moments.mean);
                }
            }
        });
    }

private:
    [[nodiscard]] const Weight* sums(std::size_t row) const {
        return sums_.data() + row * weights_.width();
    }

    template <class Visit>
    void for_each_batch(const RowList& rows, const Visit& visit) {
        for (std::size_t first = 0; first < rows.size(); first += batch_.capacity()) {
            poll(execution_);
            const std::size_t count = std::min(batch_.capacity(), rows.size() - first);
            batch_.load(examples_.rows, rows.data() + first, 0, count);
            visit(rows.data() + first, count, first);
        }
    }

    const Views& views_;
    const Weights& weights_;
    const Examples& examples_;
    const Execution& execution_;
    RowList rows_;
    Batch batch_;
    Buffer<Weight> sums_;
};

} // namespace pydr::detail
