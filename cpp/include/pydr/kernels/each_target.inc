// Compiles the file that PYDR_KERNEL_SOURCE names once for each instruction set, each time in that
// set's namespace.

// NOLINTBEGIN(readability-duplicate-include)
#ifdef __x86_64__
PYDR_BEGIN_TARGET("avx512f,avx512bw,avx512dq,avx512vl,bmi2,popcnt")
namespace pydr::detail::avx512 {
#include PYDR_KERNEL_SOURCE
}
PYDR_END_TARGET

PYDR_BEGIN_TARGET("avx2,bmi2,popcnt")
namespace pydr::detail::avx2 {
#include PYDR_KERNEL_SOURCE
}
PYDR_END_TARGET
#elif defined(__aarch64__)
#define PYDR_NEON
namespace pydr::detail::neon {
#include PYDR_KERNEL_SOURCE
}
#undef PYDR_NEON
#endif

namespace pydr::detail::plain {
#include PYDR_KERNEL_SOURCE
}
// NOLINTEND(readability-duplicate-include)

#undef PYDR_KERNEL_SOURCE
