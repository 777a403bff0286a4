#include <atomic>
#include <set>
#include <thread>

#include "support.hpp"

namespace tests {
namespace {

using pydr::Classifier;

template <class Model>
void check_thread_counts(const Sample& sample) {
    const auto caller = std::this_thread::get_id();
    std::atomic<int> polls_here{0};
    std::atomic<int> polls_elsewhere{0};
    const pydr::Execution three{
        3, [&] { ++(std::this_thread::get_id() == caller ? polls_here : polls_elsewhere); }};
    const auto alone = fitted<Model>(sample);
    const std::string bytes = fitted<Model>(sample, sample.size(), three).to_bytes(three);
    BOOST_TEST(bytes == alone.to_bytes());
    BOOST_TEST(values_of(Model::from_bytes(bytes, three).predict_proba(sample.rows(), three)) ==
               values_of(alone.predict_proba(sample.rows())));
    BOOST_TEST_GT(polls_here.load(), 0);
    BOOST_TEST_EQ(polls_elsewhere.load(), 0);
}

TEST(results_do_not_depend_on_the_threads) {
    check_thread_counts<Classifier>(Sample(6000, 40));
    check_thread_counts<Classifier>(Sample(3000, 70));
    check_thread_counts<pydr::Ensemble>(Sample(25000, 4));
}

TEST(threads_merge_and_forget_exactly) {
    for (const std::size_t features : {60, 70}) {
        const Sample sample(3000, features, 20);
        auto model = fitted<Classifier>(sample, 10);
        const std::string before = model.to_bytes();
        model.merge(fitted<Classifier>(sample), {3});
        model.forget(sample.rows(), sample.labels, {3});
        BOOST_TEST(model.to_bytes() == before);
    }
}

template <class Model>
void check_readers_beside_a_writer(std::size_t features) {
    constexpr std::size_t batch = 50;
    // Many classes, so that later batches bring new ones.
    const Sample sample(8 * batch, features, 30);
    const auto look = [&](const Model& model) {
        return values_of(model.predict_proba(sample.rows(0, 20)));
    };
    const auto learn = [&](Model& model, const auto& after_each) {
        for (std::size_t first = batch; first < sample.size(); first += batch) {
            model.partial_fit(sample.rows(first, batch), sample.targets(first, batch));
            after_each();
        }
    };
    auto twin = fitted<Model>(sample, batch);
    std::set<std::vector<double>> whole = {look(twin)};
    learn(twin, [&] { whole.insert(look(twin)); });

    auto model = fitted<Model>(sample, batch);
    std::atomic<bool> done{false};
    std::atomic<int> looks{0};
    std::atomic<int> torn{0};
    const auto read = [&] {
        for (; !done; ++looks) {
            if (whole.count(look(model)) == 0) ++torn;
            static_cast<void>(model.to_bytes());
        }
    };
    std::thread readers[] = {std::thread(read), std::thread(read), std::thread(read)};
    learn(model, [&] {
        for (const int before = looks; looks == before;) std::this_thread::yield();
    });
    done = true;
    for (auto& reader : readers) reader.join();
    BOOST_TEST_EQ(torn.load(), 0);
}

TEST(reading_threads_see_the_model_before_or_after_a_batch) {
    check_readers_beside_a_writer<Classifier>(12);
    check_readers_beside_a_writer<Classifier>(70);
    check_readers_beside_a_writer<pydr::Ensemble>(12);
}

TEST(two_threads_can_merge_each_others_models) {
    const Sample sample(20, 8);
    auto first = fitted<Classifier>(sample);
    auto second = fitted<Classifier>(sample);
    std::thread other([&] {
        for (int round = 0; round < 10; ++round) second.merge(first);
    });
    for (int round = 0; round < 10; ++round) first.merge(second);
    other.join();
    // Whatever the order, each holds some number of copies of the sample.
    first.set_weighting(pydr::Weighting::frequency);
    second.set_weighting(pydr::Weighting::frequency);
    BOOST_TEST(values_of(first.class_scores(sample.rows())) ==
               values_of(second.class_scores(sample.rows())));
}

} // namespace
} // namespace tests
