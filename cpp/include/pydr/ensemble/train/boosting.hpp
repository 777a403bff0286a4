// Gives small views their weights, one view at a time, each by a shrunken Newton step on what the
// earlier ones left.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "../../kernels/learning.hpp"
#include "../predict/small_views.hpp"
#include "effects.hpp"

namespace pydr::detail {

using SmallView = std::array<SmallChannel, small_view_size>;

/// The lines of bytes that small views read, for all the sample's rows.
struct ByteLines {
    const std::int8_t* operator[](std::size_t line) const { return bytes.data() + line * stride; }

    Buffer<std::int8_t> bytes;
    std::size_t stride;
};

class Booster {
public:
    Booster(const ByteLines& lines, Truth learnt, Grid start)
        : truth(std::move(learnt)), logits(std::move(start)), derivatives(truth), lines_(lines),
          orders_(round_up(truth.rows, byte_run)) {
        derivatives.update(logits, truth);
    }

    /// Returns its weights, `[output][set]`. It leaves the derivatives stale.
    std::vector<float> add(const SmallView& view, double rate) {
        const std::int8_t* lines[small_view_size];
        for (std::size_t i = 0; i < small_view_size; ++i) lines[i] = lines_[view[i].line];
        learning_kernels().find_orders(view.data(), lines, truth.rows, orders_.data());
        // Few rows have few of the orders, so only those are visited.
        Order places[small_view_orders] = {};
        for (std::size_t row = 0; row < truth.rows; ++row) places[orders_[row]] = 1;
        present_.clear();
        for (Order order = 0; order < small_view_orders; ++order) {
            if (places[order] != 0) present_.push_back(order);
        }
        std::vector<float> weights(truth.outputs() * small_view_cells);
        for (std::size_t output = 0; output < truth.outputs(); ++output) {
            Moments sums[small_view_orders] = {};
            float changes[small_view_orders];
            sum_by_bin(orders_.data(), derivatives, output, truth.rows, sums);
            solve(sums, static_cast<float>(rate), &weights[output * small_view_cells], changes);
            float* own = logits[output];
            const Order* orders = orders_.data();
            for (std::size_t row = 0, rows = truth.rows; row < rows; ++row)
                own[row] += changes[orders[row]];
        }
        return weights;
    }

    const Truth truth;
    Grid logits;
    Derivatives derivatives;

private:
    /// A level's sets do not overlap, so each level's step is exact given the others'. They go part
    /// of the way, or the first level would take what all could share.
    void solve(Moments* sums, float rate, float* weights, float* changes) const {
        constexpr std::size_t levels = small_view_size - 1;
        constexpr float penalty = settings::boosting_penalty;
        constexpr int sweeps = 3;
        constexpr float damping = 3.5F;
        constexpr float curvature_of_residual = 0.1F;
        float curvatures[small_view_cells] = {};
        for (const Order order : present_) {
            changes[order] = 0;
            // A cell that is far from right has too little curvature.
            sums[order].curvature += curvature_of_residual * std::abs(sums[order].residual);
            for (const std::uint8_t set : order_sets.of[order])
                curvatures[set] += sums[order].curvature;
        }
        for (int sweep = 0; sweep < sweeps; ++sweep) {
            float residuals[small_view_cells] = {};
            for (const Order order : present_) {
                const float left = sums[order].residual - sums[order].curvature * changes[order];
                for (const std::uint8_t set : order_sets.of[order]) residuals[set] += left;
            }
            for (std::size_t set = 0; set < small_view_cells; ++set)
                weights[set] += (residuals[set] - penalty * weights[set]) /
                                (damping * curvatures[set] + penalty);
            for (const Order order : present_) {
                float sum = 0;
                for (std::size_t level = 0; level < levels; ++level)
                    sum += weights[order_sets.of[order][level]];
                changes[order] = sum;
            }
        }
        for (std::size_t set = 0; set < small_view_cells; ++set) weights[set] *= rate;
        for (const Order order : present_) changes[order] *= rate;
    }

    const ByteLines& lines_;
    std::vector<Order> orders_;
    std::vector<Order> present_;
};

/// Rounds the weights of some views. Views with weights of a like size share a multiplier.
inline SmallViews rounded_views(const std::vector<SmallView>& views,
                                const std::vector<std::vector<float>>& weights,
                                const std::vector<Source>& sources, double factor) {
    std::vector<std::pair<float, std::size_t>> reaches;
    for (std::size_t view = 0; view < views.size(); ++view) {
        float reach = 1e-12F;
        for (const float weight : weights[view]) reach = std::max(reach, std::abs(weight));
        reaches.emplace_back(reach, view);
    }
    std::sort(reaches.rbegin(), reaches.rend());
    SmallViews made;
    made.outputs = weights[0].size() / small_view_cells;
    const double unit = double{reaches[0].first} / max_small_vote / SmallViews::max_multiplier;
    made.logit_per_vote = static_cast<float>(unit * factor);
    std::vector<std::uint32_t> numbers(sources.size());
    for (const auto& [reach, view] : reaches) {
        if (made.count() % views_per_multiplier == 0) {
            const double needed = std::ceil(reach / unit / max_small_vote);
            made.multipliers.push_back(
                std::min(static_cast<std::uint32_t>(needed), SmallViews::max_multiplier));
        }
        for (const float weight : weights[view])
            made.votes.push_back(
                static_cast<std::int8_t>(std::lround(weight / unit / made.multipliers.back())));
        for (const SmallChannel& channel : views[view]) {
            made.channels.push_back(channel);
            if (channel.line != zero_line) numbers[source_of(channel.line)] = 1;
        }
    }
    made.sources = used_sources(sources, numbers);
    for (SmallChannel& channel : made.channels) {
        if (channel.line != zero_line)
            channel.line = static_cast<std::uint32_t>(
                line_of(numbers[source_of(channel.line)], is_negated(channel.line)));
    }
    made.prepare();
    return made;
}

} // namespace pydr::detail
