// Transposes squares of doubles in registers, for the kernels that read or write whole rows.
#pragma once

#include "target.hpp"

#define PYDR_KERNEL_SOURCE "squares.inc"
#include "each_target.inc"
