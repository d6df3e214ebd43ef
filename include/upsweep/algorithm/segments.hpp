// The front door's work on segments: checks the marks, and cuts each line of a table.
#pragma once

#include "upsweep/algorithm/axes.hpp"

namespace upsweep::detail {

// Where offsets start inside the array, the first to descend sets the top bit of its element.
// Unlike a comparison of 64-bit numbers, this vectorises on every instruction set.
template <class Offsets>
struct descents {
  using value_type = std::uint64_t;

  const Offsets& base;
  std::int64_t size = base.size - 1;
  std::int64_t stride = base.stride;

  [[nodiscard]] value_type at_offset(std::int64_t at) const {
    const auto next = static_cast<value_type>(base.at_offset(at + stride));
    return next | (next - static_cast<value_type>(base.at_offset(at)));
  }
  value_type operator[](std::int64_t i) const { return at_offset(i * stride); }
};

// `totals` says that the output takes an element for each segment, so they may leave some out.
template <class Where, class Offsets>
void check_offsets(const char* call, [[maybe_unused]] const Where& where, const Offsets& offsets,
                   std::int64_t length, bool totals) {
  using offset = typename Offsets::value_type;
  const offset first = offsets[0];
  const offset last = offsets[offsets.size - 1];
  const auto begin = static_cast<std::uint64_t>(first);
  const auto end = static_cast<std::uint64_t>(last);
  const auto whole = static_cast<std::uint64_t>(length);
  if (totals ? std::max(begin, end) > whole : begin != 0 || end != whole) {
    refuse(call, "by_offsets runs from ", +first, " to ", +last,
           totals ? "; it must stay between 0 and in's length, "
                  : "; it must run from 0 to in's length, ",
           length);
  }
  if (offsets.size == 1) return;
  if constexpr (!on_device<Where>) {
    const descents<Offsets> steps{offsets};
    std::uint64_t seen = 0;
    const auto any = detail::make_arithmetic<std::uint64_t>(bit_or{});
    carry_for<decltype(any)> before;
    if (steps.size > tuning::most_offsets_checked_inline) {
      seen = backend<Where>::reduce(where, steps, any, before);
    } else {
      for (std::int64_t k = 0; k < steps.size; ++k) seen |= steps[k];
    }
    if (seen >> 63 == 0) return;
  }
  std::int64_t i = 0;
  while (i + 1 < offsets.size && offsets[i] <= offsets[i + 1]) ++i;
  if (i + 1 == offsets.size) return;
  refuse(call, "by_offsets must not decrease, but offset ", i, " is ", +offsets[i], " and offset ",
         i + 1, " is ", +offsets[i + 1]);
}

// All but the values of offsets.
inline void check_mark_count(const char* call, marked_by kind, std::int64_t marks,
                             std::int64_t length, std::int64_t results, bool totals) {
  if (kind != marked_by::offsets) {
    if (marks != length) {
      refuse(call, "a line of in has ", length, " elements and ", name_of(kind), " has ", marks,
             "; they must be equal");
    }
  } else if (marks == 0) {
    refuse(call, "by_offsets is empty; k segments need k + 1 offsets");
  } else if (!totals && marks == 1 && length > 0) {
    refuse(call, "by_offsets has one offset, so no segment holds in's ", length, " elements");
  } else if (totals && results != marks - 1) {
    refuse(call, "by_offsets gives ", marks - 1, " segments and a line of out has ", results,
           " elements; they must be equal");
  }
}

// As `lines_along`, for the lines that `marks` cut.
template <class Marks, class In, class Out>
axis_lines<In, Out> lines_to_cut(const char* call, marked_by kind, const Marks& marks, const In& in,
                                 const layout& in_array, const Out& out, const layout& out_array,
                                 along lines, bool totals) {
  const int axis = checked_axis(call, lines, in_array.rank);
  if (out_array.rank == in_array.rank) {
    check_mark_count(call, kind, marks.size, in_array.axes[axis].extent,
                     out_array.axes[axis].extent, totals);
  }
  detail::check_separate(call, "out", out, out_array, name_of(kind), marks,
                         line_layout(marks.size, marks.stride));
  if (totals) detail::check_separate(call, "out", out, out_array, "in", in, in_array);
  return detail::lines_along(call, in, in_array, out, out_array, lines,
                             totals ? line_result::segments : line_result::line);
}

// Calls take(in, out) for each line.
template <class In, class Out, class Take>
void for_each_line(const axis_lines<In, Out>& all, const Take& take) {
  if (all.count == 1) return take(all.in, all.out);
  for (std::int64_t line = 0; line < all.count; ++line) {
    In in = all.in;
    Out out = all.out;
    detail::rebase(in, all.batch.offsets_of(line).in, {in.size, in.stride});
    detail::rebase(out, all.batch.offsets_of(line).out, {out.size, out.stride});
    take(in, out);
  }
}

// A table's segments are each a batch. Calls take(in, out) with each one's first lines, unless a
// line at a time would be quicker. Returns whether it did. The host reads the marks.
template <class In, class Out, class Segments, class Take>
bool cut_across(const axis_lines<In, Out>& all, const Segments& cut, bool totals,
                const Take& take) {
  if (all.count == 1) return false;
  if (all.count < tuning::least_lines_cut_across ||
      !lies_across(all.in.stride, all.batch.axes[all.batch.rank - 1].in_stride)) {
    std::int64_t count = 0;
    detail::for_each_segment(cut, [&](auto... /*segment*/) { ++count; });
    if (count > all.count) return false;
  }
  detail::for_each_segment(cut, [&](std::int64_t k, std::int64_t begin, std::int64_t end) {
    if (begin == end && !totals) return;
    In in = all.in;
    Out out = all.out;
    detail::rebase(in, begin < end ? begin * in.stride : 0, {end - begin, in.stride});
    detail::rebase(out, (totals ? k : begin) * out.stride,
                   totals ? dimension{1, 1} : dimension{end - begin, out.stride});
    take(in, out);
  });
  return true;
}

template <marked_by Kind, class Mark>
constexpr void check_mark_type() {
  static_assert(Kind != marked_by::offsets ||
                    (integer<Mark> && listed_number<Mark> && !std::same_as<Mark, bool>),
                "upsweep: by_offsets takes integers; for a flag on each element, use by_flags");
  static_assert(Kind != marked_by::flags || converts<bool, Mark>,
                "upsweep: by_flags takes values that convert to bool, and so does keep; use "
                "mapped(flags, f)");
  static_assert(
      Kind != marked_by::keys || half_real<Mark> || requires(const Mark& key) { key == key; },
      "upsweep: by_keys takes values that have operator==, and so do runs; use mapped(keys, f)");
}

// Checks a call by segments. Then it calls take_line(in, out, segments) for each line, or else
// take_batch(in, out, batch) for each segment.
template <bool Totals, class Where, class Input, class Output, marked_by Kind, class Marks>
void run_by_segments(const char* call, const Where& where, Input& input, Output& output,
                     segments<Kind, Marks>& given, const auto& take_line,
                     [[maybe_unused]] const auto& take_batch) {
  check_mark_type<Kind, element_of<Marks>>();
  const auto in = detail::input_sequence<on_device<Where>>(input);
  const auto out = detail::output_sequence<on_device<Where>>(output);
  auto marks = detail::input_sequence<on_device<Where>>(given.marks);
  constexpr bool reads_marks = host_can_read<Where, decltype(marks)>;
  detail::check_one_dimension(call, name_of(Kind), given.marks, marks);
  const layout in_array = detail::layout_of(input, in);
  const auto all = detail::lines_to_cut(call, Kind, marks, in, in_array, out,
                                        detail::layout_of(output, out), given.lines, Totals);
  detail::check_reach(call, where, all.in, all.out);
  backend<Where>::check(call, where, name_of(Kind), marks);
  const std::int64_t length = in_array.axes[checked_axis(call, given.lines, in_array.rank)].extent;
  if constexpr (Kind == marked_by::offsets && reads_marks)
    detail::check_offsets(call, where, marks, length, Totals);
  if (all.out.size == 0) return;

  if (given.lines.reverse) detail::reverse_line(marks);
  const segments<Kind, decltype(marks)> cut{std::move(marks), given.lines, length};
  if constexpr (!one_dimensional<Input> && reads_marks) {
    const auto take = [&](const auto&... first) { take_batch(first..., all.batch); };
    if (detail::cut_across(all, cut, Totals, take)) return;
  }
  detail::for_each_line(all, [&](const auto&... line) { take_line(line..., cut); });
}

}  // namespace upsweep::detail
