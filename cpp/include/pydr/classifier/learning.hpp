// Adds rows to a model. Whatever goes wrong, the model holds whole rows.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "chunks.hpp"
#include "set_counts.hpp"

namespace pydr::detail {

class Learner {
public:
    /// The model has `known_rows` rows so far, and uses class ids below `class_ids`.
    Learner(SetCounts& model, const Lesson& lesson, std::uint64_t known_rows, std::size_t class_ids)
        : model_(model), chunks_(model, lesson), rows_(lesson.rows.rows()), known_rows_(known_rows),
          class_ids_(class_ids), progress_(model.levels.size()),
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
        // Forecasts err on the large side. A stream of small batches keeps its room to grow.
        if (forecast_large_growth_) model_.levels.tidy(rest_load, execution.threads);
    }

private:
    static constexpr double least_growth = 0.3;
    static constexpr double largest_step = 8;
    /// A table that ends up full takes twice as long to fill.
    static constexpr double margin = 1.1;
    static constexpr double rest_load = 0.7;

    void add_chunk(const Execution& execution) {
        if (model_.is_wide()) {
            model_.witnesses.reserve_more(chunks_.size(), execution);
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
        const KeyedRows& keyed = chunks_.keyed();
        const auto add = [&](std::size_t row, Place place, ClassId id, std::uint32_t count) {
            const auto witness = place.found ? witness_of(place.slot->key)
                                             : static_cast<std::uint32_t>(model_.witnesses.size());
            const std::uint64_t key = with_witness(keyed.keys(0)[row], witness);
            if (!model_.levels[0].add(place, key, id, count, class_ids_)) return false;
            if (!place.found) model_.witnesses.append(keyed.ranks(row));
            row_witnesses_[row] = witness;
            return true;
        };
        chunks_.probe(0, progress_[0], chunks_.size(), add);
    }

    /// Goes on with a level until the chunk ends or the table is full.
    void add_sets(std::size_t k) {
        Level& level = model_.levels[k];
        const std::uint64_t* keys = chunks_.keyed().keys(k);
        const bool wide = model_.is_wide();
        const auto add = [&](std::size_t row, Place place, ClassId id, std::uint32_t count) {
            const auto key = wide ? with_witness(keys[row], row_witnesses_[row]) : keys[row];
            return level.add(place, key, id, count, class_ids_);
        };
        // Neighbouring levels' counters share a cache line, so count apart and write back once.
        std::size_t row = progress_[k];
        try {
            chunks_.probe(k, row, chunks_.size(), add);
        } catch (...) {
            progress_[k] = row;
            throw;
        }
        progress_[k] = row;
    }

    /// Makes room for the rest of the lesson, as if sets went on coming at the rate so far.
    void grow(const Execution& execution) {
        const auto before = static_cast<double>(known_rows_ + chunks_.first());
        const auto all = static_cast<double>(known_rows_ + rows_);
        const auto forecast = [&](std::size_t k) {
            const double seen = std::max(1.0, before + static_cast<double>(progress_[k]));
            forecast_large_growth_ |= all / seen > 1 + least_growth;
            // The odd step comes first, so that the last move copies only a small table.
            double step = all / seen;
            while (step > largest_step + 0.5) step /= largest_step;
            const auto sets = static_cast<double>(model_.levels[k].table.size());
            return static_cast<std::size_t>(sets * (1 + (step - 1) * margin)) + 1;
        };
        model_.levels.resize(forecast, least_growth, execution);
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
    /// The chunk's rows that each level holds.
    std::vector<std::size_t> progress_;
    std::vector<std::uint32_t> row_witnesses_;
    bool forecast_large_growth_ = false;
};

} // namespace pydr::detail
