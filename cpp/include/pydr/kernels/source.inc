// The source of the kernels that interface.hpp declares.

#include "ranking.inc"
#include "scoring.inc"

#include "probing.inc"

inline constexpr Kernel kernel = {
    sort_tile,  sort_row,      mask_keys,  hash_keys,    same_set,
    skip_early, split_tallies, sum_counts, clear_leader, common_bits,
};
