// The kernels that learn the weights of views.
#pragma once

#include <cstddef>
#include <cstdint>

#include "views.hpp"

namespace pydr::detail {

inline constexpr int weight_shift = 22;

/// The cells that a batch has in one view, and that view's table. A cell has `width` words: a
/// weight for each class, and in the last a float, the squared gradients that it has seen.
struct CellJob {
    const Cell* cells;
    std::size_t levels;
    std::size_t stride;
    std::size_t width;
};

/// A row to learn from.
struct Correction {
    std::uint32_t row;
    float squared_norm;
};

/// The order of a small view's channels, from 0 to 719. Channel j adds j! for each earlier channel
/// that is larger.
using Order = std::uint16_t;
inline constexpr std::size_t small_view_orders = 720;

struct LearningKernels {
    /// Adds to `sums[row * width + class]`.
    void (*add_weights)(const CellJob& job, const Weight* table, std::size_t rows, Weight* sums);
    /// AdaGrad: a cell moves by `steps[row * width + class]` over the root of 1 plus the
    /// squared gradients that it has seen.
    void (*correct_weights)(const CellJob& job, Weight* table, const Correction* corrections,
                            std::size_t count, const float* steps);
    /// For whole runs of rows. `lines` has the bytes of each channel's line.
    void (*find_orders)(const SmallChannel* channels, const std::int8_t* const* lines,
                        std::size_t rows, Order* orders);
    /// How well a small view's sets fit some rows: the sum of (G^2 - noise × H) / (H + penalty)
    /// over its cells. A row has `width` floats, 2, 4 or 8, which are pairs of a residual and a
    /// curvature.
    float (*view_gain)(const Order* orders, std::size_t rows, const float* derivatives,
                       std::size_t width, float penalty, float noise);
};

/// The sets of each order of a small view, from its largest channel alone to all but one.
struct OrderSets {
    constexpr OrderSets() {
        // A group's place, from 1, under a key made of the channels that its orders share.
        std::size_t top_places[216] = {};
        std::size_t bottom_places[36] = {};
        std::size_t tops = 0;
        std::size_t bottoms = 0;
        std::size_t top_sizes[120] = {};
        std::size_t bottom_sizes[30] = {};
        for (std::size_t order = 0; order < small_view_orders; ++order) {
            std::size_t ranking[small_view_size] = {};
            for (std::size_t j = 0, rest = order; j < small_view_size; rest /= ++j) {
                const std::size_t place = rest % (j + 1);
                for (std::size_t i = j; i > place; --i) ranking[i] = ranking[i - 1];
                ranking[place] = j;
            }
            for (std::size_t level = 0, set = 0; level + 1 < small_view_size; ++level)
                of[order][level] =
                    static_cast<std::uint8_t>(set |= std::size_t{1} << ranking[level]);
            std::size_t& top = top_places[ranking[0] * 36 + ranking[1] * 6 + ranking[2]];
            std::size_t& bottom = bottom_places[ranking[4] * 6 + ranking[5]];
            if (top == 0) top = ++tops;
            if (bottom == 0) bottom = ++bottoms;
            by_top[top - 1][top_sizes[top - 1]++] = static_cast<Order>(order);
            by_bottom[bottom - 1][bottom_sizes[bottom - 1]++] = static_cast<Order>(order);
        }
    }

    std::uint8_t of[small_view_orders][small_view_size - 1] = {};
    /// The orders that share their first three sets, and those that share their last two.
    Order by_top[120][6] = {};
    Order by_bottom[30][24] = {};
};
inline constexpr OrderSets order_sets;

} // namespace pydr::detail

#define PYDR_KERNEL_SOURCE "learning.inc"
#include "each_target.inc"

namespace pydr::detail {

inline const LearningKernels& learning_kernels() {
    return for_chosen_target(PYDR_EACH_TARGET(learning_kernels));
}

} // namespace pydr::detail
