// Seeded data, and ways to compare what models give.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <pydr/pydr.hpp>
#include <random>
#include <string>
#include <type_traits>
#include <vector>

#include "registry.hpp"

namespace tests {

/// Rows near one pattern for each class, so that they share some sets and not others. They have
/// ties, NaN and infinities, and are the same on every platform.
struct Sample {
    Sample(std::size_t row_count, std::size_t feature_count, int classes = 3, unsigned seed = 0)
        : features(feature_count) {
        constexpr double infinity = std::numeric_limits<double>::infinity();
        const double odd[] = {std::numeric_limits<double>::quiet_NaN(), infinity, -infinity, -0.0};
        std::mt19937_64 random(seed);
        for (std::size_t row = 0; row < row_count; ++row) {
            labels.push_back(static_cast<int>(random() % classes));
            for (std::size_t feature = 0; feature < features; ++feature) {
                const std::size_t pattern = feature * (2 * labels.back() + 1) % features;
                const bool is_odd = random() % (8 * features) == 0;
                values.push_back(is_odd ? odd[random() % 4]
                                        : static_cast<double>(pattern + random() % 4));
            }
        }
    }

    [[nodiscard]] std::size_t size() const { return labels.size(); }
    [[nodiscard]] pydr::Matrix rows() const { return {values, features}; }
    [[nodiscard]] pydr::Matrix rows(std::size_t first, std::size_t count) const {
        return {values.data() + first * features, count, features};
    }
    [[nodiscard]] pydr::Targets targets(std::size_t first, std::size_t count) const {
        return {labels.data() + first, count};
    }

    std::size_t features;
    std::vector<double> values;
    std::vector<int> labels;
};

/// An ensemble is smaller than by default, for the sake of time.
template <class Model>
Model blank(std::size_t features) {
    if constexpr (std::is_same_v<Model, pydr::Ensemble>) {
        return Model(features, {9, 5});
    } else {
        return Model(features);
    }
}

/// A model of the sample's first rows.
template <class Model>
Model fitted(const Sample& sample, std::size_t rows, const pydr::Execution& execution = {}) {
    auto model = blank<Model>(sample.features);
    model.fit(sample.rows(0, rows), sample.targets(0, rows), execution);
    return model;
}

template <class Model>
Model fitted(const Sample& sample) {
    return fitted<Model>(sample, sample.size());
}

inline std::vector<double> values_of(const pydr::Scores& scores) {
    return {scores.values.data(), scores.values.data() + scores.values.size()};
}

/// Whether the call throws a pydr::Error whose message has these words.
template <class Call>
bool refuses(const std::string& words, const Call& call) {
    try {
        static_cast<void>(call());
    } catch (const pydr::Error& error) {
        return std::string(error.what()).find(words) != std::string::npos;
    }
    return false;
}

} // namespace tests

#define TEST_REFUSES(words, call) BOOST_TEST(tests::refuses(words, [&] { return call; }))
