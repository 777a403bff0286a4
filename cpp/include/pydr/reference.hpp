// The thesis's naive form: a class is one bit for each of the 2^N - 2 sets, and its score is the
// number of bits that it has in common with the row's vector. Slow and obvious on purpose.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "classifier/weighting.hpp"
#include "detail/buffer.hpp"
#include "detail/roster.hpp"
#include "index.hpp"
#include "results.hpp"

namespace pydr {

class BitvectorClassifier {
public:
    BitvectorClassifier(const Matrix& rows, const Targets& targets, const Execution& execution = {})
        : features_(detail::rankable(rows.features())),
          roster_(detail::Roster().with(targets, max_classes)) {
        detail::check_targets(rows, targets);
        if (rows.rows() == 0) detail::fail("Found no rows to learn from. Pass at least one.");
        const auto ids = roster_.ids_of(targets.labels);
        const auto class_rows = detail::rows_by_label(targets);
        for (std::size_t i = 0; i < ids.size(); ++i) roster_.rows(ids[i]) = class_rows[i];
        allocate();

        std::vector<std::uint64_t> positions(rows.rows() * levels());
        find_positions(rows, positions.data(), execution);
        for (std::size_t row = 0; row < rows.rows(); ++row) {
            for (std::size_t k = 0; k < levels(); ++k) {
                std::uint64_t& position = positions[row * levels() + k];
                position += ids[targets.codes[row]] * words_ * 64;
                vectors_[position / 64] |= std::uint64_t{1} << position % 64;
            }
        }
        count_repeats(positions);
    }

    [[nodiscard]] std::size_t features() const { return features_; }
    [[nodiscard]] std::shared_ptr<const Classes> classes() const { return roster_.classes(); }
    /// The length of a vector.
    [[nodiscard]] std::uint64_t bits() const { return (std::uint64_t{1} << features_) - 2; }
    /// The classes' vectors, each in whole words, lowest bit first.
    [[nodiscard]] const detail::Buffer<std::uint64_t>& vectors() const { return vectors_; }
    [[nodiscard]] std::size_t bytes() const {
        return vectors_.bytes() + repeats_.capacity() * sizeof(Repeat);
    }

    [[nodiscard]] Scores class_scores(const Matrix& rows, const Execution& execution = {}) const {
        return judge<Scores>(rows, execution, [](auto& out, auto row, const auto& verdict) {
            verdict.write_scores(out.row(row));
        });
    }

    [[nodiscard]] Predictions predict(const Matrix& rows, const Execution& execution = {}) const {
        return judge<Predictions>(rows, execution, [](auto& out, auto row, const auto& verdict) {
            out.columns[row] = verdict.winner();
        });
    }

private:
    /// Ties go to the higher frequency, which bits cannot tell. So a bit that several rows set is
    /// listed with the number of further rows.
    using Repeat = std::pair<std::uint64_t, std::uint64_t>;

    [[nodiscard]] std::size_t levels() const { return features_ - 1; }

    void allocate() {
        // One vector for each class, and one for the row.
        const auto vectors = static_cast<double>(roster_.size() + 1);
        const double needed_log2 = std::log2(vectors / 8) + static_cast<double>(features_);
        const auto available = static_cast<double>(detail::physical_memory());
        if (needed_log2 > std::log2(available)) {
            const double digits = needed_log2 * std::log10(2.0);
            detail::fail<TooLarge>(
                "Bit vectors for ", features_, " features and ", roster_.size(), " classes need ",
                std::pow(10, digits - std::floor(digits)), "e", std::floor(digits),
                " bytes, and this machine has ", available,
                ". Use the hash-table classifier, which gives the same answers.");
        }
        words_ = detail::divide_up(bits(), 64);
        vectors_ = detail::Buffer<std::uint64_t>(roster_.size() * words_);
    }

    /// Each row's bit at each level: the blocks before the level's, and the index within it.
    void find_positions(const Matrix& rows, std::uint64_t* positions,
                        const Execution& execution) const {
        indices(rows, positions, execution);
        Indexer<std::uint64_t> indexer(features_);
        for (std::size_t row = 0; row < rows.rows(); ++row) {
            std::uint64_t block = 0;
            for (std::size_t k = 1; k < features_; ++k) {
                *positions++ += block - 1;
                block += indexer.sets(k);
            }
        }
    }

    void count_repeats(std::vector<std::uint64_t>& positions) {
        std::sort(positions.begin(), positions.end());
        for (std::size_t i = 1; i < positions.size(); ++i) {
            if (positions[i] != positions[i - 1]) continue;
            if (repeats_.empty() || repeats_.back().first != positions[i]) {
                repeats_.emplace_back(positions[i], 0);
            }
            ++repeats_.back().second;
        }
        repeats_.shrink_to_fit();
    }

    [[nodiscard]] detail::Score score(std::size_t id, const std::uint64_t* row_vector,
                                      const std::uint64_t* positions) const {
        const std::uint64_t hits =
            detail::kernel().common_bits(row_vector, vectors_.data() + id * words_, words_);
        std::uint64_t sum = hits;
        for (std::size_t k = 0; k < levels(); ++k) {
            const std::uint64_t position = id * words_ * 64 + positions[k];
            const auto found =
                std::lower_bound(repeats_.begin(), repeats_.end(), Repeat{position, 0});
            if (found != repeats_.end() && found->first == position) sum += found->second;
        }
        return hits * detail::one_hit + sum;
    }

    template <class Result, class WriteRow>
    Result judge(const Matrix& rows, const Execution& execution, const WriteRow& write_row) const {
        detail::check_features(rows, features_);
        Result result(classes(), rows.rows());
        std::vector<std::uint64_t> positions(rows.rows() * levels());
        find_positions(rows, positions.data(), execution);
        detail::Buffer<std::uint64_t> row_vector(words_);
        std::vector<detail::Score> scores(roster_.size());
        for (std::size_t row = 0; row < rows.rows(); ++row) {
            detail::poll(execution);
            const std::uint64_t* own = &positions[row * levels()];
            for (std::size_t k = 0; k < levels(); ++k) {
                row_vector[own[k] / 64] |= std::uint64_t{1} << own[k] % 64;
            }
            for (std::size_t id = 0; id < scores.size(); ++id) {
                scores[id] = score(id, row_vector.data(), own);
            }
            for (std::size_t k = 0; k < levels(); ++k) row_vector[own[k] / 64] = 0;
            write_row(result, row, detail::Verdict(roster_, Weighting::presence, scores.data()));
        }
        return result;
    }

    std::size_t features_;
    detail::Roster roster_;
    std::size_t words_ = 0;
    detail::Buffer<std::uint64_t> vectors_;
    std::vector<Repeat> repeats_;
};

} // namespace pydr
