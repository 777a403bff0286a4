// A block of rows, ranked and turned into one key for each level.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "../detail/buffer.hpp"
#include "../rank.hpp"
#include "table/keys.hpp"

namespace pydr::detail {

class KeyedRows {
public:
    KeyedRows(std::size_t features, std::size_t capacity)
        // An odd number of cache lines a level keeps levels from competing for one cache set.
        : features_(features), stride_(round_up(capacity, tile_rows) | tile_rows),
          keys_(features * stride_), orders_(is_wide() ? features * capacity : 0),
          ranks_(orders_.size()) {}

    [[nodiscard]] bool is_wide() const { return features_ > max_narrow_features; }

    /// Keys `count` of the ranker's rows from `first`, into this block from `place`, which is a
    /// multiple of `tile_rows`. Threads may fill different places.
    void fill(Ranker& ranker, std::size_t first, std::size_t count, std::size_t place) {
        for (std::size_t done = 0; done < count; done += tile_rows) {
            const std::size_t lanes = std::min(tile_rows, count - done);
            const std::uint16_t* order = ranker(first + done, lanes);
            (is_wide() ? kernel().hash_keys : kernel().mask_keys)(
                order, features_, key_bits(features_), keys_.data() + place + done, stride_);
            for (std::size_t lane = 0; is_wide() && lane < lanes; ++lane) {
                keep_ranking(order + lane, place + done + lane);
            }
        }
    }

    /// Each row's key. Level 0, of wide rows only, stands for the whole ranking.
    [[nodiscard]] const std::uint64_t* keys(std::size_t level) const {
        return keys_.data() + level * stride_;
    }
    /// A wide row's features, largest first.
    [[nodiscard]] const std::uint16_t* order(std::size_t row) const {
        return orders_.data() + row * features_;
    }
    /// A wide row's rank for each feature, from 0 for the smallest.
    [[nodiscard]] const std::uint16_t* ranks(std::size_t row) const {
        return ranks_.data() + row * features_;
    }

private:
    void keep_ranking(const std::uint16_t* tiled_order, std::size_t row) {
        const std::size_t features = features_;
        std::uint16_t* order = orders_.data() + row * features;
        std::uint16_t* ranks = ranks_.data() + row * features;
        for (std::size_t place = 0; place < features; ++place) {
            const std::uint16_t feature = tiled_order[place * tile_rows];
            order[place] = feature;
            ranks[feature] = static_cast<std::uint16_t>(features - 1 - place);
        }
    }

    std::size_t features_;
    std::size_t stride_;
    Buffer<std::uint64_t> keys_;
    Buffer<std::uint16_t> orders_;
    Buffer<std::uint16_t> ranks_;
};

} // namespace pydr::detail
