// The source of the kernels that reading.hpp declares.

template <class T>
void read_tile(const TileJob& asked) {
    constexpr std::size_t size = lanes<double>;
    const TileJob job = asked;
    for (std::size_t row = 0; row < tile_rows; row += size) {
        for (std::size_t i = 0; i < job.count;) {
            const std::size_t last_start = job.width - size;
            const std::size_t start = job.columns[i] < last_start ? job.columns[i] : last_start;
            Square square;
#pragma GCC unroll 8
            for (std::size_t lane = 0; lane < size; ++lane)
                square[lane] = load_doubles<T>(job.rows[row + lane] + start * sizeof(T));
            transpose(square);
#pragma GCC unroll 8
            for (std::size_t lane = 0; lane < size; ++lane) {
                if (i < job.count && job.columns[i] == start + lane)
                    store(job.numbers + job.lines[i++] * job.stride + row, square[lane]);
            }
        }
    }
}

inline void widen(const char* floats, std::size_t count, double* numbers) {
    std::size_t i = 0;
    for (; i + lanes<double> <= count; i += lanes<double>)
        store(numbers + i, load_doubles<float>(floats + i * sizeof(float)));
    for (; i < count; ++i) numbers[i] = load<float>(floats + i * sizeof(float));
}

inline constexpr ReadingKernels reading_kernels = {read_tile<float>, read_tile<double>, widen};
