// Threads for many short steps in a row, each too brief to start threads for.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <thread>
#include <utility>
#include <vector>

#include "parallel.hpp"

namespace pydr::detail {

/// A step has a share for each thread. A thread takes the same share each time, whose memory is in
/// its cache, but the caller takes any that is left, so a thread without a CPU holds nobody up.
class Team {
public:
    explicit Team(std::size_t size)
        : claimed_(size),
          helpers_(start_helpers(size - 1, [this](std::size_t share) { help(share); })) {}

    Team(const Team&) = delete;
    Team& operator=(const Team&) = delete;

    ~Team() {
        step_ = dismissed;
        for (auto& helper : helpers_) helper.join();
    }

    [[nodiscard]] std::size_t size() const { return claimed_.size(); }

    /// A share's first item and the end of its items.
    [[nodiscard]] std::pair<std::size_t, std::size_t> part(std::size_t items,
                                                           std::size_t share) const {
        return {items * share / size(), items * (share + 1) / size()};
    }

    /// Calls `work(share)` for every share. It must not throw.
    template <class Work>
    void run(const Work& work) {
        if (size() == 1) return work(0);
        const auto start = Clock::now();
        if (start < alone_until_) {
            for (std::size_t share = 0; share < size(); ++share) work(share);
            return;
        }
        work_ = &work;
        call_ = [](const void* erased, std::size_t share) {
            (*static_cast<const Work*>(erased))(share);
        };
        unfinished_ = size();
        const std::uint64_t step = ++step_;
        for (std::size_t share = 0; share < size(); ++share) try_share(share, step);
        const auto done = Clock::now();
        wait_until([&] { return unfinished_ == 0; });
        // A helper that lost its CPU in the middle of a share shows a busy machine.
        const auto now = Clock::now();
        if (now - done > 2 * (done - start) + patience) alone_until_ = now + 8 * (now - done);
    }

    /// Calls `task` with each number below `count`. The first exception is thrown here.
    template <class Task>
    void for_each(std::size_t count, const Task& task) {
        std::atomic<std::size_t> next{0};
        std::atomic<bool> failed{false};
        std::exception_ptr failure;
        run([&](std::size_t) {
            try {
                for (std::size_t number = next++; number < count; number = next++) task(number);
            } catch (...) {
                if (!failed.exchange(true)) failure = std::current_exception();
            }
        });
        if (failure) std::rethrow_exception(failure);
    }

private:
    using Clock = std::chrono::steady_clock;

    static constexpr std::chrono::microseconds patience{300};
    static constexpr std::uint64_t dismissed = ~std::uint64_t{0};

    void help(std::size_t share) {
        for (std::uint64_t step = 0;;) {
            wait_until([&] {
                // On a shared CPU, the caller has better use for it.
                if (step_ == step) std::this_thread::yield();
                return step_ != step;
            });
            step = step_;
            if (step == dismissed) return;
            try_share(share, step);
        }
    }

    void try_share(std::size_t share, std::uint64_t step) {
        std::uint64_t previous = step - 1;
        if (!claimed_[share].compare_exchange_strong(previous, step)) return;
        call_(work_, share);
        --unfinished_;
    }

    /// Waits last microseconds, which is less than a sleeping thread takes to wake.
    template <class Condition>
    static void wait_until(const Condition& holds) {
        const auto start = Clock::now();
        while (!holds()) {
            if (Clock::now() - start > patience)
                std::this_thread::sleep_for(std::chrono::microseconds(50));
        }
    }

    Clock::time_point alone_until_;
    const void* work_ = nullptr;
    void (*call_)(const void*, std::size_t) = nullptr;
    std::atomic<std::uint64_t> step_{0};
    std::atomic<std::size_t> unfinished_{0};
    /// The last step in which each share was taken.
    std::vector<std::atomic<std::uint64_t>> claimed_;
    std::vector<std::thread> helpers_;
};

} // namespace pydr::detail
