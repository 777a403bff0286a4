// What must hold of any bytes that load as a model. The tests and the fuzzer share it.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <pydr/pydr.hpp>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

namespace tests {

inline void require(bool holds, const char* promise) {
    if (!holds) throw std::logic_error(promise);
}

/// Small whole numbers, and a NaN.
inline std::vector<double> some_values(std::size_t count) {
    std::vector<double> values(count);
    for (std::size_t i = 0; i < count; ++i) values[i] = static_cast<double>(i * i % 7);
    values.back() = std::nan("");
    return values;
}

template <class Model, class Rows>
void check_predicts_and_saves(const Model& model, const Rows& rows) {
    const std::string bytes = model.to_bytes();
    require(Model::from_bytes(bytes).to_bytes() == bytes, "a saved model loads as it was");
    if (model.rows() == 0) return;
    auto shares = model.predict_proba(rows);
    const auto predictions = model.predict(rows);
    for (std::size_t row = 0; row < rows.rows(); ++row) {
        const double* first = shares.row(row);
        const double* last = first + shares.classes->size();
        require(std::abs(std::accumulate(first, last, 0.0) - 1) < 1e-4, "shares add up to one");
        require(first[predictions.columns[row]] == *std::max_element(first, last),
                "the largest share wins");
    }
    static_cast<void>(model.explain(rows));
    require(model.importances().size() == model.features(), "each feature has an importance");
}

constexpr std::size_t exercised_rows = 3;

/// Two rows of a known class, and one of a new one.
template <class Model>
pydr::Targets some_targets(const Model& model) {
    const auto labels = model.classes()->labels;
    const pydr::Label known = labels.empty() ? pydr::Label(0) : labels.front();
    return {known, known, known.index() == 0 ? pydr::Label(-5) : "new"};
}

/// False if the model refuses the rows.
template <class Model, class Rows>
bool check_learns(Model& model, const Rows& rows, const pydr::Targets& targets) {
    check_predicts_and_saves(model, rows);
    const std::string before = model.to_bytes();
    try {
        model.partial_fit(rows, targets);
    } catch (const pydr::Error&) {
        require(model.to_bytes() == before, "a refused batch changes nothing");
        return false;
    }
    check_predicts_and_saves(model, rows);
    return true;
}

inline void exercise(pydr::Classifier& model) {
    // A few bytes can describe an empty model so wide that using it would slow the fuzzer.
    if (model.features() > 300) return;
    const auto values = some_values(exercised_rows * model.features());
    const pydr::Matrix rows(values, model.features());
    const pydr::Targets targets = some_targets(model);
    if (!check_learns(model, rows, targets)) return;
    static_cast<void>(model.statistics());
    static_cast<void>(model.leave_one_out(rows, targets));
    model.forget(rows, targets);
    check_predicts_and_saves(model, rows);
}

inline void exercise(pydr::Ensemble& model) {
    if (model.features() > 3000) return;
    const auto kinds = model.kinds();
    const auto values = some_values(exercised_rows * kinds.size());
    // Each category gets its commonest level, a new one and a missing cell.
    std::vector<std::string> commonest(kinds.size());
    std::vector<const char*> cells(exercised_rows * kinds.size());
    std::vector<const char*> first_texts;
    std::vector<pydr::Column> columns;
    std::vector<pydr::Column> first_row;
    for (std::size_t i = 0; i < kinds.size(); ++i) {
        const std::size_t first = exercised_rows * i;
        if (kinds[i] != pydr::Kind::category) {
            columns.emplace_back(pydr::Matrix(&values[first], exercised_rows, 1), kinds[i]);
            first_row.emplace_back(pydr::Matrix(&values[first], 1, 1), kinds[i]);
            continue;
        }
        const auto levels = model.levels(i);
        if (!levels.empty()) commonest[i] = levels[0].text.value_or("");
        first_texts.push_back(cells[first] = commonest[i].c_str());
        cells[first + 1] = "new";
        columns.emplace_back(&cells[first], exercised_rows);
        first_row.emplace_back(&cells[first], 1);
    }
    static_cast<void>(model.sets());
    try {
        static_cast<void>(model.to_c());
    } catch (const pydr::Error&) { // NOLINT(bugprone-empty-catch): C cannot hold every model
    }
    auto predictor = pydr::EnsemblePredictor::from_bytes(model.to_bytes({}, true));
    require(predictor.predict(values.data(), first_texts.data()) < predictor.labels().size(),
            "a single row gets a class");
    // A single row has a learner of its own. A new class drops the sums that a stream's next review
    // reads, so it comes last.
    const pydr::Label known = predictor.labels().front();
    if (check_learns(model, pydr::Table(first_row), {known}))
        check_learns(model, pydr::Table(columns), some_targets(model));
}

inline void exercise(pydr::SeriesClassifier& model) {
    if (model.channels() > 300) return;
    const std::string bytes = model.to_bytes();
    require(pydr::SeriesClassifier::from_bytes(bytes).to_bytes() == bytes,
            "a saved model loads as it was");
    if (model.rows() == 0) return;
    static_cast<void>(model.to_c());
    for (const std::size_t length : {pydr::min_classified_length, std::size_t{70}}) {
        auto values = some_values(model.channels() * length);
        values.back() = 1;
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
