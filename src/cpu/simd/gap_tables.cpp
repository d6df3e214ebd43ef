// Builds a gap table for each instruction set. Highway includes this file once for each.

#include <algorithm>
#include <utility>

#include "cpu/simd/isas.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/gap_tables.cpp"
#include <hwy/foreach_target.h>  // must come before highway.h

#include <hwy/highway.h>

#include "cpu/simd/gaps-inl.hpp"
#include "cpu/simd/ordered_fold-inl.hpp"

namespace upsweep::detail::HWY_NAMESPACE {
namespace {

template <class T>
constexpr missing_kernels kernels_for() {
  missing_kernels all{codings<T>::encode, codings<T>::decode_keys, &fills<T>::kernels,
                      fills<T>::columns};
  if constexpr (real<T>) {
    all.skipping[operator_index<plus>] = &ordered_fold<T, plus, T, true>::kernels;
    all.skipping[operator_index<minimum>] = &skipping_extreme<T, minimum>::kernels;
    all.skipping[operator_index<maximum>] = &skipping_extreme<T, maximum>::kernels;
    all.skipping_columns[operator_index<minimum>] = skipping_extreme<T, minimum>::columns;
    all.skipping_columns[operator_index<maximum>] = skipping_extreme<T, maximum>::columns;
  }
  return all;
}

}  // namespace

extern constinit const gap_table gaps{kernels_for<float>(),
                                      kernels_for<double>(),
                                      kernels_for<std::int64_t>(),
                                      &time_sums::kernels,
                                      {apply_mask<std::uint8_t>, apply_mask<std::uint16_t>,
                                       apply_mask<std::uint32_t>, apply_mask<std::uint64_t>}};

}  // namespace upsweep::detail::HWY_NAMESPACE
