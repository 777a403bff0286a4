// What an ensemble needs to learn more, in a model file. docs/model-file.md has the layout.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>

#include "../ensemble/update/learning_state.hpp"
#include "predictor_format.hpp"

namespace pydr::detail {

inline void write_weights(Writer& writer, const Weights& weights, const Views& views,
                          const Execution& execution) {
    const auto is_used = [&](std::size_t number) { return weights.gradient_squares(number) != 0; };
    std::size_t used = 0;
    for (std::size_t number = 0; number < weights.cells(); ++number)
        used += is_used(number) ? 1 : 0;
    writer.reserve(used * (weights.classes() + 1) * sizeof(Weight) + weights.cells() / 4);
    write_cells(writer, views, execution, is_used, [&](std::size_t number) {
        writer.fixed(weights.gradient_squares(number));
        writer.array(weights.cell(number), weights.classes());
    });
}

/// `round_weights` has checked them.
inline Weights read_weights(std::string_view bytes, const Predictor& model,
                            const Execution& execution) {
    Reader reader(bytes);
    Weights weights(model.views, model.classes());
    read_cells(reader, model.views, execution, [&](std::size_t number) {
        weights.set_gradient_squares(number, reader.fixed<float>());
        reader.array(weights.cell(number), weights.classes());
    });
    return weights;
}

template <class File, class AnyCluster>
void transfer_cluster(File& file, AnyCluster& cluster, const Encoder& encoder) {
    file.number(cluster.rows, 1, Summaries::memory);
    file.items(cluster.spreads, encoder.features.size(), [&](auto& spread) {
        file.number(spread.mean, -Frame::reach, Frame::reach);
        file.number(spread.variance, 0, 8 * Frame::reach * Frame::reach);
        file.number(spread.present, 0, 1);
    });
    std::size_t end = 0;
    for (const Feature& feature : encoder.features) {
        if (feature.reading != Reading::level) continue;
        if constexpr (File::loads) cluster.levels.resize(end + Cluster::levels_kept);
        for (std::size_t k = 0; k < Cluster::levels_kept; ++k)
            file.number(cluster.levels[end++], 0, static_cast<Bin>(feature.levels.count() - 1));
    }
}

template <class File, class AnyLearner>
void transfer_summaries(File& file, AnyLearner& learner, const Predictor& model) {
    const Encoder& encoder = model.encoder;
    file.items(learner.summaries.frames, encoder.features.size(), [&](auto& frame) {
        file.number(frame.centre, -largest_double, largest_double);
        file.number(frame.deviation, 1e-300, 1e300);
        file.flag(frame.is_whole);
    });
    if constexpr (File::loads) learner.summaries.clusters.resize(model.classes());
    for (std::size_t slot = 0; slot < model.classes(); ++slot)
        file.list(learner.summaries.clusters[slot], 0, 16,
                  [&](auto& cluster) { transfer_cluster(file, cluster, encoder); });
    const auto last_column = static_cast<std::uint32_t>(encoder.kinds.size() - 1);
    if (encoder.features.size() <= last_column) {
        file.list(learner.summaries.bags, 0, model.classes(), [&](auto& bag) {
            file.number(bag.rows, 0, 1000);
            file.number(bag.entries_a_row, 0, EntryBag::largest);
            file.list(bag.entries, 0, EntryBag::capacity, [&](auto& entry) {
                file.number(entry.column, 0, last_column);
                file.number(entry.value, -2e30F, 2e30F);
            });
        });
    }
    file.items(learner.ranges, encoder.features.size(), [&](auto& range) {
        transfer_source(file, range.curve, encoder);
        expect(range.curve.form == Source::Form::curve, "a range has no curve");
        file.list(range.recent, 0, 512,
                  [&](auto& number) { file.number(number, -largest_double, largest_double); });
        expect(std::is_sorted(range.recent.begin(), range.recent.end()),
               "a sample is out of order");
        file.flag(range.is_renewed);
    });
}

/// The update terms must be those that `open_update_terms` makes.
template <class File, class AnyLearner>
void transfer_squares(File& file, AnyLearner& learner, const Predictor& model) {
    const Terms& terms = model.updates;
    if (terms.outputs == 0) return;
    const auto& features = model.encoder.features;
    std::size_t effects = 0;
    for (std::size_t i = 0; i < features.size(); ++i) {
        const std::size_t line = i - effects;
        expect(features[i].has_levels()
                   ? effects < terms.effects.size() && terms.effects[effects].feature == i
                   : line < terms.linear.sources.size() &&
                         terms.linear.sources[line].feature == i &&
                         !terms.linear.sources[line].reads_bins(),
               "a feature has no update term");
        effects += features[i].has_levels() ? 1 : 0;
    }
    const auto& lines = terms.linear.sources;
    const std::size_t numbers = features.size() - effects;
    for (std::size_t i = numbers; i < lines.size(); ++i) {
        expect(lines.size() == 2 * numbers && lines[i].feature == lines[i - numbers].feature &&
                   !lines[i].reads_bins(),
               "a hinge has no line");
    }
    expect(terms.outputs > 1 && terms.effects.size() == effects &&
               terms.linear.intercepts.empty() &&
               terms.sparse.empty() == (features.size() >= model.encoder.kinds.size()),
           "it has stray update terms");
    if constexpr (File::loads) learner.effect_squares.resize(effects);
    for (std::size_t i = 0; i < effects; ++i)
        file.numbers(learner.effect_squares[i], terms.effects[i].weights.size() / terms.width(),
                     0.01F, 1e30F);
    file.numbers(learner.linear_squares, terms.linear.sources.size(), 0.01F, 1e30F);
    file.numbers(learner.sparse_squares, terms.sparse.units.size(), 0.01F, 1e30F);
}

/// Without the large views' weights.
template <class File, class AnyLearner>
void transfer_learner(File& file, AnyLearner& learner, const Predictor& model) {
    file.number(learner.step, 0, LearningState::max_step);
    file.number(learner.mean_weight, std::numeric_limits<double>::denorm_min(), largest_double);
    file.items(learner.history, model.classes(), [&](auto& history) {
        file.number(history.log_weight, -1e4, 1e4);
        for (auto* amount : {&history.mass, &history.absence, &history.longest_absence,
                             &history.mixed_mass, &history.surprise})
            file.number(*amount, 0, 1e100);
    });
    file.number(learner.copies, 1, 1e30);
    file.flag(learner.is_stream);
    file.flag(learner.is_settled);
    file.number(learner.searched_rows, 0, std::uint64_t{1} << 60);
    file.number(learner.designed_rows, 0, std::uint64_t{1} << 60);
    for (auto* count : {&learner.designed_classes, &learner.watched_rows, &learner.renewals})
        file.number(*count, 0, ~0U);
    for (auto* amount : {&learner.temperature_evidence, &learner.share_evidence,
                         &learner.pace.recent_loss, &learner.pace.usual_loss})
        file.number(*amount, 0, largest_double);
    bool has_summaries = !learner.summaries.frames.empty();
    file.flag(has_summaries);
    if (has_summaries) {
        transfer_summaries(file, learner, model);
        transfer_squares(file, learner, model);
    } else {
        const auto& features = model.encoder.features;
        expect(model.updates.outputs == 0 && features.size() == model.encoder.kinds.size() &&
                   std::none_of(features.begin(), features.end(),
                                [](const Feature& feature) { return feature.has_levels(); }),
               "it lacks its summaries");
    }
}

} // namespace pydr::detail
