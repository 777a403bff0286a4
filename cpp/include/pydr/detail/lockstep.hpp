// Threads that go through the same steps together, for work too fine to hand out as tasks.
#pragma once

#include <atomic>
#include <cstddef>
#include <thread>
#include <utility>

#include "parallel.hpp"

namespace pydr::detail {

class Team {
public:
    /// Calls `work(thread)` on up to `threads` threads, this one as 0. It must not throw.
    template <class Work>
    void run(std::size_t threads, const Work& work) {
        size_ = 0;
        run_with_helpers(
            threads - 1,
            [&](std::size_t started) {
                size_ = started;
                work(0);
            },
            [&](std::size_t thread) {
                wait_until([&] { return size_ != 0; });
                work(thread);
            });
    }

    [[nodiscard]] std::size_t size() const { return size_; }

    /// A thread's first item and the end of its items.
    [[nodiscard]] std::pair<std::size_t, std::size_t> share(std::size_t items,
                                                            std::size_t thread) const {
        return {items * thread / size(), items * (thread + 1) / size()};
    }

    /// Returns once all threads have called it.
    void meet() {
        if (size() == 1) return;
        const std::size_t meeting = meetings_;
        if (++arrived_ == size()) {
            arrived_ = 0;
            ++meetings_;
        } else {
            wait_until([&] { return meetings_ != meeting; });
        }
    }

private:
    /// Waits last microseconds, which is less than a sleeping thread takes to wake.
    template <class Condition>
    static void wait_until(const Condition& holds) {
        for (std::size_t spins = 0; !holds(); ++spins) {
            if (spins > 20'000) std::this_thread::yield();
        }
    }

    std::atomic<std::size_t> size_{0};
    std::atomic<std::size_t> arrived_{0};
    std::atomic<std::size_t> meetings_{0};
};

} // namespace pydr::detail
