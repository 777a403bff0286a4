// The sparse entries of a chunk whose real rows are followed by drawn ones.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../settings.hpp"
#include "summaries.hpp"

namespace pydr::detail {

class MixedEntries {
public:
    MixedEntries(const Table& table, RowSpan real_rows)
        : width_(table.features()), real_rows_(real_rows.count) {
        for (std::size_t i = 0; i < real_rows.count; ++i) {
            table.for_each_entry(real_rows[i], [&](std::size_t column, double value) {
                columns_.push_back(static_cast<std::int32_t>(column));
                values_.push_back(value);
            });
            end_row();
        }
    }

    /// A bag lacks most rare columns, which would all seem signs of the real rows' class. So those
    /// lend the drawn row some of their entries. Without a bag, it has none.
    void add_drawn_row(const EntryBag* bag, Random& random) {
        const std::size_t first = values_.size();
        if (bag != nullptr) bag->draw(random, columns_, values_);
        const auto real = static_cast<std::size_t>(ends_[real_rows_]);
        for (std::size_t i = first; real > 0 && i < values_.size(); ++i) {
            if (!random.chance(settings::share_of_real_entries)) continue;
            const std::size_t lent = random.below(real);
            columns_[i] = columns_[lent];
            values_[i] = values_[lent];
        }
        end_row();
    }

    [[nodiscard]] RowSpan rows() const { return {0, ends_.size() - 1}; }

    /// It holds until the next row is added.
    [[nodiscard]] Table table() const {
        return SparseMatrix(ends_.data(), columns_.data(), values_.data(), values_.size(),
                            rows().count, width_);
    }

    /// A cluster's bell is a poor likeness of a column that is mostly 0, so the drawn rows of
    /// `features` take such columns from their entries.
    void write_rare_features(const Encoder& encoder, const std::vector<Frame>& frames,
                             FeatureBlock& features) const {
        const RowSpan drawn = rows().part(real_rows_, rows().count);
        FeatureBlock entries(encoder, drawn.count);
        entries.read(table(), drawn, ReadPlan::all(encoder, ReadPlan::number));
        for (std::size_t i = 0; i < frames.size(); ++i) {
            if (frames[i].suggests_zeros())
                std::copy_n(entries.numbers(i), drawn.count, features.numbers(i) + real_rows_);
        }
    }

private:
    void end_row() { ends_.push_back(static_cast<std::int64_t>(values_.size())); }

    std::size_t width_;
    std::size_t real_rows_;
    std::vector<std::int64_t> ends_ = {0};
    std::vector<std::int32_t> columns_;
    std::vector<double> values_;
};

} // namespace pydr::detail
