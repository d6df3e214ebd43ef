// Builds a step table for each instruction set. Highway includes this file once for each.

#include <algorithm>

#include "cpu/simd/isas.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/step_tables.cpp"
#include <hwy/foreach_target.h>  // must come before highway.h

#include <hwy/highway.h>

#include "cpu/simd/step_lines-inl.hpp"
#include "cpu/simd/step_rows-inl.hpp"

namespace upsweep::detail::HWY_NAMESPACE {

template <class T>
constexpr step_kernels<T> step_kernels_of{step_lines<T>::take_line, step_lines<T>::fold_block,
                                          step_lines<T>::write_block, step_lines<T>::scan_segments,
                                          step_columns<T>::scan_rows};

extern constinit const step_table recurrence{{step_kernels_of<float>, step_kernels_of<double>}};

}  // namespace upsweep::detail::HWY_NAMESPACE
