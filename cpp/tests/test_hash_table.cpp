// The packed table against a map, and how evenly rows spread over it. Distances are counted, since
// times would depend on the machine.
#include <map>
#include <numeric>

#include "support.hpp"

namespace tests {
namespace {

using pydr::Classifier;
using pydr::detail::HashTable;
using pydr::detail::Probe;
using pydr::detail::Slot;
using pydr::detail::TableShape;

struct OwnedTable : HashTable {
    explicit OwnedTable(const TableShape& shape) : HashTable(shape), memory(bytes()) {
        attach(memory.data());
    }
    std::vector<char> memory;
};

/// Each key's witness and tally.
using Contents = std::map<std::uint64_t, std::pair<std::uint32_t, std::uint32_t>>;

void check_contents(const HashTable& table, const Contents& expected) {
    Contents found;
    table.for_each([&](const Slot& slot) { found[slot.key] = {slot.witness, slot.tally}; });
    BOOST_TEST(found == expected);
    BOOST_TEST_EQ(table.size(), expected.size());

    std::vector<Probe> probes;
    for (const auto& entry : expected) probes.push_back(table.home(entry.first));
    table.skip_early(probes.data(), probes.size(), probes.data());
    auto probe = probes.begin();
    for (const auto& entry : expected) {
        BOOST_TEST_EQ(table.place(table.seek(*probe++)).tally, entry.second.second);
    }
}

TEST(a_table_equals_a_map_at_every_slot_length) {
    using pydr::detail::low_bits;
    std::mt19937_64 random(0);
    std::map<std::ptrdiff_t, int> lengths;
    for (const auto& [key_bits, witness_bits] :
         {std::pair{1, 0}, {9, 0}, {31, 0}, {40, 0}, {47, 0}, {63, 0}, {32, 32}}) {
        for (const int tally_bits : {2, 9, 17, 24, 32}) {
            TableShape shape{100, 0.9, key_bits, witness_bits, tally_bits, 100};
            OwnedTable table(shape);
            ++lengths[table.format().bytes()];
            std::vector<std::uint64_t> keys{0, low_bits(key_bits)};
            while (keys.size() < shape.limit) keys.push_back(random() & low_bits(key_bits));
            Contents expected;
            for (int step = 0; step < 1000; ++step) {
                const std::uint64_t key = keys[random() % keys.size()];
                const auto tally = static_cast<std::uint32_t>(random() & low_bits(tally_bits)) | 1;
                const auto witness = static_cast<std::uint32_t>(random() & low_bits(witness_bits));
                const auto place = table.find(key);
                BOOST_TEST_EQ(place.tally, expected.count(key) != 0 ? expected[key].second : 0);
                if (place.tally == 0) {
                    BOOST_TEST(table.insert(place.probe, witness, tally));
                    expected[key] = {witness, tally};
                } else if (step % 8 == 0) {
                    table.erase(place.probe.slot);
                    expected.erase(key);
                } else {
                    table.format().set_tally(place.probe.slot, tally);
                    expected[key].second = tally;
                }
            }
            check_contents(table, expected);
            shape.limit = 700;
            OwnedTable larger(shape);
            BOOST_TEST(larger.copy_from(table, [](std::uint32_t tally) { return tally; }));
            check_contents(larger, expected);
        }
    }
    BOOST_TEST_EQ(lengths.size(), 9U);
}

TEST(sets_whose_keys_crowd_one_end_of_a_table_are_all_kept) {
    constexpr std::size_t features = 40;
    constexpr std::size_t level = 20;
    std::vector<int> values;
    for (const std::uint64_t flip : {std::uint64_t{0}, pydr::detail::low_bits(features - 1)}) {
        values.clear();
        for (std::uint64_t key = 0; values.size() < 600 * features; ++key) {
            const std::uint64_t others = pydr::detail::unscrambled(key ^ flip, features - 1);
            if (__builtin_popcountll(others) != level) continue;
            for (std::size_t bit = 0; bit < features; ++bit)
                values.push_back(static_cast<int>(others >> bit & 1U));
        }
        Classifier model(features);
        model.fit({values, features}, std::vector<int>(600));
        model.merge(model);
        BOOST_TEST_EQ(model.sets()[level - 1], 600U);
        const auto scores = values_of(model.class_scores({values, features}));
        BOOST_TEST(scores == std::vector<double>(600, features - 1));
    }
}

/// Calls `visit` with the steps from each key's home to its slot.
template <class Visit>
void for_each_distance(const HashTable& table, const Visit& visit) {
    table.for_each([&](const Slot& slot) {
        visit((table.find(slot.key).probe.slot - table.home(slot.key).slot) /
              table.format().bytes());
    });
}

double mean_probe(const Classifier& model) {
    return model.read([](const auto& state) {
        const auto& levels = state.counts.levels;
        std::ptrdiff_t steps = 0;
        for (std::size_t k = 0; k < levels.size(); ++k) {
            for_each_distance(levels[k].table, [&](std::ptrdiff_t distance) { steps += distance; });
        }
        return static_cast<double>(steps) / static_cast<double>(levels.sets());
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
    // Random keys take under 3 steps in a table that is as full as these.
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
            for_each_distance(table,
                              [&](std::ptrdiff_t steps) { longest = std::max(longest, steps); });
        };
        model.merge(fitted<Classifier>(sample), {1, measure});
        BOOST_TEST_LT(longest, 60);
    }
}

} // namespace
} // namespace tests
