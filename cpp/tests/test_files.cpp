#include <unistd.h>

#include <filesystem>

#include "exercise.hpp"
#include "support.hpp"

namespace tests {
namespace {

using pydr::Classifier;

void check_damage(const std::string& whole) {
    BOOST_TEST(loads_and_works(whole));
    std::size_t refused_past_the_checksum = 0;
    // The start has most kinds of field, so the rest is sampled.
    for (std::size_t place = 0; place < whole.size(); place += 1 + place / 256) {
        std::string changed = whole;
        changed[place] =
            static_cast<char>(static_cast<unsigned char>(changed[place]) ^ (1U << place % 8));
        BOOST_TEST(!loads_and_works(whole.substr(0, place)));
        BOOST_TEST(!loads_and_works(changed));
        BOOST_TEST(!loads_and_works(sealed(whole.substr(0, place))));
        if (!loads_and_works(sealed(changed))) ++refused_past_the_checksum;
    }
    BOOST_TEST_GT(refused_past_the_checksum, 20U);
}

TEST(a_damaged_file_is_refused_or_gives_a_working_model) {
    check_damage(fitted<Classifier>(Sample(12, 5)).to_bytes());
    check_damage(fitted<Classifier>(Sample(2, 65)).to_bytes());
    const Sample sample(8, 2);
    pydr::Ensemble ensemble(2, {2, 3});
    ensemble.fit(sample.rows(), sample.labels);
    for (const bool predict_only : {false, true}) check_damage(ensemble.to_bytes({}, predict_only));

    // This one has effects, lines and small views, and has been updated.
    const Sample larger(40, 2, 2);
    pydr::EnsembleOptions options;
    options.views = 2;
    options.categorical = {1};
    pydr::Ensemble blended(2, options);
    blended.fit(larger.rows(), larger.labels);
    blended.partial_fit(sample.rows(), sample.labels);
    check_damage(blended.to_bytes({}, true));
}

template <class Model>
void check_round_trip() {
    const auto path =
        std::filesystem::temp_directory_path() / ("pydr-test-" + std::to_string(getpid()));
    const Sample sample(3, 4);
    auto model = blank<Model>(4);
    model.fit(sample.rows(), {"it's", "two\nlines", ""});
    model.describe({{"a", "b", "\"", "d"}, true, {{"source", "test"}}});
    model.save(path);
    const auto loaded = Model::load(path);
    BOOST_TEST(loaded.classes()->labels == model.classes()->labels);
    BOOST_TEST(loaded.description().feature_names == model.description().feature_names);
    BOOST_TEST(loaded.description().notes == model.description().notes);
    BOOST_TEST(values_of(loaded.predict_proba(sample.rows())) ==
               values_of(model.predict_proba(sample.rows())));
    std::filesystem::remove(path);
    BOOST_TEST_THROWS(Model::load(path), pydr::FileError);
    BOOST_TEST_THROWS(model.save(path / "model"), pydr::FileError);
}

TEST(a_file_keeps_labels_names_and_notes) {
    check_round_trip<Classifier>();
    check_round_trip<pydr::Ensemble>();
}

} // namespace
} // namespace tests
