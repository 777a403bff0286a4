// Ranks a tile of rows, one in each lane, and turns their orders into keys.

using Words = Vector<std::uint64_t>;

/// A sort key is the value's order in the top bits, then a bit that says whether any were dropped,
/// then the feature, so that a later column wins a tie. It is shaped as a positive, normal double,
/// since every processor has a vector maximum of those.
[[gnu::always_inline]] inline Doubles
sort_key(Doubles value, Words feature, std::uint64_t inexact_bit, std::int64_t exact_below) {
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

inline std::uint64_t inexact_bit_for(std::size_t features) {
    std::uint64_t bit = 2;
    while (bit < features) bit *= 2;
    return bit;
}

/// Has the inexact bit if a key has it, and holds the same value bits as the key before.
template <class W>
[[gnu::always_inline]] inline W near_tie(W key, W previous, std::uint64_t inexact_bit) {
    // The top bit of the difference says that both keys hold the same value bits.
    return key & -((((key ^ previous) & -inexact_bit) - 1) >> 63);
}

/// A single row fills the lanes with its own features. Each one's place is how many are larger.
inline unsigned sort_row(const SortJob& job) {
    constexpr std::size_t step = lanes<double>;
    constexpr std::size_t vectors = register_run / step;
    const std::size_t features = job.features;
    const std::size_t padded = (features + register_run - 1) / register_run * register_run;
    const std::uint64_t inexact_bit = inexact_bit_for(features);
    double* const keys = job.tile;
    Words feature = {};
    for (std::size_t lane = 0; lane < step; ++lane) feature[lane] = lane;
    for (std::size_t i = 0; i < padded; i += step, feature += step) {
        store(keys + i, sort_key(load<Doubles>(keys + i), feature, inexact_bit,
                                 bits_as<std::int64_t>(job.exact_below)));
    }

    double* const sorted = keys + padded;
    for (std::size_t start = 0; start < features; start += register_run) {
        Vector<std::int64_t> places[vectors] = {};
        for (std::size_t other = 0; other < features; ++other) {
#pragma GCC unroll 8
            for (std::size_t i = 0; i < vectors; ++i)
                places[i] -= keys[other] > load<Doubles>(keys + start + i * step);
        }
        for (std::size_t i = 0; i < register_run && start + i < features; ++i)
            sorted[places[i / step][i % step]] = keys[start + i];
    }

    std::uint64_t unsure = 0;
    std::uint64_t previous = 0;
    for (std::size_t place = 0; place < features; ++place) {
        const auto key = load<std::uint64_t>(sorted + place);
        unsure |= near_tie(key, std::exchange(previous, key), inexact_bit);
        job.order[place * tile_rows] = static_cast<std::uint16_t>(key & (inexact_bit - 1));
    }
    return (unsure & inexact_bit) != 0 ? 1 : 0;
}

inline unsigned sort_tile(const SortJob& job) {
    constexpr std::size_t step = lanes<double>;
    double* const tile = job.tile;
    const std::size_t features = job.features;
    const std::uint64_t inexact_bit = inexact_bit_for(features);
    const auto exact_below = bits_as<std::int64_t>(job.exact_below);

    for (std::size_t start = 0; start < features; start += register_run) {
        for (std::size_t lane = 0; lane < tile_rows; lane += step) {
            double* run = tile + start * tile_rows + lane;
            Doubles wires[register_run];
#pragma GCC unroll 16
            for (std::size_t i = 0; i < register_run; ++i) {
                wires[i] = start + i < features
                               ? sort_key(load<Doubles>(run + i * tile_rows), Words{} + (start + i),
                                          inexact_bit, exact_below)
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
            unsure |= near_tie(key, previous, inexact_bit);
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
