// What a stream's latest rows say of how fast it should learn.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../settings.hpp"

namespace pydr::detail {

struct Pace {
    static constexpr double least_step_factor = 0.2;

    /// Whether rows have lately been fitted far worse than usual.
    [[nodiscard]] bool seems_changed() const {
        return recent_loss > 1.5 * usual_loss + settings::loss_that_shows_change;
    }

    /// A few bad rows together can raise an alarm, but it soon ends.
    [[nodiscard]] bool has_surely_changed() const {
        return alarming_rows > settings::rows_that_confirm_change;
    }

    /// How long the rule seems to have held.
    [[nodiscard]] std::uint64_t steady_rows(std::uint64_t total_rows) const {
        return total_rows - std::min(changed_at, total_rows);
    }

    void note_loss(double loss) {
        constexpr double first_loss = 0.5;
        constexpr double recent_rows = 64;
        // The usual loss falls quickly and rises slowly, so that a change stands out against it.
        constexpr double rows_to_fall = 500;
        constexpr double rows_to_rise = 2000;
        if (usual_loss == 0) usual_loss = recent_loss = first_loss;
        recent_loss += (loss - recent_loss) / recent_rows;
        alarming_rows = seems_changed() ? alarming_rows + 1 : 0;
        const double gap = recent_loss - usual_loss;
        usual_loss += gap / (gap < 0 ? rows_to_fall : rows_to_rise);
    }

    void scale_step(double factor) {
        step_factor =
            seems_changed() ? 1 : std::clamp(step_factor * factor, least_step_factor, 1.0);
    }

    /// For a row that came alone, right after the last. `residuals` has one for each class.
    void note_residuals(const float* residuals, float row_weight, std::size_t classes) {
        constexpr double memory = 0.999;
        last_residuals.resize(classes);
        residual_products *= memory;
        residual_squares *= memory;
        for (std::size_t slot = 0; slot < classes; ++slot) {
            const float residual = std::clamp(residuals[slot] / row_weight, -1.0F, 1.0F);
            residual_products += residual * last_residuals[slot];
            residual_squares += residual * residual;
            last_residuals[slot] = residual;
        }
    }

    /// Where each row errs as the last one did, a large step on one row spares the next its error.
    [[nodiscard]] double step_for_streaks() const {
        constexpr double caution = 10;
        const double correlation =
            std::clamp(residual_products / (residual_squares + caution), 0.0, 0.5);
        return settings::step_of_streaks * correlation * correlation;
    }

    /// Mean losses of rows before they were learnt.
    double recent_loss = 0;
    double usual_loss = 0;
    /// The latest rows through which the rule has seemed changed, and the rows learnt when it last
    /// surely had.
    std::uint32_t alarming_rows = 0;
    std::uint64_t changed_at = 0;
    /// The share of the usual step that the reviews have left. Rows that come again would ask
    /// for more than all of it, to be learnt by heart.
    double step_factor = 1;
    /// Fading sums over single rows, of each residual times the last row's and times itself.
    double residual_products = 0;
    double residual_squares = 0;
    std::vector<float> last_residuals;
};

} // namespace pydr::detail
