// Lines so short that the way into the compiled kernels would cost more than it saves.
#pragma once

#include <algorithm>

#include "upsweep/core/backend.hpp"

namespace upsweep::detail {

template <class Arithmetic>
inline constexpr std::int64_t short_line_limit =
    Arithmetic::ordered ? tuning::longest_inline_ordered_line : tuning::longest_inline_line;

// For the start of a line, within the limit: only levels 0 and 1 of the carry are in play.
template <bool Exclusive, class In, class Out, class Arithmetic>
[[gnu::flatten]] UPSWEEP_INLINE void scan_short_line(const In in, const Out out,
                                                     const Arithmetic& op,
                                                     carry_for<Arithmetic>& before) {
  using state = typename Arithmetic::state;
  state last = before.level(0).value_or(identity<typename Arithmetic::operator_type, state>());
  std::int64_t i = 0;
  // In a large file GCC would leave these as calls, and keep `i` and `last` in memory.
  const auto scan_run = [&](std::int64_t end, state run, const auto& finish) UPSWEEP_INLINE_LAMBDA {
    const auto write = [&]() UPSWEEP_INLINE_LAMBDA {
      const state earlier = std::exchange(last, finish(run));
      out[i++] = detail::convert<typename Out::value_type>(Exclusive ? earlier : last);
    };
    const auto step = [&]() UPSWEEP_INLINE_LAMBDA {
      run = op(run, op.lift(in[i], i));
      write();
    };
    write();
    // NOLINTBEGIN(bugprone-infinite-loop): each step moves i on
    while (i + 4 <= end) step(), step(), step(), step();  // -O2 does not unroll
    while (i < end) step();
    // NOLINTEND(bugprone-infinite-loop)
    return run;
  };

  const std::int64_t first = std::min(in.size, radix);
  before.advance(0, scan_run(first, before.joined(0, op.lift(in[0], 0), op), std::identity{}),
                 first, op);
  while (Arithmetic::ordered && i < in.size) {
    const std::int64_t length = std::min(in.size - i, radix);
    const state base = last;
    const state run = scan_run(i + length, op.lift(in[i], i), [&](state x) { return op(base, x); });
    before.advance(0, run, length, op);
  }
}

// These two take a whole line of 1 to 32 elements, which is the plain loop and needs no carry.
template <class In, class Out, class Arithmetic>
UPSWEEP_INLINE void scan_one_run(const In& in, const Out& out, scan_kind kind, const Arithmetic& op,
                                 const carry_for<Arithmetic>& start) {
  using output = typename Out::value_type;
  const bool exclusive = kind == scan_kind::exclusive;
  auto run = start.joined(0, op.lift(in[0], 0), op);
  out[0] = detail::convert<output>(exclusive ? result_so_far(start, op) : op.lower(run));
  for (std::int64_t i = 1; i < in.size; ++i) {
    auto next = op(run, op.lift(in[i], i));
    out[i] = detail::convert<output>(op.lower(exclusive ? run : next));
    run = std::move(next);
  }
}

template <class In, class Arithmetic>
UPSWEEP_INLINE auto reduce_one_run(const In& in, const Arithmetic& op,
                                   const carry_for<Arithmetic>& start) {
  auto total = start.joined(0, op.lift(in[0], 0), op);
  for (std::int64_t i = 1; i < in.size; ++i) total = op(total, op.lift(in[i], i));
  return op.lower(std::move(total));
}

}  // namespace upsweep::detail
