// Serves a mixed table's rows, "amount,channel" on each line, by a model that Python saved.
#include <iostream>
#include <pydr/predict.hpp>
#include <sstream>
#include <string>

int main() {
    // Each further thread would take a copy.
    auto predictor = pydr::EnsemblePredictor::load("orders.pydr");

    std::istringstream requests("950,web\n950,shop\n20,web\n");
    std::string answers;
    double amount = 0;
    for (std::string channel; requests >> amount && std::getline(requests.ignore(), channel);) {
        double shares[2];
        const std::size_t best = predictor.predict_proba(&amount, &channel, shares);
        const std::string label = pydr::to_string(predictor.labels()[best]);
        std::cout << label << ' ' << shares[best] << '\n';
        answers += label + ' ';
    }
    return answers == "check pass pass " ? 0 : 1;
}
