// Builds a line kernel table for each instruction set. Highway includes this file once for each.

#include <algorithm>
#include <utility>

#include "cpu/simd/isas.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/line_tables.cpp"
#include <hwy/foreach_target.h>  // must come before highway.h

#include <hwy/highway.h>

#include "cpu/simd/line_scans-inl.hpp"
#include "cpu/simd/line_totals-inl.hpp"
#include "cpu/simd/moves-inl.hpp"
#include "cpu/simd/short_lines-inl.hpp"
#include "cpu/simd/streamed_rows-inl.hpp"

namespace upsweep::detail::HWY_NAMESPACE {
namespace {

template <class T, class Op>
std::uint64_t neutral() {
  return to_word(lanes<T, Op>::neutral());
}

template <class T, class Op, class In>
constexpr batch_kernels reading{neutral<T, Op>, columns<T, Op, In>::template take<true>,
                                columns<T, Op, In>::template take<false>,
                                line_totals<T, Op, In>::reduce, line_scans<T, Op, In>::scan};

template <class T, class Op>
struct batch {
  static constexpr batch_kernels kernels = [] {
    batch_kernels all = reading<T, Op, T>;
    if constexpr (extremum_operator<Op>) all.search_listed = line_totals<T, Op>::search;
    if constexpr (sizeof(T) >= 4) {
      all.scan_short_lines = short_lines<T, Op>::scan;
      all.reduce_short_lines = short_lines<T, Op>::reduce;
      if constexpr (std::same_as<Op, plus>) all.stream_columns = streamed_row_sums<T>::scan;
      if constexpr (extremum_operator<Op>) {
        all.search_short_lines = short_lines<T, Op>::search;
        all.search_columns = column_searches<T, Op>::search;
      }
    } else if constexpr (std::same_as<T, bool>) {
      // On `bool` these are the minimum and the maximum.
      all.search_listed = line_totals<T, Op>::search;
    }
    return all;
  }();
};

}  // namespace

extern constinit const line_kernel_table line_table = [] {
  line_kernel_table all{};
  all.vector_bytes = lane_count<std::uint8_t>;
  listed_elements::for_each([&]<class T>() {
    all.copiers[number_index<T>] = moves<bits_of<T>>::copy;
    all.swapped_readers[number_index<T>] = moves<bits_of<T>>::read_swapped;
  });
  listed_numbers::for_each([&]<class T>() {
    listed_operators::for_each([&]<class Op>() {
      all.batches[number_index<T>][operator_index<Op>] = shared_kernels<batch, T, Op>();
    });
  });
  all.widening_sums = table_by_widening<const batch_kernels*>(
      []<class In, class T>() { return &reading<T, plus, In>; });
  all.stream_lines = stream_lines;
  all.finish_streaming = finish_streaming;
  return all;
}();

}  // namespace upsweep::detail::HWY_NAMESPACE
