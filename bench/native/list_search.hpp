// The thesis's first stage: a set's bit is its place in a list of all sets, found by searching.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "subject.hpp"

namespace bench {

class ListSearch final : public Subject {
public:
    ListSearch(std::size_t features, std::size_t classes)
        : lists_(features), row_(((std::size_t{1} << features) + 63) / 64),
          classes_(classes, row_) {
        pydr::Indexer<std::uint64_t> indexer(features);
        for (std::size_t k = 1; k < features; ++k) lists_[k].reserve(indexer.sets(k));
        for (std::uint64_t set = 1; set + 1 < std::uint64_t{1} << features; ++set) {
            lists_[__builtin_popcountll(set)].push_back(set);
        }
    }

    double run(std::string_view operation, const Input& input) override {
        if (operation != "partial_fit" && operation != "predict") unknown(operation);
        checksum_ = 0;
        return seconds([&] {
            for (std::size_t row = 0; row < input.rows; ++row) {
                const std::vector<std::size_t> bits = find_bits(input.row(row));
                if (operation == "predict") {
                    score(bits);
                } else {
                    set_bits(classes_.at(static_cast<std::size_t>(input.labels[row])), bits);
                }
            }
        });
    }

    /// The sum of all rows' scores for all classes.
    [[nodiscard]] std::uint64_t checksum() const override { return checksum_; }

private:
    using Words = std::vector<std::uint64_t>;

    [[nodiscard]] std::vector<std::size_t> find_bits(const Input& row) const {
        std::vector<std::int32_t> ranks(row.features);
        pydr::rank(row.matrix(), ranks.data());
        std::vector<std::size_t> bits;
        std::size_t block = 0;
        std::uint64_t set = 0;
        for (std::size_t k = 1; k < row.features; ++k) {
            const auto rank = static_cast<std::int32_t>(row.features + 1 - 2 * k);
            set |= std::uint64_t{1}
                   << (std::find(ranks.begin(), ranks.end(), rank) - ranks.begin());
            const Words& list = lists_.at(k);
            bits.push_back(block + (std::find(list.begin(), list.end(), set) - list.begin()));
            block += list.size();
        }
        return bits;
    }

    static void set_bits(Words& vector, const std::vector<std::size_t>& bits) {
        for (const std::size_t bit : bits) vector[bit / 64] |= std::uint64_t{1} << bit % 64;
    }

    /// With the bit-vector reference's own kernel, so that the stages differ in the search alone.
    void score(const std::vector<std::size_t>& bits) {
        set_bits(row_, bits);
        for (const Words& known : classes_) {
            checksum_ += pydr::detail::kernel().common_bits(row_.data(), known.data(), row_.size());
        }
        for (const std::size_t bit : bits) row_[bit / 64] = 0;
    }

    std::vector<Words> lists_; // For each level, its sets as bit masks.
    Words row_;
    std::vector<Words> classes_;
    std::uint64_t checksum_ = 0;
};

} // namespace bench
