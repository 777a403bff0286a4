// Runs the library without the GIL. Every call that takes a model's lock must release the GIL
// first, since the lock's holder may be waiting for it.
#pragma once

#include <pybind11/pybind11.h>
#include <unistd.h>

#include <chrono>
#include <cstddef>
#include <pydr/execution.hpp>

namespace pydr::python {

class WithoutGil {
public:
    WithoutGil() : state_(PyEval_SaveThread()) {}
    WithoutGil(const WithoutGil&) = delete;
    WithoutGil& operator=(const WithoutGil&) = delete;
    ~WithoutGil() { take_gil(); }

    /// Runs Python's signal handlers. If one raises, its exception stays set.
    bool interrupted() {
        take_gil();
        const bool raised = PyErr_CheckSignals() != 0;
        state_ = PyEval_SaveThread();
        return raised;
    }

    /// Calls a Python function. If it raises, its exception stays set.
    bool raises(const pybind11::handle& function, double argument) {
        take_gil();
        PyObject* const result = PyObject_CallFunction(function.ptr(), "d", argument);
        Py_XDECREF(result);
        state_ = PyEval_SaveThread();
        return result == nullptr;
    }

private:
    /// At exit, Python before 3.14 ends a daemon thread here by unwinding it, which would abort
    /// the process. So the thread sleeps until the end, as it does in later versions.
    void take_gil() noexcept {
        try {
            PyEval_RestoreThread(state_);
        } catch (...) {
            while (true) pause();
        }
    }

    PyThreadState* state_;
};

using Unlocked = pybind11::call_guard<WithoutGil>;

/// Returns `work(execution)`, run without the GIL but still open to Ctrl-C. `progress` is None or
/// a function that takes the share done.
template <class Work>
auto released(std::size_t threads, const Work& work, pybind11::handle progress = Py_None) {
    using Clock = std::chrono::steady_clock;
    struct Interrupt {};
    try {
        WithoutGil python;
        const auto poll = [&python, next = Clock::time_point()]() mutable {
            constexpr auto interval = std::chrono::milliseconds(50);
            const auto now = Clock::now();
            if (next == Clock::time_point()) next = now + interval;
            if (now < next) return;
            if (python.interrupted()) throw Interrupt();
            next = Clock::now() + interval;
        };
        Execution execution{threads, poll};
        if (!progress.is_none()) {
            execution.progress = [&](double share) {
                if (python.raises(progress, share)) throw Interrupt();
            };
        }
        return work(execution);
    } catch (const Interrupt&) {
        throw pybind11::error_already_set();
    }
}

} // namespace pydr::python
