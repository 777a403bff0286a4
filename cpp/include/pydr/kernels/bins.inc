// Finds numbers' bins by binary search, with one row in each lane.

template <std::size_t Level = 0, std::size_t Count>
[[gnu::always_inline]] inline void descend(const BinSearch& search, const Floats (&numbers)[Count],
                                           Values (&nodes)[Count]) {
    if constexpr (Level < BinSearch::max_depth) {
        if (Level == search.depth) return;
        constexpr std::size_t width = std::size_t{1} << Level;
        // The first levels share one table, which a single shuffle reads.
        constexpr std::size_t shared = vector_bytes == 64 ? 32 : 8;
#pragma GCC unroll 4
        for (std::size_t i = 0; i < Count; ++i) {
            const Floats edge = width < shared ? pick<shared>(search.tree, nodes[i])
                                               : pick<width>(search.tree + width, nodes[i]);
            const Values left = nodes[i] + nodes[i];
            nodes[i] = vector_bytes == 64 ? (numbers[i] > edge ? left + 1 : left)
                                          : left - (numbers[i] > edge);
        }
        descend<Level + 1>(search, numbers, nodes);
    }
}

template <std::size_t Count>
[[gnu::always_inline]] inline void find_some_bins(const BinSearch& search, const double* numbers,
                                                  Bin* bins) {
    Floats narrow[Count];
    Values nodes[Count];
#pragma GCC unroll 4
    for (std::size_t i = 0; i < Count; ++i) {
        narrow[i] = load_floats(numbers + i * lanes<float>);
        nodes[i] = Values{} + 1;
    }
    descend(search, narrow, nodes);
#pragma GCC unroll 4
    for (std::size_t i = 0; i < Count; ++i) {
        store(bins + i * lanes<float>, is_missing(narrow[i])
                                           ? Values{} + static_cast<Value>(search.missing)
                                           : nodes[i] - (1 << search.depth));
    }
}

inline void find_bins(const BinSearch& asked, const double* numbers, std::size_t rows, Bin* bins) {
    constexpr std::size_t run = searched_together * lanes<float>;
    const BinSearch search = asked;
    std::size_t row = 0;
    // Without shuffles the steps are scalar, and overlap by themselves.
    if constexpr (shuffles_floats) {
        for (; row + run <= rows; row += run)
            find_some_bins<searched_together>(search, numbers + row, bins + row);
    }
    for (; row < rows; row += lanes<float>) find_some_bins<1>(search, numbers + row, bins + row);
}
