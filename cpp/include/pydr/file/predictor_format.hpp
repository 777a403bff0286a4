// An ensemble's predictor in a model file. docs/model-file.md has the layout. The ranges keep the
// kernels' integers from overflowing, and their indices within their tables.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>
#include <utility>
#include <vector>

#include "../ensemble/predict/predictor.hpp"
#include "fields.hpp"

namespace pydr::detail {

inline constexpr double largest_double = std::numeric_limits<double>::max();
inline constexpr std::size_t most_features = 5 * max_features + 256;

inline void transfer(FieldWriter& file, const Bins& bins) {
    file.flag(bins.exact());
    file.list(bins.edges(), 0, 0, [&](double edge) {
        bins.exact() ? file.number(edge) : file.number(static_cast<float>(edge));
    });
}

inline void transfer(FieldReader& file, Bins& bins) {
    const bool exact = file.reader.flag();
    std::vector<double> edges;
    file.list(edges, 0, Bins::max_edges, [&](double& edge) {
        edge = exact ? file.reader.within(-HUGE_VAL, HUGE_VAL)
                     : file.reader.within(-HUGE_VALF, HUGE_VALF);
    });
    expect(std::is_sorted(edges.begin(), edges.end()), "its edges are out of order");
    bins = Bins(std::move(edges), exact);
}

inline void transfer(FieldWriter& file, const LevelTable& levels) {
    file.count(levels.count() - 1, 0, 0);
    for (Bin level = 1; level < levels.count(); ++level) {
        const auto text = levels.texts.find(level);
        const bool has_text = text != levels.texts.end();
        file.writer.varint(std::uint64_t{levels.rows(level)} << 1 | (has_text ? 1 : 0));
        if (!has_text) {
            file.number(levels.key(level));
            continue;
        }
        file.writer.varint(text->second.size());
        file.writer.array(text->second.data(), text->second.size());
    }
}

inline void transfer(FieldReader& file, LevelTable& levels) {
    for (auto left = file.reader.within<std::uint32_t>(0, max_levels); left > 0; --left) {
        const std::uint64_t head = file.reader.varint();
        const Texts::Cell text =
            (head & 1) != 0 ? Texts::Cell(file.reader.bytes(file.reader.varint())) : Texts::Cell();
        const std::size_t next = levels.count();
        const Bin level = levels.add(text ? key_of_text(text) : file.reader.fixed<LevelKey>(),
                                     static_cast<std::uint32_t>(head >> 1), text);
        expect(level == next, "it has a level twice");
    }
}

template <class File, class AnyEncoder>
void transfer_encoder(File& file, AnyEncoder& encoder, std::size_t columns) {
    // Runs keep a wide table's kinds short.
    std::vector<std::pair<Kind, std::size_t>> runs;
    for (const Kind kind : encoder.kinds) {
        if (runs.empty() || runs.back().first != kind) runs.emplace_back(kind, 0);
        ++runs.back().second;
    }
    file.list(runs, 1, columns, [&](auto& run) {
        file.number(run.first, Kind::number, Kind::date);
        file.count(run.second, 1, columns - (File::loads ? encoder.kinds.size() : 0));
        if constexpr (File::loads) encoder.kinds.insert(encoder.kinds.end(), run.second, run.first);
    });
    expect(encoder.kinds.size() == columns, "a column has no kind");
    file.list(encoder.features, 1, most_features, [&](auto& feature) {
        const auto index = static_cast<std::uint32_t>(&feature - encoder.features.data());
        file.number(feature.column, 0, static_cast<std::uint32_t>(columns - 1));
        file.number(feature.reading, Reading::number, index == 0 ? Reading::level : Reading::pair);
        expect(feature.has_levels() == (encoder.kinds[feature.column] == Kind::category),
               "a feature does not suit its column");
        if (feature.reading == Reading::pair) {
            for (auto* member : {&feature.first, &feature.second}) {
                file.number(*member, 0, index - 1);
                expect(encoder.features[*member].reading == Reading::level,
                       "a pair is not of categories");
            }
        }
        feature.has_levels() ? transfer(file, feature.levels) : transfer(file, feature.bins);
    });
}

template <class File, class AnySource>
void transfer_source(File& file, AnySource& source, const Encoder& encoder) {
    constexpr Value limit = 8 * value_unit;
    constexpr Value any = std::numeric_limits<Value>::max();
    file.number(source.feature, 0, static_cast<std::uint32_t>(encoder.features.size() - 1));
    file.number(source.form, Source::Form::curve, Source::Form::table);
    const bool is_raw = source.form == Source::Form::raw;
    file.number(source.typical, is_raw ? -any : -limit, is_raw ? any : limit);
    file.number(source.spread, 0, is_raw ? 0 : 4 * value_unit);
    if (source.form == Source::Form::table) {
        std::size_t size = source.table.size();
        file.count(size, 1, max_levels + 1);
        return file.numbers(source.table, size, -128, 127);
    }
    file.number(source.missing, is_raw ? -any : -limit, is_raw ? any : limit);
    if (source.form == Source::Form::rank) {
        expect(!encoder.features[source.feature].has_levels(), "a category is ranked");
        file.number(source.lowest, -limit, limit);
        return file.number(source.step, 0,
                           2 * limit /
                               static_cast<Value>(encoder.features[source.feature].bins.missing()));
    }
    file.number(source.centre, -largest_double, largest_double);
    file.number(source.unit, std::numeric_limits<double>::min(), largest_double);
    if (is_raw) return;
    file.number(source.lowest, -3 * limit, 3 * limit);
    file.count(source.pieces, 1, Source::max_pieces);
    expect(source.pieces == 1 || source.pieces == Source::max_pieces, "a curve has too few pieces");
    for (std::size_t i = 0; i <= source.pieces; ++i)
        file.number(source.knots[i], i == 0 ? -0x1p120F : source.knots[i - 1], 0x1p120F);
    for (std::size_t i = 0; i < source.pieces; ++i) {
        file.number(source.slopes[i], 0, std::numeric_limits<float>::max());
        expect((double{source.knots[i + 1]} - source.knots[i]) * source.slopes[i] <=
                   (source.pieces == 1 ? 6.5 : 1.25) * limit,
               "a scale is too steep");
    }
}

template <class File, class Sources>
void transfer_sources(File& file, Sources& sources, const Encoder& encoder) {
    file.list(sources, 0, 16 * most_features,
              [&](auto& source) { transfer_source(file, source, encoder); });
}

/// `count` groups of weights, each without its padding.
template <class File, class Floats>
void transfer_weights(File& file, Floats& weights, std::size_t count, const Terms& terms) {
    if constexpr (File::loads)
        weights.resize(file.reader.backed(count, 4 * terms.outputs) * terms.width());
    for (std::size_t group = 0, width = terms.width(); group < count; ++group) {
        for (std::size_t i = 0; i < terms.outputs; ++i)
            file.number(weights[group * width + i], -max_term_weight, max_term_weight);
    }
}

template <class File, class AnyViews>
void transfer_small_views(File& file, AnyViews& views, const Encoder& encoder,
                          std::size_t outputs) {
    std::size_t count = views.count();
    file.count(count, 0, outputs <= max_small_outputs ? max_views : 0);
    if (count == 0) return;
    transfer_sources(file, views.sources, encoder);
    file.items(views.channels, count * small_view_size, [&](auto& channel) {
        std::size_t line = channel.line;
        auto offset = static_cast<std::int8_t>(channel.offset());
        file.count(line, 0, 2 * views.sources.size());
        file.number(offset, -128, 127);
        if constexpr (File::loads) channel = {line, offset};
    });
    file.numbers(views.votes, count * outputs * small_view_cells, -max_small_vote, max_small_vote);
    for (std::size_t i = 0; i < views.votes.size(); i += small_view_cells)
        expect(views.votes[i + small_view_cells - 1] == 0, "the whole set has a vote");
    file.numbers(views.multipliers, divide_up(count, views_per_multiplier), 1,
                 SmallViews::max_multiplier);
    file.number(views.logit_per_vote, 0, 1);
    if constexpr (File::loads) {
        views.outputs = outputs;
        views.prepare();
    }
}

template <class File, class Sparse>
void transfer_sparse(File& file, Sparse& sparse, const Terms& terms, std::size_t columns) {
    bool is_present = !sparse.empty();
    file.flag(is_present);
    if (!is_present) return;
    std::vector<std::uint32_t> column_of_place(sparse.units.size());
    for (std::uint32_t column = 0; column < sparse.places.size(); ++column) {
        if (sparse.places[column] != 0) column_of_place[sparse.places[column] - 1] = column;
    }
    if constexpr (File::loads) sparse.places.resize(columns);
    file.list(column_of_place, 0, columns, [&](auto& column) {
        file.number(column, 0, static_cast<std::uint32_t>(columns - 1));
        if constexpr (File::loads)
            expect(std::exchange(sparse.places[column], column_of_place.size()) == 0,
                   "it has a column twice");
    });
    file.numbers(sparse.units, column_of_place.size(), std::numeric_limits<double>::denorm_min(),
                 largest_double);
    transfer_weights(file, sparse.weights, column_of_place.size(), terms);
}

template <class File, class AnyTerms>
void transfer_terms(File& file, AnyTerms& terms, const Encoder& encoder, std::size_t classes) {
    file.count(terms.outputs, 0, std::max<std::size_t>(classes, 2));
    if (terms.outputs == 0) return;
    file.list(terms.effects, 0, encoder.features.size(), [&](auto& effect) {
        file.number(effect.feature, 0, static_cast<std::uint32_t>(encoder.features.size() - 1));
        std::size_t bins = effect.weights.size() / terms.width();
        file.count(bins, 1, encoder.features[effect.feature].bin_count());
        transfer_weights(file, effect.weights, bins, terms);
    });
    transfer_sources(file, terms.linear.sources, encoder);
    transfer_weights(file, terms.linear.weights, terms.linear.sources.size(), terms);
    std::size_t intercepts = terms.linear.intercepts.empty() ? 0 : 1;
    file.count(intercepts, 0, 1);
    transfer_weights(file, terms.linear.intercepts, intercepts, terms);
    transfer_sparse(file, terms.sparse, terms, encoder.kinds.size());
    for (std::size_t column = 0; column < terms.sparse.places.size(); ++column)
        expect(terms.sparse.places[column] == 0 || encoder.kinds[column] != Kind::category,
               "a category is sparse");
    transfer_small_views(file, terms.small_views, encoder, terms.outputs);
}

/// The views' votes are left to the caller, which may store weights in their place.
template <class File, class AnyPredictor>
void transfer_large_views(File& file, AnyPredictor& model) {
    file.flag(model.views_vote);
    transfer_sources(file, model.sources, model.encoder);
    std::size_t count = model.views.count();
    file.count(count, 1, model.sources.empty() ? 0 : max_views);
    file.count(model.views.size, 2, max_view_size);
    file.items(model.views.channels, count * model.views.size, [&](auto& channel) {
        file.number(channel.source, 0, static_cast<std::uint32_t>(model.sources.size() - 1));
        bool is_negated = channel.flip != 0;
        file.flag(is_negated);
        if constexpr (File::loads) channel.flip = is_negated ? ~channel_bits : 0;
        const Value limit =
            model.sources[channel.source].form == Source::Form::raw ? 0 : 20 * value_unit;
        file.number(channel.offset, -limit, limit);
        expect((channel.offset & channel_bits) == 0, "a value is not rounded");
    });
}

template <class File, class AnyPredictor>
void transfer_logits(File& file, AnyPredictor& model, std::size_t classes) {
    file.numbers(model.slots, classes, 0, static_cast<std::uint32_t>(classes - 1));
    std::vector<bool> is_taken(classes);
    for (const std::uint32_t slot : model.slots) is_taken[slot] = true;
    expect(std::count(is_taken.begin(), is_taken.end(), false) == 0, "two classes share a slot");
    // Learning adds them up as floats.
    file.numbers(model.biases, classes, -1e30, 1e30);
    file.number(model.inverse_temperature, 1 / max_factor, max_factor);
    file.number(model.fitted_share, -max_factor, max_factor);
    transfer_terms(file, model.fitted, model.encoder, classes);
    transfer_terms(file, model.updates, model.encoder, classes);
    expect(model.updates.small_views.count() == 0, "its updates have small views");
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

/// Makes blank votes for the model's views, and reads their rate.
inline void read_rate(Reader& reader, Predictor& model) {
    const std::size_t cells = model.views.count() * model.views.cells();
    reader.backed(cells / 8, 1);
    expect(cells * model.classes() <= max_ensemble_weights, "it has too many weights");
    model.votes = Votes(model.views, model.classes());
    model.votes.rate = reader.within<std::uint32_t>(1, Votes::max_rate);
}

inline void write_votes(Writer& writer, const Predictor& model, const Execution& execution) {
    const Votes& votes = model.votes;
    write_cells(
        writer, model.views, execution, [&](std::size_t number) { return !votes.is_blank(number); },
        [&](std::size_t number) { writer.array(votes.cell(number), votes.classes); });
}

inline void read_votes(Reader& reader, Predictor& model, const Execution& execution) {
    read_cells(reader, model.views, execution, [&](std::size_t number) {
        Vote* cell = model.votes.cell(number);
        reader.array(cell, model.classes());
        expect(*std::max_element(cell, cell + model.classes()) <= max_vote, "a vote is too large");
    });
}

/// Reads the weights of a model that can learn as votes, and returns their bytes.
inline std::string_view round_weights(Reader& reader, Predictor& model,
                                      const Execution& execution) {
    Reader start = reader;
    std::vector<Weight> cell(model.classes());
    read_cells(reader, model.views, execution, [&](std::size_t number) {
        reader.at_least(std::numeric_limits<float>::denorm_min());
        reader.array(cell.data(), cell.size());
        round_cell(cell.data(), number, model.votes);
    });
    return start.bytes(start.left() - reader.left());
}

/// The parts of a file that only learning needs. They are empty if it only predicts.
struct LearnerBytes {
    std::string_view fields;
    std::string_view weights;
    std::string_view review;
};

} // namespace pydr::detail
