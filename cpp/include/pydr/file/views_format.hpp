// An ensemble's views in a model file. Reading checks the ranges that keep the kernels' integers
// from overflowing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "../ensemble/views.hpp"
#include "../limits.hpp"
#include "bytes.hpp"

namespace pydr::detail {

inline void write_views(Writer& writer, const Views& views) {
    writer.fixed(static_cast<std::uint32_t>(views.sources().size()));
    for (const Source& source : views.sources()) {
        writer.fixed(source.feature);
        writer.fixed<std::uint8_t>(source.raw ? 1 : source.follows ? 2 : 0);
        writer.fixed(source.centre);
        writer.fixed(source.unit);
        writer.fixed(source.typical);
        if (source.raw) continue;
        writer.fixed(source.lowest);
        writer.array(source.knots, Source::pieces + 1);
        writer.array(source.slopes, Source::pieces);
    }
    writer.fixed(static_cast<std::uint32_t>(views.count()));
    writer.fixed(static_cast<std::uint32_t>(views.size()));
    for (std::size_t i = 0; i < views.count() * views.size(); ++i) {
        const Channel& channel = views.channels(0)[i];
        writer.fixed(channel.source);
        writer.fixed<std::uint8_t>(channel.flip != 0 ? 1 : 0);
        writer.fixed(channel.offset);
    }
}

inline Value read_value(Reader& reader, Value limit) {
    const Value value = reader.within(-limit, limit);
    expect((value & channel_bits) == 0, "a value is not rounded");
    return value;
}

inline Source read_source(Reader& reader, std::size_t features) {
    constexpr Value limit = 8 * value_unit;
    Source source;
    source.feature = reader.within<std::uint32_t>(0, features - 1);
    const auto kind = reader.within<std::uint8_t>(0, 2);
    source.raw = kind == 1;
    source.follows = kind == 2;
    source.centre = reader.at_least(std::numeric_limits<double>::lowest());
    source.unit = reader.at_least(std::numeric_limits<double>::min());
    source.typical = read_value(reader, source.raw ? std::numeric_limits<Value>::max() : limit);
    if (source.raw) return source;
    source.lowest = reader.within(-limit, limit);
    float least = -0x1p120F;
    for (float& knot : source.knots) least = knot = reader.within(least, 0x1p120F);
    for (std::size_t i = 0; i < Source::pieces; ++i) {
        source.slopes[i] = reader.at_least(0.0F);
        expect((double{source.knots[i + 1]} - source.knots[i]) * source.slopes[i] <= limit,
               "a scale is too steep");
    }
    return source;
}

inline Views read_views(Reader& reader, std::size_t features) {
    std::vector<Source> sources(reader.backed(reader.within<std::uint32_t>(1, 2 * features), 25));
    for (Source& source : sources) source = read_source(reader, features);
    const std::size_t count = reader.within<std::uint32_t>(1, max_views);
    const std::size_t size = reader.within<std::uint32_t>(2, max_view_size);
    std::vector<Channel> channels(reader.backed(count * size, 9));
    for (Channel& channel : channels) {
        channel.source = reader.within<std::uint32_t>(0, sources.size() - 1);
        const bool raw = sources[channel.source].raw;
        channel.flip = reader.flag() ? ~channel_bits : 0;
        channel.offset = read_value(reader, raw ? 0 : 16 * value_unit);
    }
    return {sources, std::move(channels), size};
}

} // namespace pydr::detail
