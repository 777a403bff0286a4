// Little-endian fields, written and read with every length checked.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "../error.hpp"

namespace pydr::detail {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "pydr needs a little-endian processor");

[[noreturn]] inline void fail_damaged(const char* what) {
    fail("The model file is damaged: ", what, ". Restore it from a copy, or train it again.");
}

inline void expect(bool holds, const char* otherwise) {
    if (!holds) fail_damaged(otherwise);
}

class Writer {
public:
    template <class T>
    void array(const T* values, std::size_t count) {
        static_assert(std::is_trivially_copyable_v<T>);
        if (count > 0) std::memcpy(room(count * sizeof(T)), values, count * sizeof(T));
        size_ += count * sizeof(T);
    }

    template <class T>
    void fixed(T value) {
        array(&value, 1);
    }

    void flag(bool value) { fixed<std::uint8_t>(value ? 1 : 0); }

    /// Seven bits a byte, lowest first; the top bit says that more follow.
    void varint(std::uint64_t value) {
        char* const start = room(10);
        char* next = start;
        for (; value >= 0x80; value >>= 7) *next++ = static_cast<char>(value | 0x80);
        *next++ = static_cast<char>(value);
        size_ += static_cast<std::size_t>(next - start);
    }

    void text(std::string_view value) {
        fixed<std::uint64_t>(value.size());
        array(value.data(), value.size());
    }

    void reserve(std::size_t bytes) { bytes_.reserve(size_ + bytes + 64); }
    [[nodiscard]] std::string_view written() const { return {bytes_.data(), size_}; }

    template <class T>
    void overwrite(std::size_t offset, T value) {
        std::memcpy(bytes_.data() + offset, &value, sizeof value);
    }

    [[nodiscard]] std::string take() && {
        bytes_.resize(size_);
        return std::move(bytes_);
    }

private:
    char* room(std::size_t bytes) {
        // Reserved memory is touched a step at a time, since gigabytes at once would delay Ctrl-C.
        constexpr std::size_t step = 4096;
        if (bytes_.size() - size_ < bytes)
            bytes_.resize(std::max(size_ + bytes, std::min(size_ + step, bytes_.capacity())));
        return bytes_.data() + size_;
    }

    std::string bytes_;
    std::size_t size_ = 0;
};

class Reader {
public:
    explicit Reader(std::string_view bytes) : rest_(bytes) {}

    [[nodiscard]] std::size_t left() const { return rest_.size(); }

    /// Call before allocating for `count` items that take at least `bytes` each in the file.
    std::size_t backed(std::uint64_t count, std::size_t bytes) const { // NOLINT(*-use-nodiscard)
        expect(bytes == 0 || count <= left() / bytes, "it ends too early");
        return count;
    }

    std::string_view bytes(std::uint64_t count) {
        const std::string_view taken = rest_.substr(0, backed(count, 1));
        rest_.remove_prefix(taken.size());
        return taken;
    }

    template <class T>
    void array(T* values, std::size_t count) {
        const auto source = bytes(backed(count, sizeof(T)) * sizeof(T));
        if (count > 0) std::memcpy(values, source.data(), source.size());
    }

    template <class T>
    T fixed() {
        T value;
        array(&value, 1);
        return value;
    }

    /// A NaN is within no range.
    template <class T>
    T within(T least, std::common_type_t<T> most) {
        const T value = fixed<T>();
        expect(least <= value && value <= most, "a number is out of range");
        return value;
    }

    /// An infinite number is refused too.
    template <class T>
    T at_least(T least) {
        return within(least, std::numeric_limits<T>::max());
    }

    bool flag() {
        const auto value = fixed<std::uint8_t>();
        expect(value <= 1, "a flag is neither 0 nor 1");
        return value == 1;
    }

    std::uint64_t varint() {
        std::uint64_t value = 0;
        for (int shift = 0; shift < 64; shift += 7) {
            const std::uint64_t byte = fixed<std::uint8_t>();
            value |= (byte & 0x7F) << shift;
            if (byte < 0x80) return value;
        }
        fail_damaged("a number is too long");
    }

    std::string text() { return std::string(bytes(fixed<std::uint64_t>())); }

    void finish() const { expect(rest_.empty(), "it has bytes left over"); }

private:
    std::string_view rest_;
};

} // namespace pydr::detail
