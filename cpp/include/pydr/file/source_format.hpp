// The section that says which columns a model's training file had besides its features.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "../description.hpp"
#include "bytes.hpp"
#include "sections.hpp"

namespace pydr::detail {

inline void write_source(Writer& writer, const Description& description) {
    if (!description.source) return;
    const SourceTable& source = *description.source;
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
        writer.fixed<std::uint8_t>(source.weight_position ? 1 : 0);
        if (source.weight_position) writer.fixed(*source.weight_position);
        writer.fixed(source.samples);
        write_texts(source.sample_names);
    });
}

inline void read_source(Sections& sections, Description& description, std::size_t features) {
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
