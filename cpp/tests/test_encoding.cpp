#include <pydr/big_index.hpp>

#include "naive.hpp"

namespace tests {
namespace {

/// A single row has a kernel of its own, so this also ranks the row beside a copy.
template <class T>
std::vector<std::int32_t> ranks_of(const std::vector<T>& row) {
    std::vector<std::int32_t> ranks(row.size());
    pydr::rank({row, row.size()}, ranks.data());
    std::vector<std::int32_t> twice(2 * row.size());
    pydr::rank({row.data(), 2, row.size(), 0, sizeof(T)}, twice.data());
    BOOST_TEST(std::equal(ranks.begin(), ranks.end(), twice.begin()));
    return ranks;
}

TEST(encoding_follows_the_thesis) {
    const std::vector<int> row = {302, 111, 92, 1093, 28};
    BOOST_TEST(ranks_of(row) == (std::vector<std::int32_t>{2, 0, -2, 4, -4}));
    std::vector<std::uint64_t> indices(4);
    pydr::indices({row, 5}, indices.data());
    BOOST_TEST(indices == (std::vector<std::uint64_t>{4, 4, 2, 1}));
    BOOST_TEST(pydr::Indexer<std::uint64_t>(5).at(3, 6) == (pydr::Members{0, 2, 4}));
}

TEST(values_are_ranked_at_their_own_precision) {
    const std::vector<std::int32_t> falling = {1, -1};
    constexpr auto most = std::numeric_limits<std::uint64_t>::max();
    constexpr auto least = std::numeric_limits<std::int64_t>::min();
    BOOST_TEST(ranks_of<double>({std::nextafter(1.0, 2.0), 1}) == falling);
    BOOST_TEST(ranks_of<float>({std::nextafter(0.0F, 1.0F), 0}) == falling);
    BOOST_TEST(ranks_of<long double>({std::nextafter(1.0L, 2.0L), 1}) == falling);
    BOOST_TEST(ranks_of<std::uint64_t>({most, most - 1}) == falling);
    BOOST_TEST(ranks_of<std::int64_t>({least + 1, least}) == falling);
}

TEST(a_single_row_is_ranked_as_in_a_batch) {
    for (const std::size_t features : {2, 15, 16, 17, 48, 65, 256, 257}) {
        for (unsigned seed = 0; seed < 20; ++seed) {
            std::vector<double> row = Sample(1, features, 3, seed).values;
            row[seed % features] = std::nextafter(row[0], 1e9);
            ranks_of(row);
        }
    }
}

template <class Int>
void check_indices(std::size_t features) {
    const Sample sample(2, features);
    std::vector<Int> indices(2 * (features - 1));
    pydr::indices(sample.rows(), indices.data());
    pydr::Indexer<Int> indexer(features);
    const auto sets = naive_sets(sample.values.data(), features);
    for (std::size_t k = 1; k < features; ++k) {
        std::string set(features, '0');
        for (const auto member : indexer.at(k, indices[k - 1])) set[member] = '1';
        BOOST_TEST_EQ(set, sets[k - 1]);
    }
    // The middle level has the largest index of all.
    const Int last = indexer.sets(features / 2);
    BOOST_TEST(pydr::BigIndex(last) == pydr::Indexer<pydr::BigIndex>(features).sets(features / 2));
    BOOST_TEST(indexer.index(indexer.at(features / 2, last)) == last);
}

TEST(indices_are_exact_in_every_width) {
    check_indices<std::uint64_t>(67);
    check_indices<pydr::uint128>(68);
    check_indices<pydr::uint128>(131);
    check_indices<pydr::BigIndex>(132);
    TEST_REFUSES("wider type", pydr::Indexer<std::uint64_t>(68));
    TEST_REFUSES("wider type", pydr::Indexer<pydr::uint128>(132));
}

} // namespace
} // namespace tests
