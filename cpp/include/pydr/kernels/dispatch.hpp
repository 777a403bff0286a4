// The kernels of the thesis's classifier.
#pragma once

#include "../detail/scramble.hpp"
#include "../detail/tile.hpp"
#include "interface.hpp"
#include "target.hpp"

#define PYDR_KERNEL_SOURCE "source.inc"
#include "each_target.inc"

namespace pydr::detail {

inline const Kernel& kernel() { return for_chosen_target(PYDR_EACH_TARGET(kernel)); }

} // namespace pydr::detail
