// Judges the large views' solver by a naive one: plain sorting, doubles and a map.
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <pydr/ensemble/train/descent.hpp>

#include "registry.hpp"

namespace tests {
namespace {

namespace solver = pydr::detail;

struct NaiveDescent {
    [[nodiscard]] std::vector<std::size_t> cells_of(const solver::Value* values) const {
        std::vector<std::size_t> cells;
        for (std::size_t view = 0; view < views.count(); ++view) {
            std::vector<std::pair<solver::Value, std::size_t>> ranked;
            for (std::size_t i = 0; i < views.size; ++i) {
                const auto [source, flip, offset] = views[view][i];
                ranked.emplace_back((values[source] ^ flip) + offset, i);
            }
            std::sort(ranked.rbegin(), ranked.rend());
            for (std::size_t level = 0, set = 0; level < views.levels(); ++level)
                cells.push_back(view * views.cells() +
                                (set |= std::size_t{1} << ranked[level].second));
        }
        return cells;
    }

    /// Each class's probability, less 1 for the row's own.
    std::vector<double> gradient(const std::vector<std::size_t>& cells, std::size_t own) {
        std::vector<double> found(classes);
        for (std::size_t c = 0; c < classes; ++c) {
            for (const std::size_t cell : cells) found[c] += weights[{cell, c}];
            found[c] = std::exp(found[c]);
        }
        const double total = std::accumulate(found.begin(), found.end(), 0.0);
        for (std::size_t c = 0; c < classes; ++c) found[c] = found[c] / total - (c == own ? 1 : 0);
        return found;
    }

    /// All of a batch's rows are scored before any is learnt.
    void learn(const solver::Examples& examples, std::size_t first, std::size_t count,
               double step) {
        std::vector<std::vector<double>> gradients;
        for (std::size_t row = first; row < first + count; ++row)
            gradients.push_back(
                gradient(cells_of(examples.values[row]), examples.truth.class_of_row[row]));
        for (std::size_t row = first; row < first + count; ++row) {
            const auto& own = gradients[row - first];
            const double weight = examples.truth.weights[row];
            for (const std::size_t cell : cells_of(examples.values[row])) {
                squares[cell] +=
                    weight * weight * std::inner_product(own.begin(), own.end(), own.begin(), 0.0);
                const double rate =
                    step / static_cast<double>(views.lookups()) / std::sqrt(1 + squares[cell]);
                for (std::size_t c = 0; c < classes; ++c)
                    weights[{cell, c}] -= rate * weight * own[c];
            }
        }
    }

    const solver::Views& views;
    std::size_t classes;
    std::map<std::pair<std::size_t, std::size_t>, double> weights;
    std::map<std::size_t, double> squares;
};

void compare_descents(std::size_t size, std::size_t classes) {
    constexpr std::size_t rows = 96;
    constexpr std::size_t sources = 5;
    solver::Random random(size, classes);
    const auto value = [&] { return static_cast<solver::Value>(random.below(64)) << 20; };
    solver::Views views{size, {}};
    while (views.count() < 3)
        views.channels.push_back({static_cast<std::uint32_t>(random.below(sources)),
                                  random.chance(0.5) ? ~solver::channel_bits : 0, value()});
    solver::ValueRows values(sources, rows);
    solver::Truth truth(classes, rows);
    for (std::size_t row = 0; row < rows; ++row) {
        std::generate_n(values[row], sources, value);
        truth.class_of_row[row] = static_cast<std::uint32_t>(
            static_cast<std::size_t>(values[row][0] >> 20) * classes / 64);
        truth.weights[row] = row % 2 == 0 ? 0.5F : 1.5F;
    }
    const std::vector<float> offsets(classes);
    const solver::Examples examples{values, truth, offsets.data(), 0};
    solver::RowList order(rows);
    std::iota(order.begin(), order.end(), 0);
    solver::Weights weights(views, classes);
    const pydr::Execution alone;
    solver::Descent(views, weights, examples, rows, rows, alone)
        .run({order.data(), rows, 0.7, 0.7, 0});

    NaiveDescent naive{views, classes, {}, {}};
    for (std::size_t first = 0; first < rows; first += solver::group_rows)
        naive.learn(examples, first, solver::group_rows, 0.7);
    double error = 0;
    double total = 0;
    for (const auto& [place, weight] : naive.weights) {
        const double found =
            solver::as_signed(weights.cell(place.first)[place.second]) * solver::logit_per_weight;
        error += (found - weight) * (found - weight);
        total += weight * weight;
    }
    // The solver's inverse roots are within 4%.
    BOOST_TEST_GT(total, 0);
    BOOST_TEST_LT(std::sqrt(error / total), 0.05);
}

TEST(descent_equals_a_naive_learner) {
    for (const std::size_t size : {2, 6, 8, 10, 12, 13}) {
        for (const std::size_t classes : {2, 5, 19}) compare_descents(size, classes);
    }
}

} // namespace
} // namespace tests
