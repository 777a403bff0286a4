// An ensemble's sections in a model file. docs/model-file.md has the layout.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "../ensemble/update/state.hpp"
#include "learner_format.hpp"
#include "learner_version_1.hpp"
#include "review_format.hpp"
#include "trained_format.hpp"

namespace pydr::detail {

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
            write_weights(writer, state.learner->weights, model.views, execution);
        });
    }
    if (learns) {
        write_section(writer, "LERN", [&] { transfer_learner(file, *state.learner, model); });
        write_section(writer, "revw", [&] { transfer_review(file, *state.learner, model); });
    }
    return end_file(std::move(writer), execution);
}

inline EnsembleState read_ensemble(std::string_view bytes, const Execution& execution) {
    LearnerBytes learner;
    EnsembleState state(read_trained(bytes, learner, execution));
    if (learner.weights.empty()) return state;
    Reader reader(learner.fields);
    if (version_of(bytes) == 1) {
        state.learner = version_1::read_learner(reader, state);
    } else {
        FieldReader file{reader};
        transfer_learner(file, state.learner.emplace(), state.predictor);
    }
    reader.finish();
    if (!learner.review.empty()) {
        Reader sums(learner.review);
        FieldReader file{sums};
        transfer_review(file, *state.learner, state.predictor);
        sums.finish();
    }
    state.learner->weights = read_weights(learner.weights, state.predictor, execution);
    return state;
}

} // namespace pydr::detail
