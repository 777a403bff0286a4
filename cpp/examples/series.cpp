// Tells rising from falling teeth, wherever they lie in series of different lengths.
#include <cstddef>
#include <iostream>
#include <pydr/series.hpp>
#include <vector>

std::vector<float> tooth(std::size_t length, std::size_t start, bool rises) {
    std::vector<float> series(length);
    for (std::size_t t = 0; t < 8; ++t) series[start + t] = static_cast<float>(rises ? t : 7 - t);
    return series;
}

int main() {
    std::vector<std::vector<float>> series;
    std::vector<const char*> labels;
    for (std::size_t i = 0; i < 20; ++i) {
        series.push_back(tooth(50 + i, 2 * i, i % 2 == 0));
        labels.push_back(i % 2 == 0 ? "rising" : "falling");
    }
    pydr::SeriesClassifier model;
    model.fit(series, labels);

    const std::vector<std::vector<float>> queries = {tooth(64, 31, true), tooth(55, 9, false)};
    const pydr::Predictions found = model.predict(queries);
    std::cout << pydr::to_string(found[0]) << ' ' << pydr::to_string(found[1]) << '\n';
    return found[0] == pydr::Label("rising") && found[1] == pydr::Label("falling") ? 0 : 1;
}
