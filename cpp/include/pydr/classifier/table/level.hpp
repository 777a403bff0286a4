// One level's sets, each with its class counts.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "../../detail/buffer.hpp"
#include "hash_table.hpp"
#include "tallies.hpp"

namespace pydr::detail {

/// Memory that some levels' tables share, so that huge pages cover them.
struct TableBlock {
    explicit TableBlock(std::size_t bytes) : memory(bytes) {}

    Buffer<char> memory;
    /// Its tables move together, so that it can be freed.
    bool is_leaving = false;
};

/// Aligned so that two threads' levels never share a cache line.
struct alignas(cache_line) Level {
    HashTable table;
    Tallies tallies;
    std::shared_ptr<TableBlock> block;
    /// Something did not fit, so the table must move.
    bool is_stalled = true;

    [[nodiscard]] std::uint32_t count(Place place, ClassId id) const {
        return tallies.count(place.tally, id);
    }

    /// Starts to fetch the record, if any, of each probe's slot.
    [[gnu::always_inline]] void prefetch_records(const Probe* probes, std::size_t count) const {
        constexpr std::size_t soon_cached = 16'384;
        if (tallies.bytes() < soon_cached || table.is_direct()) return;
        for (std::size_t i = 0; i < count; ++i)
            tallies.prefetch(table.format().tally(probes[i].slot));
    }

    /// False if the table must move first. Then, or if memory runs out, no count has changed.
    [[gnu::always_inline]] bool add(Place place, std::uint32_t witness, ClassId id,
                                    std::uint32_t count, std::size_t class_ids) {
        const Tally max_tally = table.format().max_tally();
        if (place.tally != 0) {
            const Tally tally = tallies.add(place.tally, id, count, class_ids, max_tally);
            if (tally == 0) return stall();
            if (tally != place.tally) table.format().set_tally(place.probe.slot, tally);
            return true;
        }
        const Tally tally = tallies.add(0, id, count, class_ids, max_tally);
        if (tally == 0) return stall();
        return table.insert(place.probe, witness, tally) || abandon(tally, id, count);
    }

    void subtract(Place place, ClassId id, std::uint32_t count) noexcept {
        const Tally tally = tallies.subtract(place.tally, id, count);
        if (tally == 0) {
            table.erase(place.probe.slot);
        } else {
            table.format().set_tally(place.probe.slot, tally);
        }
    }

    /// Calls `visit(slot, class, count)` for each entry. Keys come in the order that every table
    /// keeps them in, so looking them up in another reads it from end to end.
    template <class Visit>
    void for_each_entry(const Visit& visit) const {
        table.for_each([&](const Slot& slot) {
            tallies.for_each(slot.tally,
                             [&](ClassId id, std::uint32_t count) { visit(slot, id, count); });
        });
    }

    /// Frees abandoned records, once they are worth a pass over the table.
    void collect_records() {
        if (4 * tallies.abandoned_bytes() > table.bytes() + tallies.used_bytes()) {
            tallies.compact(table);
        }
    }

    void clear() {
        table.clear();
        const InlineFormat format = tallies.format();
        tallies = {};
        tallies.set_format(format);
    }

private:
    bool stall() {
        is_stalled = true;
        return false;
    }
    [[gnu::noinline]] bool abandon(Tally tally, ClassId id, std::uint32_t count) {
        static_cast<void>(tallies.subtract(tally, id, count));
        return stall();
    }
};

} // namespace pydr::detail
