// A few clusters for each class, from which rows can be drawn to stand in for those learnt before.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../../detail/random.hpp"
#include "../encode/feature_block.hpp"
#include "../study/scaling.hpp"
#include "entry_bag.hpp"

namespace pydr::detail {

/// Maps a number to its z-score, with tails that grow only as a logarithm.
struct Frame {
    static constexpr double straight_reach = 4;
    static constexpr float reach = 3000;

    Frame() = default;
    /// Of a source that is one straight piece.
    explicit Frame(const Source& straight)
        : centre(straight.centre +
                 (double{straight.knots[0]} + straight.knots[1]) / 2 / straight.unit),
          deviation(
              std::clamp(double{value_unit} / straight.slopes[0] / straight.unit, 1e-300, 1e300)) {}

    [[nodiscard]] float score(double number) const {
        const double z = (number - centre) / deviation;
        if (!(std::abs(z) > straight_reach)) return static_cast<float>(z);
        return static_cast<float>(std::copysign(
            straight_reach * (1 + std::log(std::min(std::abs(z), 1e300) / straight_reach)), z));
    }

    [[nodiscard]] double number(double score) const {
        if (std::abs(score) > straight_reach)
            score = std::copysign(straight_reach * std::exp(std::abs(score) / straight_reach - 1),
                                  score);
        return centre + score * deviation;
    }

    /// For a column of a sparse table, whether most rows seem to lack it.
    [[nodiscard]] bool suggests_zeros() const { return std::abs(centre) < deviation; }

    /// The z-score as a source.
    [[nodiscard]] Source source(std::size_t feature) const {
        Source made;
        made.feature = static_cast<std::uint32_t>(feature);
        made.centre = centre;
        made.unit = 1 / deviation;
        return z_score_source(made, 0, 1, straight_reach);
    }

    /// The z-score where it is above 0, less the mean of that in a normal distribution.
    [[nodiscard]] Source hinge(std::size_t feature) const {
        Source made = source(feature);
        made.knots[0] = 0;
        made.lowest = static_cast<Value>(-0.4 * value_unit);
        return made;
    }

    double centre = 0;
    double deviation = 1;
    /// Whether every number so far was an integer, as drawn ones should then be.
    bool is_whole = true;
};

/// Each feature is summarised alone, so a cluster cannot give a row back.
struct Cluster {
    static constexpr std::size_t levels_kept = 8;

    struct Spread {
        float mean = 0;
        float variance = 0;
        /// The share of rows that have a number.
        float present = 0;
    };

    float rows = 0;
    /// One for each feature, though a category uses only its `levels`.
    std::vector<Spread> spreads;
    /// For each category in turn, levels drawn from the rows'.
    std::vector<Bin> levels;
};

class Summaries {
public:
    /// More rows of one class in one batch would add little.
    static constexpr std::size_t rows_worth_adding = 512;
    /// A cluster forgets all but about so many rows, and so follows a change.
    static constexpr float memory = 256;

    [[nodiscard]] std::size_t bytes() const {
        std::size_t total = frames.size() * sizeof(Frame);
        for (const EntryBag& bag : bags) total += bag.entries.size() * sizeof(EntryBag::Entry);
        for (const auto& own : clusters) {
            for (const Cluster& cluster : own)
                total += sizeof cluster + cluster.spreads.size() * sizeof(Cluster::Spread) +
                         cluster.levels.size() * sizeof(Bin);
        }
        return total;
    }

    /// The block has the row's numbers and levels.
    void add(const Encoder& encoder, const FeatureBlock& block, std::size_t row, std::size_t slot,
             Random& random) {
        scores_.assign(frames.size(), std::numeric_limits<float>::quiet_NaN());
        std::size_t categories = 0;
        for (std::size_t i = 0; i < frames.size(); ++i) {
            categories += encoder.features[i].reading == Reading::level ? 1 : 0;
            if (encoder.features[i].has_levels()) continue;
            const double number = block.numbers(i)[row];
            scores_[i] = frames[i].score(number);
            frames[i].is_whole &= !(std::abs(number) < 0x1p53) ||
                                  number == static_cast<double>(static_cast<std::int64_t>(number));
        }
        std::vector<Cluster>& own = clusters[slot];
        if (own.empty())
            own.push_back({0, std::vector<Cluster::Spread>(frames.size()),
                           std::vector<Bin>(categories * Cluster::levels_kept)});
        const std::size_t place = nearest(own);
        Cluster& cluster = own[place];
        const float share = 1 / (cluster.rows = std::min(cluster.rows + 1, memory));
        add_numbers(cluster, share);
        Bin* levels = cluster.levels.data();
        for (std::size_t i = 0; categories > 0 && i < frames.size(); ++i) {
            if (encoder.features[i].reading != Reading::level) continue;
            for (std::size_t k = 0; k < Cluster::levels_kept; ++k, ++levels)
                *levels = random.chance(share) ? block.bins(i)[row] : *levels;
        }
        const std::size_t most_clusters = std::clamp<std::size_t>(
            (std::size_t{1} << 19) / frames.size() / clusters.size(), 1, 16);
        if (cluster.rows >= 2 * least_rows && own.size() < most_clusters) split(own, place);
    }

    /// Only a table with columns that are no features has entries to keep.
    void add_entries(const Table& table, std::size_t row, std::size_t slot, Random& random) {
        if (frames.size() >= table.features()) return;
        bags.resize(std::max(bags.size(), slot + 1));
        bags[slot].add(table, row, random);
    }

    /// Writes the numbers and the levels of single categories. The class has some cluster.
    void draw(const Encoder& encoder, std::size_t slot, Random& random, FeatureBlock& block,
              std::size_t row) const {
        const std::vector<Cluster>& own = clusters[slot];
        double left = 0;
        for (const Cluster& cluster : own) left += cluster.rows;
        left *= random.uniform();
        const Cluster* cluster = own.data();
        while (cluster != &own.back() && (left -= cluster->rows) > 0) ++cluster;
        const Bin* levels = cluster->levels.data();
        for (std::size_t i = 0; i < frames.size(); ++i) {
            if (encoder.features[i].reading == Reading::level) {
                block.bins(i)[row] = levels[random.below(Cluster::levels_kept)];
                levels += Cluster::levels_kept;
            }
            if (encoder.features[i].has_levels()) continue;
            const auto [mean, variance, present] = cluster->spreads[i];
            // A few rows understate how far the next may lie.
            const double number = frames[i].number(
                mean +
                random.bell() * std::sqrt(variance + 0.15F / (cluster->rows * cluster->rows)));
            const bool is_present = present > 0.999F || random.chance(present);
            block.numbers(i)[row] = !is_present          ? std::nan("")
                                    : frames[i].is_whole ? std::round(number)
                                                         : number;
        }
    }

    /// Keeps what the clusters say of a feature, in a new frame.
    void reframe(std::size_t feature, Frame frame) {
        frame.is_whole = frames[feature].is_whole;
        const auto moved = [&](float score) { return frame.score(frames[feature].number(score)); };
        for (auto& own : clusters) {
            for (Cluster& cluster : own) {
                auto& [mean, variance, present] = cluster.spreads[feature];
                const float half =
                    (moved(mean + std::sqrt(variance)) - moved(mean - std::sqrt(variance))) / 2;
                variance = half * half;
                mean = moved(mean);
            }
        }
        frames[feature] = frame;
    }

    /// For each feature, though only numbers use theirs.
    std::vector<Frame> frames;
    /// By slot.
    std::vector<std::vector<Cluster>> clusters;
    /// By slot, for the classes that have had sparse rows.
    std::vector<EntryBag> bags;

private:
    static constexpr float least_rows = 10;

    [[nodiscard]] std::size_t nearest(const std::vector<Cluster>& own) const {
        std::size_t best = 0;
        float least = HUGE_VALF;
        for (std::size_t place = 0; own.size() > 1 && place < own.size(); ++place) {
            float distance = 0;
            for (std::size_t i = 0; i < scores_.size(); ++i) {
                const float gap = scores_[i] - own[place].spreads[i].mean;
                distance += std::isnan(gap) ? 0 : gap * gap;
            }
            best = distance < least ? place : best;
            least = std::min(least, distance);
        }
        return best;
    }

    void add_numbers(Cluster& cluster, float share) const {
        for (std::size_t i = 0; i < scores_.size(); ++i) {
            auto& [mean, variance, present] = cluster.spreads[i];
            present = std::min(1.0F, present + ((std::isnan(scores_[i]) ? 0.0F : 1.0F) - present) *
                                                   share);
            if (std::isnan(scores_[i])) continue;
            const float own_share = std::min(1.0F, share / present);
            const float gap = scores_[i] - mean;
            mean += gap * own_share;
            variance = (1 - own_share) * (variance + own_share * gap * gap);
            // The mean of one row would be that row.
            if (own_share == 1) mean = std::round(4 * mean) / 4;
        }
    }

    /// Into the two halves of a normal distribution, along the feature that varies most.
    static void split(std::vector<Cluster>& own, std::size_t place) {
        own.push_back(own[place]);
        const auto& spreads = own[place].spreads;
        const auto widest =
            std::max_element(spreads.begin(), spreads.end(),
                             [](const auto& a, const auto& b) { return a.variance < b.variance; }) -
            spreads.begin();
        for (Cluster* half : {&own[place], &own.back()}) {
            Cluster::Spread& spread = half->spreads[static_cast<std::size_t>(widest)];
            spread.mean = std::clamp(spread.mean + (half == &own.back() ? 0.8F : -0.8F) *
                                                       std::sqrt(spread.variance),
                                     -Frame::reach, Frame::reach);
            spread.variance *= 0.36F;
            half->rows /= 2;
        }
    }

    std::vector<float> scores_;
};

} // namespace pydr::detail
