// Reads an ensemble of format version 1 into today's model, which then predicts just as it did.
// That layout is released, so this reader must never change what it accepts.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include "../ensemble/predict/trained.hpp"
#include "preamble.hpp"
#include "predictor_format.hpp"
#include "source_version_1.hpp"

namespace pydr::detail::version_1 {

inline constexpr std::size_t learner_field_bytes = 28;

inline Value read_value(Reader& reader, Value limit) {
    const Value value = reader.within(-limit, limit);
    expect((value & channel_bits) == 0, "a value is not rounded");
    return value;
}

/// A scale that followed its stream stays where it had got to.
inline Source read_source(Reader& reader, std::size_t features) {
    constexpr Value limit = 8 * value_unit;
    Source source;
    source.feature = reader.within<std::uint32_t>(0, features - 1);
    const bool is_raw = reader.within<std::uint8_t>(0, 2) == 1;
    source.centre = reader.at_least(std::numeric_limits<double>::lowest());
    source.unit = reader.at_least(std::numeric_limits<double>::min());
    const Value median = read_value(reader, is_raw ? std::numeric_limits<Value>::max() : limit);
    source.missing = is_raw ? lowest_missing_raw : lowest_missing;
    if (is_raw) {
        source.form = Source::Form::raw;
        source.typical = median;
        source.spread = 0;
        return source;
    }
    source.pieces = 8;
    source.lowest = reader.within(-limit, limit);
    float least = -0x1p120F;
    for (float& knot : source.knots) least = knot = reader.within(least, 0x1p120F);
    for (std::size_t i = 0; i < source.pieces; ++i) {
        source.slopes[i] = reader.at_least(0.0F);
        expect((double{source.knots[i + 1]} - source.knots[i]) * source.slopes[i] <= limit,
               "a scale is too steep");
    }
    return source;
}

inline void read_views(Reader& reader, std::size_t features, Predictor& model) {
    std::vector<Source> sources(reader.backed(reader.within<std::uint32_t>(1, 2 * features), 25));
    for (Source& source : sources) source = read_source(reader, features);
    const std::size_t count = reader.within<std::uint32_t>(1, max_views);
    model.views.size = reader.within<std::uint32_t>(2, max_view_size);
    model.views.channels.resize(reader.backed(count * model.views.size, 9));
    for (Channel& channel : model.views.channels) {
        channel.source = reader.within<std::uint32_t>(0, sources.size() - 1);
        channel.flip = reader.flag() ? ~channel_bits : 0;
        channel.offset = read_value(
            reader, sources[channel.source].form == Source::Form::raw ? 0 : 16 * value_unit);
    }
    model.sources = model.views.keep_used(sources);
    model.views_vote = true;
}

inline TrainedEnsemble read_trained(Reader& reader, LearnerBytes& learner,
                                    const Execution& execution) {
    Preamble preamble(reader, max_ensemble_classes);
    expect(preamble.total_rows > 0, "it has no rows");
    expect(preamble.features <= max_features, "its features are out of range");
    EnsembleOptions options;
    options.views = reader.within<std::uint32_t>(0, max_views);
    options.view_size = reader.within<std::uint32_t>(0, max_view_size);
    expect(options.view_size != 1, "its view size is 1");
    options.seed = reader.fixed<std::uint64_t>();
    options.class_weights = read_class_weights(reader);
    TrainedEnsemble state(preamble.features, std::move(options));
    state.description = std::move(preamble.description);
    move_column_notes(state.description, preamble.features);
    state.roster = std::move(preamble.roster);
    state.total_rows = preamble.total_rows;

    Predictor& model = state.predictor;
    read_views(reader, state.features(), model);
    for (double& influence : state.influence) influence = reader.within(0.0, 1e100);
    model.encoder.kinds.resize(state.features());
    for (std::uint32_t column = 0; column < state.features(); ++column)
        model.encoder.features.push_back({column});
    model.slots.resize(state.roster.size());
    std::iota(model.slots.begin(), model.slots.end(), 0);
    model.biases.resize(model.classes());
    model.inverse_temperature = reader.within(1.0 / 64, 64.0);
    read_rate(reader, model);
    if (reader.flag()) {
        learner.fields = reader.bytes(learner_field_bytes);
        learner.weights = round_weights(reader, model, execution);
    } else {
        read_votes(reader, model, execution);
    }
    reader.finish();
    model.plan_reading();
    return state;
}

} // namespace pydr::detail::version_1
