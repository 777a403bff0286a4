// A robin-hood hash table over memory that its owner provides.
//
// Keys are already well mixed. Each slot is home to a span of consecutive keys, so evicting
// whichever key is closer to home keeps the whole table in ascending order. That lets any capacity
// work, makes a look-up a short binary search, and makes a rehash one sequential pass.
//
// A slot's position implies much of its key, as in Cleary's compact hash tables (1984). So a slot
// holds only an offset: how far its key lies below the end of the slot's own span. An offset of
// zero marks an empty slot.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "../../detail/parallel.hpp"
#include "../../kernels/dispatch.hpp"
#include "packing.hpp"

namespace pydr::detail {

/// A slot's contents, unpacked. Keys may repeat if their witnesses differ.
struct Slot {
    std::uint64_t key;
    std::uint32_t witness;
    std::uint32_t tally;
};

/// Where a set's slot is, or belongs. The tally is zero if the table lacks the set.
struct Place {
    Probe probe;
    std::uint32_t tally;
};

struct TableShape {
    std::size_t limit;
    /// The share of the slots that `limit` keys fill.
    double load;
    int key_bits, witness_bits, tally_bits;
    /// A key may lie at least this many slots from home.
    std::size_t least_reach;
};

class HashTable {
public:
    HashTable() = default;

    explicit HashTable(const TableShape& shape) : limit_(shape.limit) {
        const std::uint64_t keys = std::uint64_t{1} << shape.key_bits;
        const auto homes = static_cast<std::size_t>(static_cast<double>(limit_) / shape.load) + 1;
        // Random keys go further than this in about one table of a hundred.
        const auto likely = static_cast<std::size_t>(0.35 * bit_width(limit_) / (1 - shape.load));
        reach_ = std::min(limit_ + 1, std::max(likely, shape.least_reach));
        const std::size_t spans = std::max(reach_, probe_window) + 1;
        span_ =
            std::clamp<std::uint64_t>(keys / homes, 1, low_bits(64 - shape.witness_bits) / spans);
        span_shift_ = std::max(0, bit_width(span_) - span_digits);
        span_ &= ~low_bits(span_shift_);
        reciprocal_ = divide_up(std::uint64_t{1} << 63, span_ >> span_shift_);

        const int offset_bits = bit_width(spans * span_);
        reach_ = std::min<std::size_t>(limit_ + 1, low_bits(offset_bits) / span_ - 1);
        format_ = {offset_bits, shape.witness_bits, shape.tally_bits};
        unit_ = format_.increment(1);
        step_ = format_.increment(span_);
        first_ceiling_ = format_.ceiling(span_);
        crowded_head_ = format_.ceiling((reach_ - 1) * span_);
        length_ = divide_up(keys, span_) + reach_;
    }

    /// The zeroed memory that `attach` needs, with a window's worth past the last slot.
    [[nodiscard]] std::size_t bytes() const {
        return SlotFormat::lead + (length_ - 1) * format_.bytes() +
               std::max<std::size_t>(probe_bytes + 4, (probe_window + 1) * format_.bytes());
    }
    void attach(char* memory) { slots_ = format_.first_slot(memory); }

    [[nodiscard]] const SlotFormat& format() const { return format_; }
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] std::size_t limit() const { return limit_; }
    /// The reach that the next table needs, if a key would have gone past this one's.
    [[nodiscard]] std::size_t wanted_reach() const { return is_crowded_ ? 2 * reach_ : 0; }

    /// A probe's ceiling is that of the offset which its key would have in its slot.
    [[nodiscard]] Probe home(std::uint64_t key) const { return probe_at(home_position(key), key); }

    [[gnu::noinline]] void find_homes(const std::uint64_t* keys, std::size_t count,
                                      Probe* homes) const {
        const HashTable table = *this;
        for (std::size_t i = 0; i < count; ++i) homes[i] = table.home(keys[i]);
    }

    /// Takes a home most of the way that `seek` would, with no branch.
    [[nodiscard]] Probe skip_early(Probe probe) const {
#pragma GCC unroll 3
        for (std::size_t slots = probe_window / 2; slots > 0; slots /= 2) {
            probe = skip_if_early(probe, slots, format_.bytes(), step_);
        }
        return probe;
    }

    /// The same for many homes at once. It also fetches as many `upcoming` ones.
    void skip_early(Probe* probes, std::size_t count, const Probe* upcoming) const {
        if (count == 1) {
            prefetch_window(*upcoming);
            *probes = skip_early(*probes);
            return;
        }
        kernel().skip_early(
            {probes, upcoming, count, static_cast<std::size_t>(format_.bytes()), step_});
    }

    /// The first slot that is empty or whose key is no smaller. It may start from the key's home,
    /// or from any point since, as long as keys have only been inserted meanwhile.
    [[nodiscard]] Probe seek(Probe probe) const {
        while (__builtin_expect(is_early(probe), 0)) probe = advanced(probe, 1);
        return probe;
    }

    [[nodiscard]] Probe advanced(Probe probe, std::size_t slots) const {
        return {probe.slot + slots * format_.bytes(), probe.ceiling + slots * step_};
    }
    [[nodiscard]] bool holds_key(Probe probe) const {
        return format_.has_offset(probe.slot, probe.ceiling);
    }

    /// What lies where `seek` stopped, in a table without witnesses.
    [[nodiscard]] Place place(Probe probe) const {
        return {probe, format_.tally(probe.slot) & (0U - std::uint32_t{holds_key(probe)})};
    }
    [[nodiscard]] Place find(std::uint64_t key) const { return place(seek(skip_early(home(key)))); }

    /// Whether each key has a slot of its own, so that `direct_tally` can read it with no search.
    [[nodiscard]] bool is_direct() const { return span_ == 1 && format_.max_witness() == 0; }
    [[nodiscard]] std::uint32_t direct_tally(std::uint64_t key) const {
        return format_.tally(at(key));
    }

    /// Inserts where `seek` stopped. False, with nothing changed, if the table must move first.
    [[gnu::always_inline]] bool insert(Probe probe, std::uint32_t witness, std::uint32_t tally) {
        const SlotFormat& format = format_;
        const std::uint64_t step = step_;
        if (size_ == limit_ || is_crowded_ || witness > format.max_witness()) return false;
        SlotFormat::Packed carried = format.pack(probe.ceiling, witness, tally);
        SlotFormat::Packed evicted = format.read(probe.slot);
        std::uint64_t furthest = carried.head;
        char* slot = probe.slot;
        for (; format.is_used(evicted); slot += format.bytes()) {
            // The next head overlaps this slot, so reading it after the write would stall.
            const SlotFormat::Packed next = format.read(slot + format.bytes());
            format.write(slot, carried);
            carried = {evicted.head + step, evicted.foot};
            furthest = std::max(furthest, carried.head);
            evicted = next;
        }
        format.write(slot, carried);
        // An insertion moves no key more than one slot past the furthest, so this one still fitted.
        is_crowded_ = furthest > crowded_head_;
        ++size_;
        return true;
    }

    void erase(char* slot) {
        const SlotFormat format = format_;
        for (char* next = slot + format.bytes(); format.offset(next) > span_;
             slot = next, next += format.bytes()) {
            const SlotFormat::Packed moved = format.read(next);
            format.write(slot, {moved.head - step_, moved.foot});
        }
        format.write(slot, {});
        --size_;
    }

    /// Calls `visit(slot)` for each key, in ascending order.
    template <class Visit>
    void for_each(const Visit& visit) const {
        const HashTable table = *this;
        // Unpacking a batch first spares a branch on whether each slot is used.
        std::array<Slot, 256> batch;
        for (std::size_t position = 0; position < length_;) {
            const std::size_t end = std::min(length_, position + batch.size());
            Slot* used = batch.data();
            for (; position < end; ++position) {
                const char* slot = table.at(position);
                const std::uint64_t offset = table.format_.offset(slot);
                *used = {(position + 1) * table.span_ - offset, table.format_.witness(slot),
                         table.format_.tally(slot)};
                used += static_cast<std::size_t>(offset != 0);
            }
            for (const Slot* slot = batch.data(); slot != used; ++slot) visit(*slot);
        }
    }

    /// Replaces each tally with `change(tally)`, which must keep the zero of an empty slot.
    template <class Change>
    void change_tallies(const Change& change) {
        for (std::size_t position = 0; position < length_; ++position) {
            const std::uint32_t tally = format_.tally(at(position));
            const std::uint32_t changed = change(tally);
            if (changed != tally) format_.set_tally(at(position), changed);
        }
    }

    void clear() {
        for (std::size_t position = 0; position < length_; ++position) {
            format_.write(at(position), {});
        }
        size_ = 0;
    }

    /// Fills this empty table from another, with each tally as `recode` gives it. False if the
    /// reach is too short.
    template <class Recode>
    [[gnu::noinline, gnu::flatten]] bool copy_from(const HashTable& other, Recode recode) {
        const HashTable table = *this;
        std::size_t next = 0;
        bool crowded = false;
        other.for_each([&](const Slot& slot) {
            const std::size_t home = table.home_position(slot.key);
            // GCC would make `max` a branch here, which cannot be predicted.
            next += (home - next) & (0 - std::size_t{home > next});
            if (next - home + 1 >= table.reach_) {
                crowded = true;
                return;
            }
            const Probe probe = table.probe_at(next++, slot.key);
            table.format_.write(
                probe.slot, table.format_.pack(probe.ceiling, slot.witness, recode(slot.tally)));
        });
        size_ = other.size_;
        is_crowded_ = crowded;
        return !crowded;
    }

private:
    /// With so few significant bits in a span, multiplying by its reciprocal divides exactly.
    static constexpr int span_digits = 14;

    [[nodiscard]] std::size_t home_position(std::uint64_t key) const {
        const __uint128_t doubled = (key >> span_shift_) << 1;
        return static_cast<std::size_t>(doubled * reciprocal_ >> 64);
    }
    [[nodiscard]] char* at(std::size_t position) const {
        return slots_ + position * format_.bytes();
    }
    [[nodiscard]] Probe probe_at(std::size_t position, std::uint64_t key) const {
        return {at(position), first_ceiling_ + position * step_ - key * unit_};
    }
    /// Whether the slot holds a smaller key than the one sought.
    static bool is_early(Probe probe) { return SlotFormat::head(probe.slot) > probe.ceiling; }

    char* slots_ = nullptr;
    SlotFormat format_;
    std::uint64_t span_ = 0;
    /// What a head gains for a key that is one smaller, and by moving one slot on.
    std::uint64_t unit_ = 0;
    std::uint64_t step_ = 0;
    std::uint64_t first_ceiling_ = 0;
    /// A larger head belongs to a key at the very end of its reach.
    std::uint64_t crowded_head_ = 0;
    std::uint64_t reciprocal_ = 0;
    int span_shift_ = 0;
    bool is_crowded_ = false;
    /// Every key lies fewer slots than this from home. Runs do not wrap around.
    std::size_t reach_ = 0;
    std::size_t length_ = 0;
    std::size_t size_ = 0;
    std::size_t limit_ = 0;
};

} // namespace pydr::detail
