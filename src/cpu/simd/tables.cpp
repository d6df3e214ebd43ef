// Builds a kernel table for each instruction set. Highway includes this file once for each.

#include <algorithm>
#include <string_view>
#include <utility>

#include "cpu/simd/isas.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/tables.cpp"
#include <hwy/foreach_target.h>  // must come before highway.h

#include <hwy/highway.h>

#include "cpu/simd/search-inl.hpp"

namespace upsweep::detail {
namespace HWY_NAMESPACE {

// In files of their own, which compile beside this one.
extern const kernel_sets in_order;
extern const kernel_sets scaled_products;
extern const widening_table widening;
extern const line_kernel_table line_table;
extern const compaction_table compaction;
extern const step_table recurrence;
extern const gap_table gaps;

namespace {

constexpr any_grouping_table free_groupings{
    listed_numbers::table([]<class T>() {
      return listed_operators::table([]<class Op>() -> const void* {
        if constexpr (real<T> && std::same_as<Op, multiplies>) {
          return nullptr;
        } else {
          return shared_kernels<any_grouping, T, Op>();
        }
      });
    }),
    listed_numbers::table([]<class T>() {
      kernel_sets::value_type searches{};
      searches[operator_index<minimum>] = &search<T, minimum>::kernels;
      searches[operator_index<maximum>] = &search<T, maximum>::kernels;
      return searches;
    }),
    listed_numbers::table([]<class T>() { return &find_tie<tied_as<T>>; })};

constexpr kernel_table table{&free_groupings, &in_order,   &scaled_products, &widening,
                             &line_table,     &compaction, &recurrence,      &gaps};

}  // namespace
}  // namespace HWY_NAMESPACE

template <>
const kernel_table* table_of<HWY_TARGET>() {
  return &HWY_NAMESPACE::table;
}

#if HWY_ONCE
std::vector<isa> runnable_isas() {
  const std::int64_t supported = hwy::SupportedTargets();
  std::vector<isa> found;
  const auto consider = [&]<std::int64_t Target>() {
    if constexpr ((Target & (HWY_TARGETS)) != 0) {
      if ((Target & supported) != 0) found.push_back({hwy::TargetName(Target), table_of<Target>()});
    }
  };
  // Highway gives better targets lower bits.
  [&]<int... Bit>(std::integer_sequence<int, Bit...>) {
    (consider.template operator()<std::int64_t{1} << Bit>(), ...);
  }(std::make_integer_sequence<int, 63>());
  // At 128 bits SVE only adds predicates to what NEON does.
  if (found.size() > 1 && std::string_view(found[0].name) == "SVE") std::swap(found[0], found[1]);
  return found;
}
#endif

}  // namespace upsweep::detail
