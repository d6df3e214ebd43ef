// The front door's work on axes: checks shapes, picks out the lines and merges dimensions.
#pragma once

#include "upsweep/algorithm/checks.hpp"

namespace upsweep::detail {

UPSWEEP_INLINE int checked_axis(const char* call, along lines, int rank) {
  if (lines.axis < -rank || lines.axis >= rank) {
    refuse(call, "axis is ", lines.axis, ", but in has ", rank,
           rank == 1 ? " dimension" : " dimensions");
  }
  return lines.axis < 0 ? lines.axis + rank : lines.axis;
}

template <class Sequence>
UPSWEEP_INLINE void reverse_line(Sequence& line) {
  if (line.size > 1) detail::rebase(line, (line.size - 1) * line.stride, {line.size, -line.stride});
}

// The lines along an axis, as a back end takes them.
template <class In, class Out>
struct axis_lines {
  In in;
  Out out;
  line_batch batch;
  std::int64_t count;
};

// What a line gives: as many elements, one, or any number.
enum class line_result : std::uint8_t { line, element, segments };

// `in` and `out` are any lines of their arrays that start at the first element.
template <class In, class Out>
axis_lines<In, Out> lines_along(const char* call, In in, const layout& in_array, Out out,
                                const layout& out_array, along lines, line_result result) {
  const int axis = checked_axis(call, lines, in_array.rank);
  layout in_rest = without_axis(in_array, axis);

  const bool whole_lines = result != line_result::element;
  layout by_segments;
  if (result == line_result::segments) {
    by_segments = in_array;
    if (axis < out_array.rank) by_segments.axes[axis] = out_array.axes[axis];
  }
  const layout& wanted = result == line_result::line ? in_array
                         : whole_lines               ? by_segments
                                                     : in_rest;
  const bool is_single = wanted.rank == 0 && same_shape(out_array, line_layout(1, 1));
  if (!same_shape(out_array, wanted) && !is_single) {
    refuse(call, "in has shape ", shape_text(in_array), " and out has shape ",
           shape_text(out_array), "; along axis ", axis, ", out must have shape ",
           wanted.rank == 0 ? "{1}" : shape_text(wanted));
  }
  detail::check_memory(call, in, in_array, out, out_array);

  // Empty lines have no memory to step through.
  const dimension line = in_array.axes[axis];
  for (int k = 0; line.extent == 0 && k < in_rest.rank; ++k) in_rest.axes[k].stride = 0;
  const std::int64_t count = in_rest.count();
  line_offsets first;
  // Made where it stays, since a copy would show in a short call.
  axis_lines<In, Out> all{std::move(in), std::move(out),
                          count == 0    ? line_batch{}
                          : whole_lines ? batch_of(in_rest, without_axis(out_array, axis), first)
                                        : batch_of(in_rest, out_array, first),
                          count};
  const dimension nothing{0, 1};
  detail::rebase(all.in, first.in, count > 0 ? line : nothing);
  detail::rebase(all.out, first.out,
                 count == 0    ? nothing
                 : whole_lines ? out_array.axes[axis]
                               : dimension{1, 1});
  if (lines.reverse) {
    detail::reverse_line(all.in);
    detail::reverse_line(all.out);
  }
  return all;
}

template <line_result Result, class Where, class Input, class Output>
auto checked_lines(const char* call, const Where& where, Input& input, Output& output,
                   along lines) {
  const auto in = detail::input_sequence<on_device<Where>>(input);
  const auto out = detail::output_sequence<on_device<Where>>(output);
  auto all = detail::lines_along(call, in, detail::layout_of(input, in), out,
                                 detail::layout_of(output, out), lines, Result);
  detail::check_reach(call, where, all.in, all.out);
  return all;
}

// The length of the lines along an axis, whether or not there are any.
template <class Where, class Input>
std::int64_t line_length(const char* call, Input& input, along lines) {
  const layout array = detail::layout_of(input, detail::input_sequence<on_device<Where>>(input));
  return array.axes[checked_axis(call, lines, array.rank)].extent;
}

// Calls `use` with all of an array as one sequence, in row-major order unless `AnyOrder`.
template <bool AnyOrder, class Where, class Input, class Use>
auto with_whole_array(const char* call, const Where& where, Input& input, const Use& use) {
  auto in = detail::input_sequence<on_device<Where>>(input);
  if constexpr (!one_dimensional<Input>) {
    const layout given = detail::layout_of(input, in);
    const layout array = merged(AnyOrder ? in_memory_order(given) : given);
    detail::rebase(in, 0, array.axes[array.rank - 1]);
    if (array.rank > 1) {
      const auto whole = detail::flatten(in, array);
      backend<Where>::check(call, where, "in", whole);
      return use(whole);
    }
  }
  backend<Where>::check(call, where, "in", in);
  return use(std::as_const(in));
}

}  // namespace upsweep::detail
