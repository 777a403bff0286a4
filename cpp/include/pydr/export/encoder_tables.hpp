// The part of an exported ensemble that turns a row into bins and values.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "../ensemble/predict/predictor.hpp"
#include "c_writer.hpp"
#include "ensemble_source.hpp"

namespace pydr::detail {

/// Writes only the features that the model reads, and equal sources once. It numbers both anew,
/// so that each sort lies in one run.
class EncoderTables {
public:
    EncoderTables(const Predictor& model, CWriter& c)
        : features_(model.encoder.features), c_(c), number_index_(features_.size()),
          bin_index_(features_.size()) {
        const ReadPlan plan(model.encoder, model.needs(model.updates, model.views_vote));
        places_ = places_by_kind(model.encoder.kinds);
        write_numbers(plan);
        write_levels(plan, count_numbers(plan));
        c.add(c_features);
        write_edges(plan, true, write_edges(plan, false, 0));
        c.constant("bin_room", std::max<std::size_t>(plan.binned.size(), 1));

        for (const auto* sources : {&model.fitted.linear.sources, &model.updates.linear.sources,
                                    &model.fitted.small_views.sources, &model.sources}) {
            if (sources == &model.sources && !model.views_vote) continue;
            for (const Source& source : *sources) sources_[identity(source)].source = &source;
        }
        write_sources();
        c.add(c_encoding);
    }

    [[nodiscard]] std::int64_t place_of(std::size_t column) const { return places_[column]; }
    [[nodiscard]] std::int64_t bin_of(std::size_t feature) const { return bin_index_[feature]; }
    [[nodiscard]] std::int64_t value_of(const Source& source) const {
        return sources_.at(identity(source)).index;
    }

private:
    using Sources = std::vector<const Source*>;
    /// The first is a place in `sorts`.
    using Identity = std::tuple<std::size_t, std::vector<double>, std::vector<std::int8_t>>;
    struct Numbered {
        const Source* source = nullptr;
        std::int64_t index = 0;
    };
    static constexpr const char* sorts[] = {"line_", "curve_", "raw_", "rank_", "table_"};

    static Identity identity(const Source& source) {
        const bool is_line = source.form == Source::Form::curve && source.pieces == 1;
        std::vector<double> fields = {source.centre, source.unit};
        for (const Value field :
             {static_cast<Value>(source.feature), source.missing, source.lowest, source.step})
            fields.push_back(field);
        fields.insert(fields.end(), source.knots, source.knots + source.pieces + 1);
        fields.insert(fields.end(), source.slopes, source.slopes + source.pieces);
        return {is_line ? 0 : static_cast<std::size_t>(source.form) + 1, fields, source.table};
    }

    [[nodiscard]] std::int64_t count_numbers(const ReadPlan& plan) const {
        return std::count_if(plan.binned.begin(), plan.binned.end(),
                             [&](std::size_t i) { return !features_[i].has_levels(); });
    }

    void write_numbers(const ReadPlan& plan) {
        Integers places;
        Integers parts;
        for (const std::uint32_t i : plan.numbers) {
            number_index_[i] = static_cast<std::int64_t>(places.size());
            places.push_back(places_[features_[i].column]);
            parts.push_back(static_cast<std::int64_t>(features_[i].reading));
        }
        if (!places.empty()) c_.table("number_places", places);
        if (parts != Integers(parts.size())) c_.table("dates", parts);
    }

    /// Numbers the bins from `first`, and returns the next number.
    std::int64_t write_edges(const ReadPlan& plan, bool exact, std::int64_t first) {
        Integers numbers;
        Integers starts = {0};
        std::vector<double> edges;
        std::int64_t next = first;
        for (const std::uint32_t i : plan.binned) {
            const Bins& bins = features_[i].bins;
            if (features_[i].has_levels() || bins.exact() != exact) continue;
            bin_index_[i] = next++;
            numbers.push_back(number_index_[i]);
            edges.insert(edges.end(), bins.edges().begin(), bins.edges().end());
            starts.push_back(static_cast<std::int64_t>(edges.size()));
        }
        if (next == first) return next;
        const std::string scope = exact ? "double_" : "float_";
        write_run(scope, first, numbers.size());
        c_.table(scope + "features", numbers);
        c_.table(scope + "starts", starts);
        if (exact) {
            c_.table("double_edges", edges);
        } else {
            c_.constant("float_is_narrow", 1);
            c_.table("float_edges", std::vector<float>(edges.begin(), edges.end()));
        }
        c_.add(c_bins, scope);
        return next;
    }

    void write_levels(const ReadPlan& plan, std::int64_t next) {
        Integers starts = {0};
        std::vector<LevelKey> keys;
        Integers levels;
        for (const Reading reading : {Reading::level, Reading::pair}) {
            const std::int64_t first = next;
            Integers inputs;
            for (const std::uint32_t i : plan.binned) {
                const Feature& feature = features_[i];
                if (feature.reading != reading) continue;
                bin_index_[i] = next++;
                if (reading == Reading::level) {
                    inputs.push_back(places_[feature.column]);
                } else {
                    inputs.insert(inputs.end(), {bin_of(feature.first), bin_of(feature.second)});
                }
                std::map<LevelKey, Bin> by_key;
                for (Bin level = 1; level < feature.levels.count(); ++level)
                    by_key[feature.levels.key(level)] = level;
                for (const auto& [key, level] : by_key) {
                    keys.push_back(key);
                    levels.push_back(level);
                }
                starts.push_back(static_cast<std::int64_t>(keys.size()));
            }
            if (next == first) continue;
            write_run(reading == Reading::level ? "category_" : "pair_", first, next - first);
            c_.table(reading == Reading::level ? "text_places" : "pairs", inputs);
        }
        if (starts.size() == 1) return;
        c_.table("level_starts", starts);
        c_.table("level_keys", keys);
        c_.table("level_numbers", levels);
    }

    void write_sources() {
        Sources by_sort[std::size(sorts)];
        std::int64_t next = 0;
        for (auto& [identity, numbered] : sources_) {
            numbered.index = next++;
            by_sort[std::get<0>(identity)].push_back(numbered.source);
        }
        c_.constant("value_room", std::max<std::int64_t>(next, 1));
        for (std::size_t sort = 0; sort < std::size(sorts); ++sort) {
            const Sources& sources = by_sort[sort];
            if (sources.empty()) continue;
            write_run(sorts[sort], value_of(*sources[0]), sources.size());
            if (sources[0]->form == Source::Form::table) {
                write_tables(sources);
            } else if (sources[0]->form == Source::Form::rank) {
                write_ranks(sources);
            } else {
                write_scales(sorts[sort], sources);
            }
        }
    }

    void write_scales(const std::string& scope, const Sources& sources) {
        write_each(scope + "features", sources,
                   [&](const Source& source) { return number_index_[source.feature]; });
        write_each(scope + "centres", sources, std::mem_fn(&Source::centre));
        write_each(scope + "units", sources, std::mem_fn(&Source::unit));
        write_each(scope + "missing", sources, std::mem_fn(&Source::missing));
        if (sources[0]->form == Source::Form::curve) {
            const std::size_t pieces = sources[0]->pieces == 1 ? 1 : Source::max_pieces;
            std::vector<float> knots;
            std::vector<float> slopes;
            for (const Source* source : sources) {
                knots.insert(knots.end(), source->knots, source->knots + pieces + 1);
                slopes.insert(slopes.end(), source->slopes, source->slopes + pieces);
            }
            c_.constant(scope + "pieces", pieces);
            c_.table(scope + "knots", knots);
            c_.table(scope + "slopes", slopes);
            write_each(scope + "lowest", sources, std::mem_fn(&Source::lowest));
        }
        c_.add(c_scaled_values, scope);
    }

    void write_ranks(const Sources& sources) {
        write_each("rank_bins", sources, [&](const Source& each) { return bin_of(each.feature); });
        write_each("rank_ends", sources,
                   [&](const Source& each) { return features_[each.feature].bins.missing(); });
        write_each("rank_missing", sources, std::mem_fn(&Source::missing));
        write_each("rank_lowest", sources, std::mem_fn(&Source::lowest));
        write_each("rank_steps", sources, std::mem_fn(&Source::step));
    }

    void write_tables(const Sources& sources) {
        Integers starts = {0};
        Integers bytes;
        for (const Source* source : sources) {
            bytes.insert(bytes.end(), source->table.begin(), source->table.end());
            starts.push_back(static_cast<std::int64_t>(bytes.size()));
        }
        write_each("table_bins", sources, [&](const Source& each) { return bin_of(each.feature); });
        c_.table("table_starts", starts);
        c_.table("table_bytes", bytes);
    }

    template <class Field>
    void write_each(const std::string& word, const Sources& sources, const Field& field) {
        constexpr bool is_whole = std::is_integral_v<std::decay_t<decltype(field(*sources[0]))>>;
        std::conditional_t<is_whole, Integers, std::vector<double>> numbers;
        for (const Source* source : sources) numbers.push_back(field(*source));
        c_.table(word, numbers);
    }

    void write_run(const std::string& scope, std::int64_t first, std::size_t count) {
        c_.constant(scope + "first", first);
        c_.constant(scope + "count", count);
    }

    const std::vector<Feature>& features_;
    CWriter& c_;
    std::vector<std::uint32_t> places_;
    /// By feature.
    Integers number_index_;
    Integers bin_index_;
    std::map<Identity, Numbered> sources_;
};

} // namespace pydr::detail
