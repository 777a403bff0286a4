// The source of the kernels that interface.hpp declares.

#include "ranking.inc"
#include "scoring.inc"
#include "views.inc"

#include "learning.inc"
#include "voting.inc"

inline constexpr Kernel kernel = {
    sort_tile,  set_keys, same_set,  add_records,   common_bits,       scale_tile,
    find_cells, vote<>,   add_cells, add_weights<>, correct_weights<>,
};
