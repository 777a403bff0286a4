// Models to start from, and changes to their files that get past the checksum and the sections'
// lengths. The tests and the fuzzer share them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <pydr/pydr.hpp>
#include <random>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace tests {

/// The bytes with a length and a checksum that suit them, so that the loader looks further.
inline std::string sealed(std::string bytes) {
    using namespace pydr::detail;
    if (bytes.size() < header_bytes + checksum_bytes) return bytes;
    const std::uint64_t length = bytes.size();
    std::memcpy(&bytes[header_bytes - sizeof length], &length, sizeof length);
    const std::uint32_t checksum = crc32({bytes.data(), length - checksum_bytes});
    std::memcpy(&bytes[length - checksum_bytes], &checksum, sizeof checksum);
    return bytes;
}

/// Where each section's fields start, and their length. Empty for version 1, which has none.
inline std::vector<std::pair<std::size_t, std::size_t>> sections_of(const std::string& file) {
    using namespace pydr::detail;
    std::vector<std::pair<std::size_t, std::size_t>> sections;
    if (file.size() < header_bytes || version_of(file) == 1) return sections;
    std::uint64_t length = 0;
    for (std::size_t start = header_bytes + tag_bytes + sizeof length;
         start + checksum_bytes <= file.size(); start += length + tag_bytes + sizeof length) {
        std::memcpy(&length, &file[start - sizeof length], sizeof length);
        if (length > file.size() - checksum_bytes - start) break;
        sections.emplace_back(start, length);
    }
    return sections;
}

/// Calls `change` on the fields of one section, or now and then on the whole file.
template <class Change>
std::string mutated(std::string file, std::mt19937_64& random, const Change& change) {
    const auto sections = sections_of(file);
    if (sections.empty() || random() % 16 == 0) {
        change(file);
        return sealed(std::move(file));
    }
    const auto [start, old_length] = sections[random() % sections.size()];
    std::string fields = file.substr(start, old_length);
    change(fields);
    const std::uint64_t length = fields.size();
    std::memcpy(&file[start - sizeof length], &length, sizeof length);
    return sealed(std::move(file.replace(start, old_length, fields)));
}

/// Its very next rows make it review its views, which uses all that its file says of learning.
inline pydr::Ensemble stream_before_a_review(const std::vector<double>& values,
                                             std::size_t features, const std::vector<int>& labels) {
    pydr::Ensemble model(features, {4, 4});
    const std::size_t stride = values.size() / labels.size();
    const auto is_due = [](const pydr::detail::EnsembleState& state) {
        return state.learner->review.is_open() && state.learner->review.rows_until_review == 1;
    };
    for (std::size_t count = 0; count < 20'000; ++count) {
        const std::size_t row = count % labels.size();
        model.partial_fit({&values[row * stride], 1, features}, {&labels[row], 1});
        if (model.read(is_due)) return model;
    }
    throw std::logic_error("a stream never came to a review");
}

/// Small files with the parts that those in tests/fixtures lack: sparse terms, dates, pairs of
/// categories, rare levels, fixed views and a training file's columns.
inline std::vector<std::string> varied_models() {
    constexpr std::size_t rows = 240;
    std::mt19937_64 random(0); // NOLINT(*-msc*, *-random-generator-seed)
    std::vector<double> sizes;
    std::vector<double> days;
    std::vector<std::string> shops;
    std::vector<std::string> goods;
    std::vector<int> labels;
    std::vector<std::int64_t> starts = {0};
    std::vector<std::int32_t> words;
    std::vector<double> samples;
    for (std::size_t row = 0; row < rows; ++row) {
        const std::size_t shop = random() % 12;
        const std::size_t good = random() % 3;
        labels.push_back(static_cast<int>((shop + good) % 3));
        sizes.push_back(static_cast<double>(random() % 9 + good));
        days.push_back(static_cast<double>(86'400 * (7 * (random() % 5) + shop % 2)));
        shops.push_back(row == 0 ? "rare" : "shop " + std::to_string(shop));
        goods.emplace_back(1, static_cast<char>('a' + good));
        words.push_back(labels.back());
        words.push_back(static_cast<std::int32_t>(3 + random() % 40));
        starts.push_back(static_cast<std::int64_t>(words.size()));
        for (int place = 0; place < 12; ++place)
            samples.push_back(static_cast<double>(random() % 4) + (place == labels.back() ? 2 : 0));
    }

    pydr::SourceTable source;
    source.target_name = "label";
    source.dropped_positions = {1};
    source.dropped_names = {"weight"};
    source.weight_position = 1;

    std::vector<std::string> files;
    const auto add = [&](pydr::Ensemble model, const pydr::Table& table) {
        model.fit(table, labels);
        files.push_back(model.to_bytes());
        model.partial_fit(table, labels);
        for (const bool predict_only : {false, true})
            files.push_back(model.to_bytes({}, predict_only));
    };
    const std::vector<pydr::Column> columns = {sizes, pydr::Column::dates(days.data(), rows), shops,
                                               goods};
    add(pydr::Ensemble(columns.size(), {4}), columns);
    const std::vector<double> ones(words.size(), 1);
    add(pydr::Ensemble(2000, {2}),
        pydr::SparseMatrix(starts.data(), words.data(), ones.data(), ones.size(), rows, 2000));

    files.push_back(stream_before_a_review(samples, 4, labels).to_bytes());

    pydr::Classifier classifier(12);
    classifier.fit({samples.data(), 20, 12}, {labels.data(), 20});
    classifier.describe({{}, true, {{"note", "text"}}, source, {{{3, "dmy"}}, ";", ",", true, 1}});
    files.push_back(classifier.to_bytes());

    pydr::SeriesClassifier series(1, {2});
    files.push_back(series.to_bytes());
    series.fit(pydr::SeriesSet(samples.data(), rows, 1, 12), labels);
    source.samples = 12;
    series.describe({{}, true, {}, source});
    files.push_back(series.to_bytes());
    return files;
}

} // namespace tests
