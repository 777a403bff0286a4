// Chooses how a column becomes values, so that its scale, skew and outliers do not matter.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <vector>

#include "../../kernels/encoding.hpp"

namespace pydr::detail {

/// Sets the centre and the unit for numbers that mostly lie between `low` and `high`.
inline void frame(Source& source, double low, double high) {
    // Floats are finest near 0, so a column that reaches it stays where it is.
    source.centre = std::clamp(0.0, low, high);
    const double reach = std::max(high - source.centre, source.centre - low);
    source.unit = std::ldexp(1.0, reach > 0 ? std::clamp(-std::ilogb(reach), -1000, 1000) : 0);
}

inline Value value_of(const Source& source, double number, Bin bin = 0) {
    // The job's only feature stands in for whichever the source reads.
    const double numbers[group_rows] = {number};
    const Bin bins[group_rows] = {bin};
    Value values[group_rows];
    encoding_kernels().write_values({&source, 1, numbers, bins, 0, 1, group_rows}, values);
    return values[0];
}

/// The z-score, held within `reach` deviations. `framed` has a centre and a unit, and the mean and
/// the deviation are in that frame.
inline Source z_score_source(Source framed, double mean, double deviation, double reach) {
    framed.pieces = 1;
    framed.knots[0] = static_cast<float>(mean - reach * deviation);
    framed.knots[1] = static_cast<float>(mean + reach * deviation);
    framed.slopes[0] = static_cast<float>(value_unit / deviation);
    framed.lowest = static_cast<Value>(-reach * value_unit);
    return framed;
}

/// The mean and the deviation of a column's bulk, in a frame that suits it.
struct Bulk {
    /// `sorted` is finite and not empty. Numbers far from all the usual ones, such as fill values,
    /// play no part however many rows have them.
    explicit Bulk(const std::vector<double>& sorted) {
        std::vector<double> distinct;
        std::unique_copy(sorted.begin(), sorted.end(), std::back_inserter(distinct));
        const double lower = distinct[distinct.size() / 4];
        const double upper = distinct[distinct.size() - 1 - distinct.size() / 4];
        const double fence = distinct.size() < 4 ? HUGE_VAL : 50 * (upper - lower);
        const auto first = std::lower_bound(sorted.begin(), sorted.end(), lower - fence);
        const auto end = std::upper_bound(first, sorted.end(), upper + fence);
        const std::ptrdiff_t trimmed = (end - first + 60) / 100;
        const bool varies = first[trimmed] < end[-1 - trimmed];
        const double low = first[varies ? trimmed : 0];
        const double high = end[-1 - (varies ? trimmed : 0)];
        frame(framed, low, high);
        double squares = 0;
        for (auto number = first; number != end; ++number) {
            const double within = in_frame(std::clamp(*number, low, high));
            mean += within;
            squares += within * within;
        }
        const auto count = static_cast<double>(end - first);
        mean /= count;
        deviation = std::sqrt(std::max(squares / count - mean * mean, 1e-12));
    }

    [[nodiscard]] double in_frame(double number) const {
        return std::clamp((number - framed.centre) * framed.unit, -1e30, 1e30);
    }

    [[nodiscard]] Source straight(double reach = 4) const {
        return z_score_source(framed, mean, deviation, reach);
    }

    /// A source with its centre and its unit alone.
    Source framed;
    double mean = 0;
    double deviation = 1;
};

/// Each distinct number of a column with the deviations that it should become: a blend of its
/// z-score, which keeps distances, and its rank, which spreads a crowd.
class Curve {
public:
    Curve(const std::vector<double>& sorted, const Bulk& bulk) : framed_(bulk.framed) {
        const auto framed = [&](double number) { return bulk.in_frame(number); };
        const auto count = static_cast<double>(sorted.size());
        // A curve through this many points is as good as one through all.
        const std::size_t gap = sorted.size() / 512;
        for (std::size_t first = 0, end = 0; first < sorted.size(); first = end) {
            const auto x = static_cast<float>(framed(sorted[first]));
            // Numbers closer than this would need a slope past a float's range.
            while (end < sorted.size() && static_cast<float>(framed(sorted[end])) - x < 1e-28F)
                ++end;
            const bool is_in_middle = first > 8 * gap && end + 8 * gap < sorted.size();
            if (is_in_middle && gap > 1 && first / gap == end / gap) continue;
            const double rank = static_cast<double>(first + end) / 2 / count - 0.5;
            const double score = std::clamp((x - bulk.mean) / bulk.deviation, -4.0, 4.0);
            points_.push_back({x, share_of_score * score + share_of_rank * rank * std::sqrt(12.0)});
        }
    }

    /// Follows the curve with a few straight pieces, each new knot going where they miss it most.
    [[nodiscard]] Source approximated() const {
        Source source = framed_;
        std::vector<std::size_t> knots = {0, points_.size() - 1};
        while (knots.size() <= Source::max_pieces) {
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
        source.pieces = Source::max_pieces;
        source.lowest = static_cast<Value>(points_.front().y * value_unit);
        for (std::size_t i = 0; i <= Source::max_pieces; ++i) source.knots[i] = points_[knots[i]].x;
        for (std::size_t i = 0; i < Source::max_pieces; ++i) {
            source.slopes[i] =
                static_cast<float>(slope(points_[knots[i]], points_[knots[i + 1]]) * value_unit);
        }
        return source;
    }

private:
    static constexpr double share_of_score = 0.7;
    static constexpr double share_of_rank = 0.3;

    struct Point {
        float x;
        double y;
    };

    static double slope(Point start, Point end) {
        return end.x > start.x ? (end.y - start.y) / (double{end.x} - start.x) : 0;
    }

    Source framed_;
    std::vector<Point> points_;
};

/// Whether sixteenths of the numbers, if they differ, get values at least `least_gap` apart. Up to
/// `most_crowded` pairs may not.
inline bool resolves(const Source& curve, const std::vector<double>& sorted, Value least_gap,
                     std::size_t most_crowded) {
    std::size_t differing = 0;
    std::size_t crowded = 0;
    for (std::size_t i = 1; i < 15; ++i) {
        const double low = sorted[sorted.size() * i / 16];
        const double high = sorted[sorted.size() * (i + 1) / 16];
        differing += low < high ? 1 : 0;
        crowded += low < high && value_of(curve, high) - value_of(curve, low) < least_gap ? 1 : 0;
    }
    return crowded == 0 || (crowded <= most_crowded && crowded < differing);
}

} // namespace pydr::detail
