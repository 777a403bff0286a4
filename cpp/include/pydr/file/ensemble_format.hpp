// An ensemble in a model file. docs/model-file.md has the layout.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "../ensemble/state.hpp"
#include "envelope.hpp"
#include "preamble.hpp"
#include "views_format.hpp"

namespace pydr::detail {

inline void write_options(Writer& writer, const EnsembleOptions& options) {
    writer.fixed(static_cast<std::uint32_t>(options.views));
    writer.fixed(static_cast<std::uint32_t>(options.view_size));
    writer.fixed(options.seed);
    write_class_weights(writer, options.class_weights);
}

inline EnsembleOptions read_options(Reader& reader) {
    EnsembleOptions options;
    options.views = reader.within<std::uint32_t>(0, max_views);
    options.view_size = reader.within<std::uint32_t>(0, max_view_size);
    expect(options.view_size != 1, "its view size is 1");
    options.seed = reader.fixed<std::uint64_t>();
    options.class_weights = read_class_weights(reader);
    return options;
}

/// For each view, a bit for each cell that `is_used`, and then what `write_cell` makes of those.
template <class IsUsed, class WriteCell>
void write_cells(Writer& writer, const Views& views, const Execution& execution,
                 const IsUsed& is_used, const WriteCell& write_cell) {
    for (std::size_t first = 0; first < views.count() * views.cells(); first += views.cells()) {
        poll(execution);
        std::vector<std::uint8_t> used(divide_up(views.cells(), 8));
        for (std::size_t cell = 0; cell < views.cells(); ++cell)
            used[cell / 8] |= (is_used(first + cell) ? 1 : 0) << (cell % 8);
        writer.array(used.data(), used.size());
        for (std::size_t cell = 0; cell < views.cells(); ++cell) {
            if ((used[cell / 8] >> (cell % 8) & 1) != 0) write_cell(first + cell);
        }
    }
}

template <class ReadCell>
void read_cells(Reader& reader, const Views& views, const Execution& execution,
                const ReadCell& read_cell) {
    for (std::size_t first = 0; first < views.count() * views.cells(); first += views.cells()) {
        poll(execution);
        const std::string_view used = reader.bytes(divide_up(views.cells(), 8));
        expect((used[0] & 1) == 0, "the empty set has weights");
        for (std::size_t cell = 0; cell < views.cells(); ++cell) {
            if ((used[cell / 8] >> (cell % 8) & 1) != 0) read_cell(first + cell);
        }
    }
}

inline void write_weights(Writer& writer, const EnsembleState& state, const Execution& execution) {
    const Weights& weights = state.weights;
    writer.fixed(state.schedule.step);
    writer.fixed(static_cast<std::uint32_t>(state.schedule.epochs));
    writer.fixed(state.mean_weight);
    writer.fixed(state.sharpness.evidence);
    const auto is_used = [&](std::size_t number) { return weights.experience(number) != 0; };
    std::size_t used = 0;
    for (std::size_t number = 0; number < weights.cells(); ++number)
        used += is_used(number) ? 1 : 0;
    writer.reserve(used * (weights.classes() + 1) * sizeof(Weight) + weights.cells() / 4);
    write_cells(writer, state.views, execution, is_used, [&](std::size_t number) {
        writer.fixed(weights.experience(number));
        writer.array(weights.cell(number), weights.classes());
    });
}

inline void read_weights(Reader& reader, EnsembleState& state, const Execution& execution) {
    state.schedule.step = reader.within(0.0, 100.0);
    state.schedule.epochs = reader.within<std::uint32_t>(1, 1000);
    state.mean_weight = reader.at_least(std::numeric_limits<double>::denorm_min());
    state.sharpness.evidence = reader.at_least(0.0);
    Weights& weights = state.weights = Weights(state.views, state.roster.size());
    read_cells(reader, state.views, execution, [&](std::size_t number) {
        weights.set_experience(number, reader.at_least(std::numeric_limits<float>::denorm_min()));
        reader.array(weights.cell(number), weights.classes());
        state.votes.round_cell(weights, number);
    });
}

inline std::string write_ensemble(const EnsembleState& state, bool predict_only,
                                  const Execution& execution) {
    if (!state.has_views())
        fail("The model holds no rows. Call fit or partial_fit before saving it.");
    Writer writer = begin_file(ModelKind::ensemble);
    write_preamble(writer, state.features(), state.description, state.roster);
    write_options(writer, state.options);
    write_views(writer, state.views);
    writer.array(state.influence.data(), state.influence.size());
    writer.fixed(state.sharpness.value);
    writer.fixed(state.votes.rate);
    const bool learns = !predict_only && !state.weights.empty();
    writer.fixed<std::uint8_t>(learns ? 1 : 0);
    if (learns) {
        write_weights(writer, state, execution);
    } else {
        const Votes& votes = state.votes;
        write_cells(
            writer, state.views, execution,
            [&](std::size_t number) { return !votes.is_blank(number); },
            [&](std::size_t number) { writer.array(votes.cell(number), votes.classes()); });
    }
    return end_file(std::move(writer), execution);
}

inline EnsembleState read_ensemble(std::string_view bytes, const Execution& execution) {
    Reader reader = open_file(bytes, ModelKind::ensemble, execution);
    Preamble preamble(reader, max_ensemble_classes);
    expect(preamble.total_rows > 0, "it has no rows");
    EnsembleState state(preamble.features, read_options(reader));
    state.description = std::move(preamble.description);
    state.roster = std::move(preamble.roster);
    state.total_rows = preamble.total_rows;
    state.views = read_views(reader, state.features());
    for (double& influence : state.influence) influence = reader.within(0.0, 1e100);
    state.sharpness.value = reader.within(min_sharpness, max_sharpness);

    const std::size_t cells = state.views.count() * state.views.cells();
    reader.backed(cells / 8, 1);
    expect(cells * state.roster.size() <= max_ensemble_weights, "it has too many weights");
    Votes& votes = state.votes = Votes(state.views, state.roster.size());
    votes.rate = reader.within<std::uint32_t>(1, Votes::max_rate);
    if (reader.flag()) {
        read_weights(reader, state, execution);
    } else {
        read_cells(reader, state.views, execution, [&](std::size_t number) {
            SmallWeight* cell = votes.cell(number);
            reader.array(cell, votes.classes());
            expect(*std::max_element(cell, cell + votes.classes()) <= max_small_weight,
                   "a vote is too large");
        });
    }
    reader.finish();
    return state;
}

} // namespace pydr::detail
