// The front door for a back end that spans ranks, each of which passes a slice of one line.
//
// Such a back end has `where.local`, and in place of the usual functions:
//
//   scan(call, where, kind, reverse, arithmetic, prepare)
//   reduce(call, where, arithmetic, prepare) -> optional result, empty if every slice is
//
// `prepare()` makes this rank's checks and returns its `slice`. The back end calls it, so that a
// refusal on one rank reaches all.
#pragma once

#include "upsweep/algorithm/axes.hpp"
#include "upsweep/core/piece.hpp"

namespace upsweep::detail {

// For a reduction, `out` is `in` again.
template <class In, class Out, class Carry>
struct slice {
  In in;
  Out out;
  Carry start;
};

// `get_input()` may refuse, as the checks do.
template <class Where, class Out, class Lines, class Arithmetic, class Init>
void scan_slice(const char* call, const Where& where, const auto& get_input, Out& output,
                [[maybe_unused]] const Lines& lines, scan_kind kind, const Arithmetic& arithmetic,
                const Init& init) {
  static_assert(!is_segments<Lines>,
                "upsweep: distributed scans one long line; it takes no segments");
  along way;
  if constexpr (std::same_as<Lines, along>) way = lines;
  backend<Where>::scan(call, where, kind, way.reverse, arithmetic, [&] {
    auto&& input = get_input();
    auto line =
        detail::checked_line<std::same_as<Lines, with_total>>(call, where.local, input, output);
    checked_axis(call, way, 1);
    if (way.reverse) {
      detail::reverse_line(line.in);
      detail::reverse_line(line.out);
    }
    return slice<decltype(line.in), decltype(line.out), carry_for<Arithmetic>>{
        line.in, line.out, detail::starting_carry<element_of<Out>>(call, arithmetic, init)};
  });
}

template <class Where, class In, class Arithmetic, class Init>
auto reduce_slice(const char* call, const Where& where, In& input, const Arithmetic& arithmetic,
                  const Init& init) {
  using local = decltype(where.local);
  return backend<Where>::reduce(call, where, arithmetic, [&] {
    auto in = detail::input_sequence<on_device<local>>(input);
    detail::check_one_dimension(call, "in", input, in);
    backend<local>::check(call, where.local, "in", in);
    return slice<decltype(in), decltype(in), carry_for<Arithmetic>>{
        in, in, detail::starting_carry(call, arithmetic, init)};
  });
}

}  // namespace upsweep::detail
