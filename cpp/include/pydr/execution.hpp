// How a call may use the machine. Results never depend on it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <thread>

#ifdef __linux__
#include <sched.h>
#endif

namespace pydr {

/// The CPUs that this process may run on.
inline std::size_t available_cpus() {
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
    return std::max(1U, std::thread::hardware_concurrency());
}

struct Execution {
    /// An upper bound: small batches start no threads.
    std::size_t threads = 1;
    /// Called often on the calling thread. It may throw to stop the work.
    std::function<void()> poll = nullptr;
    /// Called on the calling thread while a model learns, with the share that is done.
    std::function<void(double)> progress = nullptr;
};

} // namespace pydr
