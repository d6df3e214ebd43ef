// Builds a compaction table for each instruction set. Highway includes this file once for each.

#include <algorithm>

#include "cpu/simd/isas.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/compaction_tables.cpp"
#include <hwy/foreach_target.h>  // must come before highway.h

#include <hwy/highway.h>

#include "cpu/simd/marks-inl.hpp"
#include "cpu/simd/picks-inl.hpp"

namespace upsweep::detail::HWY_NAMESPACE {

extern constinit const compaction_table compaction{
    listed_elements::table([]<class T>() -> compaction_table::mark_kernel {
      return marks_of<T>::template mark<false>;
    }),
    listed_elements::table([]<class T>() -> compaction_table::mark_kernel {
      return marks_of<T>::template mark<true>;
    }),
    {picks<std::uint8_t>::elements, picks<std::uint16_t>::elements, picks<std::uint32_t>::elements,
     picks<std::uint64_t>::elements},
    {nullptr, nullptr, picks<std::uint32_t>::positions, picks<std::uint64_t>::positions},
    list_positions};

}  // namespace upsweep::detail::HWY_NAMESPACE
