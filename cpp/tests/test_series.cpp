#include <cmath>
#include <numeric>

#include "exercise.hpp"
#include "support.hpp"

namespace tests {
namespace {

using pydr::SeriesClassifier;

/// Noisy waves with a pace for each class, and with gaps, spikes and flat stretches.
struct Waves {
    Waves(std::size_t count, std::size_t channel_count, std::size_t length, unsigned seed = 0)
        : channels(channel_count) {
        pydr::detail::Random random(seed);
        for (std::size_t i = 0; i < count; ++i) {
            labels.push_back(static_cast<int>(i % 3));
            std::vector<double>& series = list.emplace_back(channels * (length + i % 4));
            double phase = 7 * random.uniform();
            for (double& value : series) {
                value = std::sin(phase += 0.3 + 0.4 * labels.back()) + random.bell() / 4;
                if (random.chance(0.01)) value = random.chance(0.5) ? 500 : 0;
            }
            series[1] = std::nan("");
        }
    }

    [[nodiscard]] pydr::SeriesSet set() const { return {list, channels}; }

    std::size_t channels;
    std::vector<std::vector<double>> list;
    std::vector<int> labels;
};

double accuracy(const SeriesClassifier& model, const Waves& waves) {
    const auto predictions = model.predict(waves.set());
    double right = 0;
    for (std::size_t i = 0; i < predictions.size(); ++i)
        right += predictions[i] == pydr::Label(waves.labels[i]) ? 1 : 0;
    return right / static_cast<double>(predictions.size());
}

TEST(the_sliding_kernel_equals_the_plain_model) {
    using namespace pydr::detail;
    for (const std::size_t channels : {1, 3}) {
        const Waves sample(8, channels, 90);
        SeriesViews views = SeriesViewSampler(sample.set(), 0, {}).draw(24);
        views.sliding[0].windows = most_windows;
        SeriesEncoder encoder(views);
        std::vector<std::int16_t> features(views.features());
        // Around the sizes of a vector, a run of sums and a run of ranked positions.
        for (const std::size_t length : {6, 7, 15, 31, 32, 33, 63, 125, 511, 513, 1100}) {
            Waves waves(3, channels, length);
            for (double& value : waves.list[1]) value *= 1e6;
            for (double& value : waves.list[2]) value = std::round(value / 2);
            for (std::size_t i = 0; i < 3; ++i) {
                encoder(waves.set()[i], features.data());
                BOOST_TEST(features == plain_features(views, encoder.prepared()));
                BOOST_TEST_LE(*std::max_element(features.begin(), features.end()), largest_feature);
            }
        }
    }
}

TEST(integer_products_are_exact_at_their_limits) {
    using namespace pydr::detail;
    constexpr std::size_t depth = 2 * 2048 + 32;
    FeatureRows left(5, depth);
    FeatureRows right(7, depth);
    Random random(0);
    for (std::size_t k = 0; k < depth; ++k) {
        for (std::size_t i = 0; i < 5; ++i)
            left[i][k] = static_cast<std::int16_t>(largest_feature - random.below(i * 500 + 1));
        for (std::size_t j = 0; j < 7; ++j)
            right[j][k] = static_cast<std::int16_t>(random.below(j * 1300 + 1) - largest_weight);
    }
    std::int64_t sums[5][7] = {};
    series_kernels().add_dots(
        {left[0], left.stride(), right[0], right.stride(), sums[0], 7, 5, 7, depth});
    for (std::size_t i = 0; i < 5; ++i) {
        for (std::size_t j = 0; j < 7; ++j)
            BOOST_TEST_EQ(sums[i][j],
                          std::inner_product(left[i], left[i] + depth, right[j], std::int64_t{0}));
    }
}

TEST(ridge_leaves_each_row_out_as_a_refit_would) {
    using namespace pydr::detail;
    constexpr std::size_t rows = 290;
    Random random(0);
    Grid points(rows, 40);
    Grid targets(2, rows);
    std::vector<float> penalties(rows);
    for (std::size_t row = 0; row < rows; ++row) {
        for (std::size_t k = 0; k < 40; ++k) points[row][k] = static_cast<float>(random.bell());
        targets[1][row] = points[row][0] + static_cast<float>(random.bell());
        penalties[row] = static_cast<float>(1 + 9 * random.uniform());
    }
    Grid gram(rows, rows);
    add_product(points, points.transposed(), gram);
    const KernelRidge ridge(gram, penalties, targets, {});
    for (const std::size_t left_out : {0, 33, 289}) {
        std::vector<double> system(rows * rows);
        std::vector<double> duals(targets[1], targets[1] + rows);
        for (std::size_t i = 0; i < rows; ++i) {
            std::copy_n(gram[i], rows, &system[i * rows]);
            system[i * rows + i] += i == left_out ? 1e15 : penalties[i];
        }
        Cholesky(system, rows).solve(duals.data());
        const double refitted = std::inner_product(duals.begin(), duals.end(), gram[left_out], 0.0);
        BOOST_TEST_LT(std::abs(ridge.held_out[1][left_out] - refitted), 1e-3);
    }
}

TEST(series_models_are_the_same_on_any_threads) {
    for (const std::size_t count : {200, 1100}) {
        const Waves waves(count, 2, 40);
        SeriesClassifier alone(2, {12});
        SeriesClassifier together(2, {12});
        alone.fit(waves.set(), waves.labels);
        together.fit(waves.set(), waves.labels, {3});
        BOOST_TEST(alone.to_bytes() == together.to_bytes());
        BOOST_TEST(values_of(alone.predict_proba(waves.set())) ==
                   values_of(alone.predict_proba(waves.set(), {3})));
        BOOST_TEST_GT(accuracy(alone, Waves(60, 2, 40, 1)), 0.95);
    }
}

TEST(shards_of_series_average_to_a_good_model) {
    const Waves first(30, 1, 40);
    const Waves second(15, 1, 40, 1);
    SeriesClassifier model(1, {12});
    SeriesClassifier other(1, {12});
    model.fit_shard(first.set(), first.set(), first.labels);
    other.fit(second.set(), second.labels);
    TEST_REFUSES("different views", model.average(other));
    other.fit_shard(first.set(), second.set(), second.labels);
    model.calibrate(second.set(), second.labels);
    model.average(other);
    BOOST_TEST_EQ(model.rows(), 45U);
    BOOST_TEST_GT(accuracy(model, Waves(60, 1, 40, 2)), 0.9);
}

TEST(a_damaged_series_file_is_refused_or_works) {
    const Waves waves(9, 2, 20);
    SeriesClassifier model(2, {1});
    BOOST_TEST(loads_and_works(model.to_bytes()));
    model.fit(waves.set(), waves.labels);
    const std::string whole = model.to_bytes();
    BOOST_TEST(loads_and_works(whole));
    TEST_REFUSES("a series model, not an ensemble", pydr::Ensemble::from_bytes(whole));
    std::size_t refused = 0;
    for (std::size_t place = 0; place < whole.size(); ++place) {
        for (const char byte : {'\0', '\x7F', '\xFF'}) {
            std::string damaged = whole;
            damaged[place] = byte;
            refused += loads_and_works(sealed(damaged)) ? 0 : 1;
        }
    }
    BOOST_TEST_GT(refused, whole.size() / 2);
}

} // namespace
} // namespace tests
