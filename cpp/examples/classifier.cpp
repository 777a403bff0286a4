// Learns the shapes of curves, whatever their scale.
#include <iostream>
#include <pydr/pydr.hpp>
#include <vector>

int main() {
    const std::vector<double> curves = {
        1, 4, 9, 5, 2, //
        2, 6, 8, 3, 1, //
        9, 3, 1, 4, 8, //
    };
    pydr::Classifier model(5);
    model.fit({curves, 5}, {"hill", "hill", "valley"});

    const std::vector<int> dip = {700, 300, 100, 200, 900};
    const pydr::Label label = model.predict({dip, 5})[0];
    std::cout << pydr::to_string(label) << '\n';
    return label == pydr::Label("valley") ? 0 : 1;
}
