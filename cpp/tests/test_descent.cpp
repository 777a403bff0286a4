// Judges the views' solvers by naive ones: plain sorting, doubles and a map.
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <pydr/ensemble/search/additive.hpp>
#include <pydr/ensemble/search/fresh_values.hpp>
#include <pydr/ensemble/train/descent.hpp>
#include <pydr/ensemble/update/row_descent.hpp>

#include "registry.hpp"

namespace tests {
namespace {

namespace solver = pydr::detail;

struct NaiveDescent {
    [[nodiscard]] std::vector<std::size_t> cells_of(const solver::ValueSupply& values,
                                                    std::size_t row) const {
        std::vector<std::size_t> cells;
        for (std::size_t view = 0; view < views.count(); ++view) {
            std::vector<std::pair<solver::Value, std::size_t>> ranked;
            for (std::size_t i = 0; i < views.size; ++i) {
                const auto [source, flip, offset] = views[view][i];
                ranked.emplace_back((values.at(row, source) ^ flip) + offset, i);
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
                gradient(cells_of(examples.values, row), examples.truth.class_of_row[row]));
        for (std::size_t row = first; row < first + count; ++row) {
            const auto& own = gradients[row - first];
            const double weight = examples.truth.weights[row];
            for (const std::size_t cell : cells_of(examples.values, row)) {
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

struct Problem {
    static constexpr std::size_t rows = 96;
    static constexpr std::size_t sources = 5;
    static constexpr double step = 0.7;

    Problem(std::size_t view_count, std::size_t size, std::size_t classes)
        : views{size, {}}, values(sources, rows), truth(classes, rows), offsets(classes) {
        solver::Random random(size, classes);
        const auto value = [&] { return static_cast<solver::Value>(random.below(64)) << 20; };
        while (views.count() < view_count)
            views.channels.push_back({static_cast<std::uint32_t>(random.below(sources)),
                                      random.chance(0.5) ? ~solver::channel_bits : 0, value()});
        for (std::size_t row = 0; row < rows; ++row) {
            std::generate_n(values[row], sources, value);
            truth.class_of_row[row] = static_cast<std::uint32_t>(
                static_cast<std::size_t>(values[row][0] >> 20) * classes / 64);
            truth.weights[row] = row % 2 == 0 ? 0.5F : 1.5F;
        }
    }

    [[nodiscard]] solver::Examples examples() const { return {values, truth, offsets.data(), 0}; }

    void check(const solver::Weights& weights, std::size_t batch_rows) const {
        NaiveDescent naive{views, weights.classes(), {}, {}};
        for (std::size_t first = 0; first < rows; first += batch_rows)
            naive.learn(examples(), first, batch_rows, step);
        double error = 0;
        double total = 0;
        for (const auto& [place, weight] : naive.weights) {
            const double found = solver::as_signed(weights.cell(place.first)[place.second]) *
                                 solver::logit_per_weight;
            error += (found - weight) * (found - weight);
            total += weight * weight;
        }
        // The solver's inverse roots are within 4%.
        BOOST_TEST_GT(total, 0);
        BOOST_TEST_LT(std::sqrt(error / total), 0.05);
    }

    solver::Views views;
    solver::ValueRows values;
    solver::Truth truth;
    std::vector<float> offsets;
};

TEST(descent_equals_a_naive_learner) {
    for (const std::size_t size : {2, 6, 8, 10, 12, 13}) {
        for (const std::size_t classes : {2, 5, 19}) {
            const Problem problem(3, size, classes);
            solver::RowList order(Problem::rows);
            std::iota(order.begin(), order.end(), 0);
            solver::Weights weights(problem.views, classes);
            const pydr::Execution alone;
            solver::Descent(problem.views, weights, problem.examples(), order.size(), order.size(),
                            alone)
                .run({order.data(), order.size(), Problem::step, Problem::step, 0});
            problem.check(weights, solver::group_rows);
        }
    }
}

/// The kernels must round as the loader does, a cell at a time.
void check_votes(const solver::Weights& weights, const solver::Predictor& model) {
    solver::Votes expected(model.views, weights.classes());
    expected.rate = model.votes.rate;
    bool all_fit = true;
    for (std::size_t number = 0; number < weights.cells(); ++number)
        all_fit &= solver::round_cell(weights.cell(number), number, expected);
    BOOST_TEST(all_fit);
    BOOST_TEST(std::equal(expected.cell(0), expected.cell(weights.cells()), model.votes.cell(0)));
}

TEST(single_rows_equal_a_naive_learner_and_keep_the_votes_rounded) {
    for (const auto& [views, size] : {std::pair(3, 2), {16, 5}, {19, 8}}) {
        for (const std::size_t classes : {2, 3, 4, 7, 9, 16, 35}) {
            const Problem problem(views, size, classes);
            solver::Predictor model;
            model.views = problem.views;
            model.votes = solver::Votes(model.views, classes);
            solver::Weights weights(model.views, classes);
            solver::RowDescent descent(model, weights);
            std::vector<float> logits(classes);
            for (std::size_t row = 0; row < Problem::rows; ++row) {
                const std::size_t own = problem.truth.class_of_row[row];
                descent.score(problem.values[row], own, logits.data());
                descent.learn(logits.data(), own, problem.truth.weights[row], Problem::step);
            }
            problem.check(weights, 1);
            check_votes(weights, model);
        }
    }
}

void compare_gains(std::size_t rows, std::size_t width) {
    constexpr float penalty = 15;
    constexpr float noise = 0.01F;
    solver::Random random(rows);
    std::vector<solver::Order> orders(rows);
    std::vector<float> derivatives(rows * width);
    std::map<std::pair<std::size_t, std::size_t>, std::pair<double, double>> sums;
    for (std::size_t row = 0; row < rows; ++row) {
        orders[row] = static_cast<solver::Order>(random.below(solver::small_view_orders));
        for (std::size_t i = 0; i < width; i += 2) {
            const float residual = derivatives[row * width + i] = static_cast<float>(random.bell());
            const float curvature = derivatives[row * width + i + 1] =
                static_cast<float>(random.uniform());
            for (const std::size_t set : solver::order_sets.of[orders[row]]) {
                sums[{set, i}].first += residual;
                sums[{set, i}].second += curvature;
            }
        }
    }
    double expected = 0;
    for (const auto& [cell, sum] : sums)
        expected += (sum.first * sum.first - noise * sum.second) / (sum.second + penalty);
    const float found = solver::learning_kernels().view_gain(
        orders.data(), rows, derivatives.data(), width, penalty, noise);
    BOOST_TEST_LT(std::abs(found / expected - 1), 1e-4);
}

TEST(a_small_views_gain_equals_a_naive_sum) {
    for (const std::size_t rows : {7, 319, 320, 1535}) {
        for (const std::size_t width : {2, 4, 8}) compare_gains(rows, width);
    }
}

TEST(values_read_anew_equal_the_stored_ones) {
    constexpr std::size_t rows = 600;
    solver::Random random(0);
    solver::Truth truth(2, rows);
    solver::RowList order(rows);
    std::iota(order.rbegin(), order.rend(), 0);
    std::vector<double> cells;
    for (std::size_t row = 0; row < rows; ++row) {
        truth.class_of_row[row] = row % 2;
        truth.weights[row] = 1;
        // A curve, a column that needs its rank, and a category of rare levels.
        cells.insert(cells.end(), {row % 9 == 0 ? NAN : random.bell(), std::exp(40 * random.bell()),
                                   static_cast<double>(random.below(100))});
    }
    const pydr::Execution execution;
    const solver::Sample sample(pydr::Matrix(cells, 3), solver::span_of(order), truth);
    using pydr::Kind;
    solver::ColumnStudy study(sample, {Kind::number, Kind::number, Kind::category}, execution);
    const solver::AdditiveParts additive(study, sample, execution);
    const solver::Candidates candidates(study, sample, additive.effects, random);
    std::vector<std::uint32_t> numbers(candidates.large.size());
    std::iota(numbers.begin(), numbers.end(), 0);
    BOOST_TEST(candidates.large[1].reads_bins() && candidates.honest_bytes(2) != nullptr);

    const solver::ValueRows stored = candidates.large_values(numbers);
    const solver::FreshValues fresh(candidates, numbers, 2);
    constexpr std::size_t stride = solver::Batch::max_rows;
    const solver::RowSpan some = solver::span_of(order).part(5, stride - 3);
    std::vector<solver::Value> lines(numbers.size() * stride);
    fresh.write_lines(some, numbers, lines.data(), stride, 1);
    for (const std::uint32_t source : numbers) {
        BOOST_TEST_EQ(fresh.at(7, source), stored.at(7, source));
        for (std::size_t i = 0; i < some.count; ++i)
            BOOST_TEST_EQ(lines[source * stride + i], stored.at(some[i], source));
    }
}

} // namespace
} // namespace tests
