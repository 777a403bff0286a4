#include "naive.hpp"

namespace tests {
namespace {

using pydr::Classifier;
using pydr::Weighting;

TEST(scores_equal_the_naive_model) {
    for (const std::size_t features : {2, 5, 17, 64, 65, 129, 300}) {
        for (const int classes : {3, 40}) {
            const Sample sample(70, features, classes);
            auto model = fitted<Classifier>(sample, 60);
            NaiveModel naive(sample, 60);
            for (const auto weighting : {Weighting::presence, Weighting::count,
                                         Weighting::frequency, Weighting::exclusive}) {
                model.set_weighting(weighting);
                BOOST_TEST(values_of(model.class_scores(sample.rows())) ==
                           naive.scores(sample, weighting));
            }
        }
    }
}

TEST(a_batch_has_the_winners_of_its_single_rows) {
    // Few features and classes of equal size make many ties, exact and near.
    for (const int classes : {1, 2, 11, 40}) {
        Sample sample(400, 4, classes);
        for (std::size_t row = 0; row < sample.size(); ++row)
            sample.labels[row] = static_cast<int>(row) % classes;
        auto model = fitted<Classifier>(sample, 240);
        for (const auto weighting :
             {Weighting::presence, Weighting::count, Weighting::frequency, Weighting::exclusive}) {
            model.set_weighting(weighting);
            const auto batch = model.predict(sample.rows());
            for (std::size_t row = 0; row < sample.size(); ++row) {
                BOOST_TEST(batch[row] == model.predict(sample.rows(row, 1))[0]);
            }
        }
    }
}

TEST(counts_stay_exact_up_to_their_limit) {
    // Each doubling takes counts through another form: inline, a pair, a list, heavy and dense.
    for (const int classes : {2, 12, 150}) {
        const Sample sample(255, 7, classes);
        auto model = fitted<Classifier>(sample);
        model.set_weighting(Weighting::count);
        const std::string first = model.to_bytes();
        auto expected = NaiveModel(sample, sample.size()).scores(sample, Weighting::count);
        for (int doubling = 0; doubling < 24; ++doubling) {
            model.merge(model);
            for (double& score : expected) score *= 2;
            BOOST_TEST(values_of(model.class_scores(sample.rows())) == expected);
        }
        model.forget(sample.rows(), sample.labels);
        const auto once = values_of(Classifier::from_bytes(first).class_scores(sample.rows()));
        for (std::size_t i = 0; i < expected.size(); ++i) expected[i] -= once[i];
        BOOST_TEST(values_of(model.class_scores(sample.rows())) == expected);
    }
}

TEST(scores_equal_the_bit_vectors) {
    const Sample sample(100, 12);
    const pydr::BitvectorClassifier reference(sample.rows(0, 50), sample.targets(0, 50));
    BOOST_TEST(values_of(reference.class_scores(sample.rows())) ==
               values_of(fitted<Classifier>(sample, 50).class_scores(sample.rows())));
}

TEST(streaming_merging_and_forgetting_equal_one_fit) {
    for (const std::size_t features : {6, 64, 65}) {
        const Sample sample(200, features, 20);
        const auto whole = fitted<Classifier>(sample).to_bytes();
        const auto first = fitted<Classifier>(sample, 10);

        Classifier model(features);
        for (std::size_t row = 199; row >= 10; --row) {
            model.partial_fit(sample.rows(row, 1), sample.targets(row, 1));
        }
        model.merge(first);
        BOOST_TEST(model.to_bytes() == whole);
        model.merge(model);
        BOOST_TEST_EQ(model.rows(), 400U);
        model.forget(sample.rows(), sample.labels);
        BOOST_TEST(model.to_bytes() == whole);
        model.forget(sample.rows(10, 190), sample.targets(10, 190));
        BOOST_TEST(model.to_bytes() == first.to_bytes());
        TEST_REFUSES("learnt", model.forget(sample.rows(), sample.labels));
        BOOST_TEST(model.to_bytes() == first.to_bytes());
    }
}

TEST(leave_one_out_equals_forgetting_the_row) {
    for (const std::size_t features : {6, 70}) {
        const Sample sample(40, features);
        auto model = fitted<Classifier>(sample);
        const auto left_out = model.leave_one_out(sample.rows(), sample.labels);
        for (std::size_t row = 0; row < sample.size(); ++row) {
            model.forget(sample.rows(row, 1), sample.targets(row, 1));
            BOOST_TEST(model.predict(sample.rows(row, 1))[0] == left_out[row]);
            model.partial_fit(sample.rows(row, 1), sample.targets(row, 1));
        }
    }
}

} // namespace
} // namespace tests
