// Adds rows to a model. Whatever goes wrong, the model holds whole rows.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "chunks.hpp"
#include "forecast.hpp"
#include "set_counts.hpp"

namespace pydr::detail {

class Learner {
public:
    /// The model has `known_rows` rows so far, and uses class ids below `class_ids`.
    Learner(SetCounts& model, const LabelledRows& labelled, std::uint64_t known_rows,
            std::size_t class_ids)
        : model_(model), chunks_(model, labelled), rows_(labelled.rows.rows()),
          known_rows_(known_rows), class_ids_(class_ids),
          is_large_(is_large_batch(rows_, known_rows)), progress_(model.levels.size()),
          row_witnesses_(model.is_wide() ? chunks_.capacity() : 0) {}

    /// Calls `learnt(first, count)` after each chunk of rows that the model holds in full.
    template <class Learnt>
    void run(const Execution& execution, const Learnt& learnt) {
        while (chunks_.next(execution)) {
            std::fill(progress_.begin(), progress_.end(), 0);
            try {
                add_chunk(execution);
            } catch (...) {
                take_back_chunk();
                throw;
            }
            learnt(chunks_.first(), chunks_.size());
        }
        if (is_large_) model_.levels.trim(size_with(0), execution.threads);
    }

private:
    /// Longer steps copy the tables less often, but forecast worse.
    static constexpr std::uint64_t largest_step = 4;

    /// The model's size after the rows, if they bring so many more rankings.
    [[nodiscard]] ModelSize size_with(std::size_t rankings) const {
        return {known_rows_ + rows_, class_ids_,
                model_.is_wide() ? model_.witnesses.size() + rankings : 0};
    }
    [[nodiscard]] std::size_t rows_left() const { return rows_ - chunks_.first(); }

    void add_chunk(const Execution& execution) {
        if (model_.is_wide()) {
            model_.witnesses.reserve_more(chunks_.size(), is_large_ ? rows_left() : known_rows_,
                                          execution);
            for (add_rankings(); progress_[0] < chunks_.size(); add_rankings()) grow(execution);
        }
        const auto is_done = [&](std::size_t rows) { return rows == chunks_.size(); };
        while (true) {
            chunks_.for_each_level(execution.threads, [&](std::size_t k) { add_sets(k); });
            if (std::all_of(progress_.begin() + 1, progress_.end(), is_done)) return;
            grow(execution);
        }
    }

    /// Each row's ranking becomes the witness of its new sets.
    void add_rankings() {
        Level& level = model_.levels[0];
        const KeyedRows& keyed = chunks_.keyed();
        const auto add = [&](std::size_t row, Place place, ClassId id, std::uint32_t count) {
            const bool is_new = place.tally == 0;
            const auto witness = is_new ? static_cast<std::uint32_t>(model_.witnesses.size())
                                        : level.table.format().witness(place.probe.slot);
            if (!level.add(place, witness, id, count, class_ids_)) return false;
            if (is_new) model_.witnesses.append(keyed.ranks(row));
            row_witnesses_[row] = witness;
            return true;
        };
        chunks_.probe(0, progress_[0], chunks_.size(), add);
    }

    /// Goes on with a level until the chunk ends or the table is full.
    void add_sets(std::size_t k) {
        Level& level = model_.levels[k];
        const std::uint32_t* witnesses = model_.is_wide() ? row_witnesses_.data() : nullptr;
        const auto add = [&level, witnesses, class_ids = class_ids_](
                             std::size_t row, Place place, ClassId id, std::uint32_t count) {
            return level.add(place, witnesses != nullptr ? witnesses[row] : 0, id, count,
                             class_ids);
        };
        // Neighbouring levels' counters share a cache line, so count apart and write back once.
        std::size_t row = progress_[k];
        try {
            chunks_.probe_to_add(k, row, add);
        } catch (...) {
            progress_[k] = row;
            throw;
        }
        progress_[k] = row;
        level.collect_records();
    }

    /// Makes room for the rest of the rows, or for as many as can be forecast.
    void grow(const Execution& execution) {
        const std::uint64_t before = known_rows_ + chunks_.first();
        // The odd step comes first, so that the last move copies only small tables.
        const std::uint64_t all = known_rows_ + rows_;
        std::uint64_t horizon = all;
        while (horizon / largest_step >= std::max(before + chunks_.size(), before + before / 3))
            horizon /= largest_step;
        forecasts_.resize(model_.levels.size());
        const auto demand = [&](std::size_t k) {
            if (k < model_.first_level()) return Demand{};
            Demand expected = forecasts_[k].at(horizon, model_.levels[k], before + progress_[k]);
            expected.sets = std::min(expected.sets, model_.possible_sets(k));
            // Slots that prove too short move their table again. So they are generous where there
            // is nothing to forecast from, or where the table will move anyway.
            if (before == 0 || horizon < all) expected.addressable_bytes = 4 * horizon;
            return expected;
        };
        model_.levels.reserve(demand, size_with(rows_left()), !is_large_, execution);
    }

    void take_back_chunk() noexcept {
        for (std::size_t k = model_.first_level(); k < model_.levels.size(); ++k) {
            subtract_rows(model_.levels[k], chunks_, k, progress_[k]);
        }
    }

    SetCounts& model_;
    Chunks chunks_;
    std::size_t rows_;
    std::uint64_t known_rows_;
    std::size_t class_ids_;
    bool is_large_;
    /// The chunk's rows that each level holds.
    std::vector<std::size_t> progress_;
    std::vector<std::uint32_t> row_witnesses_;
    std::vector<Forecast> forecasts_;
};

} // namespace pydr::detail
