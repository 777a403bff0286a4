// Reads an ensemble's sections, and passes over those that only learning needs.
// docs/model-file.md has the layout.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "ensemble_version_1.hpp"
#include "envelope.hpp"
#include "preamble.hpp"
#include "predictor_format.hpp"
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

inline TrainedEnsemble read_trained(std::string_view bytes, LearnerBytes& learner,
                                    const Execution& execution) {
    Reader contents = open_file(bytes, ModelKind::ensemble, execution);
    if (version_of(bytes) == 1) return version_1::read_trained(contents, learner, execution);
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
    TrainedEnsemble state(preamble->features, std::move(options));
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
    sections.read_if_present("VIEW", [&](Reader& reader) {
        FieldReader file{reader};
        transfer_large_views(file, model);
        read_rate(reader, model);
        if (!reader.flag()) return read_votes(reader, model, execution);
        learner.weights = round_weights(reader, model, execution);
        sections.read("LERN",
                      [&](Reader& fields) { learner.fields = fields.bytes(fields.left()); });
        sections.read_if_present("revw",
                                 [&](Reader& sums) { learner.review = sums.bytes(sums.left()); });
    });
    sections.finish();
    model.plan_reading();
    return state;
}

} // namespace pydr::detail
