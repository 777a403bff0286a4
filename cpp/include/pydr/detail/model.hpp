// What the classifiers share: a state behind a lock, its classes and its description.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "../description.hpp"
#include "../error.hpp"
#include "../labels.hpp"
#include "guarded.hpp"
#include "roster.hpp"

namespace pydr::detail {

inline void check_description(const Description& description, std::size_t features) {
    const std::size_t names = description.feature_names.size();
    if (names != 0 && names != features) {
        fail("Found ", names, " names for ", features, " features. Give one name for each.");
    }
    if (description.source && !description.source->fits(features)) {
        fail("The source table's columns do not add up with ", features,
             " features. Give each column one position.");
    }
}

/// Any threads may call a model at once: each call sees it before or after another's changes.
/// It can be moved, but not while it is in use.
template <class State>
class Model {
public:
    [[nodiscard]] std::size_t features() const { return features_; }

    [[nodiscard]] std::shared_ptr<const Classes> classes() const {
        return read([](const State& state) { return state.roster.classes(); });
    }

    /// The rows learnt of each class.
    [[nodiscard]] std::vector<std::uint64_t> class_rows() const {
        return read([](const State& state) { return state.roster.rows_by_column(); });
    }

    [[nodiscard]] std::uint64_t rows() const {
        return read([](const State& state) { return state.total_rows; });
    }

    /// The memory that the model holds for what it has learnt.
    [[nodiscard]] std::size_t bytes() const {
        return read([](const State& state) { return state.bytes(); });
    }

    [[nodiscard]] Description description() const {
        return read([](const State& state) { return state.description; });
    }

    void describe(Description description) {
        check_description(description, features_);
        write([&](State& state) { state.description = std::move(description); });
    }

    /// Calls `reader` with the state, which no thread changes meanwhile. For the library's own use.
    template <class Reader>
    auto read(const Reader& reader) const {
        return guarded_->read(reader);
    }

protected:
    explicit Model(State state)
        : features_(state.features()),
          guarded_(std::make_unique<Guarded<State>>(std::move(state))) {}

    template <class Writer>
    auto write(const Writer& writer) {
        return guarded_->write(writer);
    }

    /// Calls `writer` with this state and that of another model, which it only reads.
    template <class Writer>
    void write_with(const Model& other, const Writer& writer) {
        // Locking in the order of addresses lets two models take from each other at once.
        if (std::less<>()(this, &other)) {
            write([&](State& ours) { other.read([&](const State& its) { writer(ours, its); }); });
        } else {
            other.read([&](const State& its) { write([&](State& ours) { writer(ours, its); }); });
        }
    }

    /// Swaps in a state that was built apart, so that a failure leaves the old one.
    void replace(State fresh) {
        write([&](State& state) {
            fresh.description = std::move(state.description);
            std::swap(state, fresh);
        });
    }

private:
    std::size_t features_;
    std::unique_ptr<Guarded<State>> guarded_;
};

/// The checks before any rows are classified.
template <class State, class Rows>
void check_query(const State& state, const Rows& rows) {
    check_features(rows, state.features());
    if (state.total_rows == 0) fail("The model holds no rows. Call fit or partial_fit first.");
}

} // namespace pydr::detail
