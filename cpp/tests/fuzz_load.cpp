// libFuzzer's target for the model file. `make fuzz` runs it, with the corpus as first argument.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <random>
#include <string>

#include "exercise.hpp"
#include "mutation.hpp"

extern "C" {

std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

// NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer declares it
int LLVMFuzzerInitialize(int* argc, char*** argv) {
    if (*argc < 2 || !std::filesystem::is_directory((*argv)[1])) return 0;
    const std::filesystem::path corpus = (*argv)[1];
    int number = 0;
    for (const std::string& file : tests::varied_models())
        std::ofstream(corpus / ("varied-" + std::to_string(++number)), std::ios::binary) << file;
    return 0;
}

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                    unsigned seed) {
    std::mt19937_64 random(seed);
    const std::string file = tests::mutated({data, data + size}, random, [&](std::string& fields) {
        // Most changes of length only shift the fields, which the loader soon refuses.
        const std::size_t length = fields.size();
        const std::size_t room = random() % 4 == 0 ? 256 : 0;
        fields.resize(std::max<std::size_t>(length + room, 1));
        auto* bytes = reinterpret_cast<std::uint8_t*>(fields.data());
        fields.resize(LLVMFuzzerMutate(bytes, length, fields.size()));
    });
    const std::size_t kept = std::min(file.size(), max_size);
    std::copy_n(file.begin(), kept, data);
    return kept;
}

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    tests::loads_and_works({data, data + size});
    return 0;
}

} // extern "C"
