// A vector whose memory goes back to the system when it is freed. Growing ones leave many blocks of
// middling size behind, and malloc would keep them: up to half as much again as the model.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <new>
#include <vector>

#include "../../detail/buffer.hpp"

namespace pydr::detail {

template <class T>
struct MappingAllocator {
    using value_type = T;

    /// Smaller blocks are not worth their page faults.
    static constexpr std::size_t mapped_from = std::size_t{1} << 19;

    MappingAllocator() = default;
    template <class Other>
    explicit MappingAllocator(const MappingAllocator<Other>&) {}

    T* allocate(std::size_t count) {
        const std::size_t bytes = count * sizeof(T);
        return static_cast<T*>(bytes >= mapped_from ? map_pages(bytes) : ::operator new(bytes));
    }

    void deallocate(T* memory, std::size_t count) {
        if (count * sizeof(T) >= mapped_from) {
            munmap(memory, count * sizeof(T));
        } else {
            ::operator delete(memory);
        }
    }

    bool operator==(const MappingAllocator&) const { return true; }
    bool operator!=(const MappingAllocator&) const { return false; }
};

template <class T>
using MappedVector = std::vector<T, MappingAllocator<T>>;

} // namespace pydr::detail
