// Softmax regression with a ridge penalty, by L-BFGS (Nocedal and Wright, algorithm 7.4).
#pragma once

#include <algorithm>
#include <cstddef>
#include <deque>
#include <utility>
#include <vector>

#include "../detail/parallel.hpp"
#include "loss.hpp"

namespace pydr::detail {

/// The solver sees its inputs only through these two products. Weights are `[output][input]`.
/// The last input is a constant, whose weights are the biases and have no penalty.
class Design {
public:
    virtual ~Design() = default;
    [[nodiscard]] virtual std::size_t inputs() const = 0;
    virtual void add_logits(const Grid& weights, Grid& logits) const = 0;
    virtual void add_slopes(const Grid& residuals, Grid& slopes) const = 0;
};

class DenseDesign final : public Design {
public:
    /// `values` is `[input][row]`.
    explicit DenseDesign(Grid values)
        : by_input(std::move(values)), by_row(by_input.transposed()) {}

    [[nodiscard]] std::size_t inputs() const override { return by_input.lines(); }
    void add_logits(const Grid& weights, Grid& logits) const override {
        add_product(weights, by_input, logits);
    }
    void add_slopes(const Grid& residuals, Grid& slopes) const override {
        add_product(residuals, by_row, slopes);
    }

    const Grid by_input;
    const Grid by_row;
};

class Logistic {
public:
    /// Starts from zeros, unless `start` is given.
    Logistic(const Design& design, const Truth& truth, const Grid* start = nullptr)
        : weights(start != nullptr ? *start : Grid(truth.outputs(), design.inputs())),
          logits(truth.outputs(), truth.rows), design_(design), truth_(truth),
          derivatives_(truth, false) {
        design.add_logits(weights, logits);
    }

    /// Goes on from the present weights, to minimise the summed loss plus `penalty` / 2 times their
    /// squares. It stops when steps gain under `tolerance` of that.
    void solve(double penalty, std::size_t most_steps, const Execution& execution,
               double tolerance = 3e-4) {
        history_.clear();
        double cost = objective(weights, logits, penalty);
        Grid slopes = downhill(penalty);
        for (std::size_t step = 0, idle = 0; step < most_steps && idle < 2; ++step) {
            poll(execution);
            Grid change = direction(slopes);
            const double before = cost;
            if (!move_along(change, dot(change, slopes), penalty, cost)) return;
            Grid next = downhill(penalty);
            slopes.add(next, -1);
            remember(std::move(change), std::exchange(slopes, std::move(next)));
            idle = before - cost < tolerance * cost ? idle + 1 : 0;
        }
    }

    Grid weights;
    /// Of all rows, those of weight 0 too.
    Grid logits;

private:
    struct Step {
        Grid change;
        Grid slope_change;
        double curvature;
    };

    [[nodiscard]] Grid penalised(Grid all) const {
        for (std::size_t output = 0; output < all.lines(); ++output)
            all[output][all.length() - 1] = 0;
        return all;
    }

    double objective(const Grid& tried, const Grid& its_logits, double penalty) {
        return derivatives_.update_with_loss(its_logits, truth_) +
               penalty / 2 * dot(penalised(tried), tried);
    }

    /// At the point that `objective` saw last.
    [[nodiscard]] Grid downhill(double penalty) const {
        Grid slopes = penalised(weights);
        slopes.scale(-penalty);
        design_.add_slopes(derivatives_.residuals, slopes);
        return slopes;
    }

    [[nodiscard]] Grid direction(Grid change) const {
        std::vector<double> shares(history_.size());
        for (std::size_t i = history_.size(); i-- > 0;) {
            shares[i] = dot(history_[i].change, change) / history_[i].curvature;
            change.add(history_[i].slope_change, -shares[i]);
        }
        change.scale(history_.empty() ? 1 / std::sqrt(dot(change, change) + 1e-20) : scale_);
        for (std::size_t i = 0; i < history_.size(); ++i) {
            const Step& step = history_[i];
            change.add(step.change, shares[i] - dot(step.slope_change, change) / step.curvature);
        }
        return change;
    }

    /// Shortens `change` until it lowers the cost enough, and takes it.
    bool move_along(Grid& change, double promised, double penalty, double& cost) {
        Grid logit_change(logits.lines(), logits.length());
        design_.add_logits(change, logit_change);
        double length = 1;
        for (int tries = 0; tries < 12 && promised > 0; ++tries, length *= 0.3) {
            Grid tried = weights;
            Grid its_logits = logits;
            tried.add(change, length);
            its_logits.add(logit_change, length);
            const double found = objective(tried, its_logits, penalty);
            if (found <= cost - 1e-4 * length * promised) {
                weights = std::move(tried);
                logits = std::move(its_logits);
                change.scale(length);
                cost = found;
                return true;
            }
        }
        return false;
    }

    void remember(Grid change, Grid slope_change) {
        constexpr std::size_t memory = 6;
        const double curvature = dot(change, slope_change);
        const double squares = dot(slope_change, slope_change);
        if (curvature <= 1e-12 || squares <= 1e-20) return;
        scale_ = curvature / squares;
        if (history_.size() == memory) history_.pop_front();
        history_.push_back({std::move(change), std::move(slope_change), curvature});
    }

    const Design& design_;
    const Truth& truth_;
    Derivatives derivatives_;
    std::deque<Step> history_;
    double scale_ = 1;
};

} // namespace pydr::detail
