// The machine's limit for a look-up a level: independent reads at random places.
#pragma once

#include <algorithm>
#include <cstdint>

#include "subject.hpp"

namespace bench {

class RandomReads final : public Subject {
public:
    /// The library's buffer gives these reads the same huge pages as a model's.
    explicit RandomReads(std::size_t bytes) : words_(bytes / sizeof(std::uint64_t) + 1) {
        std::fill_n(words_.data(), words_.size(), 1);
    }

    /// Reads `features` words for each row, at new places every time.
    double run(std::string_view /*operation*/, const Input& input) override {
        return seconds([&] {
            std::uint64_t sum = 0;
            std::uint64_t counter = counter_;
            for (std::size_t read = 0; read < input.rows * input.features; ++read) {
                counter += 0x9E3779B97F4A7C15;
                const std::uint64_t random = (counter ^ counter >> 32) * 0xD6E8FEB86659FD93;
                sum +=
                    words_[static_cast<std::size_t>(pydr::uint128{random} * words_.size() >> 64)];
            }
            counter_ = counter;
            keep(reads_ = sum);
        });
    }

    [[nodiscard]] std::uint64_t checksum() const override { return reads_; }

private:
    pydr::detail::Buffer<std::uint64_t> words_;
    std::uint64_t counter_ = 0;
    std::uint64_t reads_ = 0;
};

} // namespace bench
