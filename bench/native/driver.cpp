// The C entry points that the harness loads. Being in its process lets C++ and Python take turns on
// the same arrays; the clock runs on this side, so the call from Python is not counted.
#include <exception>
#include <string>

#include "list_search.hpp"
#include "models.hpp"
#include "random_reads.hpp"

#define EXPORT extern "C" __attribute__((visibility("default")))

namespace {

std::string last_error;

template <class Result, class Work>
Result or_else(Result failure, const Work& work) {
    try {
        return work();
    } catch (const std::exception& error) {
        last_error = error.what();
        return failure;
    }
}

} // namespace

EXPORT const char* bench_error() { return last_error.c_str(); }

/// Null on failure.
EXPORT bench::Subject* bench_make(const char* name, std::size_t size, std::size_t classes) {
    return or_else<bench::Subject*>(nullptr, [&]() -> bench::Subject* {
        const std::string kind = name;
        if (kind == "DR") return new bench::Classifying<pydr::Classifier>;
        if (kind == "Ensemble") return new bench::Classifying<pydr::Ensemble>;
        if (kind == "Series") return new bench::Classifying<pydr::SeriesClassifier>;
        if (kind == "list") return new bench::ListSearch(size, classes);
        if (kind == "reads") return new bench::RandomReads(size);
        throw std::invalid_argument("unknown subject " + kind);
    });
}

/// Negative on failure.
EXPORT double bench_run(bench::Subject* subject, const char* operation, const bench::Input* input) {
    return or_else(-1.0, [&] { return subject->run(operation, *input); });
}

EXPORT std::uint64_t bench_checksum(const bench::Subject* subject) { return subject->checksum(); }

EXPORT void bench_free(bench::Subject* subject) { delete subject; }
