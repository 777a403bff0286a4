// Views of six byte-sized channels, whose votes the kernels look up in registers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "../../detail/parallel.hpp"
#include "../../kernels/row.hpp"
#include "../encode/views.hpp"

namespace pydr::detail {

struct SmallViews {
    static constexpr std::uint32_t max_multiplier = 1024;

    [[nodiscard]] std::size_t count() const { return channels.size() / small_view_size; }
    const SmallChannel* operator[](std::size_t view) const {
        return &channels[view * small_view_size];
    }
    [[nodiscard]] const std::int8_t* votes_of(std::size_t view, std::size_t output) const {
        return &votes[(view * outputs + output) * small_view_cells];
    }
    [[nodiscard]] std::size_t bytes() const {
        return bytes_of(sources) + channels.size() * sizeof(SmallChannel) + votes.size() +
               tables.size() + groups_.size() * sizeof(SmallViewGroup) +
               votes_by_set_.size() * sizeof(VoteLine);
    }

    /// Lays the votes out for the kernels.
    void prepare() {
        constexpr std::size_t entries = small_view_size * channel_outcomes;
        std::size_t sets[entries];
        for (std::size_t i = 0; i < entries; ++i)
            sets[i] = set_of(i / channel_outcomes, i % channel_outcomes);
        tables.resize(count() * outputs * entries);
        for (std::size_t table = 0; table < count() * outputs; ++table) {
            for (std::size_t i = 0; i < entries; ++i) {
                tables[table * entries + i] = static_cast<std::uint8_t>(
                    votes[table * small_view_cells + sets[i]] + max_small_vote);
            }
        }
        blank_total = 0;
        for (std::size_t view = 0; view < count(); ++view)
            blank_total +=
                multipliers[view / views_per_multiplier] * small_view_size * max_small_vote;
        prepare_for_single_rows();
    }

    [[nodiscard]] SmallRowJob row_job(const std::int8_t* bytes) const {
        return {channels.data(), groups_.data(),
                count(),         reinterpret_cast<const std::int8_t*>(votes_by_set_.data()),
                outputs,         multipliers.data(),
                bytes,           line_of(sources.size(), false)};
    }

    std::vector<Source> sources;
    std::vector<SmallChannel> channels;
    std::size_t outputs = 0;
    /// `[view][output][set]`. A set adds its vote times its view's multiplier to a logit.
    std::vector<std::int8_t> votes;
    std::vector<std::uint32_t> multipliers;
    float logit_per_vote = 0;

    /// As SmallVoteJob describes them, and their total where all votes are 0.
    std::vector<std::uint8_t> tables;
    std::uint32_t blank_total = 0;

private:
    struct alignas(64) VoteLine {
        std::int8_t votes[small_view_cells];
    };

    void prepare_for_single_rows() {
        groups_.assign(divide_up(count(), SmallViewGroup::views), {});
        votes_by_set_.assign(round_up(count(), views_per_multiplier) * outputs + 1, {});
        auto* next = reinterpret_cast<std::int8_t*>(votes_by_set_.data());
        for (std::size_t view = 0; view < count(); ++view) {
            SmallViewGroup& group = groups_[view / SmallViewGroup::views];
            const std::size_t lane = view % SmallViewGroup::views;
            for (std::size_t i = 0; i < small_view_size; ++i) {
                group.lines[i][lane] = static_cast<std::uint8_t>((*this)[view][i].line);
                group.offsets[i][lane] = static_cast<std::int8_t>((*this)[view][i].offset());
            }
            for (std::size_t set = 0; set < small_view_cells; ++set) {
                for (std::size_t output = 0; output < outputs; ++output)
                    *next++ = votes_of(view, output)[set];
            }
        }
    }

    /// As SmallRowJob describes them.
    std::vector<SmallViewGroup> groups_;
    std::vector<VoteLine> votes_by_set_;
};

} // namespace pydr::detail
