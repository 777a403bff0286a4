// The weights that the ensemble learns: a table for each view, a cell for each set of channels.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "../detail/buffer.hpp"
#include "../error.hpp"
#include "../limits.hpp"
#include "views.hpp"

namespace pydr::detail {

inline constexpr double logit_per_weight = 1.0 / (1 << weight_shift);

constexpr std::int32_t as_signed(Weight weight) { return static_cast<std::int32_t>(weight); }

/// The smallest power of two from `least` that holds `count`, or a multiple of `step` past it.
constexpr std::size_t padded_width(std::size_t count, std::size_t least, std::size_t step) {
    while (least < count && least < step) least *= 2;
    return round_up(count, least);
}

inline void check_table_size(std::size_t views, std::size_t view_size, std::size_t classes) {
    const std::uint64_t weights = std::uint64_t{views} * classes << view_size;
    if (weights > max_ensemble_weights) {
        fail<TooLarge>(views, " views of ", view_size, " channels and ", classes, " classes need ",
                       weights, " weights, past the limit of ", max_ensemble_weights,
                       ". Use fewer or smaller views, and name all classes "
                       "in the first batch.");
    }
}

class Weights {
public:
    Weights() = default;

    Weights(const Views& views, std::size_t classes)
        : classes_(classes), width_(padded_width(classes + 1, 4, 16)), view_cells_(views.cells()) {
        check_table_size(views.count(), views.size(), classes);
        words_ = Buffer<Weight>(views.count() * view_cells_ * width_);
    }

    [[nodiscard]] bool empty() const { return words_.size() == 0; }
    [[nodiscard]] std::size_t classes() const { return classes_; }
    [[nodiscard]] std::size_t width() const { return width_; }
    [[nodiscard]] std::size_t bytes() const { return words_.bytes(); }
    /// Of all views.
    [[nodiscard]] std::size_t cells() const { return words_.size() / width_; }

    [[nodiscard]] Weight* cell(std::size_t number) { return words_.data() + number * width_; }
    [[nodiscard]] const Weight* cell(std::size_t number) const {
        return words_.data() + number * width_;
    }
    [[nodiscard]] Weight* table(std::size_t view) { return cell(view * view_cells_); }
    [[nodiscard]] const Weight* table(std::size_t view) const { return cell(view * view_cells_); }

    /// The squared gradients that a cell has seen. While it is 0, so are the cell's weights.
    [[nodiscard]] float experience(std::size_t number) const {
        return read_unaligned<float>(cell(number) + width_ - 1);
    }
    void set_experience(std::size_t number, float seen) {
        std::memcpy(cell(number) + width_ - 1, &seen, sizeof seen);
    }

    void clear() { std::fill_n(words_.data(), words_.size(), 0); }

    /// These weights among more classes, each class in the column that `columns` gives.
    [[nodiscard]] Weights widened(const Views& views, std::size_t classes,
                                  const std::vector<std::size_t>& columns) const {
        Weights wider(views, classes);
        for (std::size_t number = 0; number < cells(); ++number) {
            if (experience(number) == 0) continue;
            for (std::size_t i = 0; i < classes_; ++i)
                wider.cell(number)[columns[i]] = cell(number)[i];
            wider.set_experience(number, experience(number));
        }
        return wider;
    }

    /// Raises a class's logit for every row, through the sets of one channel and of all but one.
    void add_bias(std::size_t column, double logits) {
        const std::size_t views = cells() / view_cells_;
        const auto part =
            static_cast<std::int64_t>(logits / logit_per_weight / static_cast<double>(2 * views));
        for (std::size_t first = 0; first < cells(); first += view_cells_) {
            for (std::size_t channel = 1; channel < view_cells_; channel *= 2) {
                for (const std::size_t number :
                     {first + channel, first + view_cells_ - 1 - channel}) {
                    cell(number)[column] += static_cast<Weight>(part);
                    set_experience(number, std::max(experience(number), 1e-6F));
                }
            }
        }
    }

    /// Moves `share` of the way to another's weights, of the same views and classes.
    void move_towards(const Weights& other, double share) {
        const auto mix = [share](double ours, double theirs) {
            return ours + (theirs - ours) * share;
        };
        for (std::size_t number = 0; number < cells(); ++number) {
            if (experience(number) == 0 && other.experience(number) == 0) continue;
            const auto seen = static_cast<float>(mix(experience(number), other.experience(number)));
            Weight* ours = cell(number);
            for (std::size_t i = 0; i < classes_; ++i) {
                const double mixed = mix(as_signed(ours[i]), as_signed(other.cell(number)[i]));
                ours[i] = seen > 0 ? static_cast<Weight>(static_cast<std::int64_t>(mixed)) : 0;
            }
            set_experience(number, seen);
        }
    }

private:
    std::size_t classes_ = 0;
    std::size_t width_ = 4;
    std::size_t view_cells_ = 0;
    Buffer<Weight> words_;
};

} // namespace pydr::detail
