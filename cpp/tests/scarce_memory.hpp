// Lets a test make any one allocation fail.
#pragma once

#include <atomic>

namespace tests {

/// While this is positive, each allocation lowers it, and the one that reaches zero throws.
inline std::atomic<long> allocations_until_failure{0};

} // namespace tests
