// Weighs the sliding views, the fixed views and the classes' shares by their held-out logits.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../../learn/calibration.hpp"
#include "examples.hpp"
#include "settings.hpp"

namespace pydr::detail {

/// Leaving out one of very few series counts against its class, so the best factor can be 0. The
/// views should still decide between classes of equal size.
inline constexpr double least_inverse_temperature = 0.1;

/// The listed examples' classes, and a way to line their logits up with them.
class HeldOutSeries {
public:
    HeldOutSeries(const SeriesExamples& examples, const std::vector<std::uint32_t>& listed)
        : truth(examples.truth(listed, places_)) {}

    [[nodiscard]] Grid by_row(const Grid& by_example) const {
        Grid logits(by_example.lines(), truth.rows);
        for (std::size_t output = 0; output < logits.lines(); ++output) {
            for (std::size_t row = 0; row < truth.rows; ++row)
                logits[output][row] = by_example[output][places_[row]];
        }
        return logits;
    }

private:
    std::vector<std::size_t> places_;

public:
    Truth truth;
};

struct SeriesBlend {
    /// Takes `[output][i]` for the listed examples, from regressions that did not learn them.
    SeriesBlend(const SeriesExamples& examples, const std::vector<std::uint32_t>& listed,
                const Grid& sliding_logits, const Grid& fixed_logits) {
        const HeldOutSeries held(examples, listed);
        const auto shares = examples.prior_logits();
        const Grid sliding = held.by_row(sliding_logits);
        const Grid fixed = held.by_row(fixed_logits);
        Grid prior(shares.size(), held.truth.rows);
        for (std::size_t output = 0; output < shares.size(); ++output)
            std::fill_n(prior[output], held.truth.rows, shares[output]);

        Calibration chosen = Calibrator({&prior, &sliding}, held.truth)({1, 1}, {4, 0.2});
        const Calibration both =
            Calibrator({&prior, &sliding, &fixed}, held.truth)({1, 1, 0}, {4, 0.2, 1});
        const double gain = chosen.loss - both.loss;
        if (gain * held.truth.total_weight() > series_settings::least_fixed_gain &&
            gain > series_settings::least_fixed_share * chosen.loss) {
            chosen = both;
            factors[1] = both.factors[2];
        }
        factors[0] = std::max(chosen.factors[1], least_inverse_temperature - factors[1]);
        biases = chosen.biases;
        for (std::size_t output = 0; output < shares.size(); ++output)
            biases[output] += static_cast<float>(chosen.factors[0] * shares[output]);
    }

    /// For the sliding views and for the fixed ones, which are dropped at 0.
    double factors[2] = {};
    std::vector<double> biases;
};

} // namespace pydr::detail
