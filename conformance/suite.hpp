// Upsweep's contract as cases that any back end can run, with no test framework.
//
//   report results;
//   run_suite(subject(cpu{}), results);
//
// Cases named "large/..." take hundreds of megabytes, and "huge/..." gigabytes.
#pragma once

#include "conformance/cases/accumulators.hpp"
#include "conformance/cases/axes.hpp"
#include "conformance/cases/bad_input.hpp"
#include "conformance/cases/bad_lines.hpp"
#include "conformance/cases/built_ins.hpp"
#include "conformance/cases/compaction.hpp"
#include "conformance/cases/float_mode.hpp"
#include "conformance/cases/functions.hpp"
#include "conformance/cases/halves.hpp"
#include "conformance/cases/host_only.hpp"
#include "conformance/cases/known_faults.hpp"
#include "conformance/cases/limits.hpp"
#include "conformance/cases/order.hpp"
#include "conformance/cases/pieces.hpp"
#include "conformance/cases/recurrence.hpp"
#include "conformance/cases/segments.hpp"
#include "conformance/cases/tables.hpp"
#include "conformance/cases/user_operators.hpp"

namespace upsweep::conformance {

template <class Where>
void run_one_line_cases(const subject<Where>& on, report& results) {
  pinned_cases(on, results);
  order_cases(on, results);
  built_in_cases(on, results);
  accumulator_cases(on, results);
  integer_fault_cases(on, results);
  float_fault_cases(on, results);
  float_mode_cases(on, results);
  limit_cases(on, results);
  bad_input_cases(on, results);
  if constexpr (!detail::on_device<Where>) fence_cases(on, results);
  if constexpr (!takes_only_numbers<Where>) {
    mapped_cases(on, results);
    user_operator_cases(on, results);
    operator_fault_cases(on, results);
    if constexpr (!detail::on_device<Where>) host_only_cases(on, results);
  }
  huge_cases(on, results);
}

template <class Where>
void run_many_line_cases(const subject<Where>& on, report& results) {
  axis_cases(on, results);
  segment_cases(on, results);
  table_cases(on, results);
  half_cases(on, results);
  bad_axis_cases(on, results);
  bad_segment_cases(on, results);
}

template <class Where>
void run_suite(const subject<Where>& on, report& results) {
  if constexpr (compiles_the_suite<Where>) {
    run_one_line_cases(on, results);
    run_many_line_cases(on, results);
    piece_cases(on, results);
    compaction_cases(on, results);
    recurrence_cases(on, results);
    if constexpr (!takes_only_numbers<Where> && !detail::takes_only_arrays<Where>)
      function_cases(on, results);
  }
}

}  // namespace upsweep::conformance
