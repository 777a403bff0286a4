// What the driver times: something with named operations, each of which clocks itself.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <pydr/pydr.hpp>

namespace bench {

class Subject;

/// An operation's arguments. `_Input` in __init__.py has the same fields.
struct Input {
    const double* values;
    const std::int64_t* labels;
    std::size_t rows;
    std::size_t features;
    const char* path;
    const Subject* other;
    /// Null unless `values` are the entries of sparse rows.
    const std::int64_t* starts;
    const std::int32_t* indices;
    /// Null unless the rows come as columns, each of doubles or of C strings.
    const void* const* columns;
    const bool* is_text;

    [[nodiscard]] pydr::Matrix matrix() const { return {values, rows, features}; }
    [[nodiscard]] pydr::Targets targets() const { return {labels, rows}; }
    [[nodiscard]] Input row(std::size_t index) const {
        Input one = *this;
        one.rows = 1;
        one.values += index * features;
        if (labels != nullptr) one.labels += index;
        return one;
    }

    /// Returns `use(table)`, in whichever form the rows have.
    template <class Use>
    [[nodiscard]] auto with_table(const Use& use) const {
        if (starts != nullptr)
            return use(pydr::SparseMatrix(starts, indices, values, starts[rows], rows, features));
        if (columns == nullptr) return use(matrix());
        std::vector<pydr::Column> views;
        views.reserve(features);
        for (std::size_t i = 0; i < features; ++i) {
            views.push_back(is_text[i]
                                ? pydr::Column(static_cast<const char* const*>(columns[i]), rows)
                                : pydr::Column(static_cast<const double*>(columns[i]), rows));
        }
        return use(views);
    }
};

class Subject {
public:
    Subject() = default;
    Subject(const Subject&) = delete;
    Subject& operator=(const Subject&) = delete;
    virtual ~Subject() = default;

    /// Does the operation once, and returns its seconds.
    virtual double run(std::string_view operation, const Input& input) = 0;
    /// What the last operation computed, where a test can check it.
    [[nodiscard]] virtual std::uint64_t checksum() const = 0;

protected:
    [[noreturn]] static void unknown(std::string_view operation) {
        throw std::invalid_argument("unknown operation " + std::string(operation));
    }
};

/// Makes the compiler believe that the value is used.
template <class T>
void keep(const T& value) {
    asm volatile("" : : "r"(&value) : "memory");
}

template <class Work>
double seconds(const Work& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

} // namespace bench
