// Builds the tables of ordered and of widening kernels. Highway includes this file once for each
// instruction set.

#include <algorithm>
#include <cmath>
#include <utility>

#include "cpu/simd/isas.hpp"
#include "upsweep/core/accumulator.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/sum_tables.cpp"
#include <hwy/foreach_target.h>  // must come before highway.h

#include <hwy/highway.h>

#include "cpu/simd/ordered_product-inl.hpp"
#include "cpu/simd/widening-inl.hpp"

namespace upsweep::detail::HWY_NAMESPACE {

extern constinit const kernel_sets in_order = listed_numbers::table([]<class T>() {
  kernel_sets::value_type sets{};
  if constexpr (real<T>) {
    sets[operator_index<plus>] = &ordered_fold<T, plus>::kernels;
    sets[operator_index<multiplies>] = &ordered_fold<T, multiplies>::kernels;
  }
  return sets;
});

extern constinit const kernel_sets scaled_products = listed_numbers::table([]<class T>() {
  kernel_sets::value_type sets{};
  if constexpr (real<T>) sets[operator_index<multiplies>] = &ordered_product<T>::kernels;
  return sets;
});

extern constinit const widening_table widening{
    table_by_widening<const void*>([]<class In, class T>() -> const void* {
      if constexpr (real<T>) {
        return &ordered_fold<T, plus, In>::kernels;
      } else {
        return &widening_sum<In, T>::kernels;
      }
    }),
    // What the accumulator rule asks for: the way up, and floating point's next step down.
    // Narrow integers also come back from lanes of int32.
    listed_elements::table([]<class From>() {
      return listed_elements::table([]<class To>() -> converter {
        using form = conversion_form<From, To>;
        if constexpr (half_real<From> || half_real<To>
                          ? one_of<float, From, To>
                          : (accumulator_rank<To> > accumulator_rank<From>) ||
                                (real<To> && sizeof(To) < sizeof(From)) ||
                                (std::same_as<From, std::int32_t> && sizeof(To) < 4)) {
          return &convert_numbers<typename form::from, typename form::to>;
        } else {
          return nullptr;
        }
      });
    })};

}  // namespace upsweep::detail::HWY_NAMESPACE
