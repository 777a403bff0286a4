// Stops calls at each point where they can fail, and checks what is left of the model.
#include <new>

#include "scarce_memory.hpp"
#include "support.hpp"

namespace tests {
namespace {

using pydr::Classifier;

struct Interrupt {};

/// Runs `change(model, execution)` on fresh copies, failing one allocation after another and then
/// one poll after another, until it gets through. `check(model, failed)` judges each copy.
template <class Model, class Change, class Check>
void fail_everywhere(const Model& original, const Change& change, const Check& check) {
    const std::string bytes = original.to_bytes();
    int failures = 0;
    for (const bool in_poll : {false, true}) {
        // Long calls are sampled, ever more thinly.
        for (long step = 1;; step += 1 + step / 16) {
            auto model = Model::from_bytes(bytes);
            long polls = in_poll ? step : 0;
            const pydr::Execution execution{1, [&] {
                                                if (--polls == 0) throw Interrupt();
                                            }};
            bool failed = true;
            allocations_until_failure = in_poll ? 0 : step;
            try {
                change(model, execution);
                failed = false;
            } catch (const std::bad_alloc&) {
                BOOST_TEST(!in_poll);
            } catch (const Interrupt&) {
                BOOST_TEST(in_poll);
            }
            const bool got_through = allocations_until_failure.exchange(0) > 0 || polls > 0;
            check(model, failed);
            failures += failed ? 1 : 0;
            if (got_through) break;
        }
    }
    BOOST_TEST_GT(failures, 0);
}

template <class Model>
void check_failed_fit() {
    const Sample sample(40, 6, 4);
    const auto before = fitted<Model>(sample, 2);
    const auto after = fitted<Model>(sample);
    const pydr::Targets targets = sample.labels;
    fail_everywhere(
        before,
        [&](Model& model, const auto& execution) { model.fit(sample.rows(), targets, execution); },
        [&](const Model& model, bool failed) {
            BOOST_TEST(model.to_bytes() == (failed ? before : after).to_bytes());
        });
}

TEST(a_failed_fit_changes_nothing) {
    check_failed_fit<Classifier>();
    check_failed_fit<pydr::Ensemble>();
}

TEST(a_failed_batch_leaves_an_ensemble_unchanged_or_with_whole_rows) {
    const Sample sample(100, 6, 8);
    const auto before = fitted<pydr::Ensemble>(sample, 4);
    const pydr::Targets targets = sample.labels;
    // The batch's classes may then be listed, without rows.
    bool was_out_of_memory = false;
    fail_everywhere(
        before,
        [&](auto& model, const auto& how) {
            was_out_of_memory = allocations_until_failure > 0;
            model.partial_fit(sample.rows(), targets, how);
        },
        [&](const pydr::Ensemble& model, bool failed) {
            BOOST_TEST(failed || model.rows() == 104);
            BOOST_TEST(model.rows() > 4 || was_out_of_memory ||
                       model.to_bytes() == before.to_bytes());
            const auto restored = pydr::Ensemble::from_bytes(model.to_bytes());
            BOOST_TEST(values_of(restored.predict_proba(sample.rows())) ==
                       values_of(model.predict_proba(sample.rows())));
        });
}

TEST(a_failed_batch_merge_or_forgetting_leaves_the_counts_whole) {
    for (const std::size_t features : {9, 66}) {
        const Sample sample(40, features, 12);
        const auto few = fitted<Classifier>(sample, 4);
        const auto all = fitted<Classifier>(sample);
        const auto rows = sample.rows(4, 36);
        const auto targets = sample.targets(4, 36);
        Classifier rest(features);
        rest.fit(rows, targets);

        const auto expect = [&](const Classifier& before, const Classifier& after) {
            return [&](const Classifier& model, bool failed) {
                const Classifier& wanted = failed && model.rows() != after.rows() ? before : after;
                BOOST_TEST(model.to_bytes() == wanted.to_bytes());
                BOOST_TEST(values_of(model.class_scores(rows)) ==
                           values_of(wanted.class_scores(rows)));
            };
        };
        fail_everywhere(
            few, [&](auto& model, const auto& how) { model.partial_fit(rows, targets, how); },
            expect(few, all));
        fail_everywhere(
            few, [&](auto& model, const auto& how) { model.merge(rest, how); }, expect(few, all));
        fail_everywhere(
            all, [&](auto& model, const auto& how) { model.forget(rows, targets, how); },
            expect(all, few));
    }
}

TEST(a_stopped_long_call_ends_at_a_whole_row) {
    // So many features make a chunk of few rows.
    const Sample sample(300, 4096);
    Classifier model(sample.features);
    const auto all = [&] { return model.to_bytes(); };
    const auto stop_after_a_chunk = [](const auto& state) {
        return pydr::Execution{1, [&state, start = state.total_rows] {
                                   if (state.total_rows != start) throw Interrupt();
                               }};
    };
    const auto& state = *model.read([](const auto& held) { return &held; });

    BOOST_TEST_THROWS(model.partial_fit(sample.rows(), sample.labels, stop_after_a_chunk(state)),
                      Interrupt);
    const std::size_t learnt = model.rows();
    BOOST_TEST(learnt > 0 && learnt < sample.size());
    const std::string first_rows = all();
    model.partial_fit(sample.rows(learnt, 300 - learnt), sample.targets(learnt, 300 - learnt));

    BOOST_TEST_THROWS(model.forget(sample.rows(), sample.labels, stop_after_a_chunk(state)),
                      Interrupt);
    BOOST_TEST_EQ(model.rows(), 300 - learnt);
    model.forget(sample.rows(learnt, 300 - learnt), sample.targets(learnt, 300 - learnt));
    BOOST_TEST_EQ(model.rows(), 0U);
    model.partial_fit(sample.rows(0, learnt), sample.targets(0, learnt));
    BOOST_TEST(all() == first_rows);
}

template <class Model>
void check_bad_batches() {
    const Sample sample(30, 6);
    auto model = fitted<Model>(sample);
    const std::string before = model.to_bytes();
    pydr::Targets stray = sample.labels;
    stray.labels.emplace_back(99);
    stray.codes.back() = 7;
    TEST_REFUSES("one label for each row", model.partial_fit(sample.rows(), {7, 8}));
    TEST_REFUSES("features", model.partial_fit({sample.values.data(), 2, 5}, {7, 8}));
    TEST_REFUSES("features", model.fit({sample.values.data(), 2, 5}, {7, 8}));
    TEST_REFUSES("features", model.predict({sample.values.data(), 2, 5}));
    TEST_REFUSES("mix", model.partial_fit(sample.rows(0, 2), {7, "text"}));
    TEST_REFUSES("code", model.partial_fit(sample.rows(), stray));
    TEST_REFUSES("code", model.fit(sample.rows(), stray));
    BOOST_TEST(model.to_bytes() == before);

    TEST_REFUSES("no rows", Model(6).predict(sample.rows()));
    TEST_REFUSES("feature", Model(0));
    TEST_REFUSES("limit", Model(pydr::max_sparse_features + 1));
    const std::vector<double> wide(pydr::max_features + 1);
    TEST_REFUSES("limit", Model(wide.size()).fit({wide, wide.size()}, {7}));
}

TEST(bad_input_changes_nothing) {
    check_bad_batches<Classifier>();
    check_bad_batches<pydr::Ensemble>();
}

} // namespace
} // namespace tests
