// Ranks a tile of rows, one in each lane, and turns their orders into keys.

using Words = Vector<std::uint64_t>;

/// A sort key is the value's order in the top bits, then a bit that says whether any were dropped,
/// then the feature, so that a later column wins a tie. It is shaped as a positive, normal double,
/// since every processor has a vector maximum of those.
[[gnu::always_inline]] inline Doubles
sort_key(Doubles value, std::size_t feature, std::uint64_t inexact_bit, std::int64_t exact_below) {
    using Signed = Vector<std::int64_t>;
    constexpr std::uint64_t sign = std::uint64_t{1} << 63;
    constexpr std::int64_t infinity = std::int64_t{0x7FF} << 52;
    const auto bits = bits_as<Words>(value);
    const Words magnitude = bits & ~sign;
    const Words negative = -(bits >> 63);
    // Negating the magnitude makes -0.0 equal 0.0. NaN becomes the least of all.
    const auto is_number = bits_as<Words>(bits_as<Signed>(magnitude) <= infinity);
    const Words ordered = (((magnitude ^ negative) - negative) ^ sign) & is_number;
    const std::uint64_t dropped = 8 * inexact_bit - 1;
    const auto rounded = bits_as<Words>(bits_as<Signed>(magnitude) >= exact_below) & is_number;
    const Words inexact = (((ordered & dropped) + dropped) >> 3 | rounded) & inexact_bit;
    return bits_as<Doubles>(((ordered & ~dropped) >> 2 | inexact) +
                            (feature + (std::uint64_t{1} << 52)));
}

inline unsigned sort_tile(const SortJob& job) {
    constexpr std::size_t step = lanes<double>;
    double* const tile = job.tile;
    const std::size_t features = job.features;
    std::uint64_t inexact_bit = 2;
    while (inexact_bit < features) inexact_bit *= 2;
    const auto exact_below = bits_as<std::int64_t>(job.exact_below);

    for (std::size_t start = 0; start < features; start += register_run) {
        for (std::size_t lane = 0; lane < tile_rows; lane += step) {
            double* run = tile + start * tile_rows + lane;
            Doubles wires[register_run];
#pragma GCC unroll 16
            for (std::size_t i = 0; i < register_run; ++i) {
                wires[i] = start + i < features ? sort_key(load<Doubles>(run + i * tile_rows),
                                                           start + i, inexact_bit, exact_below)
                                                : Doubles{};
            }
            sort_wires(wires);
#pragma GCC unroll 16
            for (std::size_t i = 0; i < register_run; ++i) store(run + i * tile_rows, wires[i]);
        }
    }

    const Comparator* const end = job.network + job.comparators;
    for (const Comparator* comparator = job.network; comparator != end; ++comparator) {
        double* first = tile + comparator->first * tile_rows;
        double* second = tile + comparator->second * tile_rows;
#pragma GCC unroll 4
        for (std::size_t lane = 0; lane < tile_rows; lane += step) {
            const auto a = load<Doubles>(first + lane);
            const auto b = load<Doubles>(second + lane);
            store(first + lane, larger(a, b));
            store(second + lane, smaller(a, b));
        }
    }

    unsigned unsure_lanes = 0;
    std::uint16_t* const order = job.order;
    for (std::size_t lane = 0; lane < tile_rows; lane += step) {
        Words previous = {};
        Words unsure = {};
        for (std::size_t place = 0; place < features; ++place) {
            const auto key = load<Words>(tile + place * tile_rows + lane);
            // The top bit of the difference says that both keys hold the same value bits.
            unsure |= key & -((((key ^ previous) & -inexact_bit) - 1) >> 63);
            previous = key;
            using Features = Vector<std::uint16_t, step>;
            store(order + place * tile_rows + lane,
                  __builtin_convertvector(key & (inexact_bit - 1), Features));
        }
        for (std::size_t i = 0; i < step; ++i) {
            unsure_lanes |= static_cast<unsigned>((unsure[i] & inexact_bit) != 0) << (lane + i);
        }
    }
    return unsure_lanes;
}

inline void mask_keys(const std::uint16_t* order, std::size_t features, int bits,
                      std::uint64_t* keys, std::size_t stride) {
    for (std::size_t lane = 0; lane < tile_rows; lane += lanes<std::uint64_t>) {
        Words set = {};
        for (std::size_t level = 1; level < features; ++level) {
            Words key = set |= (Words{} + 1)
                               << load_widened(order + (level - 1) * tile_rows + lane);
            scramble(key, bits);
            store(keys + level * stride + lane, key);
        }
    }
}

inline void hash_keys(const std::uint16_t* order, std::size_t features, int bits,
                      std::uint64_t* keys, std::size_t stride) {
    for (std::size_t lane = 0; lane < tile_rows; lane += lanes<std::uint64_t>) {
        Words set = {};
        Words whole_order = {};
        for (std::size_t level = 1; level < features; ++level) {
            // A sum of the members' hashes does not depend on their order.
            Words member = load_widened(order + (level - 1) * tile_rows + lane) + 1;
            scramble(member);
            set += member ^ (member >> 29);
            whole_order += set;
            store(keys + level * stride + lane, set >> (64 - bits));
        }
        store(keys + lane, whole_order >> (64 - bits));
    }
}

inline bool same_set(const std::uint16_t* ranks, const std::uint16_t* other_ranks,
                     std::size_t features, std::uint16_t cut) {
    using Ranks = Vector<std::uint16_t>;
    constexpr std::size_t step = lanes<std::uint16_t>;
    Ranks differ = {};
    // Wide rows fill a vector, so the last load may overlap the one before it.
    for (std::size_t next = 0; next < features; next += step) {
        const std::size_t i = next + step <= features ? next : features - step;
        differ |= bits_as<Ranks>(load<Ranks>(ranks + i) >= cut) ^
                  bits_as<Ranks>(load<Ranks>(other_ranks + i) >= cut);
    }
    const auto words = bits_as<Words>(differ);
    std::uint64_t any = 0;
    for (std::size_t i = 0; i < lanes<std::uint64_t>; ++i) any |= words[i];
    return any == 0;
}
