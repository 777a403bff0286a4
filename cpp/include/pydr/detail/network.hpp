// Batcher's odd-even merge sort: a fixed list of comparisons, so sorting has no branches.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace pydr::detail {

/// Puts the larger of two wires' values on `first`.
struct Comparator {
    std::uint16_t first = 0;
    std::uint16_t second = 0;
};

/// Calls `emit(first, second)` for the comparators that merge sorted runs of `run` wires, and then
/// longer ones, until all `wires` are in order.
template <class Emit>
constexpr void for_each_comparator(std::size_t wires, std::size_t run, const Emit& emit) {
    for (; run < wires; run *= 2) {
        // One merge is finished before the next begins, while its wires are still in the cache.
        for (std::size_t start = 0; start < wires; start += 2 * run) {
            const std::size_t end = start + 2 * run < wires ? start + 2 * run : wires;
            for (std::size_t gap = run; gap > 0; gap /= 2) {
                for (std::size_t group = start + gap % run; group + gap < end; group += 2 * gap) {
                    for (std::size_t i = group; i < group + gap && i + gap < end; ++i) {
                        emit(i, i + gap);
                    }
                }
            }
        }
    }
}

/// A whole network that the compiler can unroll into registers.
template <std::size_t Wires>
struct SmallNetwork {
    constexpr SmallNetwork() {
        for_each_comparator(Wires, 1, [this](std::size_t first, std::size_t second) {
            comparators[size++] = {static_cast<std::uint16_t>(first),
                                   static_cast<std::uint16_t>(second)};
        });
    }
    Comparator comparators[Wires * Wires / 2] = {};
    std::size_t size = 0;
};

/// Kernels sort runs of this many wires in registers before they follow a list.
inline constexpr std::size_t register_run = 16;

inline std::vector<Comparator> merging_network(std::size_t wires) {
    std::vector<Comparator> network;
    for_each_comparator(wires, register_run, [&](std::size_t first, std::size_t second) {
        network.push_back({static_cast<std::uint16_t>(first), static_cast<std::uint16_t>(second)});
    });
    network.shrink_to_fit();
    return network;
}

} // namespace pydr::detail
