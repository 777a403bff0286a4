// Learns which points lie in a circle, on all cores, and keeps the model in a file.
#include <iostream>
#include <pydr/pydr.hpp>
#include <vector>

int main() {
    std::vector<double> points;
    std::vector<int> inside;
    for (int x = -10; x <= 10; ++x) {
        for (int y = -10; y <= 10; ++y) {
            points.insert(points.end(), {x / 10.0, y / 10.0});
            inside.push_back(x * x + y * y < 50 ? 1 : 0);
        }
    }
    pydr::EnsembleOptions options;
    options.views = 16;
    pydr::Ensemble model(2, options);
    model.fit({points, 2}, inside, {pydr::available_cpus()});
    model.save("circle.pydr");

    const std::vector<double> queries = {0.15, -0.25, 0.95, 0.85};
    const pydr::Scores shares = pydr::Ensemble::load("circle.pydr").predict_proba({queries, 2});
    std::cout << shares(0, 1) << ' ' << shares(1, 1) << '\n';
    return shares(0, 1) > 0.9 && shares(1, 1) < 0.1 ? 0 : 1;
}
