// The front door's checks of segments.
#pragma once

#include "upsweep/algorithm/checks.hpp"

namespace upsweep::detail {

// Where offsets start at 0, the first to descend sets the top bit of its element. Unlike a
// comparison of 64-bit numbers, this vectorises on every instruction set.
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

template <class Where, class Offsets>
void check_offsets(const char* call, [[maybe_unused]] const Where& where, const Offsets& offsets,
                   std::int64_t length) {
  using offset = typename Offsets::value_type;
  const offset first = offsets[0];
  const offset last = offsets[offsets.size - 1];
  if (first != 0 || !holds<offset>(length) || last != static_cast<offset>(length)) {
    refuse(call, "by_offsets runs from ", +first, " to ", +last,
           "; it must run from 0 to in's length, ", length);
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

// All but the values of offsets. `in` and `out` are lines, and `totals` says that `out` takes an
// element for each segment.
template <class Marks, class In, class Out>
void check_marks(const char* call, marked_by kind, const Marks& marks, const In& in, const Out& out,
                 bool totals) {
  const char* const name = name_of(kind);
  if (kind != marked_by::offsets) {
    if (marks.size != in.size) {
      refuse(call, "in has ", in.size, " elements and ", name, " has ", marks.size,
             "; they must be equal");
    }
  } else if (marks.size == 0) {
    refuse(call, "by_offsets is empty; k segments need k + 1 offsets");
  } else if (marks.size == 1 && in.size > 0) {
    refuse(call, "by_offsets has one offset, so no segment holds in's ", in.size, " elements");
  }
  if (const overlap shared = detail::overlap_between(marks, out); shared != overlap::none) {
    refuse(call, "out (", out.size, " elements) ", overlap_words(shared), " ", name, " (",
           marks.size, " elements); pass separate memory");
  }
  if (!totals) return;
  detail::check_memory(call, in, out);
  if (detail::overlap_between(in, out) == overlap::in_place)
    refuse_overlap(call, overlap::partial, line_layout(in.size, 1), line_layout(out.size, 1));
  if (out.size != marks.size - 1) {
    refuse(call, "by_offsets gives ", marks.size - 1, " segments and out has ", out.size,
           " elements; they must be equal");
  }
}

// Returns the segments with a sequence for marks.
template <class Where, marked_by Kind, class Marks, class In, class Out>
auto checked_segments(const char* call, const Where& where, segments<Kind, Marks>& given,
                      const In& in, const Out& out, bool totals) {
  using mark = element_of<Marks>;
  static_assert(Kind != marked_by::offsets ||
                    (integer<mark> && listed_number<mark> && !std::same_as<mark, bool>),
                "upsweep: by_offsets takes integers; for a flag on each element, use by_flags");
  static_assert(Kind != marked_by::flags || converts<bool, mark>,
                "upsweep: by_flags takes values that convert to bool; use mapped(flags, f)");
  static_assert(
      Kind != marked_by::keys || half_real<mark> || requires(const mark& key) { key == key; },
      "upsweep: by_keys takes values that have operator==; use mapped(keys, f)");
  const char* const name = name_of(Kind);
  auto marks = detail::input_sequence<on_device<Where>>(given.marks);
  detail::check_one_dimension(call, name, given.marks, marks);
  detail::check_marks(call, Kind, marks, in, out, totals);
  backend<Where>::check(call, where, name, marks);
  if constexpr (Kind == marked_by::offsets && host_can_read<Where, decltype(marks)>)
    detail::check_offsets(call, where, marks, in.size);
  return segments<Kind, decltype(marks)>{std::move(marks)};
}

}  // namespace upsweep::detail
