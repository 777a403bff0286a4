// A slot's three fields in as few bytes as they need, from 4 to 12.
//
// From its highest bit down, a slot holds an offset, a witness and a tally. Its address is that of
// its head: the 64-bit word that ends where the slot ends. The offset fills the top of that word,
// so offsets are compared and added without unpacking. The head of a short slot starts in the slot
// before it, whose bits lie below the offset and change no comparison.
#pragma once

#include <algorithm>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "../../detail/bits.hpp"
#include "../../matrix.hpp"

namespace pydr::detail {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "A slot's last bytes are its highest.");

class SlotFormat {
public:
    /// The first slot's head may start this many bytes before the slot.
    static constexpr std::size_t lead = 4;

    SlotFormat() = default;

    /// The tally also gets the bits that rounding up to whole bytes leaves over.
    SlotFormat(int offset_bits, int witness_bits, int tally_bits)
        : bytes_(std::max(4, (offset_bits + witness_bits + tally_bits + 7) / 8)),
          spare_bits_(64 - 8 * static_cast<int>(bytes_)), offset_shift_(64 - offset_bits),
          witness_shift_(offset_shift_ - witness_bits),
          max_witness_(static_cast<std::uint32_t>(low_bits(witness_bits))),
          max_tally_(static_cast<std::uint32_t>(
              low_bits(8 * static_cast<int>(bytes_) - offset_bits - witness_bits))),
          below_offset_(low_bits(offset_shift_)) {
        assert(witness_shift_ >= 0 && tally_bits <= 32);
    }

    [[nodiscard]] std::ptrdiff_t bytes() const { return bytes_; }
    [[nodiscard]] std::uint32_t max_witness() const { return max_witness_; }
    [[nodiscard]] std::uint32_t max_tally() const { return max_tally_; }
    [[nodiscard]] char* first_slot(char* memory) const { return memory + lead + bytes_ - 8; }

    /// What adds `offset` to a head.
    [[nodiscard]] std::uint64_t increment(std::uint64_t offset) const {
        return offset << offset_shift_;
    }
    /// The largest head with this offset: any larger head has a larger offset.
    [[nodiscard]] std::uint64_t ceiling(std::uint64_t offset) const {
        return increment(offset) | below_offset_;
    }

    static std::uint64_t head(const char* slot) { return read_unaligned<std::uint64_t>(slot); }
    [[nodiscard]] bool has_offset(const char* slot, std::uint64_t ceiling) const {
        return (head(slot) | below_offset_) == ceiling;
    }
    [[nodiscard]] std::uint64_t offset(const char* slot) const {
        return head(slot) >> offset_shift_;
    }
    [[nodiscard]] std::uint32_t witness(const char* slot) const {
        return static_cast<std::uint32_t>(head(slot) >> witness_shift_) & max_witness_;
    }
    [[nodiscard]] std::uint32_t tally(const char* slot) const { return foot(slot) & max_tally_; }

    void set_tally(char* slot, std::uint32_t tally) const {
        set_foot(slot, (foot(slot) & ~max_tally_) | tally);
    }

    /// A slot's bits on their way to another. The foot matters only if the head does not cover it.
    struct Packed {
        std::uint64_t head;
        std::uint32_t foot;
    };

    /// Takes the offset from `head`.
    [[nodiscard]] Packed pack(std::uint64_t head, std::uint32_t witness,
                              std::uint32_t tally) const {
        const std::uint64_t wide = tally;
        return {(head & ~below_offset_) | std::uint64_t{witness} << witness_shift_ |
                    (bytes_ > 8 ? wide >> -spare_bits_ : wide << spare_bits_),
                tally};
    }

    [[nodiscard]] Packed read(const char* slot) const { return {head(slot), foot(slot)}; }

    [[nodiscard]] bool is_used(Packed packed) const { return packed.head > below_offset_; }

    /// Writes the slot's own bytes only, so it need not wait for its neighbour's.
    void write(char* slot, Packed packed) const {
        if (bytes_ > 8) {
            set_foot(slot, packed.foot);
            store(slot, packed.head);
        } else {
            set_foot(slot, static_cast<std::uint32_t>(packed.head >> spare_bits_));
            store(slot + 4, static_cast<std::uint32_t>(packed.head >> 32));
        }
    }

private:
    template <class Word>
    static void store(char* address, Word word) {
        std::memcpy(address, &word, sizeof word);
    }
    /// A slot's foot is its lowest 32 bits.
    [[nodiscard]] std::uint32_t foot(const char* slot) const {
        return read_unaligned<std::uint32_t>(slot + 8 - bytes_);
    }
    void set_foot(char* slot, std::uint32_t foot) const { store(slot + 8 - bytes_, foot); }

    std::ptrdiff_t bytes_ = 0;
    /// The bits of a head that belong to the slot before. Negative if the slot is the longer.
    int spare_bits_ = 0;
    int offset_shift_ = 0;
    int witness_shift_ = 0;
    std::uint32_t max_witness_ = 0;
    std::uint32_t max_tally_ = 0;
    std::uint64_t below_offset_ = 0;
};

} // namespace pydr::detail
