// Ridge regression for fewer rows than features, with exact leave-one-out predictions.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "../detail/parallel.hpp"
#include "grid.hpp"

namespace pydr::detail {

/// Solves (G + diag(penalties)) duals = targets, where G holds the products of rows.
///
/// Eliminating on [G | targets | I] leaves [U | U^-T targets | U^-T], for G = U^T U. Unlike
/// `Cholesky`, it works in float panels on the vector kernels, so it suits thousands of rows, and
/// needs penalties of about a thousandth of G's diagonal or more.
class KernelRidge {
public:
    /// Takes as many rows as there are penalties. It reads the upper triangle of `gram`, and
    /// `targets[output][row]`.
    KernelRidge(const Grid& gram, const std::vector<float>& penalties, const Grid& targets,
                const Execution& execution)
        : duals(targets.lines(), penalties.size()), held_out(targets.lines(), penalties.size()),
          rows_(penalties.size()), targets_at_(round_up(rows_, group_rows)),
          inverse_at_(targets_at_ + round_up(targets.lines(), group_rows)) {
        Grid system(rows_, inverse_at_ + rows_);
        for (std::size_t row = 0; row < rows_; ++row) {
            std::copy(gram[row] + row, gram[row] + rows_, system[row] + row);
            system[row][row] += penalties[row];
            for (std::size_t output = 0; output < targets.lines(); ++output)
                system[row][targets_at_ + output] = targets[output][row];
            system[row][inverse_at_ + row] = 1;
        }
        for (std::size_t first = 0; first < rows_; first += panel) {
            poll(execution);
            subtract_earlier_panels(system, first, execution);
            finish_panel(system, first, penalties);
        }
        read_solution(system, targets);
    }

    /// Both are `[output][row]`.
    Grid duals;
    /// What the other rows predict for each row.
    Grid held_out;

private:
    static constexpr std::size_t panel = 32;

    /// Past this column, a panel's rows are still zero.
    [[nodiscard]] std::size_t panel_end(std::size_t first) const {
        return inverse_at_ + round_up(std::min(first + panel, rows_), group_rows);
    }

    void subtract_earlier_panels(Grid& system, std::size_t first,
                                 const Execution& execution) const {
        constexpr std::size_t columns = 256;
        constexpr std::size_t slab = 64;
        const std::size_t height = std::min(panel, rows_ - first);
        const std::size_t width = panel_end(first) - first;
        Grid factors(first, panel);
        for (std::size_t k = 0; k < first; ++k) {
            for (std::size_t i = 0; i < height; ++i) factors[k][i] = -system[k][first + i];
        }
        const std::size_t steps = first * width / 8;
        parallel_for(divide_up(width, columns), steps, execution, [&](std::size_t task) {
            const std::size_t column = first + task * columns;
            // U^-T is lower triangular.
            const std::size_t top = column > inverse_at_ ? column - inverse_at_ : 0;
            for (std::size_t k = top; k < first; k += slab) {
                arithmetic().add_product({factors[k], 1, factors.stride(), system[k] + column,
                                          system.stride(), system[first] + column, system.stride(),
                                          height, std::min(slab, first - k),
                                          std::min(columns, width - task * columns)});
            }
        });
    }

    void finish_panel(Grid& system, std::size_t first, const std::vector<float>& penalties) const {
        const std::size_t width = panel_end(first) - first;
        for (std::size_t row = first; row < std::min(first + panel, rows_); ++row) {
            float factors[panel];
            for (std::size_t k = first; k < row; ++k) factors[k - first] = -system[k][row];
            float* const line = system[row] + first;
            arithmetic().add_product({factors, 0, 1, system[first] + first, system.stride(), line,
                                      0, 1, row - first, width});
            // Without rounding, no pivot is below its penalty.
            const float scale = 1 / std::sqrt(std::max(system[row][row], penalties[row]));
            for (std::size_t j = 0; j < width; ++j) line[j] *= scale;
        }
    }

    void read_solution(Grid& system, const Grid& targets) {
        arithmetic().add_product({system[0] + targets_at_, 1, system.stride(),
                                  system[0] + inverse_at_, system.stride(), duals.data(),
                                  duals.stride(), duals.lines(), rows_, duals.stride()});
        Grid diagonal(1, rows_);
        for (std::size_t k = 0; k < rows_; ++k) {
            float* const line = system[k] + inverse_at_;
            // Squaring apart from adding keeps a compiler from fusing the two.
            for (std::size_t row = 0; row <= k; ++row) line[row] *= line[row];
        }
        const float one = 1;
        arithmetic().add_product({&one, 0, 0, system[0] + inverse_at_, system.stride(),
                                  diagonal.data(), 0, 1, rows_, diagonal.stride()});
        for (std::size_t output = 0; output < duals.lines(); ++output) {
            for (std::size_t row = 0; row < rows_; ++row)
                held_out[output][row] =
                    targets[output][row] - duals[output][row] / diagonal[0][row];
        }
    }

    std::size_t rows_;
    std::size_t targets_at_;
    std::size_t inverse_at_;
};

} // namespace pydr::detail
