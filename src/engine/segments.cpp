// Calls by segments.

#include "upsweep/algorithm/segments.hpp"

#include "engine/arguments.hpp"

namespace upsweep::detail {

void run_segments(job& call, const job_options& options, const layout& in_array,
                  const layout& out_array) {
  const char* const name = options.name;
  const marked_by kind = *options.segments;
  const along lines = *options.lines;
  const bool totals = !call.is_scan();
  operand marks = *options.marks;
  check_one_dimension(name, name_of(kind), take_array(name, *call.where.on, "marks", marks));
  if (kind == marked_by::offsets && !marks.type.wraps()) {
    refuse(name, "by_offsets takes integers, not ", name_of(marks.type),
           "; for a flag on each element, use by_flags");
  }
  const auto all =
      lines_to_cut(name, kind, marks, call.in, in_array, call.out, out_array, lines, totals);
  check_argument(name, call.where, "in", all.in);
  check_argument(name, call.where, "out", all.out);
  check_argument(name, call.where, name_of(kind), marks);
  const std::int64_t length = in_array.axes[checked_axis(name, lines, in_array.rank)].extent;
  const bool reads_marks = host_can_reach(call.where, marks);
  if (kind == marked_by::offsets && reads_marks)
    check_host_offsets(name, call.where.threads, marks, length, totals);
  if (all.out.size == 0) return;

  const auto take = [&](const operand& in, const operand& out) {
    if (call.stores_values && call.batch != nullptr && in.size == 0) return;
    job part = call;
    part.in = in, part.out = out;
    if (options.swaps_input) read_swapped(part.in);
    run_with_carry(part);
  };
  if (lines.reverse) reverse_line(marks);
  with_marks(kind, marks, lines.reverse, length, [&](const segmentation& cut) {
    call.batch = &all.batch;
    const auto across = [&](const auto& typed) { return cut_across(all, typed, totals, take); };
    if (reads_marks && with_typed_segments(cut, length, across)) return;
    call.batch = nullptr, call.segments = &cut;
    for_each_line(all, take);
  });
}

}  // namespace upsweep::detail
