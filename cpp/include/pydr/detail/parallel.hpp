// Threads live for one call, so that a forked child never inherits a pool without its threads.
#pragma once

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <exception>
#include <thread>
#include <vector>

#include "../execution.hpp"

namespace pydr::detail {

constexpr std::size_t divide_up(std::size_t value, std::size_t divisor) {
    return (value + divisor - 1) / divisor;
}

constexpr std::size_t round_up(std::size_t value, std::size_t multiple) {
    return divide_up(value, multiple) * multiple;
}

inline void poll(const Execution& execution) {
    if (execution.poll) execution.poll();
}

inline void report(const Execution& execution, double share_done) {
    if (execution.progress) execution.progress(share_done);
}

/// Calls `work(first, count)` for pieces of a long run of bytes or numbers, polling between them.
template <class Work>
void for_each_piece(std::size_t length, const Execution& execution, const Work& work) {
    constexpr std::size_t piece = std::size_t{1} << 24;
    for (std::size_t first = 0; first < length; first += piece) {
        if (first > 0) poll(execution);
        work(first, std::min(piece, length - first));
    }
}

/// The threads that pay for their start, given the work in steps of a few nanoseconds.
inline std::size_t threads_for(std::size_t steps, const Execution& execution) {
    constexpr std::size_t steps_per_thread = 50'000;
    return std::max<std::size_t>(1, std::min(execution.threads, steps / steps_per_thread));
}

/// After an idle spell, Linux may queue a new thread behind its creator for milliseconds while
/// other CPUs stand empty. Barring the creator's CPU for an instant moves it, and leaves it free to
/// return.
inline void move_to_another_cpu([[maybe_unused]] std::thread& thread) {
#if defined(__linux__) && !defined(__ANDROID__)
    cpu_set_t allowed;
    const int own = sched_getcpu();
    if (own < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
    cpu_set_t others = allowed;
    CPU_CLR(own, &others);
    if (pthread_setaffinity_np(thread.native_handle(), sizeof others, &others) == 0)
        pthread_setaffinity_np(thread.native_handle(), sizeof allowed, &allowed);
#endif
}

/// Calls `help(1)`, `help(2)` and so on, each on a new thread. It must not throw. Fewer threads
/// start if the system refuses them, so the caller must be able to finish the work alone.
template <class Help>
std::vector<std::thread> start_helpers(std::size_t count, const Help& help) {
    std::vector<std::thread> threads;
    try {
        while (threads.size() < count)
            move_to_another_cpu(threads.emplace_back(help, threads.size() + 1));
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): go on with fewer threads
    }
    return threads;
}

/// Each thread calls `make_worker()` once, for its own scratch memory, and the result with each
/// task that it takes. The first exception stops the others and is thrown here.
template <class MakeWorker>
void for_each_task(std::size_t tasks, std::size_t steps, const Execution& execution,
                   const MakeWorker& make_worker) {
    if (tasks == 0) return;
    std::atomic<std::size_t> next{0};
    std::atomic<bool> failed{false};
    std::exception_ptr failure;
    const auto work = [&](std::size_t thread) {
        try {
            auto worker = make_worker();
            for (std::size_t task = next++; task < tasks && !failed; task = next++) {
                if (thread == 0 && task > 0) poll(execution);
                worker(task);
            }
        } catch (...) {
            if (!failed.exchange(true)) failure = std::current_exception();
        }
    };
    auto helpers = start_helpers(std::min(tasks, threads_for(steps, execution)) - 1, work);
    work(0);
    for (auto& helper : helpers) helper.join();
    if (failure) std::rethrow_exception(failure);
}

/// The same, for tasks that need no scratch memory.
template <class Task>
void parallel_for(std::size_t tasks, std::size_t steps, const Execution& execution,
                  const Task& task) {
    for_each_task(tasks, steps, execution, [&] { return std::cref(task); });
}

/// The same, over blocks of rows: the worker gets a first row and a number of rows.
template <class MakeWorker>
void for_each_block(std::size_t rows, std::size_t block, std::size_t steps_per_row,
                    const Execution& execution, const MakeWorker& make_worker) {
    for_each_task(divide_up(rows, block), rows * steps_per_row, execution, [&] {
        return [&, worker = make_worker()](std::size_t task) mutable {
            worker(task * block, std::min(block, rows - task * block));
        };
    });
}

} // namespace pydr::detail
