#include <cmath>
#include <numeric>

#include "support.hpp"

namespace tests {
namespace {

using pydr::Ensemble;

double accuracy(const Ensemble& model, const Sample& sample) {
    const auto predictions = model.predict(sample.rows());
    double right = 0;
    for (std::size_t row = 0; row < sample.size(); ++row) {
        right += predictions[row] == pydr::Label(sample.labels[row]) ? 1 : 0;
    }
    return right / static_cast<double>(sample.size());
}

// The kernels have a path for each size of view and each width of cell.
TEST(ensembles_of_every_shape_learn) {
    for (const int classes : {2, 3, 5, 9, 17, 33, 70}) {
        for (const std::size_t view_size : {2, 7, 12}) {
            const Sample sample(4 * static_cast<std::size_t>(classes) + 1, 149, classes);
            Ensemble model(sample.features, {view_size == 2 ? 40U : 5U, view_size});
            model.partial_fit(sample.rows(0, 5), sample.targets(0, 5));
            for (int pass = 0; pass < 3; ++pass) model.partial_fit(sample.rows(), sample.labels);
            BOOST_TEST_GT(accuracy(model, sample), 0.7);
        }
    }
}

TEST(contributions_add_up_to_the_score) {
    const Sample sample(50, 30);
    Ensemble model(sample.features, {3, pydr::max_view_size});
    model.partial_fit(sample.rows(), sample.labels);
    const auto scores = model.decision_function(sample.rows());
    const auto reasons = model.explain(sample.rows());
    for (std::size_t row = 0; row < sample.size(); ++row) {
        const double* parts = &reasons.parts[row * sample.features];
        const double total = std::accumulate(parts, parts + sample.features, reasons.bases[row]);
        BOOST_TEST_LT(std::abs(total - scores(row, reasons.predictions.columns[row])), 1e-6);
    }
}

TEST(a_model_saved_for_predicting_predicts_the_same_and_refuses_to_learn) {
    const Sample sample(50, 30);
    const auto model = fitted<Ensemble>(sample);
    auto small = Ensemble::from_bytes(model.to_bytes({}, true));
    BOOST_TEST(values_of(small.predict_proba(sample.rows())) ==
               values_of(model.predict_proba(sample.rows())));
    TEST_REFUSES("predicting only", small.partial_fit(sample.rows(), sample.labels));
}

TEST(copies_that_learn_in_rounds_average_to_a_good_model) {
    const Sample sample(200, 11);
    const auto class_rows = fitted<pydr::Classifier>(sample).class_rows();
    auto model = blank<Ensemble>(sample.features);
    model.begin_rounds(sample.rows(0, 40), sample.targets(0, 40), class_rows);
    double learnt = 0;
    for (const pydr::Round& round : pydr::plan_rounds(200, 40, 2)) {
        const auto first = static_cast<std::size_t>(std::lround(200 * round.first));
        const std::size_t half =
            (static_cast<std::size_t>(std::lround(200 * round.last)) - first) / 2;
        auto copy = Ensemble::from_bytes(model.to_bytes());
        model.learn_round(sample.rows(first, half), sample.targets(first, half), round, first);
        copy.learn_round(sample.rows(first + half, half), sample.targets(first + half, half), round,
                         first);
        model.average(copy, 0.5);
        learnt += round.is_first_sight ? round.last - round.first : 0;
    }
    // The sample and the rounds leave no row out.
    BOOST_TEST_LT(std::abs(learnt - 0.8), 1e-9);
    BOOST_TEST_GT(accuracy(model, Sample(100, 11, 3, 1)), 0.9);
}

} // namespace
} // namespace tests
