// Moves levels into new tables, a block of memory at a time, so that a model is never held twice.
// Each level is whole in its old table or in its new one, whatever goes wrong.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <vector>

#include "../../detail/buffer.hpp"
#include "../../detail/parallel.hpp"
#include "level.hpp"
#include "sizing.hpp"

namespace pydr::detail {

struct Move {
    Level* level;
    TableShape shape;
    HashTable table;

    [[nodiscard]] std::size_t bytes() const { return round_up(table.bytes(), cache_line); }
};

inline std::size_t bytes_of(const Move* first, const Move* end) {
    std::size_t bytes = 0;
    for (; first != end; ++first) bytes += first->bytes();
    return bytes;
}

/// False if keys crowd a table, which then has a longer reach for the next attempt.
inline bool move_to_block(Move* first, Move* end, const ModelSize& model) {
    const auto block = std::make_shared<TableBlock>(bytes_of(first, end));
    char* memory = block->memory.data();
    for (Move* move = first; move != end; memory += move++->bytes()) {
        Level& level = *move->level;
        const InlineFormat from = level.tallies.format();
        const InlineFormat to = model.inline_format(level);
        const auto recode = [from, to](Tally tally) {
            if (from.class_bits == to.class_bits || is_record(tally)) return tally;
            return to.tally(from.id(tally), from.count(tally));
        };
        HashTable table = move->table;
        table.attach(memory);
        if (!table.copy_from(level.table, recode)) {
            move->shape.least_reach = table.wanted_reach();
            move->table = HashTable(move->shape);
            return false;
        }
        level.table = table;
        level.tallies.set_format(to);
        level.block = block;
        level.is_stalled = false;
    }
    return true;
}

/// Moves tables into new blocks, each of a huge page or more if there is so much to move.
inline void carry_out(std::vector<Move> moves, const ModelSize& model, const Execution& execution) {
    std::size_t left = bytes_of(moves.data(), moves.data() + moves.size());
    const std::size_t steps = left / 8;
    std::vector<Move*> starts{moves.data()};
    std::size_t taken = 0;
    for (Move& move : moves) {
        taken += move.bytes();
        left -= move.bytes();
        if (left == 0 || (taken >= huge_page && left >= huge_page)) {
            starts.push_back(&move + 1);
            taken = 0;
        }
    }
    // Each thread holds a block twice while it works.
    const std::size_t blocks = starts.size() - 1;
    const Execution few{std::min(execution.threads, std::max<std::size_t>(2, blocks / 8)),
                        execution.poll};
    parallel_for(blocks, steps, few, [&](std::size_t block) {
        while (!move_to_block(starts[block], starts[block + 1], model)) {
        }
    });
}

} // namespace pydr::detail
