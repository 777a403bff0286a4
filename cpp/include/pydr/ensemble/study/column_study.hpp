// Builds an encoder from a sample: the features of each column, their bins and their levels.
#pragma once

#include <algorithm>
#include <cassert>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "../../detail/parallel.hpp"
#include "edges.hpp"
#include "sample.hpp"
#include "scaling.hpp"

namespace pydr::detail {

/// The ways in which a number could become values.
struct NumberStudy {
    bool varies = false;
    /// Whether its finite numbers are all one, though NaN or infinity may make it vary.
    bool is_constant = false;
    bool has_missing = false;
    double median = 0;
    Source straight;
    Source curve;
    Source rank;
    /// False if the curve crowds many rows together, so that the rank must stand in for it.
    bool curve_resolves = true;
    /// The variance of its z-score that the discriminant adds to what it sees. A column that is
    /// mostly one value hardly varies within the classes that have only that, yet one odd cell must
    /// not rule those out.
    float least_variance = 0;
};

/// The columns of a sparse table whose presence tells most of the class, in order.
inline std::vector<std::uint32_t> telling_columns(const Sample& sample) {
    const std::size_t columns = sample.table.features();
    std::vector<std::uint32_t> chosen(columns);
    std::iota(chosen.begin(), chosen.end(), 0);
    if (sample.table.sparse() == nullptr || columns <= settings::sparse_features) return chosen;
    // Pearson's statistic, which a class at a time can add to. Judged rows play no part unless all
    // are, and then the columns' counts choose alone.
    const bool sees_classes = sample.judged < sample.folds;
    RowList order;
    std::vector<double> class_rows(sample.classes());
    for (RowNumber row = 0; row < sample.size(); ++row) {
        if (sees_classes && sample.fold_of_row[row] < sample.judged) continue;
        order.push_back(row);
        ++class_rows[sample.truth.class_of_row[row]];
    }
    const auto& class_of = sample.truth.class_of_row;
    std::stable_sort(order.begin(), order.end(),
                     [&](auto a, auto b) { return class_of[a] < class_of[b]; });
    struct Tally {
        float all = 0, in_class = 0, squares = 0;
        std::uint32_t last_class = 0;
    };
    std::vector<Tally> tallies(columns);
    for (const RowNumber row : order) {
        const auto rarity =
            static_cast<float>(static_cast<double>(order.size()) / class_rows[class_of[row]]);
        sample.table.for_each_entry(sample.rows[row], [&](std::size_t column, double) {
            Tally& tally = tallies[column];
            if (std::exchange(tally.last_class, class_of[row]) != class_of[row]) tally.in_class = 0;
            tally.squares += (2 * tally.in_class++ + 1) * rarity;
            ++tally.all;
        });
    }
    const auto merit = [&](std::uint32_t column) {
        const Tally& tally = tallies[column];
        // A column that most rows have may tell by its values, or together with others.
        const float commonness = 1000 * tally.all / static_cast<float>(order.size());
        const float statistic =
            tally.all > 4 && sees_classes ? tally.squares / tally.all - tally.all : 0;
        return std::pair(statistic + commonness, column);
    };
    const auto end = chosen.begin() + settings::sparse_features;
    std::partial_sort(chosen.begin(), end, chosen.end(),
                      [&](auto a, auto b) { return merit(a) > merit(b); });
    chosen.erase(end, chosen.end());
    std::sort(chosen.begin(), chosen.end());
    return chosen;
}

/// It keeps the sample's bins and levels. The numbers would be a second copy of the table, so
/// whoever needs them reads them again, a block at a time.
class ColumnStudy {
public:
    ColumnStudy(const Sample& sample, std::vector<Kind> kinds, const Execution& execution)
        : encoder(features_of(sample, std::move(kinds))), numbers(encoder.features.size()),
          sample_(sample), execution_(execution), stride_(round_up(sample.size(), group_rows)) {
        std::vector<std::size_t> of_numbers;
        std::vector<std::size_t> of_levels;
        for (std::size_t index = 0; index < numbers.size(); ++index)
            (encoder.features[index].has_levels() ? of_levels : of_numbers).push_back(index);
        bins_.resize(numbers.size());
        for (const std::size_t index : of_levels)
            bins_[index] = level_bins_.emplace_back(stride_).data();
        parallel_for(of_levels.size(), of_levels.size() * sample.size() * 8, execution,
                     [&](std::size_t i) { study_levels(of_levels[i]); });
        study_numbers(of_numbers);
    }

    ColumnStudy(const ColumnStudy&) = delete;
    ColumnStudy& operator=(const ColumnStudy&) = delete;
    ~ColumnStudy() = default;

    /// Adds the feature of two categories' levels together.
    void add_pair(std::uint32_t first, std::uint32_t second) {
        Feature pair{encoder.features[first].column, Reading::pair, first, second};
        encoder.features.push_back(std::move(pair));
        numbers.emplace_back();
        Bin* levels = bins_.emplace_back(level_bins_.emplace_back(stride_).data());
        for (std::size_t row = 0; row < sample_.size(); ++row)
            levels[row] = encoder.features.back().levels.add(
                key_of_pair(bins(first)[row], bins(second)[row]));
    }

    /// A feature's bin or level in each of the sample's rows.
    [[nodiscard]] const Bin* bins(std::size_t index) const {
        assert(bins_[index] != nullptr);
        return bins_[index];
    }

    /// Afterwards `bins` serves only the features that have levels.
    void release_number_bins() {
        number_bins_ = {};
        for (std::size_t index = 0; index < bins_.size(); ++index) {
            if (!encoder.features[index].has_levels()) bins_[index] = nullptr;
        }
    }

    /// Reads any few of the sample's rows. It allocates nothing after it has been made.
    class Reader {
    public:
        /// `needs` has what is to be read of each feature.
        Reader(const ColumnStudy& study, std::vector<ReadPlan::Need> needs, std::size_t capacity)
            : study_(study), block_(study.encoder, capacity), in_table_(capacity) {
            for (std::size_t index = 0; index < needs.size(); ++index) {
                if (!study.encoder.features[index].has_levels()) continue;
                if (std::exchange(needs[index], ReadPlan::nothing) == ReadPlan::bin)
                    with_levels_.push_back(index);
            }
            plan_ = ReadPlan(study.encoder, std::move(needs));
        }

        const FeatureBlock& operator()(RowSpan rows) {
            for (std::size_t i = 0; i < rows.count; ++i)
                in_table_[i] = study_.sample_.rows[rows[i]];
            block_.read(study_.sample_.table, span_of(in_table_).part(0, rows.count), plan_);
            for (const std::size_t index : with_levels_) {
                for (std::size_t i = 0; i < rows.count; ++i)
                    block_.bins(index)[i] = study_.bins(index)[rows[i]];
            }
            return block_;
        }

    private:
        const ColumnStudy& study_;
        FeatureBlock block_;
        RowList in_table_;
        ReadPlan plan_;
        std::vector<std::size_t> with_levels_;
    };

    /// Calls `visit(first, block)` for some of the sample's rows, where `first` is the block's
    /// place among those and a multiple of `byte_run`.
    template <class Visit>
    void for_each_block(RowSpan rows, ReadPlan::Need need, const Visit& visit) const {
        const std::size_t capacity =
            round_up(std::min(rows.count, divide_up(block_cells, numbers.size())), byte_run);
        Reader read(*this, std::vector(numbers.size(), need), capacity);
        for (std::size_t first = 0; first < rows.count; first += capacity)
            visit(first, read(rows.part(first, capacity)));
    }

    [[nodiscard]] bool varies(std::size_t index) const {
        const Feature& feature = encoder.features[index];
        return feature.has_levels() ? feature.levels.count() > 2 : numbers[index].varies;
    }

    Encoder encoder;
    /// For each feature, though only numbers have one.
    std::vector<NumberStudy> numbers;

private:
    /// A block of so many cells stays in the second-level cache.
    static constexpr std::size_t block_cells = std::size_t{1} << 15;

    static Encoder features_of(const Sample& sample, std::vector<Kind> kinds) {
        Encoder made{std::move(kinds), {}};
        for (const std::uint32_t column : telling_columns(sample)) {
            const Kind kind = made.kinds[column];
            made.features.push_back(
                {column, kind == Kind::category ? Reading::level : Reading::number});
            for (const Reading part :
                 {Reading::weekday, Reading::time_of_day, Reading::day_of_month, Reading::season}) {
                if (kind == Kind::date) made.features.push_back({column, part});
            }
        }
        return made;
    }

    /// Where most rows have a level of their own, as with names or ids, those levels are left out.
    void study_levels(std::size_t index) {
        Feature& feature = encoder.features[index];
        CellTexts cells(sample_.table.column(feature.column));
        Bin* found = bins_[index];
        LevelTable all;
        for (std::size_t row = 0; row < sample_.size(); ++row) {
            const auto cell = cells[sample_.rows[row]];
            found[row] = all.add(key_of_text(cell), 1, cell);
        }
        std::size_t lone = 0;
        for (Bin level = 1; level < all.count(); ++level) lone += all.rows(level) == 1 ? 1 : 0;
        if (2 * lone <= sample_.size() || sample_.judged == 0) {
            feature.levels = std::move(all);
            return;
        }
        for (std::size_t row = 0; row < sample_.size(); ++row) {
            const Bin level = std::exchange(found[row], 0);
            if (level != 0 && all.rows(level) > 1)
                found[row] = feature.levels.add(all.key(level), 1, cells[sample_.rows[row]]);
        }
    }

    /// Reads whole columns, a few at a time.
    void study_numbers(const std::vector<std::size_t>& indices) {
        number_bins_ = Buffer<Bin>(indices.size() * stride_);
        const std::size_t together =
            std::max(divide_up(indices.size(), settings::most_passes_to_study),
                     settings::cells_studied_together / sample_.size());
        for (std::size_t first = 0; first < indices.size(); first += together) {
            poll(execution_);
            const std::size_t count = std::min(together, indices.size() - first);
            Encoder some;
            for (std::size_t i = first; i < first + count; ++i)
                some.features.push_back(encoder.features[indices[i]]);
            FeatureBlock block(some, sample_.size());
            block.read(sample_.table, span_of(sample_.rows), ReadPlan::all(some, ReadPlan::number));
            parallel_for(count, count * sample_.size() * 8, execution_, [&](std::size_t i) {
                const std::size_t index = indices[first + i];
                study_number(index, block.numbers(i));
                bins_[index] = &number_bins_[(first + i) * stride_];
                encoder.features[index].bins.find(block.numbers(i), sample_.size(), bins_[index]);
            });
        }
    }

    void study_number(std::size_t index, const double* all) {
        NumberStudy& study = numbers[index];
        study.has_missing =
            std::any_of(all, all + sample_.size(), [](double x) { return std::isnan(x); });
        const std::size_t wanted =
            std::max<std::size_t>(2048, (std::size_t{1} << 20) / numbers.size());
        // A column that is mostly one value, or missing, is read further for its other values.
        std::vector<ClassedNumber> sorted;
        for (std::size_t row = 0, changes = 0;
             row < sample_.size() && (row < wanted || changes < wanted / 16); ++row) {
            if (std::isnan(all[row])) continue;
            changes += !sorted.empty() && sorted.back().number != all[row] ? 1 : 0;
            sorted.push_back({all[row] + 0.0, sample_.truth.class_of_row[row]});
        }
        std::sort(sorted.begin(), sorted.end(),
                  [](const auto& a, const auto& b) { return a.number < b.number; });
        const Bins& bins = encoder.features[index].bins = EdgeFinder(sorted, sample_.classes())();
        study.varies = !bins.edges().empty() || (study.has_missing && !sorted.empty());

        std::vector<double> finite;
        for (const ClassedNumber& entry : sorted) {
            if (std::isfinite(entry.number)) finite.push_back(entry.number);
        }
        if (finite.empty()) finite.push_back(0);
        study.median = finite[finite.size() / 2];
        const Bulk bulk(finite);
        // Few rows cannot show whether a line holds far out.
        study.straight = bulk.straight(sample_.size() < 1000 ? 4 : 24);
        study.is_constant = finite.front() == finite.back();
        study.curve = Curve(finite, bulk).approximated();
        study.curve_resolves = resolves(study.curve, finite, value_unit / 64, 1);
        study.rank = rank_source(bins, study.has_missing);
        for (Source* source : {&study.straight, &study.curve, &study.rank}) {
            source->feature = static_cast<std::uint32_t>(index);
            source->missing = value_of(*source, study.median, bins.of(study.median));
        }
        if (study.has_missing) study.curve.missing = study.rank.missing = lowest_missing;
        study.least_variance = least_variance(study, all);
    }

    /// That of a quarter of the z-score's range, if the median is half the rows or more.
    [[nodiscard]] float least_variance(const NumberStudy& study, const double* all) const {
        const auto usual = std::count(all, all + sample_.size(), study.median);
        if (2 * static_cast<std::size_t>(usual) < sample_.size()) return 0;
        double ends[group_rows] = {study.median, study.median};
        for (std::size_t row = 0; row < sample_.size(); ++row) {
            ends[0] = std::min(ends[0], all[row]);
            ends[1] = std::max(ends[1], all[row]);
        }
        const Bin no_bins[group_rows] = {};
        float scores[group_rows];
        encoding_kernels().write_floats({&study.straight, 1, ends, no_bins, 0, 2, group_rows},
                                        scores);
        const float quarter = (scores[1] - scores[0]) / 4;
        return quarter * quarter;
    }

    /// Spreads the bins over a byte, and keeps the lowest for NaN if there is any.
    static Source rank_source(const Bins& bins, bool has_missing) {
        const auto edges = static_cast<Value>(bins.edges().size());
        const Value step = std::clamp((has_missing ? 192 : 255) / std::max(edges, 1), 1, 64);
        Source source;
        source.form = Source::Form::rank;
        source.step = step << byte_shift;
        source.lowest = -((edges * step + (has_missing ? 0 : 1)) / 2) * (1 << byte_shift);
        source.spread = -source.lowest / 2;
        return source;
    }

    const Sample& sample_;
    const Execution& execution_;
    std::size_t stride_;
    /// The numbers' lines share a buffer, so that the system gets it back whole.
    Buffer<Bin> number_bins_;
    std::vector<Buffer<Bin>> level_bins_;
    /// Each feature's line in one of those.
    std::vector<Bin*> bins_;
};

} // namespace pydr::detail
