// Regular rows must spread over the tables as well as random ones do. Distances are counted, since
// times would depend on the machine.
#include <numeric>

#include "support.hpp"

namespace tests {
namespace {

using pydr::Classifier;

/// The steps from a key's home to its slot, on average.
double mean_probe(const Classifier& model) {
    return model.read([](const auto& state) {
        const auto& levels = state.counts.levels;
        double steps = 0;
        for (std::size_t k = 0; k < levels.size(); ++k) {
            for (const auto& slot : levels[k].table) {
                if (slot.key != 0)
                    steps += static_cast<double>(&slot - levels[k].table.home(slot.key));
            }
        }
        return steps / static_cast<double>(levels.sets());
    });
}

/// `next(row, number)` turns each row into the one after it.
template <class Next>
Classifier model_of(std::size_t features, const Next& next) {
    constexpr std::size_t rows = 2000;
    std::vector<int> row(features);
    std::iota(row.begin(), row.end(), 0);
    std::vector<int> values;
    for (std::size_t number = 0; number < rows; ++number) {
        next(row, number);
        values.insert(values.end(), row.begin(), row.end());
    }
    Classifier model(features);
    model.fit({values, features}, std::vector<int>(rows));
    return model;
}

TEST(regular_rows_do_not_crowd_the_tables) {
    // Random keys take under 3 steps in a table that is as full as it may be.
    constexpr double most = 4;
    for (const std::size_t features : {64, 70}) {
        const auto constant = [](auto& row, std::size_t) { std::fill(row.begin(), row.end(), 1); };
        const auto sorted = [](auto& row, std::size_t) {
            std::next_permutation(row.begin(), row.end());
        };
        const auto one_swap = [&](auto& row, std::size_t number) {
            std::iota(row.begin(), row.end(), 0);
            std::swap(row[number % features], row[number / features]);
        };
        const auto counting = [&](auto& row, std::size_t number) {
            for (std::size_t bit = 0; bit < 16; ++bit)
                row[features - 1 - bit] = (number >> bit) % 2 == 1 ? 99 : -1;
        };
        BOOST_TEST_LT(mean_probe(model_of(features, constant)), most);
        BOOST_TEST_LT(mean_probe(model_of(features, sorted)), most);
        BOOST_TEST_LT(mean_probe(model_of(features, one_swap)), most);
        BOOST_TEST_LT(mean_probe(model_of(features, counting)), most);
    }
}

TEST(a_merge_does_not_crowd_the_tables_while_it_runs) {
    for (const std::size_t features : {64, 70}) {
        const Sample sample(2000, features);
        auto model = fitted<Classifier>(sample, 2);
        const auto& levels = *model.read([](const auto& state) { return &state.counts.levels; });
        // Keys that arrive in their table's order would form one run, as long as the table.
        std::ptrdiff_t longest = 0;
        const auto measure = [&] {
            const auto& table = levels[features > 64 ? 0 : features / 2].table;
            for (const auto& slot : table) {
                if (slot.key != 0) longest = std::max(longest, &slot - table.home(slot.key));
            }
        };
        model.merge(fitted<Classifier>(sample), {1, measure});
        BOOST_TEST_LT(longest, 60);
    }
}

} // namespace
} // namespace tests
