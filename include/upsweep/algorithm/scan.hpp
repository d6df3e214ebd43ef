// Scans. `out` may be the very same elements as `in`, and must otherwise share no byte with it.
// Results have the same bits on every back end (docs/order.md).
#pragma once

#include "upsweep/algorithm/axes.hpp"
#include "upsweep/algorithm/segments.hpp"
#include "upsweep/algorithm/slices.hpp"
#include "upsweep/core/positions.hpp"

namespace upsweep {
namespace detail {

// For calls in which `in` and `out` are each one line.
template <class Where, class In, class Out, class Lines, class Arithmetic>
UPSWEEP_INLINE void scan_line(const char* call, const Where& where, In& input, Out& output,
                              [[maybe_unused]] Lines& lines, scan_kind kind,
                              const Arithmetic& arithmetic, carry_for<Arithmetic>& before) {
  auto [in, out] =
      detail::checked_line<std::same_as<Lines, with_total>>(call, where, input, output);
  if constexpr (std::same_as<Lines, with_total>) {
    detail::check_before_offsets(call, where, in, out, arithmetic, before);
    backend<Where>::scan(where, in, out, kind, arithmetic, before);
    detail::check_after_offsets(where, in, out, arithmetic, {});
  } else {
    checked_axis(call, lines, 1);
    if (lines.reverse) {
      detail::reverse_line(in);
      detail::reverse_line(out);
    }
    if (out.size > 0) backend<Where>::scan(where, in, out, kind, arithmetic, before);
  }
}

template <class Where, class In, class Out, class Lines, class Arithmetic, class Init>
UPSWEEP_INLINE void scan_arguments(const char* call, const Where& where, In& input, Out& output,
                                   Lines& lines, scan_kind kind, const Arithmetic& arithmetic,
                                   const Init& init) {
  if constexpr (is_segments<Lines>) {
    const auto start = detail::starting_carry<element_of<Out>>(call, arithmetic, init);
    detail::run_by_segments<false>(
        call, where, input, output, lines,
        [&](const auto&... line) {
          backend<Where>::scan_segments(where, line..., kind, arithmetic, start);
        },
        [&](const auto&... batch) {
          backend<Where>::scan_lines(where, batch..., kind, arithmetic, start);
        });
  } else if constexpr (std::same_as<Lines, with_total> ||
                       (one_dimensional<In> && one_dimensional<Out>)) {
    auto before = detail::starting_carry<element_of<Out>>(call, arithmetic, init);
    detail::scan_line(call, where, input, output, lines, kind, arithmetic, before);
  } else {
    auto before = detail::starting_carry<element_of<Out>>(call, arithmetic, init);
    const auto all = detail::checked_lines<line_result::line>(call, where, input, output, lines);
    if (all.in.size == 0) return;
    if (all.count == 1)
      return backend<Where>::scan(where, all.in, all.out, kind, arithmetic, before);
    backend<Where>::scan_lines(where, all.in, all.out, all.batch, kind, arithmetic, before);
  }
}

template <class Named, scan_kind Kind, class Where, class In, class Out, class Lines, class Op,
          class Init>
UPSWEEP_INLINE void checked_scan(const char* call, const Where& where, In& input, Out& output,
                                 Lines lines, Op op, const Init& init) {
  using accumulator = accumulator_for<Named, element_of<In>, element_of<Out>, Init>;
  check_types<accumulator, element_of<In>, Op, Init>();
  check_output_type<Named, accumulator, element_of<Out>>();
  static_assert(
      !std::same_as<Lines, with_total> || !((integer<accumulator> || integer<element_of<Out>>) &&
                                            (real<accumulator> || real<promoted<element_of<In>>> ||
                                             real<promoted<element_of<Out>>>)),
      "upsweep: integer offsets take integer counts, accumulator and output; use mapped(counts, "
      "f)");
  // What is no operator at all gets the better message of check_types.
  static_assert(Kind == scan_kind::inclusive || !std::same_as<Init, no_init> ||
                    has_identity<bare_operator<Op>, accumulator> || number<Op>,
                "upsweep: this operator has no known identity, so an exclusive scan needs an init");

  const auto arithmetic = detail::make_arithmetic<accumulator>(std::move(op));
  const mode_for<decltype(arithmetic), element_of<In>, element_of<Out>> mode(input, output, init);
  if constexpr (spans_ranks<Where>) {
    detail::scan_slice(
        call, where, [&]() -> In& { return input; }, output, lines, Kind, arithmetic, init);
  } else {
    detail::scan_arguments(call, where, input, output, lines, Kind, arithmetic, init);
  }
}

}  // namespace detail

/// In each line, out[i] combines init and in[0] to in[i]. A braced init has the output's type.
template <class Accumulator = detail::deduced, detail::execution_place Where, class In, class Out,
          detail::lines_argument Lines, class Op,
          class Init = detail::promoted<detail::element_of<Out>>>
void inclusive_scan(const Where& where, In&& in, Out&& out, Lines lines, Op op, Init init) {
  detail::checked_scan<Accumulator, detail::scan_kind::inclusive>(
      "inclusive_scan", where, in, out, std::move(lines), std::move(op), init);
}

template <class Accumulator = detail::deduced, detail::execution_place Where, class In, class Out,
          detail::lines_argument Lines, class Op = plus>
void inclusive_scan(const Where& where, In&& in, Out&& out, Lines lines, Op op = {}) {
  upsweep::inclusive_scan<Accumulator>(where, in, out, std::move(lines), std::move(op),
                                       detail::no_init{});
}

template <class Accumulator = detail::deduced, detail::execution_place Where, class In, class Out,
          detail::operator_argument Op, class Init = detail::promoted<detail::element_of<Out>>>
void inclusive_scan(const Where& where, In&& in, Out&& out, Op op, Init init) {
  detail::checked_scan<Accumulator, detail::scan_kind::inclusive>("inclusive_scan", where, in, out,
                                                                  along{}, std::move(op), init);
}

template <class Accumulator = detail::deduced, detail::execution_place Where, class In, class Out,
          detail::operator_argument Op = plus>
void inclusive_scan(const Where& where, In&& in, Out&& out, Op op = {}) {
  upsweep::inclusive_scan<Accumulator>(where, in, out, std::move(op), detail::no_init{});
}

/// The inclusive scan moved one place on. Each line starts with init, or else the identity.
template <class Accumulator = detail::deduced, detail::execution_place Where, class In, class Out,
          detail::lines_argument Lines, class Op,
          class Init = detail::promoted<detail::element_of<Out>>>
void exclusive_scan(const Where& where, In&& in, Out&& out, Lines lines, Op op, Init init) {
  detail::checked_scan<Accumulator, detail::scan_kind::exclusive>(
      "exclusive_scan", where, in, out, std::move(lines), std::move(op), init);
}

template <class Accumulator = detail::deduced, detail::execution_place Where, class In, class Out,
          detail::lines_argument Lines, class Op = plus>
void exclusive_scan(const Where& where, In&& in, Out&& out, Lines lines, Op op = {}) {
  upsweep::exclusive_scan<Accumulator>(where, in, out, std::move(lines), std::move(op),
                                       detail::no_init{});
}

template <class Accumulator = detail::deduced, detail::execution_place Where, class In, class Out,
          detail::operator_argument Op, class Init = detail::promoted<detail::element_of<Out>>>
void exclusive_scan(const Where& where, In&& in, Out&& out, Op op, Init init) {
  detail::checked_scan<Accumulator, detail::scan_kind::exclusive>("exclusive_scan", where, in, out,
                                                                  along{}, std::move(op), init);
}

template <class Accumulator = detail::deduced, detail::execution_place Where, class In, class Out,
          detail::operator_argument Op = plus>
void exclusive_scan(const Where& where, In&& in, Out&& out, Op op = {}) {
  upsweep::exclusive_scan<Accumulator>(where, in, out, std::move(op), detail::no_init{});
}

/// n counts give n + 1 offsets: 0 first, the total last. The counts may be the first n of `out`.
/// An integer offset that `out` cannot hold is refused.
template <class Accumulator = detail::deduced, detail::execution_place Where, class In, class Out>
void offsets(const Where& where, In&& counts, Out&& out) {
  detail::checked_scan<Accumulator, detail::scan_kind::exclusive>(
      "offsets", where, counts, out, detail::with_total{}, plus{}, detail::no_init{});
}

}  // namespace upsweep
