// Shares a row's score out among its features.
//
// In each view, a random row becomes this row one feature at a time, and each feature gets the
// change that it makes. The changes add up exactly. Views start from different rows and take the
// features in different orders, so their sum estimates the Shapley values.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../detail/random.hpp"
#include "ballot.hpp"

namespace pydr::detail {

class Attribution {
public:
    static constexpr std::size_t block_rows = 128;

    Attribution(const Views& views, const Votes& votes, std::size_t capacity)
        : views_(views), ballot_(views, votes, capacity), logit_per_vote_(votes.logit_per_vote()),
          scores_(capacity) {}

    /// For each row, writes its predicted class's column, adds that class's score for random
    /// rows to `bases`, and adds to `parts[row * features + feature]`. A score is the class's logit
    /// less the mean of all, times `sharpness`.
    template <class Row>
    void operator()(const Matrix& rows, std::size_t count, const Row& row, double sharpness,
                    std::size_t* columns, double* bases, double* parts) {
        ballot_.load(rows, count, row);
        ballot_.count_all();
        for (std::size_t i = 0; i < count; ++i) columns[i] = ballot_.winner(i);
        const auto add_change = [&](std::size_t view, const Channel* channels, double* sums,
                                    std::size_t stride) {
            ballot_.count_one(view, channels);
            for (std::size_t i = 0; i < count; ++i) {
                const double score = ballot_.totals(i)[columns[i]] - ballot_.mean_total(i);
                sums[i * stride] += (score - scores_[i]) * logit_per_vote_ * sharpness;
                scores_[i] = score;
            }
        };

        const auto& sources = views_.sources();
        const std::uint32_t zero_source = views_.zero_source();
        for (std::size_t view = 0; view < views_.count(); ++view) {
            const Channel* actual = views_.channels(view);
            Channel channels[max_view_size];
            for (std::size_t i = 0; i < views_.size(); ++i) {
                const auto [source, flip, offset] = actual[i];
                channels[i] = {zero_source, 0, (start_value(view, source) ^ flip) + offset};
            }
            std::fill_n(scores_.begin(), count, 0);
            add_change(view, channels, bases, 1);
            for (std::size_t next = 0; next < views_.size(); ++next) {
                if (channels[next].source != zero_source) continue;
                for (std::size_t i = next; i < views_.size(); ++i) {
                    if (actual[i].source == actual[next].source) channels[i] = actual[i];
                }
                add_change(view, channels, parts + sources[actual[next].source].feature,
                           rows.features());
            }
        }
    }

private:
    /// Scaled values are near normal. Of raw ones, only the median is known.
    [[nodiscard]] Value start_value(std::size_t view, std::uint32_t number) const {
        const Source& source = views_.sources()[number];
        if (source.raw) return source.typical;
        return static_cast<Value>(Random(view, number).bell() * value_unit) & ~channel_bits;
    }

    const Views& views_;
    Ballot ballot_;
    double logit_per_vote_;
    std::vector<double> scores_;
};

} // namespace pydr::detail
