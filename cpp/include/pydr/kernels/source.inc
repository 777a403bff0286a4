// One kernel. dispatch.hpp includes this in a namespace that defines its name and vector width.

#include "vectors.inc"

#include "ranking.inc"
#include "scoring.inc"
#include "views.inc"

#include "learning.inc"
#include "voting.inc"

inline constexpr Kernel kernel = {
    kernel_name, sort_tile,  set_keys, same_set,  add_records,   common_bits,
    scale_tile,  find_cells, vote<>,   add_cells, add_weights<>, correct_weights<>,
};
