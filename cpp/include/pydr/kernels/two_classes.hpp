// The layout in which vector shuffles look up the votes of two classes in a view of eight channels.
//
// A shuffle reads 16 bytes, and a view has 256 cells. But each level has only 8 to 70 of them, so
// the cells are packed level by level, and a look-up reads only its level's.
#pragma once

#include <cstddef>
#include <cstdint>

namespace pydr::detail {

inline constexpr std::size_t shuffled_view_size = 8;

/// A cell's place in its level is `starts[level][high] + ranks[low]`, where `high` and `low` are
/// the halves of its mask.
struct PackedLevels {
    static constexpr std::size_t cells = std::size_t{1} << shuffled_view_size;
    /// The values of half a mask, and the bytes that one shuffle reads.
    static constexpr std::size_t halves = 16;
    /// The room for a view, with what a shuffle reads past its last level.
    static constexpr std::size_t bytes = cells + halves;

    constexpr PackedLevels() {
        std::uint8_t of_size[shuffled_view_size / 2 + 1] = {};
        for (std::size_t low = 0; low < halves; ++low)
            ranks[low] = of_size[__builtin_popcountll(low)]++;
        for (std::size_t level = 0; level <= shuffled_view_size; ++level) {
            std::size_t place = firsts[level];
            for (std::size_t cell = 0; cell < cells; ++cell) {
                if (cell % halves == 0)
                    starts[level][cell / halves] = static_cast<std::uint8_t>(place - firsts[level]);
                if (static_cast<std::size_t>(__builtin_popcountll(cell)) == level)
                    cell_at[place++] = static_cast<std::uint8_t>(cell);
            }
            firsts[level + 1] = place;
        }
    }

    /// Where each level's cells begin.
    std::size_t firsts[shuffled_view_size + 2] = {};
    std::uint8_t starts[shuffled_view_size + 1][halves] = {};
    std::uint8_t ranks[halves] = {};
    /// The mask of the cell at each place.
    std::uint8_t cell_at[cells] = {};
};

inline constexpr PackedLevels packed_levels{};

} // namespace pydr::detail
