// A young stream's rows, held until there are enough to search for a better model on. They are
// never saved.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "../../data/table.hpp"
#include "../../labels.hpp"
#include "../predict/row_scorer.hpp"

namespace pydr::detail {

class EarlyRows {
public:
    [[nodiscard]] std::size_t size() const { return labels_.size(); }
    [[nodiscard]] std::size_t bytes() const { return bytes_; }
    [[nodiscard]] const double* weights() const { return weights_.data(); }
    [[nodiscard]] Targets targets() const { return labels_; }

    /// The table is dense and has these kinds. If memory runs out, no rows are left.
    void add(const std::vector<Kind>& kinds, const Table& table, const Targets& targets,
             const double* row_weights) try {
        cells_.resize(kinds.size());
        for (std::size_t index = 0; index < kinds.size(); ++index) {
            if (kinds[index] == Kind::category) {
                add_texts(table.column(index), cells_[index]);
                continue;
            }
            for (std::size_t row = 0; row < table.rows(); ++row)
                cells_[index].numbers.push_back(TableRow{table, row}.number(index));
            bytes_ += table.rows() * sizeof(double);
        }
        for (std::size_t row = 0; row < table.rows(); ++row) {
            labels_.push_back(targets.labels[targets.codes[row]]);
            weights_.push_back(row_weights != nullptr ? row_weights[row] : 1);
            bytes_ += sizeof(Label) + sizeof(double);
        }
    } catch (...) {
        *this = {};
        throw;
    }

    /// Returns `use(table)`.
    template <class Use>
    auto with_table(const std::vector<Kind>& kinds, const Use& use) const {
        std::vector<std::vector<std::string_view>> views(kinds.size());
        std::vector<Column> columns;
        for (std::size_t index = 0; index < kinds.size(); ++index) {
            for (const auto& text : cells_[index].texts)
                views[index].push_back(text ? std::string_view(*text) : std::string_view());
            columns.push_back(kinds[index] == Kind::category
                                  ? Column(views[index])
                                  : Column(Matrix(cells_[index].numbers, 1), kinds[index]));
        }
        return use(Table(columns));
    }

private:
    struct Cells {
        std::vector<double> numbers;
        std::vector<std::optional<std::string>> texts;
    };

    void add_texts(const Column& column, Cells& cells) {
        CellTexts texts(column);
        for (std::size_t row = 0; row < column.rows(); ++row) {
            const auto& text = cells.texts.emplace_back(texts[row]);
            bytes_ += sizeof text + (text ? text->size() : 0);
        }
    }

    std::vector<Cells> cells_;
    std::vector<Label> labels_;
    std::vector<double> weights_;
    std::size_t bytes_ = 0;
};

} // namespace pydr::detail
