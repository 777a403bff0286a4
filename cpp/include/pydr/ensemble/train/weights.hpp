// The weights that large views learn: a table for each view, a cell for each set of channels.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "../../kernels/learning.hpp"
#include "../../matrix.hpp"
#include "../predict/votes.hpp"

namespace pydr::detail {

static_assert(logit_per_weight * (1 << weight_shift) == 1);

class Weights {
public:
    Weights() = default;

    Weights(const Views& views, std::size_t classes)
        : classes_(classes), width_(padded_width(classes + 1, 4, 16)), view_cells_(views.cells()) {
        check_table_size(views.count(), views.size, classes);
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
    [[nodiscard]] float gradient_squares(std::size_t number) const {
        return read_unaligned<float>(cell(number) + width_ - 1);
    }
    void set_gradient_squares(std::size_t number, float seen) {
        std::memcpy(cell(number) + width_ - 1, &seen, sizeof seen);
    }

    void clear() { std::fill_n(words_.data(), words_.size(), 0); }

    /// Whether more classes fit the cells' padding, so that `add_classes` can take them.
    [[nodiscard]] bool has_room_for(std::size_t classes) const { return classes < width_; }
    void add_classes(std::size_t classes) { classes_ = classes; }

    /// A copy with room for more classes or views, which start with no weights.
    [[nodiscard]] Weights widened(const Views& views, std::size_t classes) const {
        Weights wider(views, classes);
        for (std::size_t number = 0; number < cells(); ++number) {
            if (gradient_squares(number) == 0) continue;
            std::copy_n(cell(number), classes_, wider.cell(number));
            wider.set_gradient_squares(number, gradient_squares(number));
        }
        return wider;
    }

    void scale_view(std::size_t view, double factor) {
        const std::size_t classes = classes_;
        for (std::size_t number = view * view_cells_; number < (view + 1) * view_cells_; ++number) {
            if (gradient_squares(number) == 0) continue;
            Weight* own = cell(number);
            for (std::size_t i = 0; i < classes; ++i)
                own[i] = static_cast<Weight>(static_cast<std::int64_t>(as_signed(own[i]) * factor));
        }
    }

    void scale(double factor) {
        for (std::size_t view = 0; view * view_cells_ < cells(); ++view) scale_view(view, factor);
    }

    /// Moves `share` of the way to another's weights, of the same views and classes.
    void move_towards(const Weights& other, double share) {
        const auto mix = [share](double ours, double theirs) {
            return ours + (theirs - ours) * share;
        };
        for (std::size_t number = 0; number < cells(); ++number) {
            if (gradient_squares(number) == 0 && other.gradient_squares(number) == 0) continue;
            const auto seen =
                static_cast<float>(mix(gradient_squares(number), other.gradient_squares(number)));
            Weight* ours = cell(number);
            for (std::size_t i = 0; i < classes_; ++i) {
                const double mixed = mix(as_signed(ours[i]), as_signed(other.cell(number)[i]));
                ours[i] = seen > 0 ? static_cast<Weight>(static_cast<std::int64_t>(mixed)) : 0;
            }
            set_gradient_squares(number, seen);
        }
    }

private:
    std::size_t classes_ = 0;
    std::size_t width_ = 4;
    std::size_t view_cells_ = 0;
    Buffer<Weight> words_;
};

} // namespace pydr::detail
