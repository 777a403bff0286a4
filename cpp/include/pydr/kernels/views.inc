// The source of the kernels that views.hpp declares.

#include "byte_sums.inc"
#include "large_views.inc"
#include "small_views.inc"
#include "two_classes.inc"
#include "voting.inc"

inline constexpr ViewKernels view_kernels = {find_cells, vote<>, add_cells<>, vote_small,
                                             shuffles_bytes ? vote_shuffled : nullptr};
