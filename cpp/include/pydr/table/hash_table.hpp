// A robin-hood hash table over memory that its owner provides.
//
// Keys are already well mixed. A key's home is proportional to its distance from the largest key,
// so evicting whichever key is closer to home keeps the whole table in descending order. That lets
// any capacity work, makes a look-up a short binary search, and makes a rehash one sequential pass.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace pydr::detail {

#pragma pack(push, 4)
struct Slot {
    std::uint64_t key; // zero when the slot is empty
    std::uint32_t tally;
};
#pragma pack(pop)

/// Where a set's slot is, or belongs.
struct Place {
    Slot* slot;
    bool found;
};

class HashTable {
public:
    static constexpr double max_load = 0.8;

    HashTable() = default;

    /// A table for `limit` keys. Runs do not wrap around, but spill into `tail` more slots.
    HashTable(std::size_t limit, std::size_t tail)
        : limit_(limit),
          homes_(static_cast<std::size_t>(static_cast<double>(limit) / max_load) + 1), tail_(tail) {
    }

    /// The zeroed slots that `attach` needs.
    [[nodiscard]] std::size_t length() const { return homes_ + tail_ + window; }
    void attach(Slot* slots) { slots_ = slots; }

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] std::size_t limit() const { return limit_; }
    /// The tail that the next table should have: longer, if a run has reached the end of this one.
    [[nodiscard]] std::size_t wanted_tail() const { return overran_ ? 2 * tail_ : tail_; }

    [[nodiscard]] Slot* begin() const { return slots_; }
    [[nodiscard]] Slot* end() const { return slots_ + homes_ + tail_; }

    [[nodiscard]] Slot* home(std::uint64_t key) const {
        return slots_ + (((~key >> 32) * homes_) >> 32);
    }

    static void prefetch(const Slot* home) {
        __builtin_prefetch(home);
        __builtin_prefetch(home + window / 2);
    }

    /// The first slot from `home` whose key is at most `key`: its own, or where it belongs.
    static Slot* seek(Slot* home, std::uint64_t key) {
        // Whether a probe stops cannot be predicted, so the first steps are arithmetic.
        home += 4 * static_cast<std::size_t>(home[3].key > key);
        home += 2 * static_cast<std::size_t>(home[1].key > key);
        home += static_cast<std::size_t>(home[0].key > key);
        while (__builtin_expect(home->key > key, 0)) ++home;
        return home;
    }

    [[nodiscard]] Place find(std::uint64_t key) const {
        Slot* slot = seek(home(key), key);
        return {slot, slot->key == key};
    }

    /// Inserts where `seek` stopped. False, with nothing changed, if the table must grow first.
    bool insert(Slot* place, Slot slot) {
        if (size_ == limit_) return false;
        if (end()[-1].key != 0) {
            overran_ = true;
            return false;
        }
        do {
            std::swap(*place++, slot);
        } while (slot.key != 0);
        ++size_;
        return true;
    }

    void erase(Slot* place) {
        for (; place[1].key != 0 && home(place[1].key) <= place; ++place) place[0] = place[1];
        *place = {};
        --size_;
    }

    void clear() {
        std::fill(begin(), end(), Slot{});
        size_ = 0;
    }

    /// Fills this empty table from another. False if the tail is too short.
    bool copy_from(const HashTable& other) {
        Slot* next = slots_;
        for (const Slot slot : other) {
            // An empty slot is copied onto the next free one, which spares a branch.
            const auto used = static_cast<std::size_t>(slot.key != 0);
            next = std::max(next, home(slot.key | (used - 1)));
            if (next >= end() - 1) {
                overran_ = true;
                return false;
            }
            *next = slot;
            next += used;
        }
        size_ = other.size_;
        return true;
    }

private:
    /// `seek` reads this far past a home, so as many slots stay empty at the end.
    static constexpr std::size_t window = 8;

    Slot* slots_ = nullptr;
    std::size_t size_ = 0;
    std::size_t limit_ = 0;
    std::size_t homes_ = 0;
    std::size_t tail_ = 0;
    bool overran_ = false;
};

} // namespace pydr::detail
