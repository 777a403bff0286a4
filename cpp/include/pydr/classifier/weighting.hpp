// The four ways to weigh hits, and the rules that turn them into a decision.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "../detail/parallel.hpp"
#include "../detail/roster.hpp"
#include "../index.hpp"
#include "../kernels/dispatch.hpp"

namespace pydr {

enum class Weighting : std::uint8_t {
    presence,  ///< The levels at which the class has seen the set: the thesis's DR.
    count,     ///< The sum of the class's counts.
    frequency, ///< That sum over the class's rows: DR-W.
    exclusive, ///< The levels at which only this class has seen the set.
};

namespace detail {

inline constexpr Score sum_bits = one_hit - 1;

/// The part of a score that decides before the frequency does.
constexpr Score deciding_bits(Weighting weighting) {
    if (weighting == Weighting::frequency) return 0;
    return weighting == Weighting::count ? sum_bits : ~sum_bits;
}

/// Finds most rows' winners in floating point, with no branch on their scores.
class LeaderSearch {
public:
    LeaderSearch(const Roster& roster, Weighting weighting, std::size_t features)
        : weights_(round_up(roster.id_limit(), score_lanes)), columns_(roster.columns()),
          job_{deciding_bits(weighting), weighting == Weighting::count ? 0 : hit_shift,
               weights_.data(), roster.id_limit()} {
        // A frequency is below the number of features, so it never outweighs a point.
        for (const ClassId id : roster.ids()) {
            weights_[id] =
                1 / static_cast<double>(features * std::max<std::uint64_t>(1, roster.rows(id)));
        }
    }
    LeaderSearch(const LeaderSearch&) = delete;
    LeaderSearch& operator=(const LeaderSearch&) = delete;

    /// The winner's column, unless the race is too close to call.
    [[nodiscard]] std::optional<std::size_t> operator()(const Score* scores) const {
        const std::size_t id = clear_leader_(job_, scores);
        if (id == job_.classes) return std::nullopt;
        return columns_[id];
    }

private:
    std::vector<double> weights_;
    std::vector<std::uint32_t> columns_;
    LeaderJob job_;
    decltype(Kernel::clear_leader) clear_leader_ = kernel().clear_leader;
};

/// Reads one row's scores.
class Verdict {
public:
    static constexpr ClassId nobody = std::numeric_limits<ClassId>::max();

    /// The class `left_out` counts as having one row fewer. A `search` only saves time.
    Verdict(const Roster& roster, Weighting weighting, const Score* scores,
            ClassId left_out = nobody, const LeaderSearch* search = nullptr)
        : roster_(roster), weighting_(weighting), scores_(scores), left_out_(left_out),
          search_(search) {}

    /// The best score wins, then the higher frequency, then the first class. With no hit at all,
    /// the largest class wins.
    [[nodiscard]] std::size_t winner() const {
        if (search_ != nullptr) {
            if (const auto leader = (*search_)(scores_)) return *leader;
        }
        const Score deciding = deciding_bits(weighting_);
        const ClassId* ids = roster_.ids().data();
        const std::size_t classes = roster_.size();
        Score top = 0;
        for (std::size_t id = 0; id < roster_.id_limit(); ++id) {
            top = std::max(top, scores_[id] & deciding);
        }
        // Most rows have one leader, which is found without a branch.
        std::size_t leaders = 0;
        std::size_t first = 0;
        for (std::size_t column = classes; column-- > 0;) {
            const bool leads = (scores_[ids[column]] & deciding) == top;
            leaders += static_cast<std::size_t>(leads);
            first = leads ? column : first;
        }
        if (leaders == 1) return first;

        std::size_t best = classes;
        uint128 best_sum = 0;
        std::uint64_t best_rows = 1;
        for (std::size_t column = first; column < classes; ++column) {
            const ClassId id = ids[column];
            // Cross-multiplying compares the two fractions exactly.
            if ((scores_[id] & deciding) == top &&
                uint128{sum(id)} * best_rows > best_sum * rows(id)) {
                best = column;
                best_sum = sum(id);
                best_rows = rows(id);
            }
        }
        return best < classes ? best : largest_class();
    }

    void write_scores(double* output) const {
        for (const ClassId id : roster_.ids()) {
            const bool counts_hits =
                weighting_ == Weighting::presence || weighting_ == Weighting::exclusive;
            const auto score =
                static_cast<std::int64_t>(counts_hits ? scores_[id] >> hit_shift : sum(id));
            *output = static_cast<double>(score);
            if (weighting_ == Weighting::frequency && score > 0)
                *output /= static_cast<double>(rows(id));
            ++output;
        }
    }

    /// The scores as shares of one, with the winner raised above any that equal it.
    void write_probabilities(double* output) const {
        const std::size_t classes = roster_.size();
        const auto& ids = roster_.ids();
        write_scores(output);
        double total = std::accumulate(output, output + classes, 0.0);
        if (total == 0) {
            // Only `exclusive` can hit and score nothing. Then the classes are level.
            const bool hit =
                std::any_of(ids.begin(), ids.end(), [&](ClassId id) { return sum(id) > 0; });
            for (std::size_t column = 0; column < classes; ++column) {
                const auto prior = static_cast<double>(rows(ids[column]));
                total += output[column] = hit ? std::min(prior, 1.0) : prior;
            }
        }
        const std::size_t best = winner();
        const double share = 1 / total;
        const double own = std::exchange(output[best], 0.0) / total;
        double rival = 0;
        for (std::size_t column = 0; column < classes; ++column) {
            rival = std::max(rival, output[column] *= share);
        }
        output[best] = own > rival ? own : std::nextafter(rival, 1.0);
    }

private:
    [[nodiscard]] std::uint64_t sum(ClassId id) const { return scores_[id] & sum_bits; }
    [[nodiscard]] std::uint64_t rows(ClassId id) const {
        return roster_.rows(id) - static_cast<std::uint64_t>(id == left_out_);
    }
    [[nodiscard]] std::size_t largest_class() const {
        const auto& ids = roster_.ids();
        const auto fewer = [&](ClassId a, ClassId b) { return rows(a) < rows(b); };
        return static_cast<std::size_t>(std::max_element(ids.begin(), ids.end(), fewer) -
                                        ids.begin());
    }

    const Roster& roster_;
    Weighting weighting_;
    const Score* scores_;
    ClassId left_out_;
    const LeaderSearch* search_;
};

} // namespace detail
} // namespace pydr
