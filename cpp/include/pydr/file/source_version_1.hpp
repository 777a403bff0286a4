// Format version 1 kept the training file's columns among the user's notes, with lists as JSON.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "../description.hpp"

namespace pydr::detail::version_1 {

/// The numbers in `3` or `[1, 4]`, which count from 1, as positions from 0.
inline std::vector<std::uint32_t> positions_in(std::string_view note) {
    std::vector<std::uint32_t> positions;
    const char* const end = note.data() + note.size();
    for (const char* next = note.data(); next != end;) {
        std::uint32_t number = 0;
        const char* const past = std::from_chars(next, end, number).ptr;
        if (past != next) positions.push_back(number - 1);
        next = std::max(past, next + 1);
    }
    return positions;
}

/// The strings of a JSON list in which only quotes, backslashes and control characters are escaped.
inline std::vector<std::string> names_in(std::string_view note) {
    constexpr std::string_view letters = "bfnrt";
    constexpr std::string_view controls = "\b\f\n\r\t";
    std::vector<std::string> names;
    bool is_inside = false;
    for (std::size_t i = 0; i < note.size(); ++i) {
        char mark = note[i];
        if (mark == '"') {
            is_inside = !is_inside;
            if (is_inside) names.emplace_back();
            continue;
        }
        if (mark == '\\' && i + 1 < note.size()) {
            mark = note[++i];
            if (mark == 'u' && i + 4 < note.size()) {
                std::from_chars(&note[i + 1], &note[i + 4] + 1, mark, 16);
                i += 4;
            } else if (const std::size_t place = letters.find(mark); place < letters.size()) {
                mark = controls[place];
            }
        }
        if (is_inside) names.back() += mark;
    }
    return names;
}

/// Notes that describe no possible table are the user's own, and stay.
inline void move_column_notes(Description& description, std::size_t features) {
    auto notes = description.notes;
    const auto take = [&](const char* key) {
        auto note = notes.extract(key);
        return note.empty() ? std::string() : std::move(note.mapped());
    };
    const auto target = positions_in(take("target_position"));
    if (target.size() != 1) return;
    SourceTable source;
    source.target_position = target[0];
    source.target_name = take("target");
    source.dropped_positions = positions_in(take("dropped_positions"));
    source.dropped_names = names_in(take("dropped"));
    if (!source.fits(features)) return;
    description.source = std::move(source);
    description.notes = std::move(notes);
}

} // namespace pydr::detail::version_1
