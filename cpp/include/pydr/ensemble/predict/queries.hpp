// Answers for all of a table's rows, on as many threads as pay.
#pragma once

#include <cstddef>
#include <memory>

#include "../../results.hpp"
#include "row_scorer.hpp"

namespace pydr::detail {

/// The table suits the model.
struct Query {
    const Predictor& model;
    const std::shared_ptr<const Classes>& classes;
    const Table& table;
    const Execution& execution;
};

/// So few rows would leave most of a block's lanes empty.
inline constexpr std::size_t few_rows = 4;

/// Calls `answer(scorer, first row)` after each block is scored.
template <class Answer>
void score_blocks(const Query& query, const Answer& answer) {
    const std::size_t rows = query.table.rows();
    if (rows <= few_rows && query.table.sparse() == nullptr) {
        RowScorer scorer(query.model);
        for (std::size_t row = 0; row < rows; ++row) {
            scorer.score(TableRow{query.table, row});
            answer(scorer, row);
        }
        return;
    }
    const std::size_t steps = query.model.steps();
    const std::size_t block =
        Scorer::block_rows(query.model, rows, threads_for(rows * steps, query.execution));
    for_each_block(rows, block, steps, query.execution, [&] {
        return
            [&, scorer = Scorer(query.model, block)](std::size_t first, std::size_t count) mutable {
                scorer.score(query.table, {first, count});
                answer(scorer, first);
            };
    });
}

inline Predictions predict(const Query& query) {
    Predictions found(query.classes, query.table.rows());
    score_blocks(query, [&](auto& scorer, std::size_t first) {
        scorer.write_classes(&found.columns[first]);
    });
    return found;
}

inline Scores decision_function(const Query& query) {
    Scores found(query.classes, query.table.rows());
    score_blocks(query,
                 [&](auto& scorer, std::size_t first) { scorer.write_scores(found.row(first)); });
    return found;
}

inline Scores predict_proba(const Query& query) {
    Scores found(query.classes, query.table.rows());
    score_blocks(query, [&](auto& scorer, std::size_t first) {
        scorer.write_probabilities(found.row(first));
    });
    return found;
}

} // namespace pydr::detail
