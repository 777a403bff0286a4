// A category's levels. Each is known by a 64-bit hash of its text, so that a model can tell rare
// ones apart without holding their texts.
#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "../../data/column.hpp"
#include "../../kernels/encoding.hpp"
#include "../../limits.hpp"

namespace pydr::detail {

using LevelKey = std::uint64_t;
inline constexpr LevelKey missing_key = 0;

constexpr LevelKey mix_key(LevelKey key, std::uint64_t word) {
    key = (key ^ word) * 0x9E3779B97F4A7C15;
    key = (key ^ key >> 32) * 0xD6E8FEB86659FD93;
    return key ^ key >> 32;
}

/// Spaces around a text are no part of it, since some readers of files keep them and some do not.
/// Takes the bytes in little-endian words of eight, the last filled up with zeros.
inline LevelKey key_of_text(Texts::Cell cell) {
    if (!cell) return missing_key;
    const char* next = cell->data();
    std::size_t left = cell->size();
    for (; left > 0 && *next == ' '; --left) ++next;
    while (left > 0 && next[left - 1] == ' ') --left;
    LevelKey key = (left + 1) * 0xC2B2AE3D27D4EB4F;
    for (; left >= 8; left -= 8, next += 8) key = mix_key(key, read_unaligned<std::uint64_t>(next));
    // Overlapping reads spare a loop whose length the processor could not foresee.
    const auto at = [next](auto type, std::size_t place) {
        return std::uint64_t{read_unaligned<decltype(type)>(next + place)} << 8 * place;
    };
    constexpr std::uint8_t byte = 0;
    return mix_key(key, left >= 4  ? at(0U, 0) | at(0U, left - 4)
                        : left > 0 ? at(byte, 0) | at(byte, left / 2) | at(byte, left - 1)
                                   : 0);
}

/// Gives a category's cells as texts, however its column holds them.
class CellTexts {
public:
    explicit CellTexts(const Column& column) : column_(column) {}

    /// The text lasts until the next call.
    Texts::Cell operator[](std::size_t row) {
        const auto& texts = column_.texts();
        if (!column_.values()) return (*texts)[row];
        const Matrix& values = *column_.values();
        if (!texts)
            return values.visit([&](auto zero) {
                return spelt(read_unaligned<decltype(zero)>(values.address(row, 0)));
            });
        const double code = values(row, 0);
        const bool is_level = code >= 0 && code < static_cast<double>(texts->size());
        return is_level ? (*texts)[static_cast<std::size_t>(code)] : Texts::Cell();
    }

private:
    /// A whole number is the same level in every type.
    template <class T>
    Texts::Cell spelt(T number) {
        if constexpr (std::is_floating_point_v<T>) {
            if (std::isnan(number)) return {};
            if (std::abs(number) < T{0x1p63} && number == std::trunc(number))
                return spelt(static_cast<std::int64_t>(number));
        }
        const char* end = std::to_chars(digits_, digits_ + sizeof digits_, number).ptr;
        return std::string_view(digits_, static_cast<std::size_t>(end - digits_));
    }

    Column column_;
    char digits_[48] = {};
};

/// Level 0 stands for all that are unknown.
class LevelTable {
public:
    /// A text that fewer rows had could be someone's name.
    static constexpr std::uint32_t rows_to_keep_text = 3;

    [[nodiscard]] std::size_t count() const { return keys_.size() + 1; }
    [[nodiscard]] std::uint64_t total_rows() const { return total_rows_; }
    [[nodiscard]] LevelKey key(Bin level) const { return keys_[level - 1]; }
    [[nodiscard]] std::uint32_t rows(Bin level) const { return rows_[level - 1]; }

    [[nodiscard]] Bin find(LevelKey key) const { return slots_.empty() ? 0 : slots_[slot_of(key)]; }

    /// Counts rows of a level, which may be new. Returns 0 if there is no room for it.
    Bin add(LevelKey key, std::uint32_t rows = 1, Texts::Cell text = {}) {
        Bin level = find(key);
        if (level == 0) {
            if (keys_.size() == max_levels) return 0;
            if (3 * count() > slots_.size()) grow();
            keys_.push_back(key);
            rows_.push_back(0);
            level = slots_[slot_of(key)] = static_cast<Bin>(keys_.size());
        }
        std::uint32_t& seen = rows_[level - 1];
        if (text && seen < rows_to_keep_text && seen + rows >= rows_to_keep_text)
            texts.emplace(level, *text);
        rows = std::min(rows, ~seen);
        seen += rows;
        total_rows_ += rows;
        return level;
    }

    [[nodiscard]] std::size_t bytes() const {
        std::size_t total = keys_.size() * 12 + slots_.size() * sizeof(Bin);
        for (const auto& entry : texts) total += 80 + entry.second.size();
        return total;
    }

    std::map<Bin, std::string> texts;

private:
    [[nodiscard]] std::size_t slot_of(LevelKey key) const {
        const std::size_t mask = slots_.size() - 1;
        std::size_t slot = key & mask;
        while (slots_[slot] != 0 && keys_[slots_[slot] - 1] != key) slot = (slot + 1) & mask;
        return slot;
    }

    /// It reserves room too, so that adding a level cannot fail half way.
    void grow() {
        const std::size_t slots = std::max<std::size_t>(16, 2 * slots_.size());
        keys_.reserve(slots / 3);
        rows_.reserve(slots / 3);
        slots_ = std::vector<Bin>(slots);
        for (Bin level = 1; level < count(); ++level) slots_[slot_of(key(level))] = level;
    }

    std::vector<LevelKey> keys_;
    std::vector<std::uint32_t> rows_;
    std::vector<Bin> slots_;
    std::uint64_t total_rows_ = 0;
};

constexpr LevelKey key_of_pair(Bin first, Bin second) {
    return mix_key(1, std::uint64_t{first} << 32 | second);
}

} // namespace pydr::detail
