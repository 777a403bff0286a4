// Classifies rows one call at a time: by CatBoost's exported C++, by pydr's exported C, or else by
// pydr::EnsemblePredictor. An exported model comes in through `-include`.
#include <cstddef>
#include <vector>

#if !defined(BENCH_CATBOOST) && !defined(BENCH_EXPORTED)
#include <optional>
#include <pydr/predict.hpp>
#endif

namespace {

#ifdef BENCH_CATBOOST
using Row = std::vector<float>;
void open_model(const char*) {}
[[gnu::noinline]] int classify(const Row& row) { return ApplyCatboostModel(row) > 0 ? 1 : 0; }
#elif defined(BENCH_EXPORTED)
using Row = std::vector<double>;
void open_model(const char*) {}
[[gnu::noinline]] int classify(const Row& row) { return model_predict(row.data(), nullptr); }
#else
using Row = std::vector<double>;
std::optional<pydr::EnsemblePredictor> predictor;
void open_model(const char* path) { predictor = pydr::EnsemblePredictor::load(path); }
[[gnu::noinline]] int classify(const Row& row) {
    return static_cast<int>(predictor->predict(row.data()));
}
#endif

/// Each contender has its rows in the form that it takes, before the clock starts.
std::vector<Row> rows;

} // namespace

extern "C" [[gnu::visibility("default")]] void bench_prepare(const char* path, const double* values,
                                                             std::size_t count, std::size_t width) {
    open_model(path);
    rows.clear();
    for (std::size_t i = 0; i < count; ++i)
        rows.emplace_back(values + i * width, values + (i + 1) * width);
}

extern "C" [[gnu::visibility("default")]] void bench_classify(int* classes) {
    for (const Row& row : rows) *classes++ = classify(row);
}
