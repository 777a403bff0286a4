// libFuzzer's target for the model file. `make fuzz` runs it.
#include <cstddef>
#include <cstdint>
#include <string>

#include "exercise.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string bytes(data, data + size);
    if (!tests::loads_and_works(bytes)) tests::loads_and_works(tests::sealed(bytes));
    return 0;
}
