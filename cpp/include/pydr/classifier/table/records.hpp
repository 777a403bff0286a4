// The two forms of a set's class counts, when they do not fit its slot. Both view 32-bit words.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "../../detail/roster.hpp"
#include "../../limits.hpp"

namespace pydr::detail {

/// Sorted entries of one word, a class above a count, and then vacant ones. In a heavy list, `room`
/// more words follow, with the higher bits of each count.
template <class Word>
struct CountList {
    static constexpr int count_bits = 12;
    static constexpr std::uint32_t max_light_count = (1U << count_bits) - 1;
    static constexpr std::uint32_t vacant = ~max_light_count;
    static constexpr ClassId vacant_class = vacant >> count_bits;
    static_assert(max_classes < vacant_class);

    Word* entries;
    std::size_t room;
    bool is_heavy;

    [[nodiscard]] ClassId class_at(std::size_t place) const { return entries[place] >> count_bits; }
    [[nodiscard]] std::uint32_t count_at(std::size_t place) const {
        const std::uint32_t high = is_heavy ? entries[room + place] : 0;
        return high << count_bits | (entries[place] & max_light_count);
    }

    /// The place that has this class, or before which it belongs.
    [[nodiscard]] std::size_t seek(ClassId id) const {
        std::size_t place = 0;
        for (std::size_t left = room; left > 1; left -= left / 2) {
            place += class_at(place + left / 2 - 1) < id ? left / 2 : 0;
        }
        return place + static_cast<std::size_t>(class_at(place) < id);
    }
    [[nodiscard]] bool has(std::size_t place, ClassId id) const {
        return place < room && class_at(place) == id;
    }
    [[nodiscard]] std::uint32_t classes() const {
        return static_cast<std::uint32_t>(seek(vacant_class));
    }
    [[nodiscard]] std::uint32_t count(ClassId id) const {
        const std::size_t place = seek(id);
        return has(place, id) ? count_at(place) : 0;
    }

    template <class Visit>
    void for_each(const Visit& visit) const {
        for (std::size_t place = 0; place < room && entries[place] != vacant; ++place) {
            visit(class_at(place), count_at(place));
        }
    }

    /// False, with nothing changed, if the list has no room for the class or its count.
    [[nodiscard, gnu::always_inline]] bool add(ClassId id, std::uint32_t count) const {
        const std::size_t place = seek(id);
        const bool is_listed = has(place, id);
        if (is_listed) count += count_at(place);
        if (count > max_light_count && !is_heavy) return false;
        if (!is_listed) {
            if (entries[room - 1] != vacant) return false;
            const std::size_t end = classes();
            for (Word* part = entries; part != this->end(); part += room) {
                std::copy_backward(part + place, part + end, part + end + 1);
            }
        }
        set(place, id, count);
        return true;
    }

    void subtract(ClassId id, std::uint32_t count) const {
        const std::size_t place = seek(id);
        if (count_at(place) > count) return set(place, id, count_at(place) - count);
        for (Word* part = entries; part != end(); part += room) {
            std::copy(part + place + 1, part + room, part + place);
        }
        set(room - 1, vacant_class, 0);
    }

    [[nodiscard]] Word* end() const { return entries + (is_heavy ? 2 * room : room); }

    void set(std::size_t place, ClassId id, std::uint32_t count) const {
        entries[place] = id << count_bits | (count & max_light_count);
        if (is_heavy) entries[room + place] = count >> count_bits;
    }
};

/// The number of counts, the number of them above zero, and a count for each class id. Vector
/// instructions add them all at once.
template <class Word>
struct DenseCounts {
    static constexpr std::size_t header = 2;

    Word* words;

    [[nodiscard]] std::size_t room() const { return words[0]; }
    [[nodiscard]] Word& classes() const { return words[1]; }
    [[nodiscard]] Word* counts() const { return words + header; }
    [[nodiscard]] Word* end() const { return counts() + room(); }
    [[nodiscard]] std::uint32_t count(ClassId id) const { return id < room() ? counts()[id] : 0; }

    template <class Visit>
    void for_each(const Visit& visit) const {
        for (ClassId id = 0; id < room(); ++id) {
            if (counts()[id] != 0) visit(id, counts()[id]);
        }
    }

    /// False, with nothing changed, if there is no room for the class.
    [[nodiscard]] bool add(ClassId id, std::uint32_t count) const {
        if (id >= room()) return false;
        classes() += static_cast<std::uint32_t>(counts()[id] == 0);
        counts()[id] += count;
        return true;
    }

    void subtract(ClassId id, std::uint32_t count) const {
        counts()[id] -= count;
        classes() -= static_cast<std::uint32_t>(counts()[id] == 0);
    }
};

} // namespace pydr::detail
