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
