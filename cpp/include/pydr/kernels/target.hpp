// The instruction sets that kernels are compiled for, and the choice of one at run time.
//
// Kernels come in groups, so that a program compiles only those that it calls. A group is a struct
// of function pointers and one source that fills it, which each_target.inc compiles for every set.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "../detail/network.hpp"
#include "../error.hpp"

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

// PYDR_EACH_TARGET lists each namespace's `name`, fastest first.
#ifdef __x86_64__
#define PYDR_EACH_TARGET(name) &avx512::name, &avx2::name, &plain::name
namespace pydr::detail::avx512 {
inline constexpr const char* target_name = "avx512";
inline constexpr std::size_t vector_bytes = 64;
} // namespace pydr::detail::avx512
namespace pydr::detail::avx2 {
inline constexpr const char* target_name = "avx2";
inline constexpr std::size_t vector_bytes = 32;
} // namespace pydr::detail::avx2
#elif defined(__aarch64__)
#define PYDR_EACH_TARGET(name) &neon::name, &plain::name
namespace pydr::detail::neon {
inline constexpr const char* target_name = "neon";
inline constexpr std::size_t vector_bytes = 16;
} // namespace pydr::detail::neon
#else
#define PYDR_EACH_TARGET(name) &plain::name
#endif

// No intrinsics: the compiler uses what every processor of the architecture has.
namespace pydr::detail::plain {
inline constexpr const char* target_name = "plain";
inline constexpr std::size_t vector_bytes = 16;
} // namespace pydr::detail::plain

#define PYDR_KERNEL_SOURCE "vectors.inc"
#include "each_target.inc"

namespace pydr {
namespace detail {

inline constexpr const char* const* target_names[] = {PYDR_EACH_TARGET(target_name)};

/// The processor runs this target and all after it.
inline std::size_t fastest_target() {
#ifdef __x86_64__
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2")) return 2;
    if (!__builtin_cpu_supports("avx512bw") || !__builtin_cpu_supports("avx512dq") ||
        !__builtin_cpu_supports("avx512vl")) {
        return 1;
    }
#endif
    return 0;
}

inline std::size_t find_target(const char* name) {
    std::string names;
    for (std::size_t target = fastest_target(); target < std::size(target_names); ++target) {
        if (name == nullptr || *name == '\0' || std::strcmp(name, *target_names[target]) == 0)
            return target;
        names += (names.empty() ? "" : ", ") + std::string(*target_names[target]);
    }
    fail("PYDR_KERNEL is '", name,
         "', which this processor does not run. Unset it, or choose from ", names, ".");
}

inline std::size_t chosen_target() {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): read once, and the library never sets a variable
    static const std::size_t chosen = find_target(std::getenv("PYDR_KERNEL"));
    return chosen;
}

/// Takes PYDR_EACH_TARGET of a group.
template <class Group, class... Others>
const Group& for_chosen_target(const Group* first, const Others*... others) {
    const Group* const groups[] = {first, others...};
    return *groups[chosen_target()];
}

} // namespace detail

/// The kernel in use: the fastest that the processor runs, unless PYDR_KERNEL names another.
inline std::string kernel() { return *detail::target_names[detail::chosen_target()]; }

inline std::vector<std::string> kernels() {
    std::vector<std::string> names;
    for (auto target = detail::fastest_target(); target < std::size(detail::target_names); ++target)
        names.emplace_back(*detail::target_names[target]);
    return names;
}

} // namespace pydr
