#include <cmath>
#include <pydr/detail/random.hpp>
#include <pydr/learn/calibration.hpp>
#include <pydr/learn/logistic.hpp>

#include "registry.hpp"

namespace tests {
namespace {

using pydr::detail::Grid;
using pydr::detail::Truth;

Grid random_grid(std::size_t lines, std::size_t length, std::uint64_t seed) {
    pydr::detail::Random random(seed);
    Grid grid(lines, length);
    for (std::size_t i = 0; i < lines * length; ++i)
        grid[i / length][i % length] = static_cast<float>(random.bell());
    return grid;
}

std::vector<double> naive_softmax(const Grid& logits, std::size_t row) {
    std::vector<double> shares(logits.lines() == 1 ? 1 : 0, 1);
    for (std::size_t i = 0; i < logits.lines(); ++i) shares.push_back(std::exp(logits[i][row]));
    double total = 0;
    for (const double odds : shares) total += odds;
    for (double& share : shares) share /= total;
    return shares;
}

/// Classes drawn with the probabilities that the logits give.
Truth drawn_from(const Grid& logits) {
    pydr::detail::Random random(7);
    Truth truth(std::max<std::size_t>(logits.lines(), 2), logits.length());
    for (std::size_t row = 0; row < truth.rows; ++row) {
        double left = random.uniform();
        for (const double share : naive_softmax(logits, row))
            truth.class_of_row[row] += (left -= share) > 0 ? 1 : 0;
        truth.weights[row] = static_cast<float>(row % 3);
    }
    return truth;
}

TEST(products_equal_the_naive_sums) {
    for (const std::size_t size : {1, 5, 37, 150}) {
        const Grid left = random_grid(size % 11, size, 1);
        const Grid right = random_grid(size, size + 3, 2);
        Grid sums(left.lines(), right.length());
        add_product(left, right, sums);
        for (std::size_t i = 0; i < sums.lines(); ++i) {
            for (std::size_t j = 0; j < sums.length(); ++j) {
                float sum = 0;
                for (std::size_t k = 0; k < size; ++k) sum += left[i][k] * right[k][j];
                BOOST_TEST_EQ(sums[i][j], sum);
            }
        }
    }
}

TEST(exponentials_equal_the_standard_ones) {
    double numbers[8] = {0, -1e-9, -0.3466, -1, -17.5, -300.1, -700, -1e9};
    double results[8];
    std::copy_n(numbers, 8, results);
    pydr::detail::arithmetic().exponentials(results, 8);
    for (std::size_t i = 0; i < 8; ++i)
        BOOST_TEST_LT(std::abs(results[i] / std::exp(std::max(numbers[i], -700.0)) - 1), 1e-14);
}

TEST(logistic_regression_ends_where_the_naive_gradient_is_zero) {
    for (const std::size_t outputs : {1, 4}) {
        Grid values = random_grid(6, 301, 1);
        std::fill_n(values[5], 301, 1.0F);
        const pydr::detail::DenseDesign design(values);
        Grid logits(outputs, 301);
        design.add_logits(random_grid(outputs, 6, 2), logits);
        const Truth truth = drawn_from(logits);
        pydr::detail::Logistic model(design, truth);
        model.solve(3, 200, {}, 1e-9);
        for (std::size_t i = 0; i < outputs * 6; ++i) {
            const std::size_t c = truth.class_of_output(i / 6);
            double slope = i % 6 == 5 ? 0 : -3 * model.weights[i / 6][i % 6];
            for (std::size_t row = 0; row < truth.rows; ++row) {
                const double miss =
                    (truth.class_of_row[row] == c ? 1 : 0) - naive_softmax(model.logits, row)[c];
                slope += truth.weights[row] * miss * values[i % 6][row];
            }
            BOOST_TEST_LT(std::abs(slope), 0.1);
        }
    }
}

TEST(calibration_finds_the_true_factors) {
    for (const std::size_t outputs : {1, 4}) {
        const Grid first = random_grid(outputs, 20'000, 1);
        const Grid second = random_grid(outputs, 20'000, 2);
        const Grid misleading = random_grid(outputs, 20'000, 3);
        Grid logits(outputs, 20'000);
        logits.add(first, 2);
        logits.add(second, 0.3);
        logits.add(misleading, -0.2);
        const Truth truth = drawn_from(logits);
        const auto fit =
            pydr::detail::Calibrator({&first, &second, &misleading}, truth)({1, 1, 1}, {1, 1, 1});
        BOOST_TEST_LT(std::abs(fit.factors[0] - 2), 0.1);
        BOOST_TEST_LT(std::abs(fit.factors[1] - 0.3), 0.06);
        BOOST_TEST_EQ(fit.factors[2], 0);
    }
}

} // namespace
} // namespace tests
