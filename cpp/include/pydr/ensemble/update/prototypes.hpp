// A stream of many classes gets a start for each from its summary alone, since views need many rows
// of a class.
#pragma once

#include <cstddef>
#include <vector>

#include "../predict/terms.hpp"
#include "summaries.hpp"

namespace pydr::detail {

/// The lines that are right for normal classes whose numbers are independent, with one variance
/// each.
inline Terms prototype_terms(const Encoder& encoder, const Summaries& summaries) {
    Terms terms;
    terms.outputs = summaries.clusters.size();
    LinearTerm& linear = terms.linear;
    linear.intercepts.resize(terms.width());
    std::vector<double> means(terms.outputs);
    for (std::size_t i = 0; i < summaries.frames.size(); ++i) {
        if (encoder.features[i].has_levels()) continue;
        double squares = 10;
        double all_rows = 10;
        for (std::size_t slot = 0; slot < terms.outputs; ++slot) {
            double rows = 1e-9;
            double sum = 0;
            for (const Cluster& cluster : summaries.clusters[slot]) {
                const auto [mean, variance, present] = cluster.spreads[i];
                const double weight = double{cluster.rows} * present;
                rows += weight;
                sum += weight * mean;
                squares += weight * (variance + double{mean} * mean);
            }
            squares -= sum * sum / rows;
            all_rows += rows;
            means[slot] = std::clamp(sum / rows, -Frame::straight_reach, Frame::straight_reach);
        }
        const double variance = std::max(squares / all_rows, 0.02);
        linear.sources.push_back(summaries.frames[i].source(i));
        linear.weights.resize(linear.sources.size() * terms.width());
        for (std::size_t slot = 0; slot < terms.outputs; ++slot) {
            linear.weights[(linear.sources.size() - 1) * terms.width() + slot] =
                static_cast<float>(means[slot] / variance);
            linear.intercepts[slot] -= static_cast<float>(means[slot] * means[slot] / variance / 2);
        }
    }
    return terms;
}

} // namespace pydr::detail
