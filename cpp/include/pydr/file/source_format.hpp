// The sections about a model's training data: its other columns, and how its text spelt values.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "../description.hpp"
#include "bytes.hpp"
#include "sections.hpp"

namespace pydr::detail {

inline void write_source_table(Writer& writer, const SourceTable& source) {
    const auto write_texts = [&](const std::vector<std::string>& texts) {
        writer.fixed(static_cast<std::uint32_t>(texts.size()));
        for (const auto& text : texts) writer.text(text);
    };
    write_section(writer, "tabl", [&] {
        writer.fixed(source.target_position);
        writer.text(source.target_name);
        writer.fixed(static_cast<std::uint32_t>(source.dropped_positions.size()));
        for (const std::uint32_t position : source.dropped_positions) writer.fixed(position);
        write_texts(source.dropped_names);
        writer.flag(source.weight_position.has_value());
        if (source.weight_position) writer.fixed(*source.weight_position);
        writer.fixed(source.samples);
        write_texts(source.sample_names);
    });
}

inline void write_spelling(Writer& writer, const Spelling& spelling) {
    write_section(writer, "spel", [&] {
        writer.fixed(static_cast<std::uint32_t>(spelling.date_orders.size()));
        for (const auto& [feature, order] : spelling.date_orders) {
            writer.fixed(feature);
            writer.text(order);
        }
        writer.text(spelling.delimiter);
        writer.text(spelling.decimal);
        writer.flag(spelling.groups_thousands);
        writer.flag(spelling.first_index.has_value());
        if (spelling.first_index) writer.fixed(*spelling.first_index);
    });
}

inline Spelling read_spelling(Reader& reader, std::size_t features) {
    Spelling spelling;
    for (auto left = reader.fixed<std::uint32_t>(); left > 0; --left) {
        std::string& order = spelling.date_orders[reader.within<std::uint32_t>(0, features - 1)];
        order = reader.text();
        expect(order == "dmy" || order == "mdy" || order == "ymd", "an order of dates is unknown");
    }
    spelling.delimiter = reader.text();
    spelling.decimal = reader.text();
    expect(spelling.decimal.empty() || spelling.decimal == "." || spelling.decimal == ",",
           "its decimal mark is unknown");
    spelling.groups_thousands = reader.flag();
    if (reader.flag()) spelling.first_index = reader.within<std::uint32_t>(0, 1);
    return spelling;
}

inline void write_source(Writer& writer, const Description& description) {
    if (description.source) write_source_table(writer, *description.source);
    if (!description.spelling.empty()) write_spelling(writer, description.spelling);
}

inline void read_source(Sections& sections, Description& description, std::size_t features) {
    sections.read_if_present(
        "spel", [&](Reader& reader) { description.spelling = read_spelling(reader, features); });
    sections.read_if_present("tabl", [&](Reader& reader) {
        const auto read_texts = [&](std::vector<std::string>& texts) {
            texts.resize(reader.backed(reader.fixed<std::uint32_t>(), 8));
            for (auto& text : texts) text = reader.text();
        };
        SourceTable& source = description.source.emplace();
        source.target_position = reader.fixed<std::uint32_t>();
        source.target_name = reader.text();
        source.dropped_positions.resize(reader.backed(reader.fixed<std::uint32_t>(), 4));
        for (auto& position : source.dropped_positions) position = reader.fixed<std::uint32_t>();
        read_texts(source.dropped_names);
        if (reader.flag()) source.weight_position = reader.fixed<std::uint32_t>();
        source.samples = reader.fixed<std::uint32_t>();
        read_texts(source.sample_names);
        expect(source.fits(features), "its table's columns do not add up");
    });
}

} // namespace pydr::detail
