// One hash table for each level, all in one block of memory so that huge pages cover them.
// Levels share nothing else, so threads fill different levels without locks.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <new>
#include <vector>

#include "../detail/buffer.hpp"
#include "../detail/parallel.hpp"
#include "hash_table.hpp"
#include "tallies.hpp"

namespace pydr::detail {

/// Aligned so that two threads' levels never share a cache line.
struct alignas(cache_line) Level {
    HashTable table;
    Tallies tallies;

    [[nodiscard]] std::uint32_t count(Place place, ClassId id) const {
        return place.found ? tallies.count(place.slot->tally, id) : 0;
    }

    /// False if the table must grow first. Then, or if memory runs out, nothing has changed.
    bool add(Place place, std::uint64_t key, ClassId id, std::uint32_t count,
             std::size_t class_ids) {
        if (place.found) {
            place.slot->tally = tallies.add(place.slot->tally, id, count, class_ids);
            return true;
        }
        const Tally tally = tallies.add(0, id, count, class_ids);
        if (table.insert(place.slot, {key, tally})) return true;
        static_cast<void>(tallies.subtract(tally, id, count));
        return false;
    }

    void subtract(Place place, ClassId id, std::uint32_t count) noexcept {
        place.slot->tally = tallies.subtract(place.slot->tally, id, count);
        if (place.slot->tally == 0) table.erase(place.slot);
    }

    void clear() {
        table.clear();
        tallies = {};
    }
};

class Levels {
public:
    explicit Levels(std::size_t count) : levels_(count) {}

    [[nodiscard]] std::size_t size() const { return levels_.size(); }
    Level& operator[](std::size_t level) { return levels_[level]; }
    const Level& operator[](std::size_t level) const { return levels_[level]; }

    [[nodiscard]] std::size_t sets() const {
        std::size_t total = 0;
        for (const Level& level : levels_) total += level.table.size();
        return total;
    }

    [[nodiscard]] std::size_t bytes() const {
        std::size_t total = slots_.bytes() + levels_.capacity() * sizeof(Level);
        for (const Level& level : levels_) total += level.tallies.bytes();
        return total;
    }

    /// Moves the tables so that each holds at least `wanted(level)` sets, and `spare` times its
    /// size more than now. If that throws, nothing has changed.
    template <class Wanted>
    void resize(const Wanted& wanted, double spare, const Execution& execution) {
        // Small levels get room in proportion to the whole, since any that fills moves them all.
        const std::size_t floor = sets() / size() / 2;
        std::vector<HashTable> tables(size());
        for (std::size_t k = 0; k < size(); ++k) {
            const HashTable& old = levels_[k].table;
            const auto room =
                static_cast<std::size_t>(spare * static_cast<double>(std::max(old.size(), floor)));
            const std::size_t limit = std::max<std::size_t>(wanted(k), old.size() + room + 2);
            if (limit > max_sets) {
                fail<TooLarge>("A level would pass ", max_sets, " sets. Learn fewer rows.");
            }
            tables[k] = {limit, std::max(std::min(limit + 1, usual_tail), old.wanted_tail())};
        }
        while (!move_into(tables, execution)) {
            for (HashTable& table : tables) table = {table.limit(), table.wanted_tail()};
        }
    }

    /// Gives memory back if the tables are less than `min_load` full, where there is memory to
    /// move them. Counts are never at risk.
    void tidy(double min_load, std::size_t threads) noexcept {
        try {
            const bool worthwhile = slots_.bytes() > small_block;
            if (worthwhile &&
                static_cast<double>(sets()) < min_load * static_cast<double>(slots_.size())) {
                resize([](std::size_t) { return std::size_t{0}; }, spare_at_rest, {threads});
            }
            std::vector<Level*> wasteful;
            std::size_t slots = 0;
            for (Level& level : levels_) {
                if (!level.tallies.is_wasteful()) continue;
                wasteful.push_back(&level);
                slots += level.table.length();
            }
            parallel_for(wasteful.size(), slots, {threads},
                         [&](std::size_t i) { wasteful[i]->tallies.compact(wasteful[i]->table); });
        } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): it only stays larger
        }
    }

private:
    /// A home is computed from 32 bits of the key.
    static constexpr std::size_t max_sets = 3'500'000'000;
    static constexpr std::size_t usual_tail = 48;
    static constexpr std::size_t small_block = std::size_t{1} << 16;
    static constexpr double spare_at_rest = 0.1;

    bool move_into(std::vector<HashTable>& tables, const Execution& execution) {
        std::size_t length = 0;
        for (const HashTable& table : tables) length += table.length();
        Buffer<Slot> slots(length);
        Slot* next = slots.data();
        for (HashTable& table : tables) {
            table.attach(next);
            next += table.length();
        }
        // Threads take distant levels, so that they do not fault in the same huge page.
        const std::size_t threads = threads_for(length, execution);
        const std::size_t share = divide_up(size(), threads);
        std::atomic<bool> fits{true};
        parallel_for(share * threads, length, execution, [&](std::size_t task) {
            const std::size_t k = task % threads * share + task / threads;
            if (k < size() && !tables[k].copy_from(levels_[k].table)) fits = false;
        });
        if (!fits) return false;
        for (std::size_t k = 0; k < size(); ++k) levels_[k].table = tables[k];
        slots_ = std::move(slots);
        return true;
    }

    std::vector<Level> levels_;
    Buffer<Slot> slots_;
};

} // namespace pydr::detail
