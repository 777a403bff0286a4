// The ensemble's views, and the values of a block of rows as they see it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "../detail/buffer.hpp"
#include "../detail/tile.hpp"
#include "../kernels/dispatch.hpp"

namespace pydr::detail {

inline Value value_of(const Source& source, double number) {
    const double tile[group_rows] = {number};
    const std::uint32_t place = 0;
    Value values[group_rows];
    kernel().scale_tile({tile, &source, &place, 1, values, group_rows});
    return values[0];
}

class Views {
public:
    Views() = default;

    /// Each `size` channels make a view. Only the sources that they name are kept.
    Views(const std::vector<Source>& sources, std::vector<Channel> channels, std::size_t size)
        : size_(size), channels_(std::move(channels)) {
        std::vector<std::uint32_t> numbers(sources.size());
        for (const Channel& channel : channels_) numbers[channel.source] = 1;
        for (std::size_t i = 0; i < sources.size(); ++i) {
            if (numbers[i] == 0) continue;
            numbers[i] = static_cast<std::uint32_t>(sources_.size());
            sources_.push_back(sources[i]);
            if (features_.empty() || features_.back() != sources[i].feature) {
                features_.push_back(sources[i].feature);
            }
            places_.push_back(static_cast<std::uint32_t>(features_.size() - 1));
        }
        for (Channel& channel : channels_) channel.source = numbers[channel.source];
    }

    [[nodiscard]] std::size_t count() const { return size_ == 0 ? 0 : channels_.size() / size_; }
    /// The channels in each.
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] std::size_t levels() const { return size_ - 1; }
    [[nodiscard]] std::size_t lookups() const { return count() * levels(); }
    /// The cells in each view's table.
    [[nodiscard]] std::size_t cells() const { return std::size_t{1} << size_; }

    [[nodiscard]] const Channel* channels(std::size_t view) const {
        return channels_.data() + view * size_;
    }
    [[nodiscard]] const std::vector<Source>& sources() const { return sources_; }
    [[nodiscard]] Source& source(std::size_t number) { return sources_[number]; }
    /// One more source, after the others, whose values are all 0.
    [[nodiscard]] std::uint32_t zero_source() const {
        return static_cast<std::uint32_t>(sources_.size());
    }

    [[nodiscard]] std::size_t bytes() const {
        return channels_.size() * sizeof(Channel) + sources_.size() * sizeof(Source) +
               (features_.size() + places_.size()) * sizeof(std::uint32_t);
    }

    /// Offsets are random, so equal channels mean one origin.
    bool operator==(const Views& other) const {
        const auto same = [](const Channel& a, const Channel& b) {
            return a.source == b.source && a.flip == b.flip && a.offset == b.offset;
        };
        return size_ == other.size_ &&
               std::equal(channels_.begin(), channels_.end(), other.channels_.begin(),
                          other.channels_.end(), same);
    }

private:
    friend class ValueBlock;

    std::size_t size_ = 0;
    std::vector<Channel> channels_;
    std::vector<Source> sources_;
    std::vector<std::uint32_t> features_;
    /// Each source's place in `features_`.
    std::vector<std::uint32_t> places_;
};

/// The sources' values for some rows.
class ValueBlock {
public:
    ValueBlock(const Views& views, std::size_t capacity)
        // An odd number of cache lines a source keeps sources from competing for one cache set.
        : views_(views), stride_(round_up(capacity, group_rows) | group_rows),
          values_((views.sources().size() + 1) * stride_) {}

    /// Fills `count` places from `first`, a multiple of `group_rows`, each with `row(place)` of the
    /// matrix. Threads may fill different groups.
    template <class Row>
    void fill(const Matrix& rows, std::size_t first, std::size_t count, const Row& row) {
        const std::size_t sources = views_.sources_.size();
        const std::uint32_t* places = views_.places_.data();
        alignas(cache_line) double tile[tile_sources * group_rows];
        for (std::size_t start = 0; start < sources; start += tile_sources) {
            const std::size_t taken = std::min(tile_sources, sources - start);
            const std::uint32_t* features = views_.features_.data() + places[start];
            const std::size_t width = places[start + taken - 1] - places[start] + 1;
            for (std::size_t group = first; group < first + count; group += group_rows) {
                const std::size_t end = std::min(group + group_rows, first + count);
                if (end < group + group_rows) std::fill_n(tile, width * group_rows, 0.0);
                for (std::size_t place = group; place < end; place += tile_rows) {
                    load_tile(
                        rows, std::min(tile_rows, end - place),
                        [&](std::size_t lane) -> std::size_t { return row(place + lane); }, width,
                        [&](std::size_t i) { return features[i]; }, tile + (place - group),
                        group_rows);
                }
                for (std::size_t place = end; place < std::min(end + group_rows, first + count);
                     ++place) {
                    prefetch_row(rows, row(place), features[0], features[width - 1]);
                }
                kernel().scale_tile({tile, views_.sources_.data() + start, places + start, taken,
                                     values(start) + group, stride_});
            }
        }
    }

    [[nodiscard]] Value* values(std::size_t source) { return values_.data() + source * stride_; }

    [[nodiscard]] ViewJob job(const Channel* channels, std::size_t rows) const {
        return {channels, views_.size(), values_.data(), stride_, rows, views_.zero_source()};
    }

private:
    /// As many as keep a tile in the first cache.
    static constexpr std::size_t tile_sources = 128;

    const Views& views_;
    std::size_t stride_;
    Buffer<Value> values_;
};

} // namespace pydr::detail
