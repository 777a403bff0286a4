// A series model in a file. docs/model-file.md describes the sections.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "../kernels/softmax.hpp"
#include "../series/state.hpp"
#include "envelope.hpp"
#include "preamble.hpp"
#include "sections.hpp"
#include "source_format.hpp"

namespace pydr::detail {

inline void write_sliding_views(Writer& writer, const SeriesViews& views) {
    writer.fixed(views.typical_length);
    for (const InputScale& scale : views.inputs) {
        writer.fixed(scale.centre);
        writer.fixed(scale.deviation);
    }
    writer.fixed(static_cast<std::uint32_t>(views.sliding.size()));
    for (const SlidingView& view : views.sliding) {
        writer.fixed(view.spacing);
        for (const std::uint8_t byte : {view.smoothing, view.order, view.windows, view.flips})
            writer.fixed(byte);
        for (const bool flag : {view.is_elastic, view.is_relative, view.is_paired})
            writer.flag(flag);
        writer.fixed(view.gain);
        writer.fixed(view.inputs);
        writer.fixed(view.offsets);
    }
}

/// Within these limits, no product of a gain and a reading overflows a float.
inline constexpr float largest_gain = 2e12F;
inline constexpr float largest_anchor = 1e24F;

inline void read_sliding_views(Reader& reader, std::size_t inputs, SeriesViews& views) {
    views.typical_length = reader.within<std::uint32_t>(min_series_length, max_series_length);
    views.inputs.resize(reader.backed(inputs, sizeof(InputScale)));
    for (InputScale& scale : views.inputs) {
        scale.centre = reader.within(-2e300, 2e300);
        scale.deviation = reader.at_least(1e-290);
    }
    views.sliding.resize(reader.within<std::uint32_t>(1, max_views));
    for (SlidingView& view : views.sliding) {
        view.spacing = reader.fixed<std::uint32_t>();
        view.smoothing = reader.fixed<std::uint8_t>();
        view.order = reader.within<std::uint8_t>(0, highest_order);
        view.windows = reader.within<std::uint8_t>(1, most_windows);
        view.flips = reader.within<std::uint8_t>(0, view_sets - 1);
        view.is_elastic = reader.flag();
        view.is_relative = reader.flag();
        view.is_paired = reader.flag();
        view.gain = reader.within(0.0F, largest_gain);
        for (auto& input : view.inputs)
            input = reader.within<std::uint16_t>(0, static_cast<std::uint16_t>(inputs - 1));
        for (auto& offset : view.offsets)
            offset = reader.within<std::int16_t>(-largest_signal, largest_signal);
    }
}

inline void write_fixed_views(Writer& writer, const SeriesViews& views) {
    writer.fixed(views.profile_points);
    writer.fixed(static_cast<std::uint32_t>(views.fixed.size()));
    for (const FixedView& view : views.fixed) {
        writer.fixed(view.places);
        writer.fixed(view.anchors);
        writer.fixed(view.gains);
    }
}

inline void read_fixed_views(Reader& reader, SeriesViews& views) {
    views.profile_points = reader.within<std::uint32_t>(2, most_profile_points);
    const auto places = static_cast<std::uint32_t>(views.inputs.size() * views.profile_points);
    views.fixed.resize(reader.within<std::uint32_t>(0, max_views));
    for (FixedView& view : views.fixed) {
        for (auto& place : view.places) place = reader.within<std::uint32_t>(0, places - 1);
        for (float& anchor : view.anchors) anchor = reader.within(-largest_anchor, largest_anchor);
        for (float& gain : view.gains) gain = reader.within(0.0F, largest_gain);
    }
}

inline void write_series_weights(Writer& writer, const SeriesPredictor& model) {
    writer.fixed(model.logit_per_vote);
    writer.array(model.means.data(), model.means.size());
    for (std::size_t output = 0; output < model.outputs(); ++output) {
        writer.fixed(model.biases[output]);
        writer.array(model.weights[output], model.means.size());
    }
}

inline void read_series_weights(Reader& reader, std::size_t outputs, SeriesPredictor& model) {
    const std::size_t features = model.views.features();
    const auto read_row = [&](std::int16_t* row, int least, int most) {
        reader.array(row, features);
        std::int16_t lowest = 0;
        std::int16_t highest = 0;
        for (std::size_t f = 0; f < features; ++f) {
            lowest = std::min(lowest, row[f]);
            highest = std::max(highest, row[f]);
        }
        expect(least <= lowest && highest <= most, "a number is out of range");
    };
    model.logit_per_vote = reader.within(1e-13, 1e13);
    model.means.resize(features);
    read_row(model.means.data(), 0, largest_feature);
    model.weights = FeatureRows(reader.backed(outputs, features * sizeof(std::int16_t)), features);
    constexpr std::int64_t largest_bias = std::int64_t{1} << 62;
    for (std::size_t output = 0; output < outputs; ++output) {
        model.biases.push_back(reader.within(-largest_bias, largest_bias));
        read_row(model.weights[output], -largest_weight, largest_weight);
    }
}

inline std::string write_series(const SeriesState& state, const Execution& execution) {
    Writer writer = begin_file(ModelKind::series);
    writer.reserve(state.bytes());
    write_section(writer, "HEAD",
                  [&] { write_preamble(writer, state.channels, state.description, state.roster); });
    write_source(writer, state.description);
    write_section(writer, "OPTS", [&] {
        writer.fixed(static_cast<std::uint32_t>(state.options.views));
        writer.fixed(state.options.seed);
        write_class_weights(writer, state.options.class_weights);
    });
    if (state.total_rows > 0) {
        write_section(writer, "SLID", [&] { write_sliding_views(writer, state.predictor.views); });
        write_section(writer, "FIXD", [&] { write_fixed_views(writer, state.predictor.views); });
        write_section(writer, "WGTS", [&] { write_series_weights(writer, state.predictor); });
    }
    return end_file(std::move(writer), execution);
}

inline SeriesState read_series(std::string_view bytes, const Execution& execution) {
    Sections sections(open_file(bytes, ModelKind::series, execution));
    SeriesState state(1, {});
    sections.read("HEAD", [&](Reader& reader) {
        Preamble preamble(reader, max_series_classes);
        state.channels = preamble.features;
        state.description = std::move(preamble.description);
        state.roster = std::move(preamble.roster);
        state.total_rows = preamble.total_rows;
    });
    read_source(sections, state.description, state.channels);
    sections.read("OPTS", [&](Reader& reader) {
        state.options.views = reader.within<std::uint32_t>(0, max_views);
        state.options.seed = reader.fixed<std::uint64_t>();
        state.options.class_weights = read_class_weights(reader);
    });
    if (state.total_rows > 0) {
        SeriesPredictor& model = state.predictor;
        sections.read("SLID", [&](Reader& reader) {
            read_sliding_views(reader, state.channels, model.views);
        });
        sections.read("FIXD", [&](Reader& reader) { read_fixed_views(reader, model.views); });
        sections.read("WGTS", [&](Reader& reader) {
            read_series_weights(reader, outputs_for(state.roster.size()), model);
        });
    }
    sections.finish();
    return state;
}

} // namespace pydr::detail
