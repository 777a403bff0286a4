// What a sample of rows says about each column: how to scale it, and how much it tells of the
// class.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "../detail/parallel.hpp"
#include "examples.hpp"
#include "scaling.hpp"
#include "views.hpp"

namespace pydr::detail {

/// The rows that an ensemble is to be designed for.
struct Outlook {
    std::uint64_t rows;
    /// Whether the rows at hand are too few or too alike to speak for them.
    bool open_ended;
};

class ColumnStudy {
public:
    /// `sample` is in random order.
    ColumnStudy(const Examples& examples, const RowList& sample, Outlook outlook,
                const Execution& execution)
        : sources(2 * examples.rows.features()), information(examples.rows.features()),
          varies(information.size()), middles(information.size()), examples_(examples),
          sample_(sample),
          rows_(std::min<std::size_t>(sample.size(), information.size() > 500 ? 2048 : 8192)),
          outlook_(outlook) {
        const std::size_t features = information.size();
        parallel_for(features, features * rows_ * 16, execution,
                     [&](std::size_t feature) { study(feature); });

        std::vector<double> ordered = middles;
        std::sort(ordered.begin(), ordered.end());
        Source raw;
        raw.raw = true;
        frame(raw, ordered[features / 4], ordered[features - 1 - features / 4]);
        for (raw.feature = 0; raw.feature < features; ++raw.feature) {
            sources[raw_source(raw.feature)] = raw;
        }
        for (Source& source : sources) source.typical = value_of(source, middles[source.feature]);
    }

    static std::uint32_t scaled_source(std::size_t feature) {
        return static_cast<std::uint32_t>(2 * feature);
    }
    static std::uint32_t raw_source(std::size_t feature) { return scaled_source(feature) + 1; }
    static std::size_t feature_of(std::uint32_t source) { return source / 2; }

    std::vector<Source> sources;
    /// The mutual information with the class, less what chance gives.
    std::vector<double> information;
    std::vector<std::uint8_t> varies;
    /// Each column's median.
    std::vector<double> middles;

private:
    /// A number, and its row's place in the sample.
    using Entry = std::pair<double, std::uint32_t>;

    void study(std::size_t feature) {
        constexpr double infinity = std::numeric_limits<double>::infinity();
        std::vector<Entry> entries(rows_);
        for (std::uint32_t i = 0; i < rows_; ++i) {
            const double number = examples_.rows(sample_[i], feature);
            entries[i] = {std::isnan(number) ? -infinity : number, i};
        }
        std::sort(entries.begin(), entries.end(),
                  [](const Entry& a, const Entry& b) { return a.first < b.first; });
        information[feature] = shared_information(entries, 0) - shared_information(entries, 1);

        std::vector<double> sorted;
        sorted.reserve(rows_);
        for (const Entry& entry : entries) {
            if (std::isfinite(entry.first)) sorted.push_back(entry.first);
        }
        if (!sorted.empty()) middles[feature] = sorted[sorted.size() / 2];
        const bool is_constant = sorted.empty() || sorted.front() == sorted.back();
        // A column that is constant in a sample may vary in the other rows.
        varies[feature] = rows_ < outlook_.rows || entries.front().first < entries.back().first;
        Source& source = sources[scaled_source(feature)];
        source.feature = static_cast<std::uint32_t>(feature);
        if (!outlook_.open_ended && !is_constant) return Curve(sorted, source).approximate(source);
        await_spread(source, middles[feature]);
        for (std::size_t i = 0; !is_constant && i < rows_; ++i) {
            follow(source, examples_.rows(sample_[i], feature), 1 / static_cast<double>(i + 2));
        }
    }

    /// Between the column's bins and the class of the row `shift` places on. Any shift but 0 pairs
    /// them by chance.
    [[nodiscard]] double shared_information(const std::vector<Entry>& sorted,
                                            std::size_t shift) const {
        const auto bin_rows = std::max<std::size_t>(10, rows_ / 16);
        const auto entropy_term = [](double mass) { return mass > 0 ? mass * std::log(mass) : 0; };
        std::vector<double> overall(examples_.classes);
        std::vector<double> in_bin(examples_.classes);
        double sum = 0;
        double total = 0;
        for (std::size_t next = 0; next < rows_;) {
            const std::size_t least_end = next + bin_rows;
            double mass = 0;
            do {
                const std::size_t place = sorted[next++].second + shift;
                const RowNumber row = sample_[place < rows_ ? place : 0];
                in_bin[examples_.columns[row]] += examples_.weight(row);
            } while (next < rows_ &&
                     (next < least_end || sorted[next].first == sorted[next - 1].first));
            for (std::size_t i = 0; i < in_bin.size(); ++i) {
                sum += entropy_term(in_bin[i]);
                overall[i] += in_bin[i];
                mass += std::exchange(in_bin[i], 0);
            }
            sum -= entropy_term(mass);
            total += mass;
        }
        for (const double mass : overall) sum -= entropy_term(mass);
        return (sum + entropy_term(total)) / total;
    }

    const Examples& examples_;
    const RowList& sample_;
    std::size_t rows_;
    Outlook outlook_;
};

} // namespace pydr::detail
