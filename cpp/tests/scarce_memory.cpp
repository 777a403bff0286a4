#include "scarce_memory.hpp"

#include <cstddef>
#include <cstdlib>
#include <new>

// Out of line, or GCC would pair `new` with `free` and warn.

[[gnu::noinline]] void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept {
    auto& left = tests::allocations_until_failure;
    if (left.load(std::memory_order_relaxed) > 0 && left.fetch_sub(1) == 1) return nullptr;
    return std::malloc(bytes > 0 ? bytes : 1);
}

[[gnu::noinline]] void* operator new(std::size_t bytes) {
    void* memory = operator new(bytes, std::nothrow);
    if (memory == nullptr) throw std::bad_alloc();
    return memory;
}

[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
