// Makes summaries for a model that was saved without any, from what its weights say of random rows.
#pragma once

#include <algorithm>
#include <cassert>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <vector>

#include "../predict/scorer.hpp"
#include "../study/scaling.hpp"
#include "state.hpp"

namespace pydr::detail {

/// The number that a rising source gives this value, or the nearest that it can.
inline double number_at(const Source& source, double value) {
    double low = source.knots[0];
    double high = source.knots[source.pieces];
    for (int halving = 0; halving < 40; ++halving) {
        const double middle = low / 2 + high / 2;
        (value_of(source, source.centre + middle / source.unit) < value ? low : high) = middle;
    }
    return std::clamp(source.centre + high / source.unit, -1e300, 1e300);
}

/// Its features are all numbers. `fresh` has some real rows, for those that no curve describes.
inline void recollect(EnsembleState& state, const Table& fresh, RowSpan rows, Random& random) {
    const Predictor& model = state.predictor;
    const std::size_t features = model.encoder.features.size();
    assert(features > 0);
    FeatureBlock real(model.encoder, rows.count);
    real.read(fresh, rows, ReadPlan::all(model.encoder, ReadPlan::number));
    std::vector<const Source*> curves(features);
    for (const Source& source : model.sources) {
        if (source.form == Source::Form::curve) curves[source.feature] = &source;
    }
    constexpr std::size_t quantiles = 64;
    std::vector<std::vector<double>> numbers(features);
    std::vector<WatchedRange> ranges(features);
    Summaries summaries;
    summaries.clusters.resize(model.classes());
    for (std::uint32_t i = 0; i < features; ++i) {
        for (std::size_t k = 0; k < quantiles; ++k) {
            const double number = curves[i] != nullptr
                                      ? number_at(*curves[i], random.bell() * value_unit)
                                      : real.numbers(i)[k % rows.count];
            numbers[i].push_back(std::isfinite(number) ? number : 0);
        }
        std::sort(numbers[i].begin(), numbers[i].end());
        const Bulk bulk(numbers[i]);
        summaries.frames.emplace_back(bulk.straight());
        ranges[i].curve =
            curves[i] != nullptr ? *curves[i] : Curve(numbers[i], bulk).approximated();
        ranges[i].curve.feature = i;
    }

    const std::size_t count = std::clamp<std::size_t>(
        (std::size_t{1} << 20) / features, 64, std::min<std::size_t>(300 * model.classes(), 8192));
    std::vector<double> cells(count * features);
    for (std::size_t i = 0; i < cells.size(); ++i)
        cells[i] = numbers[i % features][random.below(quantiles)];
    const Table table(cells, features);
    std::vector<std::size_t> classes(count);
    constexpr std::size_t block = 256;
    Scorer scorer(model, block);
    FeatureBlock drawn(model.encoder, block);
    for (std::size_t first = 0; first < count; first += block) {
        const RowSpan part = RowSpan{0, count}.part(first, block);
        scorer.score(table, part);
        scorer.write_classes(classes.data());
        drawn.read(table, part, ReadPlan::all(model.encoder, ReadPlan::number));
        for (std::size_t row = 0; row < part.count; ++row)
            summaries.add(model.encoder, drawn, row, model.slots[classes[row]], random);
    }
    state.learner->ranges = std::move(ranges);
    state.learner->summaries = std::move(summaries);
}

} // namespace pydr::detail
