// CRC-32, as in zlib and PNG, sixteen bytes a step.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace pydr::detail {

struct CrcTables {
    static constexpr std::size_t step = 16;

    constexpr CrcTables() {
        for (std::uint32_t byte = 0; byte < 256; ++byte) {
            std::uint32_t crc = byte;
            for (auto& table : after_zeros) {
                for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ ((crc & 1U) * 0xEDB88320U);
                table[byte] = crc;
            }
        }
    }

    /// What a byte contributes when so many more follow it.
    std::uint32_t after_zeros[step][256] = {};
};

/// `before` is the checksum of the bytes that precede these.
inline std::uint32_t crc32(std::string_view bytes, std::uint32_t before = 0) {
    static constexpr CrcTables tables;
    constexpr std::size_t step = CrcTables::step;
    const auto* next = reinterpret_cast<const unsigned char*>(bytes.data());
    std::size_t left = bytes.size();
    std::uint32_t crc = ~before;
    for (; left >= step; left -= step, next += step) {
        std::uint32_t sum = 0;
        // Only the first four bytes wait for the step before, so they come last.
#pragma GCC unroll 16
        for (std::size_t i = step; i-- > 0;) {
            const std::uint32_t carried = i < 4 ? (crc >> (8 * i)) & 0xFF : 0;
            sum ^= tables.after_zeros[step - 1 - i][next[i] ^ carried];
        }
        crc = sum;
    }
    for (; left > 0; --left) crc = (crc >> 8) ^ tables.after_zeros[0][(crc ^ *next++) & 0xFF];
    return ~crc;
}

} // namespace pydr::detail
