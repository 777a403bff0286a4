// An ensemble's sections in a model file. docs/model-file.md has the layout.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "../ensemble/state.hpp"
#include "ensemble_version_1.hpp"
#include "envelope.hpp"
#include "learner_format.hpp"
#include "preamble.hpp"
#include "sections.hpp"
#include "source_format.hpp"

namespace pydr::detail {

template <class File, class AnyOptions>
void transfer_options(File& file, AnyOptions& options, std::size_t columns) {
    file.count(options.views, 0, max_views);
    file.count(options.view_size, 0, max_view_size);
    expect(options.view_size != 1, "its view size is 1");
    file.number(options.seed, 0, ~std::uint64_t{0});
    if constexpr (File::loads) {
        options.class_weights = read_class_weights(file.reader);
    } else {
        write_class_weights(file.writer, options.class_weights);
    }
    file.list(options.categorical, 0, ~0U,
              [&](auto& column) { file.count(column, 0, columns - 1); });
}

inline std::string write_ensemble(const EnsembleState& state, bool predict_only,
                                  const Execution& execution) {
    if (!state.is_fitted())
        fail("The model holds no rows. Call fit or partial_fit before saving it.");
    const Predictor& model = state.predictor;
    Writer writer = begin_file(ModelKind::ensemble);
    FieldWriter file{writer};
    write_section(writer, "HEAD", [&] {
        write_preamble(writer, state.features(), state.description, state.roster);
    });
    write_source(writer, state.description);
    write_section(writer, "OPTS", [&] { transfer_options(file, state.options, state.features()); });
    write_section(writer, "COLS", [&] { transfer_encoder(file, model.encoder, state.features()); });
    write_section(writer, "TERM", [&] { transfer_logits(file, model, model.classes()); });
    write_section(writer, "INFL", [&] {
        // Most columns of a sparse table have none.
        for (std::uint32_t column = 0; column < state.features(); ++column) {
            if (state.influence[column] == 0) continue;
            writer.fixed(column);
            writer.fixed(state.influence[column]);
        }
    });
    const bool learns = !predict_only && state.learner;
    if (learns || model.views_vote) {
        write_section(writer, "VIEW", [&] {
            transfer_large_views(file, model);
            writer.fixed(model.votes.rate);
            file.flag(learns);
            if (!learns) return write_votes(writer, model, execution);
            transfer_learner(file, *state.learner, model);
            write_weights(writer, state.learner->weights, model.views, execution);
        });
    }
    return end_file(std::move(writer), execution);
}

inline void read_large_views(Reader& reader, EnsembleState& state, const Execution& execution) {
    Predictor& model = state.predictor;
    FieldReader file{reader};
    transfer_large_views(file, model);
    read_rate(reader, model);
    if (!reader.flag()) return read_votes(reader, model, execution);
    transfer_learner(file, state.learner.emplace(), model);
    state.learner->weights = read_weights(reader, model, execution);
}

inline EnsembleState read_ensemble(std::string_view bytes, const Execution& execution) {
    Reader contents = open_file(bytes, ModelKind::ensemble, execution);
    if (version_of(bytes) == 1) return version_1::read_ensemble(contents, execution);
    Sections sections(contents);
    const auto read = [&](std::string_view tag, const auto& transfer) {
        sections.read(tag, [&](Reader& reader) {
            FieldReader file{reader};
            transfer(file);
        });
    };
    std::optional<Preamble> preamble;
    sections.read("HEAD", [&](Reader& reader) { preamble.emplace(reader, max_ensemble_classes); });
    expect(preamble->total_rows > 0, "it has no rows");
    read_source(sections, preamble->description, preamble->features);
    EnsembleOptions options;
    read("OPTS", [&](FieldReader& file) { transfer_options(file, options, preamble->features); });
    EnsembleState state(preamble->features, std::move(options));
    state.description = std::move(preamble->description);
    state.roster = std::move(preamble->roster);
    state.total_rows = preamble->total_rows;

    Predictor& model = state.predictor;
    read("COLS",
         [&](FieldReader& file) { transfer_encoder(file, model.encoder, state.features()); });
    read("TERM", [&](FieldReader& file) { transfer_logits(file, model, state.roster.size()); });
    sections.read("INFL", [&](Reader& reader) {
        while (reader.left() > 0) {
            const auto column = reader.within<std::uint32_t>(0, state.features() - 1);
            state.influence[column] = reader.within(0.0, 1e200);
        }
    });
    sections.read_if_present("VIEW",
                             [&](Reader& reader) { read_large_views(reader, state, execution); });
    sections.finish();
    model.plan_reading();
    return state;
}

} // namespace pydr::detail
