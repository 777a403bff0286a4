// Classifies with a model that Python saved.
#include <iostream>
#include <pydr/pydr.hpp>
#include <vector>

int main() {
    const auto model = pydr::Classifier::load("iris.pydr");
    const std::vector<float> flower = {5.0F, 3.4F, 1.5F, 0.2F};
    const pydr::Label species = model.predict({flower, 4})[0];
    std::cout << pydr::to_string(species) << '\n';
    return species == pydr::Label("setosa") ? 0 : 1;
}
