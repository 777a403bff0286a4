// Grows a small view to fit a booster's residuals: it changes one channel at a time, and keeps the
// change if the view then fits a sample of the rows better.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

#include "../train/boosting.hpp"
#include "candidates.hpp"
#include "lottery.hpp"

namespace pydr::detail {

class ViewGrower {
public:
    ViewGrower(const Candidates& candidates, const ByteLines& lines,
               const std::vector<double>& odds, std::size_t rows, Random random)
        : candidates_(candidates), lines_(lines), features_(odds), random_(random),
          wanted_(std::min<std::size_t>(settings::rows_to_grow, divide_up(rows, 2))),
          stride_(round_up(wanted_ + 1, byte_run)),
          places_(line_of(candidates.small.size(), false)), orders_(stride_),
          derivatives_(stride_ * max_width) {}

    /// A pair of sources to start the next view with.
    void suggest(std::size_t first, std::size_t second) {
        suggestions_.emplace_back(first, second);
    }

    SmallView operator()(const Booster& booster, std::size_t tries) {
        draw_rows(booster);
        SmallView view = first_guess();
        float best = gain(view);
        for (std::size_t turn = 0; turn < tries; ++turn) {
            SmallView tried = view;
            change(tried, turn % small_view_size);
            const float found = gain(tried);
            if (found > best) {
                best = found;
                view = tried;
            }
        }
        for (const SmallChannel& channel : view) kept_lines_.push_back(channel.line);
        return view;
    }

private:
    static constexpr std::size_t max_width = 8;

    /// Takes rows in proportion to their residuals in a few outputs, and weighs them back.
    void draw_rows(const Booster& booster) {
        const Derivatives& all = booster.derivatives;
        const std::vector<std::size_t> outputs = draw_outputs(all);
        width_ = outputs.size() > 2 ? 8 : 2 * outputs.size();
        // The rows are in random order, so any long stretch of them is fair.
        const std::size_t count = std::min(booster.truth.rows, settings::rows_to_draw_from);
        const std::size_t first = random_.below(booster.truth.rows - count + 1);
        sizes_.assign(count, 0);
        for (const std::size_t output : outputs) {
            const float* residuals = all.residuals[output] + first;
            for (std::size_t i = 0; i < count; ++i) sizes_[i] += std::abs(residuals[i]);
        }
        sizes_.resize(round_up(count, group_rows));
        ones_.resize(sizes_.size(), 1);
        const double total =
            softmax_kernels().dot(sizes_.data(), ones_.data(), sizes_.size()) + 1e-20;
        const auto least = static_cast<float>(0.1 * total / static_cast<double>(count));
        const auto scale = static_cast<float>(static_cast<double>(wanted_) / (1.1 * total));
        // Leaving out some rows of any residual keeps the views apart.
        constexpr float most = 0.8F;
        for (std::size_t i = 0; i < count; ++i)
            sizes_[i] = sizes_[i] > 0 ? std::min(most, (sizes_[i] + least) * scale) : 0;
        rows_.resize(wanted_ + 1);
        std::size_t taken = 0;
        auto draw = static_cast<std::uint32_t>(random_.next());
        for (std::size_t i = 0; i < count && taken < wanted_; ++i) {
            draw = draw * 1'664'525 + 1'013'904'223;
            rows_[taken] = static_cast<RowNumber>(first + i);
            taken += static_cast<float>(static_cast<std::int32_t>(draw >> 8)) < sizes_[i] * 0x1p24F
                         ? 1
                         : 0;
        }
        rows_.resize(taken);
        std::fill_n(derivatives_.begin(), taken * width_, 0.0F);
        for (std::size_t k = 0; k < outputs.size(); ++k) {
            for (std::size_t i = 0; i < taken; ++i) {
                const float weight = 1 / sizes_[rows_[i] - first];
                derivatives_[i * width_ + 2 * k] = weight * all.residuals[outputs[k]][rows_[i]];
                derivatives_[i * width_ + 2 * k + 1] =
                    weight * all.curvatures[outputs[k]][rows_[i]];
            }
        }
        double squares = 0;
        double curvature = 1e-20;
        for (std::size_t i = 0; i < taken * width_; i += 2) {
            squares += derivatives_[i] * derivatives_[i];
            curvature += derivatives_[i + 1];
        }
        noise_ = static_cast<float>(settings::price_of_a_cell * squares / curvature);
        for (const std::uint32_t line : gathered_) places_[line] = 0;
        gathered_.clear();
    }

    /// All of them if they are few, and otherwise those of some rows that are fitted badly.
    std::vector<std::size_t> draw_outputs(const Derivatives& all) {
        std::vector<std::size_t> outputs(all.residuals.lines());
        std::iota(outputs.begin(), outputs.end(), 0);
        constexpr std::size_t most = max_width / 2;
        if (outputs.size() <= most) return outputs;
        std::vector<double> odds(outputs.size());
        for (std::size_t i = 0; i < odds.size(); ++i)
            odds[i] =
                softmax_kernels().dot(all.residuals[i], all.residuals[i], all.residuals.stride()) +
                1e-20;
        outputs.resize(most);
        for (std::size_t& output : outputs) odds[output = Lottery(odds).draw(random_)] = 0;
        return outputs;
    }

    /// The drawn rows' bytes, gathered when they are first needed.
    std::size_t gather(std::uint32_t line) {
        if (places_[line] == 0) {
            gathered_.push_back(line);
            places_[line] = static_cast<std::uint32_t>(gathered_.size());
            bytes_.resize(std::max(bytes_.size(), gathered_.size() * stride_));
            std::int8_t* __restrict own = &bytes_[(gathered_.size() - 1) * stride_];
            const std::size_t mirror =
                line == zero_line ? line : line_of(source_of(line), !is_negated(line));
            const std::size_t count = rows_.size();
            if (mirror != line && places_[mirror] != 0) {
                const std::int8_t* other = &bytes_[(places_[mirror] - 1) * stride_];
                for (std::size_t i = 0; i < count; ++i)
                    own[i] = static_cast<std::int8_t>(~other[i]);
            } else {
                const std::int8_t* all = lines_[line];
                const RowNumber* rows = rows_.data();
                for (std::size_t i = 0; i < count; ++i) own[i] = all[rows[i]];
            }
        }
        return (places_[line] - 1) * stride_;
    }

    float gain(const SmallView& view) {
        for (const SmallChannel& channel : view) gather(channel.line);
        const std::int8_t* lines[small_view_size];
        for (std::size_t i = 0; i < small_view_size; ++i)
            lines[i] = bytes_.data() + gather(view[i].line);
        learning_kernels().find_orders(view.data(), lines, rows_.size(), orders_.data());
        return learning_kernels().view_gain(orders_.data(), rows_.size(), derivatives_.data(),
                                            width_, settings::growing_penalty, noise_);
    }

    SmallView first_guess() {
        SmallView view;
        for (SmallChannel& channel : view) channel = {draw_line(view), 0};
        if (!suggestions_.empty()) {
            const auto [first, second] = suggestions_.back();
            suggestions_.pop_back();
            for (std::size_t i = 0; i < 4; ++i)
                view[i] = {line_of(i < 2 ? first : second, i % 2 == 0), 0};
            view[4] = {zero_line, 0};
            return view;
        }
        for (std::size_t i = 1; i < small_view_size; ++i) tie(view, i, random_.below(i));
        return view;
    }

    /// A constant, one that this view or an earlier one has, or any.
    std::size_t draw_line(const SmallView& view) {
        const double choice = random_.uniform();
        std::size_t line = zero_line;
        if (choice < settings::up_to_constant) return line;
        if (choice < settings::up_to_own_source) {
            line = view[random_.below(small_view_size)].line;
        } else if (choice < settings::up_to_kept_source && !kept_lines_.empty()) {
            line = kept_lines_[random_.below(kept_lines_.size())];
        }
        const auto& own = candidates_.of_feature[features_.draw(random_)].small;
        return line_of(
            line != zero_line
                ? source_of(line)
                : own[own.size() == 2 && candidates_.small[own[1]].form == Source::Form::rank
                          ? random_.chance(settings::chance_of_rank)
                          : random_.below(own.size())],
            random_.chance(0.5));
    }

    /// Sets a channel's offset so that it ties with another at some drawn row.
    void tie(SmallView& view, std::size_t channel, std::size_t other) {
        const std::size_t row = rows_.empty() ? 0 : rows_[random_.below(rows_.size())];
        const int target =
            std::clamp(lines_[view[other].line][row] + view[other].offset(), -127, 126);
        const int offset = target - lines_[view[channel].line][row] -
                           static_cast<int>(random_.below(2)) + (channel < other ? 1 : 0);
        view[channel] = {view[channel].line, std::clamp(offset, -128, 127)};
    }

    void change(SmallView& view, std::size_t channel) {
        const double choice = random_.uniform();
        if (choice < settings::up_to_nudge) {
            const int nudge = (random_.chance(0.5) ? 1 : -1) * (1 << random_.below(5));
            view[channel] = {view[channel].line,
                             std::clamp(view[channel].offset() + nudge, -128, 127)};
            return;
        }
        if (choice > settings::up_to_new_tie) view[channel] = {draw_line(view), 0};
        tie(view, channel, (channel + 1 + random_.below(small_view_size - 1)) % small_view_size);
    }

    const Candidates& candidates_;
    const ByteLines& lines_;
    Lottery features_;
    Random random_;
    std::size_t wanted_;
    std::size_t stride_;
    std::size_t width_ = 2;
    /// What a cell must gain, for each unit of its curvature, to be more than chance.
    float noise_ = 0;
    std::vector<std::pair<std::size_t, std::size_t>> suggestions_;
    std::vector<std::uint32_t> kept_lines_;

    RowList rows_;
    std::vector<float> sizes_;
    std::vector<float> ones_;
    /// For each line, its place among the gathered ones from 1, or 0.
    std::vector<std::uint32_t> places_;
    std::vector<std::uint32_t> gathered_;
    std::vector<std::int8_t> bytes_;
    std::vector<Order> orders_;
    std::vector<float> derivatives_;
};

} // namespace pydr::detail
