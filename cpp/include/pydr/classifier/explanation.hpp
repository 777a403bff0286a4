// Why a row gets its class: the sets that the model has seen, and the points that each gives.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "../detail/model.hpp"
#include "lookup.hpp"
#include "state.hpp"
#include "weighting.hpp"

namespace pydr {

/// The rule that put the prediction ahead of the runner-up.
enum class Decision : std::uint8_t {
    score,
    frequency,     ///< The scores are equal.
    label_order,   ///< The frequencies are equal too.
    largest_class, ///< No class has seen any of the row's sets.
};

/// One row's account. Classes go by their column, which is their place in Explanations::classes.
struct Explanation {
    struct Sighting {
        std::uint32_t column;
        /// The class's training rows that have the set.
        std::uint32_t rows;
    };
    /// The row's `level` largest features, which are the first `level` of `order`.
    struct Set {
        std::size_t level;
        /// Over all of `sets`, these add up to the scores of the prediction and the runner-up.
        double points, runner_up_points;
        /// Its part of `sightings`: the classes that have seen it, in label order.
        std::size_t begin, end;
    };
    static constexpr std::size_t most_reasons = 5;

    std::size_t prediction = 0;
    /// The prediction again if the model has one class.
    std::size_t runner_up = 0;
    Decision decision = Decision::score;
    std::vector<double> scores;
    /// The row's features, largest first.
    std::vector<std::uint16_t> order;
    /// The row's sets that some class has seen, by level.
    std::vector<Set> sets;
    std::vector<Sighting> sightings;
    /// The places in `sets` that favour the prediction most, strongest first.
    std::vector<std::size_t> reasons;
};

struct Explanations {
    [[nodiscard]] std::size_t size() const { return rows.size(); }
    const Explanation& operator[](std::size_t row) const { return rows[row]; }

    std::shared_ptr<const Classes> classes;
    Weighting weighting;
    std::vector<Explanation> rows;
};

namespace detail {

/// One thread's memory for explaining a block of rows.
class Explainer {
public:
    Explainer(const ClassifierState& state, const Matrix& rows, Weighting weighting)
        : state_(state), weighting_(weighting), columns_(state.roster.columns()),
          lookup_(state.counts, rows, state.roster.id_limit()),
          ranker_(rows, state.counts.network) {}

    void explain(std::size_t first, std::size_t count, Explanation* output) {
        lookup_.find(first, count);
        lookup_.add_up(weighting_ == Weighting::exclusive);
        const std::uint16_t* orders = nullptr;
        for (std::size_t row = 0; row < count; ++row) {
            const std::size_t lane = row % tile_rows;
            if (lane == 0) orders = ranker_(first + row, std::min(tile_rows, count - row));
            Explanation& account = output[row];
            account.order.resize(state_.features());
            for (std::size_t place = 0; place < account.order.size(); ++place) {
                account.order[place] = orders[place * tile_rows + lane];
            }
            decide(lookup_.scores(row), account);
            list_sets(row, account);
        }
    }

private:
    [[nodiscard]] ClassId id(std::size_t column) const { return state_.roster.ids()[column]; }
    /// A class without rows has no counts either, so any divisor serves.
    [[nodiscard]] std::uint64_t divisor(std::size_t column) const {
        return std::max<std::uint64_t>(1, state_.roster.rows(id(column)));
    }

    void decide(const Score* scores, Explanation& account) const {
        const Verdict verdict(state_.roster, weighting_, scores);
        account.scores.resize(state_.roster.size());
        verdict.write_scores(account.scores.data());
        const auto sum = [&](std::size_t column) { return scores[id(column)] % one_hit; };
        const auto more_frequent = [&](std::size_t a, std::size_t b) {
            return uint128{sum(a)} * divisor(b) > uint128{sum(b)} * divisor(a);
        };
        const auto beats = [&](std::size_t a, std::size_t b) {
            if (account.scores[a] != account.scores[b])
                return account.scores[a] > account.scores[b];
            if (sum(a) + sum(b) > 0) return more_frequent(a, b);
            return state_.roster.rows(id(a)) > state_.roster.rows(id(b));
        };
        const std::size_t best = account.prediction = verdict.winner();
        std::size_t second = best;
        for (std::size_t column = 0; column < account.scores.size(); ++column) {
            if (column != best && (second == best || beats(column, second))) second = column;
        }
        account.runner_up = second;
        if (sum(best) == 0) {
            account.decision = Decision::largest_class;
        } else if (second != best && account.scores[best] == account.scores[second]) {
            account.decision =
                more_frequent(best, second) ? Decision::frequency : Decision::label_order;
        }
    }

    [[nodiscard]] double frequency(std::uint32_t rows, std::size_t column) const {
        return rows / static_cast<double>(divisor(column));
    }

    [[nodiscard]] double points(std::uint32_t rows, std::size_t column, bool shared) const {
        if (weighting_ == Weighting::count) return rows;
        if (weighting_ == Weighting::frequency) return frequency(rows, column);
        return rows > 0 && !(shared && weighting_ == Weighting::exclusive) ? 1 : 0;
    }

    void list_sets(std::size_t row, Explanation& account) {
        sets_.clear();
        sightings_.clear();
        leads_.clear();
        const std::size_t best = account.prediction;
        const std::size_t second = account.runner_up;
        for (std::size_t k = 1; k < state_.features(); ++k) {
            const Tally tally = lookup_.tally(row, k);
            if (tally == 0) continue;
            const std::size_t begin = sightings_.size();
            std::uint32_t ours = 0;
            std::uint32_t theirs = 0;
            state_.counts.levels[k].tallies.for_each(tally, [&](ClassId seen, std::uint32_t rows) {
                const std::uint32_t column = columns_[seen];
                sightings_.push_back({column, rows});
                if (column == best) ours = rows;
                if (column == second && second != best) theirs = rows;
            });
            std::sort(sightings_.begin() + static_cast<std::ptrdiff_t>(begin), sightings_.end(),
                      [](auto a, auto b) { return a.column < b.column; });
            const bool shared = sightings_.size() - begin > 1;
            const Explanation::Set set{k, points(ours, best, shared),
                                       points(theirs, second, shared), begin, sightings_.size()};
            const Margin margin{set.points - set.runner_up_points,
                                frequency(ours, best) - frequency(theirs, second)};
            if (margin > Margin{}) leads_.emplace_back(margin, sets_.size());
            sets_.push_back(set);
        }
        account.sets = sets_;
        account.sightings = sightings_;
        account.reasons.resize(std::min(leads_.size(), Explanation::most_reasons));
        const auto kept = leads_.begin() + static_cast<std::ptrdiff_t>(account.reasons.size());
        // Of equal leads, the lower level has fewer features to name.
        std::partial_sort(leads_.begin(), kept, leads_.end(), [](const Lead& a, const Lead& b) {
            return a.first != b.first ? a.first > b.first : a.second < b.second;
        });
        std::transform(leads_.begin(), kept, account.reasons.begin(),
                       [](const Lead& lead) { return lead.second; });
    }

    /// Over the runner-up: in points, then in the frequency that breaks their ties.
    using Margin = std::pair<double, double>;
    using Lead = std::pair<Margin, std::size_t>;

    const ClassifierState& state_;
    Weighting weighting_;
    std::vector<std::uint32_t> columns_;
    Lookup lookup_;
    Ranker ranker_;
    // Gathering here first gives each row's lists one allocation, of their exact size.
    std::vector<Explanation::Set> sets_;
    std::vector<Explanation::Sighting> sightings_;
    std::vector<Lead> leads_;
};

inline Explanations explain(const ClassifierState& state, const Matrix& rows, Weighting weighting,
                            const Execution& execution) {
    check_query(state, rows);
    Explanations result{state.roster.classes(), weighting, std::vector<Explanation>(rows.rows())};
    const std::size_t class_ids = state.roster.id_limit();
    for_each_block(rows.rows(), Lookup::block_rows(state.features(), class_ids),
                   8 * state.features() + class_ids, execution, [&] {
                       return [&, explainer = Explainer(state, rows, weighting)](
                                  std::size_t first, std::size_t count) mutable {
                           explainer.explain(first, count, result.rows.data() + first);
                       };
                   });
    return result;
}

} // namespace detail
} // namespace pydr
