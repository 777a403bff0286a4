// Compiles the kernel source once for each instruction set, and picks one at run time.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "../detail/tile.hpp"
#include "../error.hpp"
#include "../table/keys.hpp"
#include "../table/tallies.hpp"
#include "interface.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#define PYDR_PRAGMA(text) _Pragma(#text)
#ifdef __clang__
#define PYDR_BEGIN_TARGET(features)                                                                \
    PYDR_PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define PYDR_END_TARGET PYDR_PRAGMA(clang attribute pop)
#else
#define PYDR_BEGIN_TARGET(features) PYDR_PRAGMA(GCC push_options) PYDR_PRAGMA(GCC target(features))
#define PYDR_END_TARGET PYDR_PRAGMA(GCC pop_options)
#endif

// NOLINTBEGIN(readability-duplicate-include)
#ifdef __x86_64__
PYDR_BEGIN_TARGET("avx512f,avx512bw,avx512dq,avx512vl,bmi2,popcnt")
namespace pydr::detail::avx512 {
inline constexpr const char* kernel_name = "avx512";
inline constexpr std::size_t vector_bytes = 64;
#include "source.inc"
} // namespace pydr::detail::avx512
PYDR_END_TARGET

PYDR_BEGIN_TARGET("avx2,bmi2,popcnt")
namespace pydr::detail::avx2 {
inline constexpr const char* kernel_name = "avx2";
inline constexpr std::size_t vector_bytes = 32;
#include "source.inc"
} // namespace pydr::detail::avx2
PYDR_END_TARGET
#elif defined(__aarch64__)
namespace pydr::detail::neon {
inline constexpr const char* kernel_name = "neon";
inline constexpr std::size_t vector_bytes = 16;
#define PYDR_NEON
#include "source.inc"
#undef PYDR_NEON
} // namespace pydr::detail::neon
#endif

// No intrinsics: the compiler uses what every processor of the architecture has.
namespace pydr::detail::plain {
inline constexpr const char* kernel_name = "plain";
inline constexpr std::size_t vector_bytes = 16;
#include "source.inc"
} // namespace pydr::detail::plain
// NOLINTEND(readability-duplicate-include)

#undef PYDR_BEGIN_TARGET
#undef PYDR_END_TARGET
#undef PYDR_PRAGMA

namespace pydr {
namespace detail {

/// Fastest first.
inline std::vector<const Kernel*> supported_kernels() {
    std::vector<const Kernel*> supported;
#ifdef __x86_64__
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) {
        if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
            __builtin_cpu_supports("avx512vl")) {
            supported.push_back(&avx512::kernel);
        }
        supported.push_back(&avx2::kernel);
    }
#elif defined(__aarch64__)
    supported.push_back(&neon::kernel);
#endif
    supported.push_back(&plain::kernel);
    return supported;
}

inline const Kernel* choose_kernel(const char* name) {
    std::string names;
    for (const Kernel* kernel : supported_kernels()) {
        if (name == nullptr || *name == '\0' || std::strcmp(name, kernel->name) == 0) return kernel;
        names += (names.empty() ? "" : ", ") + std::string(kernel->name);
    }
    fail("PYDR_KERNEL is '", name,
         "', which this processor does not run. Unset it, or choose from ", names, ".");
}

inline const Kernel& kernel() {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): read once, and the library never sets a variable
    static const Kernel* const chosen = choose_kernel(std::getenv("PYDR_KERNEL"));
    return *chosen;
}

} // namespace detail

/// The kernel in use: the fastest that the processor runs, unless PYDR_KERNEL names another.
inline std::string kernel() { return detail::kernel().name; }

inline std::vector<std::string> kernels() {
    std::vector<std::string> names;
    for (const auto* kernel : detail::supported_kernels()) names.emplace_back(kernel->name);
    return names;
}

} // namespace pydr
