#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <set>

#include "exercise.hpp"
#include "mutation.hpp"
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

/// Flips a bit, or writes a number that is likely to be a boundary, or cuts or repeats some bytes.
void scramble(std::string& bytes, std::mt19937_64& random) {
    if (bytes.empty()) return;
    // The start has most kinds of field.
    const std::size_t place = random() % (1 + random() % bytes.size());
    const std::size_t count = std::min(std::size_t{1} << random() % 4, bytes.size() - place);
    switch (random() % 8) {
    case 0:
        bytes.erase(place, count);
        break;
    case 1:
        bytes.insert(place, bytes.substr(place, count));
        break;
    case 2:
        bytes.replace(place, count, count, '\0');
        break;
    case 3:
        bytes.replace(place, count, count, '\xFF');
        break;
    default:
        bytes[place] = static_cast<char>(bytes[place] ^ (1 << random() % 8));
    }
}

/// A short run of what `make fuzz` does, with a fixed seed and no guidance by coverage.
TEST(a_mutated_file_of_any_kind_and_version_is_refused_or_works) {
    std::vector<std::string> files = varied_models();
    const std::filesystem::directory_iterator fixtures(PYDR_FIXTURES);
    for (const auto& path : std::set<std::filesystem::path>(fixtures, {})) {
        if (path.extension() != ".pydr") continue;
        std::ifstream file(path, std::ios::binary);
        files.emplace_back(std::istreambuf_iterator<char>(file), std::istreambuf_iterator<char>());
    }
    BOOST_TEST_GT(files.size(), 20U);
    constexpr int runs = 100;
    std::mt19937_64 random(0); // NOLINT(*-msc*, *-random-generator-seed)
    for (const std::string& file : files) {
        BOOST_TEST(loads_and_works(file));
        int accepted = 0;
        for (int run = 0; run < runs; ++run) {
            const auto change = [&](std::string& bytes) { scramble(bytes, random); };
            accepted += loads_and_works(mutated(file, random, change)) ? 1 : 0;
        }
        BOOST_TEST(0 < accepted && accepted < runs);
    }
}

TEST(a_bias_that_no_float_holds_is_refused) {
    std::string file = fitted<pydr::Ensemble>(Sample(20, 2, 2)).to_bytes();
    // The section's tag and length are followed by two slots, and then the biases.
    const std::size_t first_bias = file.find("TERM") + 12 + 8;
    const auto loads_with = [&](double bias) {
        std::memcpy(&file[first_bias], &bias, sizeof bias);
        return loads_and_works(sealed(file));
    };
    BOOST_TEST(loads_with(1e29));
    BOOST_TEST(!loads_with(1e50));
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
