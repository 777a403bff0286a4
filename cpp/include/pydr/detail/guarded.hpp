// A model's state behind a lock: many readers, or one writer.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <thread>
#include <utility>

#include "../error.hpp"

namespace pydr::detail {

template <class State>
class Guarded {
public:
    explicit Guarded(State state) : state_(std::move(state)) {}

    template <class Reader>
    auto read(const Reader& reader) const {
        const Visit visit(this);
        std::unique_lock turn(turnstile_);
        const std::shared_lock lock(mutex_);
        turn.unlock();
        return reader(std::as_const(state_));
    }

    template <class Writer>
    auto write(const Writer& writer) {
        const Visit visit(this);
        std::unique_lock turn(turnstile_);
        const std::unique_lock lock(mutex_);
        turn.unlock();
        return writer(state_);
    }

private:
    /// A signal handler that Execution::poll runs may call the model. That would deadlock.
    class Visit {
    public:
        explicit Visit(const Guarded* visited) : outer_(current()) {
            if (outer_ == visited) {
                fail("The model was called from inside one of its own calls, such as from a signal "
                     "handler. Raise an exception there, and use the model once the call has "
                     "ended.");
            }
            current() = visited;
        }
        Visit(const Visit&) = delete;
        Visit& operator=(const Visit&) = delete;
        ~Visit() { current() = outer_; }

    private:
        static const Guarded*& current() {
            thread_local const Guarded* visited = nullptr;
            return visited;
        }
        const Guarded* outer_;
    };

    State state_;
    mutable std::shared_mutex mutex_;
    // A waiting writer holds this, so that a stream of readers cannot starve it.
    mutable std::mutex turnstile_;
};

} // namespace pydr::detail
