// The source of the kernels that series.hpp declares.

#include "series_dots.inc"
#include "series_slide.inc"

inline constexpr SeriesKernels series_kernel_group = {sliding::slide, dots::add_dots};
