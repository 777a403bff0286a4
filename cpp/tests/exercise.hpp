// What must hold of any bytes that load as a model. The tests and the fuzzer share it.
#pragma once

#include <cmath>
#include <cstring>
#include <numeric>
#include <optional>
#include <pydr/pydr.hpp>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <variant>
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

inline void require(bool holds, const char* promise) {
    if (!holds) throw std::logic_error(promise);
}

template <class Model>
void check_predicts_and_saves(const Model& model, const pydr::Matrix& rows) {
    const std::string bytes = model.to_bytes();
    require(Model::from_bytes(bytes).to_bytes() == bytes, "a saved model loads as it was");
    if (model.rows() == 0) return;
    auto shares = model.predict_proba(rows);
    const auto predictions = model.predict(rows);
    for (std::size_t row = 0; row < rows.rows(); ++row) {
        const double* first = shares.row(row);
        const double* last = first + shares.classes->size();
        require(std::abs(std::accumulate(first, last, 0.0) - 1) < 1e-4, "shares add up to one");
        require(first + predictions.columns[row] == std::max_element(first, last),
                "the largest share wins");
    }
    static_cast<void>(model.explain(rows));
    require(model.importances().size() == model.features(), "each feature has an importance");
}

template <class Model>
void exercise(Model& model) {
    // A few bytes can describe an empty model so wide that using it would slow the fuzzer.
    if (model.features() > 300) return;
    std::vector<double> values(3 * model.features());
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<double>(i * i % 7);
    values.back() = std::nan("");
    const pydr::Matrix rows(values, model.features());
    check_predicts_and_saves(model, rows);

    const auto labels = model.classes()->labels;
    const pydr::Label known = labels.empty() ? pydr::Label(0) : labels.front();
    const pydr::Targets targets = {known, known, known.index() == 0 ? pydr::Label(-5) : "new"};
    const std::string before = model.to_bytes();
    try {
        model.partial_fit(rows, targets);
    } catch (const pydr::Error&) {
        require(model.to_bytes() == before, "a refused batch changes nothing");
        return;
    }
    check_predicts_and_saves(model, rows);
    if constexpr (std::is_same_v<Model, pydr::Classifier>) {
        static_cast<void>(model.statistics());
        static_cast<void>(model.leave_one_out(rows, targets));
        model.forget(rows, targets);
        check_predicts_and_saves(model, rows);
    }
}

inline void exercise(pydr::SeriesClassifier& model) {
    if (model.channels() > 300) return;
    const std::string bytes = model.to_bytes();
    require(pydr::SeriesClassifier::from_bytes(bytes).to_bytes() == bytes,
            "a saved model loads as it was");
    if (model.rows() == 0) return;
    for (const std::size_t length : {pydr::min_classified_length, std::size_t{70}}) {
        std::vector<double> values(model.channels() * length);
        for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<double>(i * i % 7);
        const pydr::SeriesSet series(values.data(), 1, model.channels(), length);
        auto shares = model.predict_proba(series);
        const double total = std::accumulate(shares.row(0), shares.row(1), 0.0);
        require(std::abs(total - 1) < 1e-4, "shares add up to one");
        static_cast<void>(model.explain(series));
    }
}

/// False if the loader refuses the bytes. Throws if it accepts a model that does not work.
inline bool loads_and_works(const std::string& bytes) {
    std::optional<pydr::AnyModel> model;
    try {
        model.emplace(pydr::from_bytes(bytes));
    } catch (const pydr::Error&) {
        return false;
    }
    std::visit([](auto& loaded) { exercise(loaded); }, *model);
    return true;
}

} // namespace tests
