// The class counts of one level's sets.
//
// A tally is 32 bits. Most sets belong to one class, which fits there with its count. Any other
// points at a record: a sorted list of (class, count), or, once many classes share the set, a
// count for every class, which vector instructions add at once.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../detail/parallel.hpp"
#include "../detail/roster.hpp"
#include "../error.hpp"

namespace pydr::detail {

using Tally = std::uint32_t;

// Bit 0 set: a record's offset. Otherwise a count in bits 1 to 15 and a class above; 0 is no class.
inline constexpr std::uint32_t max_inline_count = 0x7FFF;
inline constexpr ClassId max_inline_class = 0xFFFF;
constexpr bool is_record(Tally tally) { return (tally & 1U) != 0; }
constexpr ClassId inline_class(Tally tally) { return tally >> 16; }
constexpr std::uint32_t inline_count(Tally tally) { return (tally >> 1) & max_inline_count; }

/// A record's words: its classes with a count, its shape, and the counts or pairs.
template <class Word>
struct Record {
    static constexpr std::size_t header = 2;
    Word* words;

    [[nodiscard]] Word& classes() const { return words[0]; }
    [[nodiscard]] bool is_dense() const { return (words[1] & 1U) != 0; }
    /// The words after the header.
    [[nodiscard]] std::size_t room() const { return words[1] >> 1; }
    [[nodiscard]] Word* body() const { return words + header; }

    /// In a list, the pair that has this class, or before which it belongs.
    [[nodiscard]] Word* seek(ClassId id) const {
        Word* pair = body();
        std::size_t left = classes();
        for (; left > 1; left -= left / 2) pair += pair[left / 2 * 2 - 2] < id ? left / 2 * 2 : 0;
        return left == 1 && pair[0] < id ? pair + 2 : pair;
    }
    [[nodiscard]] Word* list_end() const { return body() + std::size_t{2} * classes(); }

    /// Where the class's count is kept, if anywhere.
    [[nodiscard]] Word* find(ClassId id) const {
        if (is_dense()) return id < room() ? body() + id : nullptr;
        Word* pair = seek(id);
        return pair != list_end() && pair[0] == id ? pair + 1 : nullptr;
    }
};

class Tallies {
public:
    using View = Record<const std::uint32_t>;

    /// Kernels may read this many words past a record.
    static constexpr std::size_t padding = 8;

    [[nodiscard]] View record(Tally tally) const { return {words_.data() + offset(tally)}; }
    [[nodiscard]] const std::uint32_t* words() const { return words_.data(); }
    static std::size_t offset(Tally tally) { return std::size_t{tally >> 1} * unit; }

    [[nodiscard]] std::uint32_t classes(Tally tally) const {
        return is_record(tally) ? record(tally).classes() : static_cast<std::uint32_t>(tally != 0);
    }

    [[nodiscard]] std::uint32_t count(Tally tally, ClassId id) const {
        if (!is_record(tally)) return inline_class(tally) == id ? inline_count(tally) : 0;
        const std::uint32_t* found = record(tally).find(id);
        return found != nullptr ? *found : 0;
    }

    /// Calls `visit(class, count)` for each class that has the set, in order.
    template <class Visit>
    void for_each(Tally tally, const Visit& visit) const {
        if (!is_record(tally)) {
            if (tally != 0) visit(inline_class(tally), inline_count(tally));
            return;
        }
        const View found = record(tally);
        if (found.is_dense()) {
            for (ClassId id = 0; id < found.room(); ++id) {
                if (found.body()[id] != 0) visit(id, found.body()[id]);
            }
        } else {
            for (const auto* pair = found.body(); pair != found.list_end(); pair += 2) {
                visit(pair[0], pair[1]);
            }
        }
    }

    /// Returns the new tally. `class_ids` is the number of ids in use. The caller keeps counts
    /// within 32 bits. If memory runs out, the old tally still holds.
    [[nodiscard]] Tally add(Tally tally, ClassId id, std::uint32_t count, std::size_t class_ids) {
        if (is_record(tally)) {
            if (add_in_place(edit(tally), id, count)) return tally;
        } else if ((tally == 0 || inline_class(tally) == id) && id <= max_inline_class &&
                   count <= max_inline_count - inline_count(tally)) {
            return (tally | id << 16) + (count << 1);
        }
        const Tally moved = move_to_larger_record(tally, class_ids);
        add_in_place(edit(moved), id, count);
        return moved;
    }

    /// Returns the new tally, which is 0 once no class is left. The count must be there.
    [[nodiscard]] Tally subtract(Tally tally, ClassId id, std::uint32_t count) noexcept {
        if (!is_record(tally)) return inline_count(tally) == count ? 0 : tally - (count << 1);
        const auto found = edit(tally);
        std::uint32_t* held = found.find(id);
        *held -= count; // NOLINT(clang-analyzer-core.NullDereference): the count is there
        if (*held > 0) return tally;
        if (!found.is_dense()) std::copy(held + 1, found.list_end(), held - 1);
        if (--found.classes() > 0) return tally;
        abandoned_ += View::header + found.room();
        return 0;
    }

    [[nodiscard]] std::size_t bytes() const { return words_.capacity() * sizeof(std::uint32_t); }
    [[nodiscard]] bool is_wasteful() const { return 3 * abandoned_ > words_.size(); }

    /// Drops abandoned records. `slots` holds every tally in use.
    template <class Slots>
    void compact(const Slots& slots) {
        std::vector<std::uint32_t> kept;
        kept.reserve(words_.size() - abandoned_);
        for (auto& slot : slots) {
            if (!is_record(slot.tally)) continue;
            const View found = record(slot.tally);
            slot.tally = tally_at(kept.size());
            kept.insert(kept.end(), found.words, found.body() + found.room());
        }
        kept.resize(kept.size() + padding);
        words_.swap(kept);
        abandoned_ = 0;
    }

private:
    /// Records start on multiples of this many words, so that 31 bits reach 32 GiB.
    static constexpr std::size_t unit = 4;
    /// A list becomes dense when this many times its length reaches the number of classes.
    static constexpr std::size_t dense_factor = 8;

    static Tally tally_at(std::size_t offset) { return static_cast<Tally>(offset / unit * 2 + 1); }
    Record<std::uint32_t> edit(Tally tally) { return {words_.data() + offset(tally)}; }

    static bool add_in_place(Record<std::uint32_t> record, ClassId id, std::uint32_t count) {
        if (record.is_dense()) {
            if (id >= record.room()) return false;
            record.classes() += static_cast<std::uint32_t>(record.body()[id] == 0);
            record.body()[id] += count;
            return true;
        }
        std::uint32_t* pair = record.seek(id);
        std::uint32_t* end = record.list_end();
        if (pair != end && pair[0] == id) {
            pair[1] += count;
            return true;
        }
        if (end == record.body() + record.room()) return false;
        std::copy_backward(pair, end, end + 2);
        pair[0] = id;
        pair[1] = count;
        ++record.classes();
        return true;
    }

    [[gnu::noinline]] Tally move_to_larger_record(Tally tally, std::size_t class_ids) {
        const std::size_t wanted = classes(tally) + std::size_t{1};
        const bool dense = wanted * dense_factor >= class_ids;
        // Spare room keeps a stream of new classes from moving a record each time.
        const bool outgrown = is_record(tally) && record(tally).is_dense();
        const std::size_t room = dense ? class_ids + (outgrown ? class_ids / 4 : 0) : 3 * wanted;
        const std::size_t length = round_up(View::header + room, unit);
        const std::size_t start = words_.empty() ? 0 : words_.size() - padding;
        if (start / unit >> 31 != 0) {
            fail<TooLarge>("One level's class counts would pass 32 GiB. Learn fewer rows.");
        }
        const std::size_t size = start + length + padding;
        if (size > words_.capacity()) words_.reserve(size + size / 2);
        words_.resize(size);

        const Tally moved = tally_at(start);
        words_[start + 1] = static_cast<std::uint32_t>((length - View::header) << 1) |
                            static_cast<std::uint32_t>(dense);
        for_each(tally,
                 [&](ClassId id, std::uint32_t count) { add_in_place(edit(moved), id, count); });
        if (is_record(tally)) abandoned_ += View::header + record(tally).room();
        return moved;
    }

    std::vector<std::uint32_t> words_;
    std::size_t abandoned_ = 0;
};

} // namespace pydr::detail
