// The sources that views may read, and their values for the sample's rows.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "../../detail/random.hpp"
#include "../train/batch.hpp"
#include "../train/effects.hpp"

namespace pydr::detail {

/// What a sampler of views chooses from.
struct SourceChoices {
    static constexpr std::uint32_t none = ~std::uint32_t{0};

    /// A feature's places among the sources for large views and for small ones.
    struct OfFeature {
        std::vector<std::uint32_t> large;
        std::vector<std::uint32_t> small;
        std::uint32_t raw = none;
    };

    struct Middle {
        double number;
        bool has_missing;
    };

    /// Lets views compare the features as they come. Each is a number, with this middle.
    void add_raw(const std::vector<Middle>& middles) {
        comparable = middles.size();
        std::vector<double> sorted;
        for (const Middle& middle : middles) sorted.push_back(middle.number);
        std::sort(sorted.begin(), sorted.end());
        Source raw;
        raw.form = Source::Form::raw;
        raw.spread = 0;
        frame(raw, sorted[comparable / 4], sorted[comparable - 1 - comparable / 4]);
        for (raw.feature = 0; raw.feature < comparable; ++raw.feature) {
            raw.typical = value_of(raw, middles[raw.feature].number);
            raw.missing = middles[raw.feature].has_missing ? lowest_missing_raw : raw.typical;
            of_feature[raw.feature].raw = static_cast<std::uint32_t>(large.size());
            large.push_back(raw);
        }
    }

    std::vector<Source> large;
    std::vector<OfFeature> of_feature;
    /// How many features can be compared as they come: all, or none unless all are plain numbers.
    std::size_t comparable = 0;
};

class Candidates : public SourceChoices {
public:
    /// `effects` has a fit for each judged fold and then one of all rows, or none at all.
    Candidates(const ColumnStudy& study, const Sample& sample,
               const std::vector<EffectsFit>& effects, Random random)
        : SourceChoices{{}, std::vector<OfFeature>(study.numbers.size())}, study_(study),
          sample_(sample), effects_(effects), random_(random) {
        for (std::uint32_t index = 0; index < of_feature.size(); ++index) {
            study.encoder.features[index].has_levels() ? add_category(index) : add_number(index);
        }
        add_raw_sources();
    }

    /// The values of the sources for large views that have these numbers.
    [[nodiscard]] ValueRows large_values(const std::vector<std::uint32_t>& numbers) const {
        const std::size_t rows = sample_.size();
        const std::vector<Source> sources = large_sources(numbers);
        ValueRows values(sources.size(), rows);
        study_.for_each_block({0, rows}, ReadPlan::bin, [&](std::size_t first, const auto& block) {
            values.fill(block, sources, first);
        });
        for (std::size_t i = 0; i < numbers.size(); ++i) {
            const std::int8_t* bytes = honest_bytes(numbers[i]);
            for (std::size_t row = 0; bytes != nullptr && row < rows; ++row)
                values[row][i] = bytes[row] * (1 << byte_shift);
        }
        return values;
    }

    /// The sources for large views that have these numbers.
    [[nodiscard]] std::vector<Source>
    large_sources(const std::vector<std::uint32_t>& numbers) const {
        std::vector<Source> sources;
        sources.reserve(numbers.size());
        for (const std::uint32_t number : numbers) sources.push_back(large[number]);
        return sources;
    }

    /// For a source that has learnt from the rows, what stands in for its byte in each. Else null.
    [[nodiscard]] const std::int8_t* honest_bytes(std::uint32_t large_number) const {
        for (const Honest& own : honest_) {
            if (own.large == large_number) return own.bytes.data();
        }
        return nullptr;
    }

    [[nodiscard]] const ColumnStudy& study() const { return study_; }

    /// The small views' lines, `[line * byte_stride() + row]`.
    [[nodiscard]] Buffer<std::int8_t> small_bytes() const {
        const std::size_t stride = byte_stride();
        Buffer<std::int8_t> bytes(line_of(small.size(), false) * stride);
        study_.for_each_block({0, sample_.size()}, ReadPlan::bin,
                              [&](std::size_t first, const auto& block) {
                                  encoding_kernels().write_bytes(block.job(small, stride),
                                                                 bytes.data() + stride + first);
                              });
        for (const Honest& own : honest_) {
            std::int8_t* line = bytes.data() + line_of(own.small, false) * stride;
            for (std::size_t row = 0; row < sample_.size(); ++row)
                line[stride + row] = static_cast<std::int8_t>(~(line[row] = own.bytes[row]));
        }
        return bytes;
    }

    [[nodiscard]] std::size_t byte_stride() const {
        return round_up(sample_.size(), byte_run) | byte_run;
    }

    std::vector<Source> small;

private:
    /// A source that has learnt from the rows gives each the byte that it would have had without
    /// it.
    struct Honest {
        std::uint32_t large;
        std::uint32_t small;
        std::vector<std::int8_t> bytes;
    };

    static void add(std::vector<Source>& sources, std::vector<std::uint32_t>& places,
                    const Source& source) {
        places.push_back(static_cast<std::uint32_t>(sources.size()));
        sources.push_back(source);
    }

    void add_number(std::uint32_t index) {
        const NumberStudy& number = study_.numbers[index];
        OfFeature& own = of_feature[index];
        Source narrow_rank = number.rank;
        narrow_rank.step /= 2;
        narrow_rank.lowest /= 2;
        narrow_rank.spread /= 2;
        if (!number.has_missing) narrow_rank.missing /= 2;
        add(large, own.large,
            number.curve_resolves && !(number.is_constant && number.varies) ? number.curve
                                                                            : narrow_rank);
        // Only the curve keeps distances, and only the rank has an edge wherever the bins have.
        if (number.curve_resolves && !number.is_constant) add(small, own.small, number.curve);
        if (own.small.empty() || study_.encoder.features[index].bins.edges().size() > 16)
            add(small, own.small, number.rank);
    }

    void add_raw_sources() {
        const auto& kinds = study_.encoder.kinds;
        if (std::count(kinds.begin(), kinds.end(), Kind::number) <
            static_cast<std::ptrdiff_t>(kinds.size()))
            return;
        std::vector<Middle> middles;
        for (const NumberStudy& number : study_.numbers)
            middles.push_back({number.median, number.has_missing});
        add_raw(middles);
    }

    /// Adds a source with each level's score, as a z-score over the rows. Unless `honest_score` is
    /// null, it gives a row's score from the row and its level.
    template <class HonestScore = std::nullptr_t>
    void add_scores(std::uint32_t index, const std::vector<double>& scores,
                    const HonestScore& honest_score = nullptr) {
        const Bin* levels = study_.bins(index);
        const auto rows = static_cast<double>(sample_.size());
        double mean = 0;
        double variance = 1e-12;
        for (std::size_t row = 0; row < sample_.size(); ++row) mean += scores[levels[row]] / rows;
        for (std::size_t row = 0; row < sample_.size(); ++row)
            variance += (scores[levels[row]] - mean) * (scores[levels[row]] - mean) / rows;
        const double scale = (value_unit >> byte_shift) / std::sqrt(variance);
        const auto byte = [&](double score) {
            return static_cast<std::int8_t>(
                std::lround(std::clamp((score - mean) * scale, -127.0, 127.0)));
        };
        Source source;
        source.feature = index;
        source.form = Source::Form::table;
        for (const double score : scores) source.table.push_back(byte(score));
        if constexpr (std::is_null_pointer_v<HonestScore>) {
            source.table[0] = 0;
        } else {
            honest_.push_back({static_cast<std::uint32_t>(large.size()),
                               static_cast<std::uint32_t>(small.size()),
                               {}});
            for (std::size_t row = 0; row < sample_.size(); ++row)
                honest_.back().bytes.push_back(byte(honest_score(row, levels[row])));
        }
        add(large, of_feature[index].large, source);
        add(small, of_feature[index].small, source);
    }

    void add_category(std::uint32_t index) {
        const Feature& feature = study_.encoder.features[index];
        const LevelTable& levels = feature.levels;
        std::vector<double> scores(levels.count());
        const bool has_few = levels.count() <= settings::few_levels;
        if (has_few && feature.reading == Reading::level) {
            // Texts often sort in an order that means something, as grades and ranges do.
            std::vector<std::pair<std::string_view, Bin>> sorted;
            for (const auto& [level, text] : levels.texts) sorted.emplace_back(text, level);
            std::sort(sorted.begin(), sorted.end());
            for (Bin level = 1; level < levels.count(); ++level)
                scores[level] = -static_cast<double>(level);
            for (std::size_t i = 0; i < sorted.size(); ++i)
                scores[sorted[i].second] = static_cast<double>(i);
            add_scores(index, scores);
            for (int code = 0; levels.count() > 3 && code < settings::random_orders; ++code) {
                std::iota(scores.begin(), scores.end(), 0);
                random_.shuffle(scores.data() + 1, scores.size() - 1);
                add_scores(index, scores);
            }
        } else {
            for (Bin level = 1; level < levels.count(); ++level)
                scores[level] = std::log1p(levels.rows(level));
            add_scores(index, scores, [&](std::size_t, Bin level) {
                return level == 0 ? 0 : std::log(levels.rows(level));
            });
        }
        if (effects_.empty() || effects_.back().weights(index) == nullptr || levels.count() <= 3)
            return;
        for (std::size_t turn = 0; turn < std::min<std::size_t>(sample_.outputs(), 3); ++turn)
            add_effect(index);
    }

    /// A random mix of the feature's effects on the outputs.
    void add_effect(std::uint32_t index) {
        const LevelTable& levels = study_.encoder.features[index].levels;
        std::vector<double> mix(sample_.outputs(), 1);
        for (std::size_t i = 0; mix.size() > 1 && i < mix.size(); ++i) mix[i] = random_.bell();
        const auto score = [&](const EffectsFit& fit, Bin level) {
            const float* weights = fit.weights(index);
            double sum = 0;
            for (std::size_t i = 0; weights != nullptr && i < mix.size(); ++i)
                sum += mix[i] * weights[i * levels.count() + level];
            return sum;
        };
        std::vector<double> scores;
        for (Bin level = 0; level < levels.count(); ++level)
            scores.push_back(score(effects_.back(), level));
        // For a common level, the folds would only add noise.
        add_scores(index, scores, [&](std::size_t row, Bin level) {
            return level == 0 || levels.rows(level) >= settings::rows_of_a_common_level
                       ? scores[level]
                       : score(effects_[sample_.fold_without(row, effects_.size() - 1)], level);
        });
    }

    const ColumnStudy& study_;
    const Sample& sample_;
    const std::vector<EffectsFit>& effects_;
    Random random_;
    std::vector<Honest> honest_;
};

/// How often to draw each feature: by the root of what it alone tells of the class.
inline std::vector<double> feature_odds(const ColumnStudy& study, const Truth& truth) {
    const std::size_t count = study.numbers.size();
    const std::size_t classes = truth.classes;
    const std::size_t rows = std::min<std::size_t>(truth.rows, count > 500 ? 4096 : 16'384);
    const std::size_t groups = std::clamp<std::size_t>(rows / 24, 2, 16);
    const auto term = [](double mass) { return mass > 0 ? mass * std::log(mass) : 0; };
    // The rows are in random order, so pairing each with the next one's class shows what chance
    // gives.
    const auto information = [&](std::size_t index, std::size_t shift) {
        const Feature& feature = study.encoder.features[index];
        const Bin* bins = study.bins(index);
        std::vector<std::uint8_t> group_of(feature.bin_count());
        for (std::size_t bin = 0; bin < group_of.size(); ++bin)
            group_of[bin] = static_cast<std::uint8_t>(
                feature.has_levels() ? bin % groups : bin * groups / (group_of.size() - 1));
        std::vector<float> masses((groups + 1) * classes);
        for (std::size_t row = shift; row < rows; ++row)
            masses[group_of[bins[row - shift]] * classes + truth.class_of_row[row]] +=
                truth.weights[row];
        double sum = 0;
        for (std::size_t group = 0; group <= groups; ++group) {
            const float* own = &masses[group * classes];
            for (std::size_t c = 0; c < classes; ++c) sum += term(own[c]);
            sum -= term(std::accumulate(own, own + classes, 0.0));
        }
        return sum;
    };
    std::vector<double> odds(count);
    double best = 1e-9;
    for (std::size_t index = 0; index < count; ++index) {
        if (!study.encoder.features[index].has_levels() ||
            study.encoder.features[index].bin_count() <= groups)
            best = std::max(best, odds[index] =
                                      std::max(0.0, information(index, 0) - information(index, 1)));
        else
            odds[index] = -1;
    }
    // All the features that seem useless get, together, no more than a few useful ones would.
    double varying = 1;
    for (std::size_t index = 0; index < count; ++index) varying += study.varies(index) ? 1 : 0;
    const double least = std::min(0.02, 400 / (varying * varying));
    for (std::size_t index = 0; index < count; ++index) {
        const double share = odds[index] < 0 ? 0.5 : odds[index] / best;
        odds[index] =
            study.varies(index) ? std::sqrt(share * (varying > 200 ? share : 1) + least) : 1e-9;
    }
    return odds;
}

} // namespace pydr::detail
