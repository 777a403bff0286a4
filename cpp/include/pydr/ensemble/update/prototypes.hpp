// A stream of many classes gets a start for each from its summary alone, since views need many rows
// of a class.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "../train/batch.hpp"
#include "batch_update.hpp"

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

/// Whether they come from a fit. Only prototypes have intercepts.
inline bool has_fitted_terms(const Predictor& model) {
    return model.fitted.outputs > 0 && model.fitted.linear.intercepts.empty();
}

/// The batch is summarised first, so that its own classes have their prototypes.
inline void follow_prototypes(BatchUpdate& update) {
    Predictor& model = update.model;
    if (!update.learner.is_stream || model.classes() < settings::classes_for_prototypes ||
        has_fitted_terms(model))
        return;
    FeatureBlock block(model.encoder, Batch::max_rows);
    for (std::size_t first = 0; first < update.rows.count; first += Batch::max_rows) {
        const RowSpan rows = update.rows.part(first, Batch::max_rows);
        block.read(update.batch.table, rows, model.plan);
        update.summarise(block, rows);
    }
    std::fill(update.summarised.begin(), update.summarised.end(), Summaries::rows_worth_adding);
    Terms terms = prototype_terms(model.encoder, update.learner.summaries);
    if (!terms.linear.sources.empty()) model.fitted = std::move(terms);
}

} // namespace pydr::detail
