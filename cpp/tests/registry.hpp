// Gives tests names. Boost's lightweight_test has the checks.
#pragma once

#include <boost/core/lightweight_test.hpp>
#include <map>
#include <string>

namespace tests {

inline std::map<std::string, void (*)()>& registry() {
    static std::map<std::string, void (*)()> tests;
    return tests;
}

inline bool enrol(const char* name, void (*test)()) noexcept {
    return registry().emplace(name, test).second;
}

} // namespace tests

#define TEST(name)                                                                                 \
    void name();                                                                                   \
    const bool name##_is_enrolled = tests::enrol(#name, name);                                     \
    void name()
