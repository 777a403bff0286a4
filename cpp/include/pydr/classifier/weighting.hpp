// The four ways to weigh hits, and the rules that turn them into a decision.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <utility>

#include "../detail/roster.hpp"
#include "../index.hpp"
#include "../kernels/interface.hpp"

namespace pydr {

enum class Weighting : std::uint8_t {
    presence,  ///< The levels at which the class has seen the set: the thesis's DR.
    count,     ///< The sum of the class's counts.
    frequency, ///< That sum over the class's rows: DR-W.
    exclusive, ///< The levels at which only this class has seen the set.
};

namespace detail {

/// Reads one row's scores.
class Verdict {
public:
    static constexpr ClassId nobody = std::numeric_limits<ClassId>::max();

    /// The class `left_out` counts as having one row fewer.
    Verdict(const Roster& roster, Weighting weighting, const Score* scores,
            ClassId left_out = nobody)
        : roster_(roster), weighting_(weighting), scores_(scores), left_out_(left_out) {}

    /// The best score wins, then the higher frequency, then the first class. With no hit at all,
    /// the largest class wins.
    [[nodiscard]] std::size_t winner() const {
        const Score deciding = weighting_ == Weighting::frequency ? 0
                               : weighting_ == Weighting::count   ? sum_bits
                                                                  : ~sum_bits;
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
    static constexpr Score sum_bits = one_hit - 1;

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
};

} // namespace detail
} // namespace pydr
