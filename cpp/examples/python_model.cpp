// Classifies with a model that Python saved, whichever kind it is.
#include <iostream>
#include <pydr/pydr.hpp>
#include <variant>
#include <vector>

int main() {
    const pydr::AnyModel model = pydr::load("iris.pydr");
    const std::vector<float> flower = {7.2F, 3.2F, 6.1F, 2.3F};
    const auto classify = [&](const auto& known) { return known.predict({flower, 4})[0]; };
    const pydr::Label species = std::visit(classify, model);
    std::cout << pydr::to_string(species) << '\n';
    return species == pydr::Label("virginica") ? 0 : 1;
}
