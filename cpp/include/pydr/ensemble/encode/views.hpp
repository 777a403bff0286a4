// Which values each view ranks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "../../kernels/views.hpp"

namespace pydr::detail {

/// The sources that `is_used` marks. Each mark becomes its source's new number.
inline std::vector<Source> used_sources(const std::vector<Source>& sources,
                                        std::vector<std::uint32_t>& is_used) {
    std::vector<Source> kept;
    for (std::size_t i = 0; i < sources.size(); ++i) {
        if (is_used[i] == 0) continue;
        is_used[i] = static_cast<std::uint32_t>(kept.size());
        kept.push_back(sources[i]);
    }
    return kept;
}

inline std::size_t bytes_of(const std::vector<Source>& sources) {
    std::size_t total = sources.size() * sizeof(Source);
    for (const Source& source : sources) total += source.table.size();
    return total;
}

/// Large views of one size.
struct Views {
    [[nodiscard]] std::size_t count() const { return size == 0 ? 0 : channels.size() / size; }
    [[nodiscard]] std::size_t levels() const { return size - 1; }
    [[nodiscard]] std::size_t lookups() const { return count() * levels(); }
    /// The cells in each view's table.
    [[nodiscard]] std::size_t cells() const { return std::size_t{1} << size; }
    const Channel* operator[](std::size_t view) const { return channels.data() + view * size; }

    /// Renumbers the channels' sources, and returns those that they read.
    std::vector<Source> keep_used(const std::vector<Source>& sources) {
        std::vector<std::uint32_t> numbers(sources.size());
        for (const Channel& channel : channels) numbers[channel.source] = 1;
        auto kept = used_sources(sources, numbers);
        for (Channel& channel : channels) channel.source = numbers[channel.source];
        return kept;
    }

    /// The channels in each.
    std::size_t size = 0;
    std::vector<Channel> channels;
};

/// Small views read lines of bytes: one of zeros, then two for each source, the second negated.
inline constexpr std::size_t zero_line = 0;
constexpr std::size_t line_of(std::size_t source, bool negated) {
    return 1 + 2 * source + (negated ? 1 : 0);
}
constexpr std::size_t source_of(std::size_t line) { return (line - 1) / 2; }
constexpr bool is_negated(std::size_t line) { return line % 2 == 0; }

} // namespace pydr::detail
