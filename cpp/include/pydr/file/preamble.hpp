// The part of a model file that all kinds share: features, their names, notes and classes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "../class_weights.hpp"
#include "../description.hpp"
#include "../detail/roster.hpp"
#include "bytes.hpp"

namespace pydr::detail {

inline void write_label(Writer& writer, const Label& label) {
    if (const auto* text = std::get_if<std::string>(&label)) return writer.text(*text);
    writer.fixed(std::get<std::int64_t>(label));
}

inline Label read_label(Reader& reader, bool text) {
    return text ? Label(reader.text()) : Label(reader.fixed<std::int64_t>());
}

inline void write_class_weights(Writer& writer, const ClassWeights& weights) {
    writer.flag(weights.balanced);
    writer.fixed(static_cast<std::uint32_t>(weights.by_label.size()));
    for (const auto& [label, weight] : weights.by_label) {
        writer.flag(std::holds_alternative<std::string>(label));
        write_label(writer, label);
        writer.fixed(weight);
    }
}

inline ClassWeights read_class_weights(Reader& reader) {
    ClassWeights weights;
    weights.balanced = reader.flag();
    for (auto left = reader.fixed<std::uint32_t>(); left > 0; --left) {
        Label label = read_label(reader, reader.flag());
        weights.by_label[std::move(label)] = reader.at_least(0.0);
    }
    return weights;
}

inline void write_preamble(Writer& writer, std::size_t features, const Description& description,
                           const Roster& roster) {
    writer.fixed(static_cast<std::uint32_t>(features));
    writer.flag(!description.feature_names.empty());
    writer.flag(description.names_are_text);
    for (const auto& name : description.feature_names) writer.text(name);
    writer.fixed(static_cast<std::uint32_t>(description.notes.size()));
    for (const auto& [key, value] : description.notes) {
        writer.text(key);
        writer.text(value);
    }

    const Classes& classes = *roster.classes();
    writer.fixed(static_cast<std::uint32_t>(classes.size()));
    const bool text = classes.size() > 0 && std::holds_alternative<std::string>(classes.labels[0]);
    writer.flag(text);
    writer.text(classes.type);
    for (std::size_t column = 0; column < classes.size(); ++column) {
        write_label(writer, classes.labels[column]);
        writer.fixed(roster.rows(roster.ids()[column]));
    }
}

/// The roster that it reads numbers the classes in label order.
struct Preamble {
    Preamble(Reader& reader, std::size_t class_limit) : features(reader.fixed<std::uint32_t>()) {
        expect(features >= 1 && features <= max_sparse_features, "its features are out of range");
        if (reader.flag()) description.feature_names.resize(reader.backed(features, 8));
        description.names_are_text = reader.flag();
        for (auto& name : description.feature_names) name = reader.text();
        for (auto notes = reader.fixed<std::uint32_t>(); notes > 0; --notes) {
            std::string key = reader.text();
            description.notes[std::move(key)] = reader.text();
        }
        read_classes(reader, class_limit);
    }

    std::size_t features;
    Description description;
    Roster roster;
    std::uint64_t total_rows = 0;

private:
    void read_classes(Reader& reader, std::size_t limit) {
        std::vector<std::uint64_t> rows(reader.backed(reader.fixed<std::uint32_t>(), 16));
        expect(rows.size() <= limit, "it has too many classes");
        const bool text = reader.flag();
        Classes classes{std::vector<Label>(rows.size()), reader.text()};
        for (std::size_t column = 0; column < rows.size(); ++column) {
            classes.labels[column] = read_label(reader, text);
            expect(column == 0 || classes.labels[column - 1] < classes.labels[column],
                   "its labels are out of order");
            rows[column] = reader.fixed<std::uint64_t>();
            expect(rows[column] < std::uint64_t{1} << 44, "a class has too many rows");
            total_rows += rows[column];
        }
        roster = Roster(std::move(classes), std::move(rows));
    }
};

} // namespace pydr::detail
