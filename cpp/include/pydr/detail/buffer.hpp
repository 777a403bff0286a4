// Zeroed memory on cache-line boundaries. Large buffers ask for huge pages, which spare random
// reads most TLB misses, and go back to the system when freed.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <new>
#include <type_traits>
#include <utility>

#include "parallel.hpp"

namespace pydr::detail {

inline constexpr std::size_t cache_line = 64;
inline constexpr std::size_t huge_page = std::size_t{2} << 20;

inline std::size_t physical_memory() {
    return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) *
           static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

inline void* map_pages(std::size_t bytes) {
    const std::size_t length = round_up(bytes, static_cast<std::size_t>(sysconf(_SC_PAGESIZE)));
    void* mapped = mmap(nullptr, length + huge_page, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) throw std::bad_alloc();
    const auto address = reinterpret_cast<std::uintptr_t>(mapped);
    const std::size_t before = round_up(address, huge_page) - address;
    char* start = static_cast<char*>(mapped) + before;
    if (before > 0) munmap(mapped, before);
    munmap(start + length, huge_page - before);
#ifdef MADV_HUGEPAGE
    madvise(start, length, MADV_HUGEPAGE);
#endif
    return start;
}

template <class T>
class Buffer {
    static_assert(std::is_trivially_copyable_v<T>);

public:
    Buffer() = default;

    explicit Buffer(std::size_t size) : size_(size) {
        if (size > std::numeric_limits<std::ptrdiff_t>::max() / sizeof(T)) throw std::bad_alloc();
        if (is_mapped()) {
            data_ = static_cast<T*>(allocation_ = map_pages(bytes()));
        } else if (size > 0) {
            // Aligning by hand is several times as fast as the aligned operator new.
            char* start = static_cast<char*>(allocation_ = ::operator new(bytes() + cache_line));
            start += cache_line - reinterpret_cast<std::uintptr_t>(start) % cache_line;
            data_ = static_cast<T*>(std::memset(start, 0, bytes()));
        }
    }

    Buffer(Buffer&& other) noexcept { *this = std::move(other); }

    Buffer& operator=(Buffer&& other) noexcept {
        std::swap(allocation_, other.allocation_);
        std::swap(data_, other.data_);
        std::swap(size_, other.size_);
        return *this;
    }

    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;

    ~Buffer() {
        if (is_mapped()) {
            munmap(allocation_, bytes());
        } else {
            ::operator delete(allocation_);
        }
    }

    [[nodiscard]] T* data() { return data_; }
    [[nodiscard]] const T* data() const { return data_; }
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] std::size_t bytes() const { return size_ * sizeof(T); }
    T& operator[](std::size_t index) { return data_[index]; }
    const T& operator[](std::size_t index) const { return data_[index]; }

private:
    [[nodiscard]] bool is_mapped() const { return bytes() >= huge_page; }

    void* allocation_ = nullptr;
    T* data_ = nullptr;
    std::size_t size_ = 0;
};

} // namespace pydr::detail
