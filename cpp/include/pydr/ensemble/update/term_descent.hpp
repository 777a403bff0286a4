// Teaches the update terms: one step for each weight, on the sum of a chunk's gradients.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "update_terms.hpp"

namespace pydr::detail {

struct TermPace {
    /// Of the usual rates.
    double share = 1;
    /// Whether the rows are new, and like those before.
    bool is_steady = false;
};

class TermDescent {
public:
    explicit TermDescent(EnsembleState& state)
        : terms_(state.predictor.updates), learner_(*state.learner), width_(terms_.width()) {}

    /// `residuals` is `[row * width + slot]`. The block's first rows are `rows` of the table.
    void operator()(const Table& table, RowSpan rows, const FeatureBlock& features,
                    const TermAccumulator& inputs, const float* residuals, TermPace pace) {
        residuals_ = residuals;
        rows_ = features.rows();
        entries_.clear();
        changed_.clear();
        changes_.clear();
        moves_.assign(rows_ * width_, 0);
        plan_effects(features, pace);
        plan_sparse(table, rows, pace.share);
        plan_lines(inputs, pace.share);
        const float share = safe_share();
        for (std::size_t i = 0; i < changed_.size(); ++i)
            add(&changes_[i * width_], share, terms_.outputs, changed_[i]);
        add(line_changes_.data(), share, line_changes_.size(), terms_.linear.weights.data());
    }

private:
    struct Entry {
        std::uint32_t place;
        std::uint32_t row;
        float input;
    };

    /// A weight must never stop learning altogether.
    static constexpr float max_squares = 1e6;

    static void add(const float* changes, float factor, std::size_t count, float* weights) {
        for (std::size_t i = 0; i < count; ++i)
            weights[i] =
                std::clamp(weights[i] + factor * changes[i], -max_term_weight, max_term_weight);
    }

    [[nodiscard]] float squared_norm(const float* slopes) const {
        float norm = 0;
        for (std::size_t i = 0; i < terms_.outputs; ++i) norm += slopes[i] * slopes[i];
        return norm;
    }

    /// What AdaGrad makes of a rate for weights with these slopes, which it adds to `squares`.
    float adapted(double rate, const float* slopes, float& squares) const {
        squares = std::min(squares + squared_norm(slopes), max_squares);
        return static_cast<float>(rate) / std::sqrt(squares);
    }

    /// A steady level's effect is the mean of what its rows say, which takes Newton's step. The
    /// rows' squared residuals stand in for the curvature.
    void plan_effects(const FeatureBlock& features, TermPace pace) {
        for (std::size_t i = 0; i < terms_.effects.size(); ++i) {
            const Bin* levels = features.bins(terms_.effects[i].feature);
            float* squares = learner_.effect_squares[i].data();
            for (std::uint32_t row = 0; row < rows_; ++row) {
                if (levels[row] == 0) continue;
                entries_.push_back({levels[row], row, 1});
                if (pace.is_steady)
                    squares[levels[row]] =
                        std::min(squares[levels[row]] + squared_norm(residuals_ + row * width_),
                                 settings::memory_of_an_effect);
            }
            plan_entries(terms_.effects[i].weights.data(), [&](std::size_t level,
                                                               const float* slopes) {
                return pace.is_steady
                           ? 1 / (squares[level] + settings::ridge_of_effects)
                           : adapted(settings::effect_rate * pace.share, slopes, squares[level]);
            });
        }
    }

    void plan_sparse(const Table& table, RowSpan rows, double pace) {
        for (std::uint32_t row = 0; !terms_.sparse.empty() && row < rows.count; ++row) {
            terms_.sparse.for_each_input(
                table, rows[row], [&](std::size_t, std::size_t place, float input) {
                    entries_.push_back({static_cast<std::uint32_t>(place), row, input});
                });
        }
        plan_entries(terms_.sparse.weights.data(), [&](std::size_t place, const float* slopes) {
            return adapted(settings::sparse_rate * pace, slopes, learner_.sparse_squares[place]);
        });
    }

    /// Plans a change for each place that the entries have, by `rate_of(place, slopes)`.
    template <class RateOf>
    void plan_entries(float* weights, const RateOf& rate_of) {
        std::sort(entries_.begin(), entries_.end(), [](Entry a, Entry b) {
            return std::pair(a.place, a.row) < std::pair(b.place, b.row);
        });
        const std::size_t outputs = terms_.outputs;
        for (auto first = entries_.begin(), end = first; first != entries_.end(); first = end) {
            changed_.push_back(weights + first->place * width_);
            changes_.resize(changes_.size() + width_);
            float* change = &changes_[changes_.size() - width_];
            for (; end != entries_.end() && end->place == first->place; ++end) {
                for (std::size_t i = 0; i < outputs; ++i)
                    change[i] += end->input * residuals_[end->row * width_ + i];
            }
            const float rate = rate_of(first->place, change);
            for (std::size_t i = 0; i < outputs; ++i) change[i] *= rate;
            for (auto entry = first; entry != end; ++entry) {
                for (std::size_t i = 0; i < outputs; ++i)
                    moves_[entry->row * width_ + i] += entry->input * change[i];
            }
        }
        entries_.clear();
    }

    /// Reviews give a line Newton's step, so only a model without them hurries a new one.
    [[nodiscard]] double line_rate(std::size_t line) const {
        const std::size_t feature = terms_.linear.sources[line].feature;
        // The sparse term has such a column too, and its z-score would only add noise.
        if (!terms_.sparse.empty() && learner_.summaries.frames[feature].suggests_zeros()) return 0;
        if (learner_.review.lines.inputs > 0) return settings::reviewed_line_rate;
        const bool is_new = learner_.ranges[feature].is_renewed;
        return is_new || learner_.pace.seems_changed() ? settings::new_line_rate
                                                       : settings::line_rate;
    }

    void plan_lines(const TermAccumulator& inputs, double pace) {
        const std::size_t lines = terms_.linear.sources.size();
        line_changes_.assign(lines * width_, 0);
        if (lines == 0) return;
        arithmetic().add_product({inputs.linear_inputs(0), inputs.linear_stride(), 1, residuals_,
                                  width_, line_changes_.data(), width_, lines, rows_, width_});
        for (std::size_t line = 0; line < lines; ++line) {
            float* own = &line_changes_[line * width_];
            const float rate = adapted(line_rate(line) * pace, own, learner_.linear_squares[line]);
            for (std::size_t i = 0; i < terms_.outputs; ++i) own[i] *= rate;
        }
        arithmetic().add_product({inputs.linear_inputs(0), 1, inputs.linear_stride(),
                                  line_changes_.data(), width_, moves_.data(), width_, rows_, lines,
                                  width_});
    }

    /// The terms of correlated columns all push a row's logits the same way, and together could
    /// overshoot ever further. So they take only the share of `moves_` that would lower the loss
    /// most, if its curvature at each row were the size of the row's residual.
    [[nodiscard]] float safe_share() const {
        double slope = 0;
        double curvature = 0;
        for (std::size_t row = 0; row < rows_; ++row) {
            double error = 0;
            double squares = 0;
            for (std::size_t i = row * width_; i < row * width_ + terms_.outputs; ++i) {
                slope += double{residuals_[i]} * moves_[i];
                error = std::max<double>(error, residuals_[i]);
                squares += double{moves_[i]} * moves_[i];
            }
            curvature += error * squares;
        }
        return curvature > slope ? static_cast<float>(std::max(slope / curvature, 0.0)) : 1;
    }

    Terms& terms_;
    LearningState& learner_;
    std::size_t width_;
    const float* residuals_ = nullptr;
    std::size_t rows_ = 0;
    std::vector<Entry> entries_;
    /// The levels and sparse columns that are to change, and by how much in a whole step.
    std::vector<float*> changed_;
    std::vector<float> changes_;
    std::vector<float> line_changes_;
    /// What a whole step would add to each row's logits.
    std::vector<float> moves_;
};

} // namespace pydr::detail
