// A model's levels, and which of their tables move when. Levels share no data, so threads fill
// different ones without locks.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <utility>
#include <vector>

#include "../../detail/parallel.hpp"
#include "level.hpp"
#include "moves.hpp"
#include "sizing.hpp"

namespace pydr::detail {

class Levels {
public:
    Levels(std::size_t count, std::size_t features) : levels_(count), sizer_(features) {
        reserve([](std::size_t) { return Demand{}; }, {0, 0, 0}, false, {});
    }

    [[nodiscard]] std::size_t size() const { return levels_.size(); }
    Level& operator[](std::size_t level) { return levels_[level]; }
    const Level& operator[](std::size_t level) const { return levels_[level]; }

    [[nodiscard]] std::size_t sets() const {
        return sum([](const Level& level) { return level.table.size(); });
    }

    [[nodiscard]] std::size_t bytes() const {
        return sum([](const Level& level) {
            const auto sharers = static_cast<std::size_t>(level.block.use_count());
            return sizeof(Level) + level.block->memory.bytes() / sharers + level.tallies.bytes();
        });
    }

    [[nodiscard]] bool is_stalled() const {
        return std::any_of(levels_.begin(), levels_.end(),
                           [](const Level& level) { return level.is_stalled; });
    }

    /// Moves the tables that are stalled or cannot meet `demand(k)`. With `spare`, they also get
    /// room for batches to come. No count changes, even if this throws.
    template <class DemandOf>
    void reserve(const DemandOf& demand, const ModelSize& model, bool spare,
                 const Execution& execution) {
        std::vector<Demand> demands(size());
        for (std::size_t k = 0; k < size(); ++k) {
            Level& level = levels_[k];
            demands[k] = demand(k);
            const int tally_bits = TableSizer::tally_bits(level, demands[k], model);
            const bool is_short = demands[k].sets > level.table.limit() ||
                                  low_bits(tally_bits) > level.table.format().max_tally();
            if (level.block && (level.is_stalled || is_short)) level.block->is_leaving = true;
        }
        const auto is_leaving = [](const Level& level) {
            return !level.block || level.block->is_leaving;
        };
        carry_out(plan(is_leaving, demands, model, spare).moves, model, execution);
    }

    /// Gives back what forecasts took in vain, where there is memory to move the tables.
    void trim(const ModelSize& model, std::size_t threads) noexcept {
        if (bytes() <= small_model) return;
        try {
            // A little waste is not worth a pass over the tables, unless the bound says so.
            const auto tolerated = [&](std::size_t allowance) {
                const bool is_at_bound = bytes() > allowance + allowance / 32;
                return bytes() / (is_at_bound ? 128 : 6);
            };
            const std::size_t per_level = tolerated(sizer_.allowance(model, 0)) / size();
            parallel_for(size(), sets(), {threads}, [&](std::size_t k) {
                Tallies& tallies = levels_[k].tallies;
                if (tallies.bytes() - tallies.used_bytes() > per_level)
                    tallies.compact(levels_[k].table);
            });
            Plan fitted =
                plan([](const Level&) { return true; }, std::vector<Demand>(size()), model, false);
            if (fitted.bytes + tolerated(fitted.allowance) >= bytes()) return;
            carry_out(std::move(fitted.moves), model, {threads});
        } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): it only stays larger
        }
    }

    /// Whether forgetting has left so much unused that `trim` repays its pass over the model.
    [[nodiscard]] bool is_hollow() const {
        const std::size_t limits = sum([](const Level& level) { return level.table.limit(); });
        const auto abandoned =
            sum([](const Level& level) { return level.tallies.abandoned_bytes(); });
        return limits > 2 * (sets() + 2 * size()) || 3 * abandoned > bytes();
    }

private:
    static constexpr std::size_t small_model = std::size_t{1} << 16;

    template <class Figure>
    [[nodiscard]] std::size_t sum(const Figure& figure) const {
        std::size_t total = 0;
        for (const Level& level : levels_) total += figure(level);
        return total;
    }

    struct Plan {
        std::vector<Move> moves;
        /// What the levels will take, and what they may.
        std::size_t bytes = 0;
        std::size_t allowance = 0;
    };

    /// The roomiest new tables for some levels that keep the model within its allowance.
    template <class IsChosen>
    [[nodiscard]] Plan plan(const IsChosen& is_chosen, const std::vector<Demand>& demands,
                            const ModelSize& model, bool spare) {
        // Small levels get room in proportion to the whole, since one that fills moves its block.
        const std::size_t floor = sets() / size() / 4 + 1;
        Plan plan;
        plan.moves.reserve(size());
        const auto draft = [&](Roominess roominess) {
            plan.moves.clear();
            plan.bytes = size() * sizeof(Level);
            for (std::size_t k = 0; k < size(); ++k) {
                Level& level = levels_[k];
                plan.bytes += std::max(demands[k].record_bytes, level.tallies.bytes());
                if (!is_chosen(level)) {
                    plan.bytes += level.table.bytes();
                    continue;
                }
                const std::size_t spare_base = spare ? std::max(level.table.size(), floor) : 0;
                const TableShape shape =
                    sizer_.shape(level, demands[k], model, spare_base, roominess);
                plan.bytes +=
                    plan.moves.emplace_back(Move{&level, shape, HashTable(shape)}).bytes();
            }
            return plan.bytes;
        };
        plan.allowance = sizer_.allowance(model, 0);
        if (draft(roominess_steps.front()) <= plan.allowance) return plan;
        plan.allowance = sizer_.allowance(model, draft(roominess_steps.back()));
        for (const Roominess roominess : roominess_steps) {
            if (draft(roominess) <= plan.allowance) break;
        }
        return plan;
    }

    std::vector<Level> levels_;
    TableSizer sizer_;
};

} // namespace pydr::detail
