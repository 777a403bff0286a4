// Chooses how a column becomes values, so that its scale, skew and outliers do not matter.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <vector>

#include "../kernels/view_jobs.hpp"

namespace pydr::detail {

/// Sets the centre and the unit for numbers that mostly lie between `low` and `high`.
inline void frame(Source& source, double low, double high) {
    // Floats are finest near 0, so a column that reaches it stays where it is.
    source.centre = std::clamp(0.0, low, high);
    const double reach = std::max(high - source.centre, source.centre - low);
    source.unit = std::ldexp(1.0, reach > 0 ? std::clamp(-std::ilogb(reach), -1000, 1000) : 0);
}

/// Each distinct number of a column with the deviations that it should become: a blend of its
/// z-score, which keeps distances, and its rank, which spreads a crowd.
class Curve {
public:
    /// `sorted` is finite and not empty.
    Curve(const std::vector<double>& sorted, Source& source) {
        const std::size_t trimmed = (sorted.size() + 60) / 100;
        const bool varies = sorted[trimmed] < sorted[sorted.size() - 1 - trimmed];
        const double low = sorted[varies ? trimmed : 0];
        const double high = sorted[sorted.size() - 1 - (varies ? trimmed : 0)];
        frame(source, low, high);
        const auto framed = [&](double number) {
            return std::clamp((number - source.centre) * source.unit, -1e30, 1e30);
        };

        const auto count = static_cast<double>(sorted.size());
        double mean = 0;
        double squares = 0;
        for (const double number : sorted) {
            const double within = framed(std::clamp(number, low, high));
            mean += within / count;
            squares += within * within / count;
        }
        const double deviation = std::sqrt(std::max(squares - mean * mean, 1e-12));

        for (std::size_t first = 0, end = 0; first < sorted.size(); first = end) {
            const auto x = static_cast<float>(framed(sorted[first]));
            // Numbers closer than this would need a slope past a float's range.
            while (end < sorted.size() && static_cast<float>(framed(sorted[end])) - x < 1e-28F)
                ++end;
            const double rank = static_cast<double>(first + end) / 2 / count - 0.5;
            const double score = std::clamp((x - mean) / deviation, -4.0, 4.0);
            points_.push_back({x, 0.7 * score + 0.3 * rank * std::sqrt(12.0)});
        }
    }

    /// Follows the curve with a few straight pieces, each new knot going where they miss it most.
    void approximate(Source& source) const {
        std::vector<std::size_t> knots = {0, points_.size() - 1};
        while (knots.size() <= Source::pieces) {
            std::size_t worst = knots.back();
            double worst_miss = 0;
            for (std::size_t piece = 0; piece + 1 < knots.size(); ++piece) {
                const Point start = points_[knots[piece]];
                const double rise = slope(start, points_[knots[piece + 1]]);
                for (std::size_t i = knots[piece] + 1; i < knots[piece + 1]; ++i) {
                    const double miss =
                        std::abs(points_[i].y - start.y - (points_[i].x - start.x) * rise);
                    if (miss > worst_miss) {
                        worst = i;
                        worst_miss = miss;
                    }
                }
            }
            knots.insert(std::lower_bound(knots.begin(), knots.end(), worst), worst);
        }
        source.lowest = static_cast<Value>(points_.front().y * value_unit);
        for (std::size_t i = 0; i <= Source::pieces; ++i) source.knots[i] = points_[knots[i]].x;
        for (std::size_t i = 0; i < Source::pieces; ++i) {
            source.slopes[i] =
                static_cast<float>(slope(points_[knots[i]], points_[knots[i + 1]]) * value_unit);
        }
    }

private:
    struct Point {
        float x;
        double y;
    };

    static double slope(Point start, Point end) {
        return end.x > start.x ? (end.y - start.y) / (double{end.x} - start.x) : 0;
    }

    std::vector<Point> points_;
};

/// For a column whose spread is not known yet: a z-score with flattened tails, for `follow` to set.
inline void await_spread(Source& source, double centre) {
    constexpr float scores[] = {-16, -6, -3, -1.5, 0, 1.5, 3, 6, 16};
    constexpr float slopes[] = {0.04F, 0.2F, 0.7F, 1, 1, 0.7F, 0.2F, 0.04F};
    source.follows = true;
    source.centre = centre;
    source.unit = 0x1p1000;
    std::copy(std::begin(scores), std::end(scores), source.knots);
    for (std::size_t i = 0; i < Source::pieces; ++i) source.slopes[i] = slopes[i] * value_unit;
    source.lowest = static_cast<Value>(-3.55 * value_unit);
}

/// Takes one more number into a source's mean and deviation, where it has `share` of the weight.
inline void follow(Source& source, double number, double share) {
    const double deviation = 1 / source.unit;
    // Once a spread is known, one wild number must not flatten all the others.
    const bool settled = share < 0.05 && source.unit < 0x1p900;
    const double reach = settled ? 8 * deviation : 0x1p1000;
    if (!std::isfinite(number - source.centre)) return;
    const double gap = std::clamp(number - source.centre, -reach, reach);
    source.centre += gap * share;
    const double grown = std::sqrt(1 - share) * std::hypot(deviation, gap * std::sqrt(share));
    source.unit = 1 / std::clamp(grown, 0x1p-1000, 0x1p1000);
}

} // namespace pydr::detail
