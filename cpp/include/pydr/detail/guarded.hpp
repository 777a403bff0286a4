// A model's state behind a lock: many readers, or one writer.
#pragma once

#include <pthread.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <utility>

#include "../error.hpp"

namespace pydr::detail {

/// How many forks lie between this process and the one that first asked.
inline unsigned fork_depth() {
    static std::atomic<unsigned> depth{0};
    [[maybe_unused]] static const int watching = pthread_atfork(nullptr, nullptr, [] { ++depth; });
    return depth;
}

template <class State>
class Guarded {
public:
    explicit Guarded(State state) : state_(std::move(state)) {}
    Guarded(const Guarded&) = delete;
    Guarded& operator=(const Guarded&) = delete;
    ~Guarded() {
        if (locks_.load()->depth == fork_depth()) delete locks_;
    }

    template <class Reader>
    auto read(const Reader& reader) const {
        const Visit visit(this);
        Locks& locks = own_locks();
        std::unique_lock turn(locks.turnstile);
        const std::shared_lock lock(locks.mutex);
        turn.unlock();
        return reader(std::as_const(state_));
    }

    template <class Writer>
    auto write(const Writer& writer) {
        const Visit visit(this);
        Locks& locks = own_locks();
        std::unique_lock turn(locks.turnstile);
        const std::unique_lock lock(locks.mutex);
        turn.unlock();
        const std::lock_guard mark(locks.changing);
        return writer(state_);
    }

private:
    struct Locks {
        std::shared_mutex mutex;
        // A waiting writer holds this, so that a stream of readers cannot starve it.
        std::mutex turnstile;
        /// Held while the state changes, which only a forked child can find.
        struct Mark {
            void lock() { is_set = true; }
            void unlock() { is_set = false; }
            std::atomic<bool> is_set{false};
        } changing;
        unsigned depth = fork_depth();
    };

    /// A forked child inherits locks without the threads that hold them, so it abandons them.
    Locks& own_locks() const {
        Locks* locks = locks_;
        if (locks->depth == fork_depth()) return *locks;
        if (locks->changing.is_set) {
            fail("This process was forked while another thread was changing the model, so its copy "
                 "is incomplete. Fork between batches, or pass the model by pickle or in a file.");
        }
        auto fresh = std::make_unique<Locks>();
        return locks_.compare_exchange_strong(locks, fresh.get()) ? *fresh.release() : *locks;
    }

    /// A signal handler that Execution::poll runs may call the model. That would deadlock.
    class Visit {
    public:
        explicit Visit(const Guarded* visited) : visited_(visited), outer_(innermost()) {
            for (const Visit* visit = outer_; visit != nullptr; visit = visit->outer_) {
                if (visit->visited_ != visited) continue;
                fail("The model was called from inside one of its own calls, such as from a signal "
                     "handler. Raise an exception there, and use the model once the call has "
                     "ended.");
            }
            innermost() = this;
        }
        Visit(const Visit&) = delete;
        Visit& operator=(const Visit&) = delete;
        ~Visit() { innermost() = outer_; }

    private:
        static const Visit*& innermost() {
            thread_local const Visit* visit = nullptr;
            return visit;
        }
        const Guarded* visited_;
        const Visit* outer_;
    };

    State state_;
    mutable std::atomic<Locks*> locks_{new Locks};
};

} // namespace pydr::detail
