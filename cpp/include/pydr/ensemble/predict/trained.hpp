// All that an ensemble knows, but for what only learning needs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "../../description.hpp"
#include "../../detail/roster.hpp"
#include "../options.hpp"
#include "predictor.hpp"

namespace pydr::detail {

struct TrainedEnsemble {
    TrainedEnsemble(std::size_t features, EnsembleOptions chosen) : options(std::move(chosen)) {
        if (features == 0 || features > max_sparse_features) fail_width(features);
        check_options(options);
        for (const std::size_t column : options.categorical) {
            if (column < features) continue;
            fail("Column ", column, " is to be a category, but the rows have ", features,
                 " columns. Count them from 0.");
        }
        influence.resize(features);
    }

    [[noreturn]] static void fail_width(std::size_t features) {
        fail("Found rows with ", features, " features, but the limit is 1 to ", max_features,
             ", or ", max_sparse_features, " in a sparse matrix. Select or pool features first.");
    }

    [[nodiscard]] std::size_t features() const { return influence.size(); }
    [[nodiscard]] bool is_fitted() const { return predictor.classes() > 0; }

    /// Numbers may stand for a category's levels or for seconds, but texts and dates only for
    /// themselves. A column with no cell at all has no kind.
    void check_table(const Table& table) const {
        check_features(table, features());
        const auto& kinds = predictor.encoder.kinds;
        for (const Feature& feature : predictor.encoder.features) {
            const Kind learnt = kinds[feature.column];
            const Kind found = table.kind(feature.column);
            if (table.sparse() != nullptr && learnt != Kind::number)
                fail_kind(feature.column, "sparse numbers");
            if (found == learnt || (found == Kind::number && takes_numbers(table, feature)))
                continue;
            CellTexts cells(table.column(feature.column));
            for (std::size_t row = 0; row < table.rows(); ++row) {
                if (cells[row])
                    fail_kind(feature.column, found == Kind::number ? "numbers"
                                              : found == Kind::date ? "dates"
                                                                    : "categories");
            }
        }
    }

    EnsembleOptions options;
    Description description;
    Roster roster;
    std::uint64_t total_rows = 0;

    Predictor predictor;
    /// For each column, the size of its part in the scores of the rows learnt.
    std::vector<double> influence;

private:
    /// A plain matrix cannot say that a column holds dates. Levels that were words are no numbers.
    [[nodiscard]] bool takes_numbers(const Table& table, const Feature& feature) const {
        if (predictor.encoder.kinds[feature.column] == Kind::date) return table.matrix() != nullptr;
        const auto& texts = feature.levels.texts;
        return texts.empty() || std::any_of(texts.begin(), texts.end(), [](const auto& entry) {
                   return entry.second.find_first_not_of("0123456789+-.e") == std::string::npos &&
                          entry.second.find_first_of("0123456789") != std::string::npos;
               });
    }

    [[noreturn]] void fail_kind(std::size_t column, const char* found) const {
        const auto& names = description.feature_names;
        fail("The column ",
             names.empty() ? "x" + std::to_string(column) : "'" + names[column] + "'", " holds ",
             found, ", but the model learnt it as a ", to_string(predictor.encoder.kinds[column]),
             ". Pass it as it was in training.");
    }
};

} // namespace pydr::detail
