// The predictors of predict.hpp answer as the full models do, and allocate nothing.
#include <pydr/predict.hpp>

#include "random_predictor.hpp"
#include "scarce_memory.hpp"
#include "support.hpp"

namespace {

template <class Work>
long allocations_in(const Work& work) {
    constexpr long plenty = 1'000'000'000;
    tests::allocations_until_failure = plenty;
    work();
    return plenty - tests::allocations_until_failure.exchange(0);
}

TEST(an_ensemble_predictor_answers_as_its_model_without_allocating) {
    constexpr std::size_t count = 600;
    constexpr std::size_t width = tests::random_predictor::number_columns;
    tests::random_predictor::Rows rows(count);
    // The categories come first, so a column's place among its kind is not its place in the table.
    std::rotate(rows.columns.begin(), rows.columns.end() - 2, rows.columns.end());
    std::vector<int> labels;
    for (std::size_t row = 0; row < count; ++row)
        labels.push_back((rows.numbers[row * width] * rows.numbers[row * width + 1] > 0 ? 1 : 0) +
                         (rows.categories[1][row] == nullptr ? 1 : 0));
    pydr::Ensemble model(rows.columns.size(), {24});
    model.fit(rows.columns, labels);
    model.partial_fit(rows.columns, labels);
    const auto expected = tests::values_of(model.predict_proba(rows.columns));
    const pydr::Predictions predictions = model.predict(rows.columns);
    BOOST_TEST_GT(allocations_in([&] { return model.predict(rows.columns); }), 0);

    for (const bool predict_only : {false, true}) {
        std::optional original =
            pydr::EnsemblePredictor::from_bytes(model.to_bytes({}, predict_only));
        pydr::EnsemblePredictor copy = *original;
        original.reset();
        std::vector<double> found(expected.size());
        std::size_t agreeing = 0;
        const auto classify_all = [&] {
            for (std::size_t row = 0; row < count; ++row) {
                const char* texts[] = {rows.categories[0][row], rows.categories[1][row]};
                const std::size_t best =
                    copy.predict_proba(&rows.numbers[row * width], texts, &found[row * 3]);
                agreeing += copy.labels()[best] == predictions[row] ? 1 : 0;
            }
        };
        BOOST_TEST_EQ(allocations_in(classify_all), 0);
        BOOST_TEST_EQ(agreeing, count);
        BOOST_TEST(found == expected);
        TEST_REFUSES("has categories", copy.predict(rows.numbers.data()));
    }
}

TEST(a_series_predictor_answers_as_its_model_without_allocating) {
    const tests::Sample sample(30, 40);
    pydr::SeriesClassifier model(2, {8});
    const pydr::SeriesSet series(sample.values.data(), sample.size(), 2, 20);
    model.fit(series, sample.labels);
    const auto expected = tests::values_of(model.predict_proba(series));

    const auto original = pydr::SeriesPredictor::from_bytes(model.to_bytes());
    pydr::SeriesPredictor copy = original; // NOLINT(performance-unnecessary-copy-initialization)
    std::vector<double> found(expected.size());
    copy.predict(sample.values.data(), 30);
    const auto classify_all = [&] {
        for (std::size_t i = 0; i < sample.size(); ++i)
            copy.predict_proba(&sample.values[i * 40], 20, &found[i * 3]);
    };
    BOOST_TEST_EQ(allocations_in(classify_all), 0);
    BOOST_TEST(found == expected);
    TEST_REFUSES("too short", copy.predict(sample.values.data(), 1));
    TEST_REFUSES("not an ensemble", pydr::EnsemblePredictor::from_bytes(model.to_bytes()));
}

} // namespace
