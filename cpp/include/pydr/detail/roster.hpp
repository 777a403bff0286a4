// A model's classes. Each has an id that never changes, under which the model keeps what it has
// learnt, and a column, its place in label order, which shifts when classes come and go.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "../error.hpp"
#include "../labels.hpp"
#include "../limits.hpp"
#include "../matrix.hpp"

namespace pydr::detail {

using ClassId = std::uint32_t;

template <class Rows>
void check_targets(const Rows& rows, const Targets& targets) {
    if (rows.rows() != targets.rows()) {
        fail("Found ", rows.rows(), " rows but ", targets.rows(),
             " labels. Pass one label for each row.");
    }
}

template <class Rows>
void check_features(const Rows& rows, std::size_t features) {
    if (rows.features() != features) {
        fail("The rows have ", rows.features(), " features, but the model has ", features,
             ". Pass the columns that it learnt from, in the same order.");
    }
}

inline void check_codes(const Targets& targets) {
    for (const std::uint32_t code : targets.codes) {
        if (code >= targets.labels.size())
            fail("A row's code, ", code, ", is not a place among the labels.");
    }
}

/// The rows that a batch has of each of its labels.
inline std::vector<std::uint64_t> rows_by_label(const Targets& targets) {
    check_codes(targets);
    std::vector<std::uint64_t> rows(targets.labels.size());
    for (const std::uint32_t code : targets.codes) ++rows[code];
    return rows;
}

class Roster {
public:
    Roster() = default;

    /// Each class's id is its column. Those without rows count as declared.
    Roster(Classes classes, std::vector<std::uint64_t> rows)
        : classes_(std::make_shared<const Classes>(std::move(classes))), ids_(rows.size()),
          rows_(std::move(rows)), declared_(rows_.size()) {
        for (ClassId id = 0; id < size(); ++id) {
            ids_[id] = id;
            declared_[id] = rows_[id] == 0;
        }
    }

    [[nodiscard]] const std::shared_ptr<const Classes>& classes() const { return classes_; }
    [[nodiscard]] std::size_t size() const { return ids_.size(); }
    /// One more than the largest id ever given.
    [[nodiscard]] std::size_t id_limit() const { return rows_.size(); }
    /// Each column's id.
    [[nodiscard]] const std::vector<ClassId>& ids() const { return ids_; }
    [[nodiscard]] std::uint64_t rows(ClassId id) const { return rows_[id]; }
    std::uint64_t& rows(ClassId id) { return rows_[id]; }

    [[nodiscard]] std::vector<std::uint64_t> rows_by_column() const {
        std::vector<std::uint64_t> rows(size());
        for (std::size_t column = 0; column < size(); ++column) rows[column] = rows_[ids_[column]];
        return rows;
    }

    /// Each id's column.
    [[nodiscard]] std::vector<std::uint32_t> columns() const {
        std::vector<std::uint32_t> columns(id_limit());
        for (std::uint32_t column = 0; column < size(); ++column) columns[ids_[column]] = column;
        return columns;
    }

    [[nodiscard]] std::size_t column_of(const Label& label) const {
        const std::size_t column = classes_->find(label);
        if (column == size()) {
            fail("The model has no class '", to_string(label),
                 "'. Pass labels that it has learnt.");
        }
        return column;
    }

    [[nodiscard]] std::vector<ClassId> ids_of(const std::vector<Label>& labels) const {
        std::vector<ClassId> ids(labels.size());
        for (std::size_t i = 0; i < ids.size(); ++i) ids[i] = ids_[column_of(labels[i])];
        return ids;
    }

    /// Whether `with` would change anything.
    [[nodiscard]] bool lacks(const Targets& targets) const {
        const auto is_new = [&](const Label& label) { return classes_->find(label) == size(); };
        const auto is_undeclared = [&](const Label& label) {
            return is_new(label) || !declared_[ids_[classes_->find(label)]];
        };
        return std::any_of(targets.labels.begin(), targets.labels.end(), is_new) ||
               std::any_of(targets.declared.begin(), targets.declared.end(), is_undeclared) ||
               (!targets.type.empty() && targets.type != classes_->type);
    }

    /// This roster and the batch's classes, which get no rows yet.
    [[nodiscard]] Roster with(const Targets& targets, std::size_t limit) const {
        Classes all = *classes_;
        if (!targets.type.empty()) all.type = targets.type;
        all.labels.insert(all.labels.end(), targets.labels.begin(), targets.labels.end());
        all.labels.insert(all.labels.end(), targets.declared.begin(), targets.declared.end());
        const auto added = all.labels.begin() + static_cast<std::ptrdiff_t>(size());
        std::sort(added, all.labels.end());
        std::inplace_merge(all.labels.begin(), added, all.labels.end());
        all.labels.erase(std::unique(all.labels.begin(), all.labels.end()), all.labels.end());
        if (all.size() > limit) {
            fail("Found ", all.size(), " classes, past the limit of ", limit,
                 ". Check that the target holds classes, not ids or measurements.");
        }
        if (all.size() > 0 && all.labels.front().index() != all.labels.back().index()) {
            fail("The labels mix numbers and text, such as ", to_string(all.labels.front()),
                 " and '", to_string(all.labels.back()), "'. Give all labels one type.");
        }

        Roster grown = *this;
        grown.ids_.clear();
        std::size_t known = 0;
        for (const Label& label : all.labels) {
            const bool is_known = known < size() && classes_->labels[known] == label;
            grown.ids_.push_back(is_known ? ids_[known++] : grown.take_id());
        }
        for (const Label& label : targets.declared)
            grown.declared_[grown.ids_[all.find(label)]] = true;
        grown.classes_ = std::make_shared<const Classes>(std::move(all));
        return grown;
    }

    /// This roster without the classes that have no rows and were never declared.
    [[nodiscard]] Roster without_empty() const {
        Roster kept = *this;
        kept.ids_.clear();
        Classes left{{}, classes_->type};
        for (std::size_t column = 0; column < size(); ++column) {
            const ClassId id = ids_[column];
            if (rows_[id] == 0 && !declared_[id]) {
                kept.free_ids_.push_back(id);
            } else {
                kept.ids_.push_back(id);
                left.labels.push_back(classes_->labels[column]);
            }
        }
        if (left.size() == 0) left.type.clear();
        kept.classes_ = std::make_shared<const Classes>(std::move(left));
        return kept;
    }

    /// The classes as a batch without rows, for another roster to take up.
    [[nodiscard]] Targets as_targets() const {
        Targets targets;
        targets.labels = classes_->labels;
        for (std::size_t column = 0; column < size(); ++column) {
            if (declared_[ids_[column]]) targets.declared.push_back(targets.labels[column]);
        }
        return targets;
    }

private:
    ClassId take_id() {
        if (free_ids_.empty()) {
            rows_.push_back(0);
            declared_.push_back(false);
            return static_cast<ClassId>(rows_.size() - 1);
        }
        const ClassId id = free_ids_.back();
        free_ids_.pop_back();
        return id;
    }

    std::shared_ptr<const Classes> classes_ = std::make_shared<const Classes>();
    std::vector<ClassId> ids_;
    std::vector<std::uint64_t> rows_;
    std::vector<bool> declared_;
    std::vector<ClassId> free_ids_;
};

} // namespace pydr::detail
