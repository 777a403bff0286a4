// The thesis's classifier, exact.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "classifier/explanation.hpp"
#include "classifier/importances.hpp"
#include "classifier/lookup.hpp"
#include "classifier/state.hpp"
#include "classifier/statistics.hpp"
#include "classifier/weighting.hpp"
#include "detail/model.hpp"
#include "file/classifier_format.hpp"
#include "file/disk.hpp"
#include "index.hpp"
#include "results.hpp"

namespace pydr {

class Classifier : public detail::Model<detail::ClassifierState> {
    using State = detail::ClassifierState;

public:
    explicit Classifier(std::size_t features, Weighting weighting = Weighting::presence)
        : Classifier(State(features), weighting) {}

    [[nodiscard]] Weighting weighting() const { return *weighting_; }
    /// The same counts serve all four weightings, so this can change at any time.
    void set_weighting(Weighting weighting) { *weighting_ = weighting; }

    /// Learns these rows in place of all before. If it fails, the model is unchanged.
    void fit(const Matrix& rows, const Targets& targets, const Execution& execution = {}) {
        State fresh(features());
        fresh.learn(rows, targets, execution);
        replace(std::move(fresh));
    }

    /// Bad input changes nothing. If memory runs out or `execution.poll` throws, the model holds
    /// some of the batch's first rows, and `rows()` counts them.
    void partial_fit(const Matrix& rows, const Targets& targets, const Execution& execution = {}) {
        write([&](State& state) { state.learn(rows, targets, execution); });
    }

    /// Equals having learnt the other model's rows too. A `label_type` replaces Classes::type.
    void merge(const Classifier& other, const Execution& execution = {},
               const std::string& label_type = {}) {
        if (&other == this) return merge(from_bytes(to_bytes(execution), execution), execution);
        write_with(other, [&](State& ours, const State& theirs) {
            ours.merge(theirs, label_type, execution);
        });
    }

    /// Equals never having learnt these rows. Refuses them all if the model lacks any. If it is
    /// stopped, some of the first rows may be gone, and `rows()` says how many.
    void forget(const Matrix& rows, const Targets& targets, const Execution& execution = {}) {
        write([&](State& state) { state.forget(rows, targets, execution); });
    }

    [[nodiscard]] Predictions predict(const Matrix& rows, const Execution& execution = {}) const {
        return judge<Predictions>(rows, nullptr, execution, write_winner);
    }

    [[nodiscard]] Scores class_scores(const Matrix& rows, const Execution& execution = {}) const {
        return judge<Scores>(
            rows, nullptr, execution,
            [](auto& out, auto row, const auto& verdict) { verdict.write_scores(out.row(row)); });
    }

    /// The scores as shares of one, or the classes' shares of the rows when nothing hits.
    [[nodiscard]] Scores predict_proba(const Matrix& rows, const Execution& execution = {}) const {
        return judge<Scores>(rows, nullptr, execution,
                             [](auto& out, auto row, const auto& verdict) {
                                 verdict.write_probabilities(out.row(row));
                             });
    }

    /// For rows that the model has learnt: what it would predict for each without that row.
    [[nodiscard]] Predictions leave_one_out(const Matrix& rows, const Targets& targets,
                                            const Execution& execution = {}) const {
        detail::check_targets(rows, targets);
        return judge<Predictions>(rows, &targets, execution, write_winner);
    }

    /// For each row, the sets that the model has seen and what each adds to the scores.
    [[nodiscard]] Explanations explain(const Matrix& rows, const Execution& execution = {}) const {
        return read([&](const State& state) {
            return detail::explain(state, rows, weighting(), execution);
        });
    }

    /// How often a new row will hit at each level, and how alike the classes are.
    [[nodiscard]] Statistics statistics(const Execution& execution = {}) const {
        return read([&](const State& state) { return detail::survey(state, execution); });
    }

    /// How far each feature's mean rank varies between the classes, as shares of one.
    [[nodiscard]] std::vector<double> importances(const Execution& execution = {}) const {
        return read([&](const State& state) { return detail::rank_importances(state, execution); });
    }

    /// The thesis's form of a class model: for each level from 1, its sorted indices.
    template <class Int = std::uint64_t>
    [[nodiscard]] std::vector<std::vector<Int>>
    class_indices(const Label& label, const Execution& execution = {}) const {
        return read([&](const State& state) {
            const detail::ClassId id = state.roster.ids()[state.roster.column_of(label)];
            Indexer<Int> indexer(features());
            std::vector<std::vector<Int>> indices(features() - 1);
            for (std::size_t k = 1; k < features(); ++k) {
                const detail::Level& level = state.counts.levels[k];
                level.table.for_each([&](const detail::Slot& slot) {
                    if (level.tallies.count(slot.tally, id) == 0) return;
                    detail::poll(execution);
                    indices[k - 1].push_back(indexer.index(state.counts.members(k, slot)));
                });
                std::sort(indices[k - 1].begin(), indices[k - 1].end());
            }
            return indices;
        });
    }

    /// The distinct sets at each level from 1.
    [[nodiscard]] std::vector<std::uint64_t> sets() const {
        return read([](const State& state) {
            std::vector<std::uint64_t> sets(state.features() - 1);
            for (std::size_t k = 1; k <= sets.size(); ++k) {
                sets[k - 1] = state.counts.levels[k].table.size();
            }
            return sets;
        });
    }

    /// The pairs of a set and a class that has it: the indices that the thesis would store.
    [[nodiscard]] std::uint64_t entries() const {
        return read([](const State& state) {
            std::uint64_t total = 0;
            for (std::size_t k = 1; k < state.features(); ++k) {
                const detail::Level& level = state.counts.levels[k];
                level.table.for_each(
                    [&](const detail::Slot& slot) { total += level.tallies.classes(slot.tally); });
            }
            return total;
        });
    }

    [[nodiscard]] std::string to_bytes(const Execution& execution = {}) const {
        return read([&](const State& state) {
            return detail::write_classifier(state, weighting(), execution);
        });
    }

    static Classifier from_bytes(std::string_view bytes, const Execution& execution = {}) {
        auto [state, weighting] = detail::read_classifier(bytes, execution);
        return {std::move(state), weighting};
    }

    /// The file is replaced whole or not at all.
    void save(const std::filesystem::path& path, const Execution& execution = {}) const {
        detail::replace_file(path, to_bytes(execution), execution);
    }

    static Classifier load(const std::filesystem::path& path, const Execution& execution = {}) {
        return detail::read_model_file(
            path, execution, [&](std::string_view bytes) { return from_bytes(bytes, execution); });
    }

private:
    Classifier(State state, Weighting weighting)
        : Model(std::move(state)), weighting_(std::make_unique<std::atomic<Weighting>>(weighting)) {
    }

    static constexpr auto write_winner = [](Predictions& out, std::size_t row,
                                            const detail::Verdict& verdict) {
        out.columns[row] = verdict.winner();
    };

    /// Calls `write_row(result, row, verdict)` for each row. With `left_out`, a row's verdict is
    /// that of the model without it.
    template <class Result, class WriteRow>
    Result judge(const Matrix& rows, const Targets* left_out, const Execution& execution,
                 const WriteRow& write_row) const {
        const Weighting weighting = this->weighting();
        const bool exclusive = weighting == Weighting::exclusive;
        return read([&](const State& state) {
            detail::check_query(state, rows);
            std::vector<detail::ClassId> own_ids;
            if (left_out != nullptr) {
                if (state.total_rows < 2)
                    detail::fail("Leave-one-out needs a model of two rows or more.");
                own_ids = state.roster.ids_of(left_out->labels);
            }
            // Setting up the search costs about as much as deciding a few rows without it.
            std::optional<detail::LeaderSearch> search;
            if (left_out == nullptr && rows.rows() > 4)
                search.emplace(state.roster, weighting, features());
            Result result(state.roster.classes(), rows.rows());
            const auto judge_block = [&](detail::Lookup& lookup, std::size_t first,
                                         std::size_t count) {
                lookup.find(first, count);
                lookup.add_up(exclusive);
                for (std::size_t i = 0; i < count; ++i) {
                    const auto own = left_out != nullptr ? own_ids.at(left_out->codes[first + i])
                                                         : detail::Verdict::nobody;
                    if (left_out != nullptr && !lookup.leave_out(i, own, exclusive)) {
                        detail::fail(
                            "The model has not learnt the row at index ", first + i,
                            " with that label. Fit it on these rows before leave-one-out.");
                    }
                    write_row(result, first + i,
                              detail::Verdict(state.roster, weighting, lookup.scores(i), own,
                                              search ? &*search : nullptr));
                }
            };
            const std::size_t class_ids = state.roster.id_limit();
            detail::for_each_block(
                rows.rows(), detail::Lookup::block_rows(features(), class_ids),
                features() + class_ids / 4, execution, [&] {
                    return [&, lookup = detail::Lookup(state.counts, rows, class_ids)](
                               std::size_t first, std::size_t count) mutable {
                        judge_block(lookup, first, count);
                    };
                });
            return result;
        });
    }

    // On the heap, since an atomic cannot be moved.
    std::unique_ptr<std::atomic<Weighting>> weighting_;
};

} // namespace pydr
