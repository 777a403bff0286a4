// Runs every test, or those whose names contain the argument.
#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <pydr/pydr.hpp>
#include <string>

#include "registry.hpp"

int main(int argc, char** argv) {
    constexpr int skipped = 77;
    const char* wanted = std::getenv("PYDR_KERNEL"); // NOLINT(concurrency-mt-unsafe)
    const auto kernels = pydr::kernels();
    if (wanted != nullptr && std::count(kernels.begin(), kernels.end(), wanted) == 0)
        return skipped;

    int ran = 0;
    for (const auto& [name, run] : tests::registry()) {
        if (argc > 1 && name.find(argv[1]) == std::string::npos) continue;
        run();
        ++ran;
    }
    BOOST_TEST_GT(ran, 0);
    return boost::report_errors();
}
