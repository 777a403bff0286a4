// The class counts of one level's sets.
//
// A tally is a number, kept small so that slots can be short. Most sets belong to one class, which
// fits there with its count. Any other tally points at a record. The thesis's bound allows 8 bytes
// a row: a set's first row pays for its slot, and a record takes the form that the others pay for.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "../../detail/bits.hpp"
#include "../../detail/parallel.hpp"
#include "../../error.hpp"
#include "../../kernels/interface.hpp"
#include "mapped_vector.hpp"
#include "records.hpp"

namespace pydr::detail {

/// With bit 0 clear, a count above a class; zero is no class. Otherwise, the place of a record
/// above three bits for its kind.
using Tally = std::uint32_t;

/// A pair is a list of two entries. Other lists start with a word that gives their room.
enum class RecordKind : std::uint8_t { pair = 1, list = 3, heavy_list = 5, dense = 7 };

constexpr bool is_record(Tally tally) { return (tally & 1U) != 0; }
constexpr RecordKind record_kind(Tally tally) { return static_cast<RecordKind>(tally & 7U); }

/// Makes and reads the tallies that are not records.
struct InlineFormat {
    explicit InlineFormat(int bits = 0)
        : class_bits(bits), max_class((ClassId{1} << bits) - 1),
          max_count((1U << std::clamp(15 - bits, 1, 11)) - 1) {}

    [[nodiscard]] ClassId id(Tally tally) const { return tally >> 1 & max_class; }
    [[nodiscard]] std::uint32_t count(Tally tally) const { return tally >> (class_bits + 1); }
    [[nodiscard]] Tally tally(ClassId id, std::uint32_t count) const {
        return (count << class_bits | id) << 1;
    }

    int class_bits;
    ClassId max_class;
    /// Larger counts go to records, so that one common set does not lengthen every slot.
    std::uint32_t max_count;
};

class Tallies {
    /// Calls `visit` with the view of a record.
    template <class Word, class Visit>
    static auto visit_record(Word* words, Tally tally, const Visit& visit) {
        Word* record = words + offset(tally);
        const RecordKind kind = record_kind(tally);
        if (kind == RecordKind::dense) return visit(DenseCounts<Word>{record});
        const bool is_pair = kind == RecordKind::pair;
        return visit(CountList<Word>{record + (is_pair ? 0 : 1), is_pair ? 2 : record[0],
                                     kind == RecordKind::heavy_list});
    }

public:
    /// Kernels may read this many words past a record.
    static constexpr std::size_t padding = score_lanes;

    [[nodiscard]] InlineFormat format() const { return format_; }
    /// For when the owner has recoded every tally.
    void set_format(InlineFormat format) { format_ = format; }
    [[nodiscard]] const std::uint32_t* words() const { return words_.data(); }
    static std::size_t offset(Tally tally) { return std::size_t{tally >> kind_bits} * unit; }

    /// Fetches the start of a record, and more of it the larger its kind is.
    [[gnu::always_inline]] void prefetch(Tally tally) const {
        const std::uint32_t* record = words() + offset(tally & (0U - (tally & 1U)));
        __builtin_prefetch(record);
        __builtin_prefetch(record + std::size_t{tally & 6U} * 2);
    }

    [[nodiscard]] std::uint32_t classes(Tally tally) const {
        if (!is_record(tally)) return static_cast<std::uint32_t>(tally != 0);
        return visit_record(words(), tally, [](auto record) { return record.classes(); });
    }

    [[nodiscard]] std::uint32_t count(Tally tally, ClassId id) const {
        if (!is_record(tally)) return format_.id(tally) == id ? format_.count(tally) : 0;
        return visit_record(words(), tally, [&](auto record) { return record.count(id); });
    }

    /// Calls `visit(class, count)` for each class that has the set, in order.
    template <class Visit>
    void for_each(Tally tally, const Visit& visit) const {
        if (is_record(tally)) {
            visit_record(words(), tally, [&](auto record) { record.for_each(visit); });
        } else if (tally != 0) {
            visit(format_.id(tally), format_.count(tally));
        }
    }

    /// Returns the new tally, or zero if slots must first hold more than `max_tally`. Then, or if
    /// memory runs out, the old tally still holds. `class_ids` is the number of ids in use. The
    /// caller keeps counts within 32 bits.
    [[nodiscard, gnu::always_inline]] Tally add(Tally tally, ClassId id, std::uint32_t count,
                                                std::size_t class_ids, Tally max_tally) {
        if (is_record(tally)) {
            // The two commonest kinds get code of their own, with no call.
            std::uint32_t* record = words_.data() + offset(tally);
            const RecordKind kind = record_kind(tally);
            if (kind == RecordKind::dense  ? Dense{record}.add(id, count)
                : kind == RecordKind::pair ? List{record, 2, false}.add(id, count)
                                           : add_to_record(tally, id, count)) {
                return tally;
            }
        } else if (tally == 0 || format_.id(tally) == id) {
            if (id > format_.max_class) return 0;
            const std::uint32_t total = format_.count(tally) + count;
            if (total <= format_.max_count && format_.tally(id, total) <= max_tally) {
                inline_count_bits_ |= total;
                return format_.tally(id, total);
            }
        }
        return add_to_new_record(tally, id, count, class_ids, max_tally);
    }

    /// Returns the new tally, which is zero once no class is left. The count must be there.
    [[nodiscard]] Tally subtract(Tally tally, ClassId id, std::uint32_t count) noexcept {
        if (!is_record(tally)) {
            return format_.count(tally) == count ? 0 : tally - format_.tally(0, count);
        }
        visit_record(words_.data(), tally, [&](auto record) { record.subtract(id, count); });
        if (classes(tally) > 0) return tally;
        abandoned_ += length(tally);
        return 0;
    }

    /// The bits that a tally needs in another format, and with records of so many bytes.
    [[nodiscard]] int tally_bits(InlineFormat format, std::size_t record_bytes) const {
        const std::size_t places = std::max(next_offset(), record_bytes / word_bytes) / unit;
        const int count_bits = bit_width(inline_count_bits_ | (format.max_count & 3U));
        return std::max(1 + format.class_bits + count_bits,
                        std::min(32, kind_bits + bit_width(places + places / 2)));
    }

    [[nodiscard]] std::size_t bytes() const { return words_.capacity() * word_bytes; }
    [[nodiscard]] std::size_t used_bytes() const {
        return (words_.size() - abandoned_) * word_bytes;
    }
    [[nodiscard]] std::size_t abandoned_bytes() const { return abandoned_ * word_bytes; }

    /// Drops abandoned records and spare room. `table` holds every tally in use.
    template <class Table>
    void compact(Table& table) {
        MappedVector<std::uint32_t> kept(words_.size() - abandoned_);
        std::size_t next = 0;
        table.change_tallies([&](Tally tally) {
            if (!is_record(tally)) return tally;
            const Tally moved = tally_at(next, record_kind(tally));
            std::copy_n(words() + offset(tally), length(tally), kept.data() + next);
            next += length(tally);
            return moved;
        });
        words_.swap(kept);
        abandoned_ = 0;
    }

private:
    using List = CountList<std::uint32_t>;
    using Dense = DenseCounts<std::uint32_t>;

    static constexpr int kind_bits = 3;
    static constexpr std::size_t word_bytes = sizeof(std::uint32_t);
    /// Records start on multiples of this many words, which is what one row pays for.
    static constexpr std::size_t unit = 2;
    /// Dense counts are quicker to add than a list once one class in so many has the set.
    static constexpr std::size_t dense_factor = 8;

    static Tally tally_at(std::size_t offset, RecordKind kind) {
        return static_cast<Tally>(offset / unit << kind_bits) | static_cast<Tally>(kind);
    }
    [[nodiscard]] std::size_t next_offset() const {
        return words_.empty() ? 0 : words_.size() - padding;
    }
    [[nodiscard]] std::size_t length(Tally tally) const {
        const auto* end = visit_record(words(), tally, [](auto record) { return record.end(); });
        return round_up(static_cast<std::size_t>(end - words()) - offset(tally), unit);
    }

    [[gnu::noinline]] bool add_to_record(Tally tally, ClassId id, std::uint32_t count) {
        return visit_record(words_.data(), tally,
                            [&](auto record) { return record.add(id, count); });
    }

    [[gnu::noinline]] Tally add_to_new_record(Tally tally, ClassId id, std::uint32_t count,
                                              std::size_t class_ids, Tally max_tally) {
        const std::size_t start = next_offset();
        if (start / unit >> (32 - kind_bits) != 0) {
            fail<TooLarge>("One level's class counts would pass 4 GiB. Learn fewer rows.");
        }
        if (tally_at(start, RecordKind::dense) > max_tally) return 0;

        std::size_t classes = 1;
        std::uint64_t rows = count;
        std::uint32_t largest = count;
        for_each(tally, [&](ClassId other, std::uint32_t held) {
            classes += static_cast<std::size_t>(other != id);
            rows += held;
            largest = std::max(largest, other == id ? held + count : held);
        });
        // Spare room keeps a stream of new classes from moving a record each time.
        const bool outgrown = record_kind(tally) == RecordKind::dense;
        const std::size_t dense_room = round_up(class_ids + (outgrown ? class_ids / 4 : 0), unit);
        const bool is_paid_for = Dense::header + dense_room <= unit * (rows - 1);
        const Tally moved = is_paid_for && classes * dense_factor >= class_ids
                                ? append_dense(dense_room)
                                : append_list(classes, largest > List::max_light_count);
        for_each(tally,
                 [&](ClassId other, std::uint32_t held) { add_to_record(moved, other, held); });
        add_to_record(moved, id, count);
        if (is_record(tally)) abandoned_ += length(tally);
        return moved;
    }

    Tally append_dense(std::size_t room) {
        const std::size_t start = append_zeros(Dense::header + room);
        words_[start] = static_cast<std::uint32_t>(room);
        return tally_at(start, RecordKind::dense);
    }

    Tally append_list(std::size_t classes, bool is_heavy) {
        if (classes <= 2 && !is_heavy) {
            const std::size_t start = append_zeros(2);
            words_[start] = words_[start + 1] = List::vacant;
            return tally_at(start, RecordKind::pair);
        }
        // Half as much room again, as far as one row of each class pays for it.
        const std::size_t room = (classes + classes / 2 - 1) | 1U;
        const std::size_t start = append_zeros(1 + (is_heavy ? 2 * room : room));
        words_[start] = static_cast<std::uint32_t>(room);
        std::fill_n(&words_[start + 1], room, List::vacant);
        return tally_at(start, is_heavy ? RecordKind::heavy_list : RecordKind::list);
    }

    std::size_t append_zeros(std::size_t length) {
        const std::size_t start = next_offset();
        const std::size_t size = start + round_up(length, unit) + padding;
        if (size > words_.capacity()) words_.reserve(size + size / 4);
        words_.resize(size);
        return start;
    }

    InlineFormat format_;
    /// Every bit that an inline count has had.
    std::uint32_t inline_count_bits_ = 0;
    MappedVector<std::uint32_t> words_;
    std::size_t abandoned_ = 0;
};

} // namespace pydr::detail
