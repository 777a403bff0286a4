// How large a level's table is. Emptier tables are quicker, so it is as roomy as the model's bound
// on memory allows.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "keys.hpp"
#include "level.hpp"

namespace pydr::detail {

/// What a whole model has once the current batch is in.
struct ModelSize {
    std::uint64_t rows;
    std::size_t class_ids;
    std::size_t witnesses;

    /// The format that a level gets when it moves.
    [[nodiscard]] InlineFormat inline_format(const Level& level) const {
        const int bits = bit_width(std::max<std::size_t>(class_ids, 1) - 1);
        return InlineFormat(std::max(bits, level.tallies.format().class_bits));
    }
};

/// What a level should be able to hold.
struct Demand {
    std::size_t sets = 0;
    std::size_t record_bytes = 0;
    /// Slots are long enough to point into so many bytes of records, even if fewer are expected.
    std::size_t addressable_bytes = 0;
};

/// Whether a change is so large that the tables are fitted to it. Smaller ones come in streams, and
/// leave room for the next.
constexpr bool is_large_batch(std::uint64_t added, std::uint64_t held) { return 4 * added > held; }

/// How much room a table gets. Shares are of its sets.
struct Roominess {
    /// For a forecast that falls short.
    double margin;
    /// For a stream's next batches.
    double growth;
    /// Once all of that room is taken.
    double load;
};

/// From roomy to tight. Past the last load, an insertion would move hundreds of slots.
inline constexpr std::array<Roominess, 7> roominess_steps = {{{0.16, 0.4, 0.78},
                                                              {0.08, 0.3, 0.79},
                                                              {0.04, 0.25, 0.8},
                                                              {0.03, 0.2, 0.83},
                                                              {0.03, 0.15, 0.86},
                                                              {0.03, 0.1, 0.89},
                                                              {0.03, 0.06, 0.92}}};

class TableSizer {
public:
    explicit TableSizer(std::size_t features) : features_(features) {}

    /// The memory that the levels may take, given the least that they can. The thesis's bound is 8
    /// bytes for each row and level. Past 48 features, it may take 12 to hold the longer keys.
    [[nodiscard]] std::size_t allowance(const ModelSize& model, std::size_t least) const {
        const auto cells = static_cast<double>(std::max(model.rows, few_rows) * (features_ - 1));
        const auto bytes = [&](double per_cell) {
            return static_cast<std::size_t>(share_of_bound * per_cell * cells);
        };
        if (features_ > max_narrow_features) return bytes(12 - witness_bytes);
        return features_ <= 48 || least <= bytes(8) ? bytes(8) : bytes(12);
    }

    [[nodiscard]] static int tally_bits(const Level& level, const Demand& demand,
                                        const ModelSize& model) {
        return level.tallies.tally_bits(model.inline_format(level),
                                        std::max(demand.record_bytes, demand.addressable_bytes));
    }

    /// The shape for a demand. Its spare room is a share of `spare_base` sets.
    [[nodiscard]] TableShape shape(const Level& level, const Demand& demand, const ModelSize& model,
                                   std::size_t spare_base, Roominess roominess) const {
        const std::size_t sets = std::max(demand.sets, level.table.size());
        if (sets >= max_sets) {
            fail<TooLarge>("A level would pass ", max_sets, " sets. Learn fewer rows.");
        }
        const double spare = std::max(roominess.margin * static_cast<double>(sets),
                                      roominess.growth * static_cast<double>(spare_base));
        std::size_t limit = std::min(max_sets, sets + static_cast<std::size_t>(spare) + 2);
        // With a slot for every possible key, nothing is searched for.
        const int bits = key_bits(features_);
        if (bits <= max_direct_bits && std::uint64_t{2} << bits <= model.rows) {
            limit = std::max(limit, std::size_t{1} << bits);
        }
        const std::size_t witnesses = model.witnesses + (spare_base > 0 ? model.witnesses / 2 : 0);
        return {limit,
                roominess.load,
                bits,
                std::min(32, bit_width(witnesses)),
                tally_bits(level, demand, model),
                level.table.wanted_reach()};
    }

private:
    /// A model of fewer rows is small anyway, and may take as much memory as one of so many.
    static constexpr std::uint64_t few_rows = 5'000;
    /// The rest of the bound is left for records that were not forecast.
    static constexpr double share_of_bound = 0.96;
    /// A witness has 16 bits for each feature, in a list that grows by a quarter.
    static constexpr double witness_bytes = 2.5;
    /// Larger tables with a slot for every key would not fit a cache.
    static constexpr int max_direct_bits = 16;
    /// Wide keys have 32 bits, so no table has more homes than that.
    static constexpr std::size_t max_sets = 3'500'000'000;

    std::size_t features_;
};

} // namespace pydr::detail
