// An ensemble as a C header.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "../description.hpp"
#include "../ensemble/predict/scorer.hpp"
#include "encoder_tables.hpp"

namespace pydr::detail {

inline void export_columns(const std::vector<Kind>& kinds, const Description& description,
                           CWriter& c) {
    for (const std::string sort : {"number", "text"}) {
        std::vector<std::string> names;
        std::size_t count = 0;
        for (std::size_t column = 0; column < kinds.size(); ++column) {
            if ((kinds[column] == Kind::category) != (sort == "text")) continue;
            ++count;
            if (!description.feature_names.empty())
                names.push_back(description.feature_names[column]);
        }
        c.constant(sort + "_count", count);
        if (names.empty()) continue;
        c.constant("has_" + sort + "_names", 1);
        c.texts(sort + "_names", names);
    }
}

inline void export_small_views(const SmallViews& views, const EncoderTables& encoder, CWriter& c) {
    Integers sources;
    for (const Source& source : views.sources) sources.push_back(encoder.value_of(source));
    // `[group][channel][view]`.
    constexpr std::size_t group = 32;
    Integers lines(round_up(views.count(), group) * small_view_size);
    Integers offsets(lines.size());
    for (std::size_t view = 0; view < views.count(); ++view) {
        for (std::size_t channel = 0; channel < small_view_size; ++channel) {
            const std::size_t place =
                (view / group * small_view_size + channel) * group + view % group;
            lines[place] = views[view][channel].line;
            offsets[place] = views[view][channel].offset();
        }
    }
    c.constant("small_count", views.count());
    c.constant("small_outputs", views.outputs);
    c.constant("small_source_count", sources.size());
    c.table("small_sources", sources);
    c.table("small_lines", lines);
    c.table("small_offsets", offsets);
    c.table("small_votes", Integers(views.votes.begin(), views.votes.end()));
    c.table("small_multipliers", Integers(views.multipliers.begin(), views.multipliers.end()));
    c.add(c_small_views);
}

/// Adds groups of weights without their padding.
inline void append_weights(const float* weights, std::size_t groups, const Terms& terms,
                           std::vector<float>& packed) {
    for (std::size_t group = 0; group < groups; ++group, weights += terms.width())
        packed.insert(packed.end(), weights, weights + terms.outputs);
}

inline void export_effects(const Terms& terms, const std::string& scope,
                           const EncoderTables& encoder, CWriter& c) {
    Integers bins;
    Integers starts = {0};
    std::vector<float> weights;
    for (const Effect& effect : terms.effects) {
        bins.push_back(encoder.bin_of(effect.feature));
        append_weights(effect.weights.data(), effect.weights.size() / terms.width(), terms,
                       weights);
        starts.push_back(static_cast<std::int64_t>(weights.size() / terms.outputs));
    }
    c.constant(scope + "effect_count", bins.size());
    c.table(scope + "effect_bins", bins);
    c.table(scope + "effect_starts", starts);
    c.table(scope + "effects", weights);
}

inline void export_linear(const Terms& terms, const std::string& scope,
                          const EncoderTables& encoder, CWriter& c) {
    const LinearTerm& linear = terms.linear;
    Integers sources;
    for (const Source& source : linear.sources) sources.push_back(encoder.value_of(source));
    std::vector<float> weights;
    append_weights(linear.weights.data(), sources.size(), terms, weights);
    c.constant(scope + "linear_count", sources.size());
    c.table(scope + "linear_sources", sources);
    c.table(scope + "linear_weights", weights);
    if (linear.intercepts.empty()) return;
    weights.clear();
    append_weights(linear.intercepts.data(), 1, terms, weights);
    c.table(scope + "intercepts", weights);
}

inline void export_sparse(const Terms& terms, const std::string& scope,
                          const EncoderTables& encoder, CWriter& c) {
    const SparseTerm& sparse = terms.sparse;
    Integers places;
    std::vector<double> units;
    std::vector<float> weights;
    for (std::size_t column = 0; column < sparse.places.size(); ++column) {
        if (sparse.places[column] == 0) continue;
        const std::size_t place = sparse.places[column] - 1;
        places.push_back(encoder.place_of(column));
        units.push_back(sparse.units[place]);
        append_weights(&sparse.weights[place * terms.width()], 1, terms, weights);
    }
    c.constant("reach", SparseTerm::reach);
    c.constant(scope + "sparse_count", places.size());
    c.table(scope + "sparse_places", places);
    c.table(scope + "sparse_units", units);
    c.table(scope + "sparse_weights", weights);
}

inline void export_terms(const Predictor& model, const Terms& terms, double factor,
                         const std::string& scope, const EncoderTables& encoder, CWriter& c) {
    if (terms.outputs == 0) return;
    c.constant(scope + "outputs", terms.outputs);
    if (!terms.effects.empty()) export_effects(terms, scope, encoder, c);
    if (!terms.linear.sources.empty()) export_linear(terms, scope, encoder, c);
    if (!terms.sparse.units.empty()) export_sparse(terms, scope, encoder, c);
    if (terms.small_views.count() > 0) {
        export_small_views(terms.small_views, encoder, c);
        c.constant(scope + "logit_per_vote", terms.small_views.logit_per_vote);
    }
    Integers outputs;
    std::vector<double> scales;
    for (const std::uint32_t slot : model.slots) {
        const auto [output, share] = Scorer::output_of(slot, terms.outputs);
        outputs.push_back(share != 0 ? static_cast<std::int64_t>(output) : 0);
        scales.push_back(share * (factor * model.inverse_temperature));
    }
    c.table(scope + "class_outputs", outputs);
    c.table(scope + "class_scales", scales);
    c.add(c_terms, scope);
}

/// In label order. Two classes need only their difference, since one of a cell's votes is 0.
inline void export_votes(const Predictor& model, CWriter& c) {
    const Votes& votes = model.votes;
    const std::size_t whole_set = model.views.cells() - 1;
    const auto is_used = [&](std::size_t number) {
        return (number & whole_set) != whole_set && !votes.is_blank(number);
    };
    bool are_differences = model.classes() == 2;
    std::size_t used_count = 0;
    for (std::size_t number = 0; number < votes.cells(); ++number) {
        used_count += is_used(number) ? 1 : 0;
        are_differences =
            are_differences && std::min(votes.cell(number)[0], votes.cell(number)[1]) == 0;
    }
    const std::size_t cell_bytes = are_differences ? 1 : model.classes();
    // Finding a cell among the used ones takes time, so it must save a third of the space.
    const bool is_sparse =
        3 * (used_count * cell_bytes + votes.cells() / 4) < 2 * votes.cells() * cell_bytes;
    Integers kept(is_sparse ? cell_bytes : 0);
    Integers used(divide_up(votes.cells(), 32));
    Integers used_before;
    for (std::size_t number = 0, count = 0; number < votes.cells(); ++number) {
        const Vote* cell = votes.cell(number);
        if (number % 32 == 0) used_before.push_back(static_cast<std::int64_t>(count));
        if (!is_used(number)) {
            if (!is_sparse) kept.resize(kept.size() + cell_bytes);
            continue;
        }
        ++count;
        used[number / 32] |= std::int64_t{1} << number % 32;
        if (are_differences) {
            kept.push_back(cell[model.slots[1]] - cell[model.slots[0]]);
        } else {
            for (const std::uint32_t slot : model.slots) kept.push_back(cell[slot]);
        }
    }
    if (are_differences) c.constant("are_differences", 1);
    c.table("large_votes", kept);
    if (!is_sparse) return;
    c.table("used_cells", used);
    c.table("used_before", used_before);
}

inline void export_large_views(const Predictor& model, const EncoderTables& encoder, CWriter& c) {
    Integers values;
    for (const Source& source : model.sources) values.push_back(encoder.value_of(source));
    Integers channels;
    Integers offsets;
    for (const Channel& channel : model.views.channels) {
        channels.push_back(2 * values[channel.source] + (channel.flip != 0 ? 1 : 0));
        offsets.push_back(channel.offset);
    }
    std::string comparisons;
    for (std::size_t i = 0; i < model.views.size; ++i) {
        comparisons += "\n                cell |= (0u - (keys[" + c_literal(i) +
                       "][v] >= key)) & " + c_literal(1 << i) + "u;";
    }
    c.code("large_comparisons", comparisons);
    c.constant("large_count", model.views.count());
    c.constant("large_size", model.views.size);
    c.constant("large_group", std::min<std::size_t>(model.views.count(), 8));
    c.constant("large_scale", model.votes.logit_per_vote() * model.inverse_temperature);
    c.table("large_channels", channels);
    c.table("large_offsets", offsets);
    export_votes(model, c);
    c.add(c_large_views);
}

inline std::string export_ensemble(const Predictor& model, const Classes& classes,
                                   const Description& description, const std::string& name) {
    CWriter c(name, classes);
    export_columns(model.encoder.kinds, description, c);
    for (const Terms* terms : {&model.fitted, &model.updates}) {
        if (!terms->linear.sources.empty() || !terms->sparse.units.empty() ||
            terms->small_views.count() > 0)
            c.constant("has_products", 1);
    }
    const EncoderTables encoder(model, c);
    if (model.voting_views() > 0) export_large_views(model, encoder, c);
    export_terms(model, model.fitted, model.fitted_share, "fitted_", encoder, c);
    export_terms(model, model.updates, 1, "updated_", encoder, c);
    std::vector<double> biases;
    for (const std::uint32_t slot : model.slots) biases.push_back(model.biases[slot]);
    c.table("biases", biases);
    c.add(c_softmax);
    c.add(c_row_interface);
    return std::move(c).finish();
}

} // namespace pydr::detail
