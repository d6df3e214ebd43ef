// The checks of compaction, for sequences and operands alike. All arguments are lines.
#pragma once

#include "upsweep/algorithm/checks.hpp"

namespace upsweep::detail {

template <class Line>
struct named_line {
  const char* name;
  const Line& line;
};

template <class Line>
named_line<Line> named(const char* name, const Line& line) {
  return {name, line};
}

// An output, against the arguments with which it may share no byte.
template <class Out, class... Others>
void check_output(const char* call, named_line<Out> out, named_line<Others>... others) {
  if (out.line.stride == 0)
    refuse(call, out.name, " overlaps itself: ", out.line.size, " elements, stride 0");
  (detail::check_separate(call, out.name, out.line, others.name, others.line), ...);
}

// For an output of counts or positions, whose type stops at `greatest`.
inline void check_counts(const char* call, const char* name, std::int64_t length,
                         std::uint64_t greatest) {
  if (static_cast<std::uint64_t>(length) > greatest)
    refuse(call, "there are ", length, " elements, but the type of ", name, " stops at ", greatest);
}

template <class Count, class... Others>
void check_count(const char* call, const Count& count, std::uint64_t greatest, std::int64_t length,
                 named_line<Others>... others) {
  if (count.size != 1) refuse(call, "count has ", count.size, " elements; it must have one");
  check_counts(call, "count", length, greatest);
  detail::check_output(call, detail::named("count", count), others...);
}

template <class In, class Marks>
void check_same_length(const char* call, named_line<In> in, named_line<Marks> marks) {
  if (marks.line.size == in.line.size) return;
  refuse(call, in.name, " has ", in.line.size, " elements and ", marks.name, " has ",
         marks.line.size, "; they must be equal");
}

template <class In, class Out>
selection checked_selection(const char* call, named_line<In> in, named_line<Out> out,
                            bool with_rest, bool allows_in_place) {
  if (with_rest && out.line.size < in.line.size) {
    refuse(call, "in has ", in.line.size, " elements and out has ", out.line.size,
           "; out must hold them all");
  }
  const bool is_in_place = allows_in_place && !with_rest &&
                           detail::overlap_between(in.line, out.line) == overlap::in_place;
  is_in_place ? detail::check_output(call, out) : detail::check_output(call, out, in);
  return {with_rest, is_in_place};
}

}  // namespace upsweep::detail
