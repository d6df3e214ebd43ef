// Builds a line kernel table for each instruction set. Highway includes this file once for each.

#include <algorithm>
#include <utility>

#include "cpu/simd/isas.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/line_tables.cpp"
#include <hwy/foreach_target.h>  // must come before highway.h

#include <hwy/highway.h>

#include "cpu/simd/moves-inl.hpp"
#include "cpu/simd/rows-inl.hpp"
#include "cpu/simd/short_segments-inl.hpp"
#include "cpu/simd/streamed_rows-inl.hpp"

namespace upsweep::detail::HWY_NAMESPACE {
namespace {

template <class T, class Op>
struct batch {
  static std::uint64_t neutral() { return to_word(lanes<T, Op>::neutral()); }

  static constexpr batch_kernels kernels = [] {
    batch_kernels all{neutral, row_steps<T, Op>::fold,      row_steps<T, Op>::scan,
                      nullptr, short_segments<T, Op>::scan, nullptr};
    // Each costs build time on every instruction set.
    if constexpr (std::same_as<Op, plus> && sizeof(T) >= 4)
      all.stream_rows = streamed_row_sums<T>::scan;
    if constexpr (extremum_operator<Op> && sizeof(T) >= 4)
      all.search_rows = row_searches<T, Op>::search;
    return all;
  }();
};

}  // namespace

extern constinit const line_kernel_table line_table = [] {
  line_kernel_table all{};
  all.vector_bytes = lane_count<std::uint8_t>;
  listed_elements::for_each(
      [&]<class T>() { all.moves[number_index<T>] = &moves<bits_of<T>>::kernels; });
  listed_numbers::for_each([&]<class T>() {
    listed_operators::for_each([&]<class Op>() {
      all.batches[number_index<T>][operator_index<Op>] = shared_kernels<batch, T, Op>();
    });
  });
  all.stream_lines = stream_lines;
  all.finish_streaming = finish_streaming;
  return all;
}();

}  // namespace upsweep::detail::HWY_NAMESPACE
