// Gives large views their values straight from the table, where storing them would take as much
// memory again.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "candidates.hpp"

namespace pydr::detail {

/// It gives what `Candidates::large_values` would.
class FreshValues final : public ValueSupply {
public:
    /// `numbers` are those of the candidates to read.
    FreshValues(const Candidates& candidates, const std::vector<std::uint32_t>& numbers,
                std::size_t threads)
        : sources_(candidates.large_sources(numbers)) {
        std::vector<ReadPlan::Need> needs(candidates.of_feature.size(), ReadPlan::nothing);
        for (const Source& source : sources_) {
            ReadPlan::Need& need = needs[source.feature];
            need = std::max(need, source.reads_bins() ? ReadPlan::bin : ReadPlan::number);
        }
        for (const std::uint32_t number : numbers)
            honest_bytes_.push_back(candidates.honest_bytes(number));
        readers_.reserve(threads);
        while (readers_.size() < threads)
            readers_.emplace_back(candidates.study(), needs, Batch::max_rows);
    }

    [[nodiscard]] std::size_t width() const override { return sources_.size(); }

    [[nodiscard]] Value at(std::size_t row, std::uint32_t source) const override {
        Value line[group_rows];
        write_lines({row, 1}, {source}, line, group_rows, 0);
        return line[0];
    }

    void write_lines(RowSpan rows, const std::vector<std::uint32_t>& sources, Value* lines,
                     std::size_t stride, std::size_t share) const override {
        ScaleJob job = readers_[share](rows).job(sources_, stride);
        job.count = 1;
        for (const std::uint32_t source : sources) {
            if (const std::int8_t* bytes = honest_bytes_[source]) {
                for (std::size_t i = 0; i < rows.count; ++i)
                    lines[i] = bytes[rows[i]] * (1 << byte_shift);
            } else {
                job.sources = &sources_[source];
                encoding_kernels().write_values(job, lines);
            }
            lines += stride;
        }
    }

private:
    std::vector<Source> sources_;
    std::vector<const std::int8_t*> honest_bytes_;
    /// Scratch memory for each thread.
    mutable std::vector<ColumnStudy::Reader> readers_;
};

} // namespace pydr::detail
