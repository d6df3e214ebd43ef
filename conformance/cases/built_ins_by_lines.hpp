// For back ends with kernels of their own for each type: every number type and every built-in
// operator, along axes and by segments.
#pragma once

#include "conformance/cases/segments.hpp"

namespace upsweep::conformance {

template <class T, class Op, class Where>
void built_in_by_lines(const subject<Where>& on, report& results) {
  const std::int64_t seed = 100 + 7 * detail::number_index<T> + detail::operator_index<Op>;
  axis_case<built_in_specimen<T, Op>>(on, results, seed, 30, 11);
  segment_case<built_in_specimen<T, Op>>(on, results, seed, 12, 11);
  if constexpr (detail::extremum_operator<Op>) {
    axis_search_case<T, Op>(on, results, seed, 40, 7);
    segment_search_case<T, Op>(on, results, seed, 6, 11);
  }
}

// Past any cache, in rows of whole cache lines, which have a kernel of their own.
template <class T, class Where>
void wide_rows_case(const subject<Where>& on, report& results) {
  results.run("large/wide rows of " + type_name<T>(), [&] {
    dice roll(detail::number_index<T>);
    for (const bool reverse : {false, true}) {
      axis_trial trial =
          axis_trial::plain({1063, 16'448 / std::int64_t{sizeof(T)}}, {0, reverse}, roll);
      trial.in_place = false;
      trial.with_init = reverse;
      check_axis<built_in_specimen<T, plus>>(on, trial);
    }
  });
}

template <class Where>
void built_ins_by_lines(const subject<Where>& on, report& results) {
  if constexpr (compiles_the_suite<Where>) {
    built_in_by_lines<bool, multiplies>(on, results);
    built_in_by_lines<std::int8_t, minimum>(on, results);
    built_in_by_lines<std::uint8_t, multiplies>(on, results);
    built_in_by_lines<std::int16_t, bit_xor>(on, results);
    built_in_by_lines<std::uint16_t, maximum>(on, results);
    built_in_by_lines<std::int32_t, bit_and>(on, results);
    built_in_by_lines<std::uint32_t, maximum>(on, results);
    built_in_by_lines<std::int64_t, plus>(on, results);
    built_in_by_lines<std::int64_t, minimum>(on, results);
    built_in_by_lines<std::uint64_t, bit_or>(on, results);
    built_in_by_lines<float, minimum>(on, results);
    built_in_by_lines<double, plus>(on, results);
    built_in_by_lines<double, maximum>(on, results);
    wide_rows_case<std::int32_t>(on, results);
    wide_rows_case<std::int64_t>(on, results);
    wide_rows_case<float>(on, results);
    wide_rows_case<double>(on, results);
  }
}

}  // namespace upsweep::conformance
