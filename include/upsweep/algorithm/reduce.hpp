#pragma once

#include "upsweep/algorithm/axes.hpp"
#include "upsweep/algorithm/segments.hpp"
#include "upsweep/algorithm/slices.hpp"

namespace upsweep {
namespace detail {

template <class Op, class Accumulator, class Init>
concept reduces_nothing =
    !std::same_as<Init, no_init> || has_identity<bare_operator<Op>, Accumulator>;

[[noreturn]] inline void refuse_empty(const char* call) {
  refuse(call, "in is empty and op has no known identity; pass an init");
}

// Whether a result cannot show in what order the elements came.
template <class Arithmetic>
concept commutes =
    built_in_operator<typename Arithmetic::operator_type> &&
    (integer<typename Arithmetic::result> ||
     (real<typename Arithmetic::result> && extremum_operator<typename Arithmetic::operator_type>));

template <class Where, class In, class Out, class Arithmetic>
void store_reduction(const Where& where, const In& in, const Out& out, const Arithmetic& arithmetic,
                     carry_for<Arithmetic>& before) {
  if (in.size == 0) {
    // The one offset of no counts is the same value, and goes through the device's stream.
    if constexpr (!is_search<Arithmetic>) {
      backend<Where>::scan(where, in, out, scan_kind::exclusive, arithmetic, before);
    }
  } else if constexpr (on_device<Where>) {
    backend<Where>::reduce_into(where, in, out, arithmetic, before);
  } else {
    out[0] = detail::reduction_output_as<typename Out::value_type>(
        backend<Where>::reduce(where, in, arithmetic, before));
  }
}

template <class Where, class In, class Arithmetic, class Init>
UPSWEEP_INLINE auto reduce_whole(const Where& where, In& in, const Arithmetic& arithmetic,
                                 Init& init) {
  using accumulator = typename Arithmetic::result;
  using op = typename Arithmetic::operator_type;
  const auto of_nothing = [&]() -> accumulator {
    if constexpr (!std::same_as<Init, no_init>) {
      return detail::convert<accumulator>(std::move(init));
    } else if constexpr (has_identity<op, accumulator>) {
      return detail::identity<op, accumulator>();
    } else {
      refuse_empty("reduce");
    }
  };
  if constexpr (spans_ranks<Where>) {
    const auto total = detail::reduce_slice("reduce", where, in, arithmetic, init);
    return total ? *total : of_nothing();
  } else {
    auto before = detail::starting_carry("reduce", arithmetic, init);
    return detail::with_whole_array<commutes<Arithmetic>>(
        "reduce", where, in, [&](const auto& input) -> accumulator {
          if (input.size == 0) return of_nothing();
          return backend<Where>::reduce(where, input, arithmetic, before);
        });
  }
}

// What every `_into` call does, once it knows that each of its lines has a result.
template <class Where, class In, class Out, class Arithmetic>
void store_reductions(const char* call, const Where& where, In& input, Out& output, along lines,
                      const Arithmetic& arithmetic, carry_for<Arithmetic>& start) {
  const auto all = detail::checked_lines<line_result::element>(call, where, input, output, lines);
  if (all.count == 1) return detail::store_reduction(where, all.in, all.out, arithmetic, start);
  if constexpr (!one_dimensional<In>) {
    if (all.count > 1)
      backend<Where>::reduce_lines(where, all.in, all.out, all.batch, arithmetic, start);
  }
}

template <class Where, class In, class Out, marked_by Kind, class Marks, class Arithmetic>
void store_reductions(const char* call, const Where& where, In& input, Out& output,
                      segments<Kind, Marks>& lines, const Arithmetic& arithmetic,
                      carry_for<Arithmetic>& start) {
  static_assert(Kind == marked_by::offsets,
                "upsweep: an _into call must know how many segments there are; pass by_offsets, or "
                "use reduce_by_key");
  detail::run_by_segments<true>(
      call, where, input, output, lines,
      [&](const auto&... line) {
        backend<Where>::reduce_segments(where, line..., arithmetic, start);
      },
      [&](const auto& in, const auto&... batch) {
        if constexpr (is_search<Arithmetic>) {
          if (arithmetic.stores_values && in.size == 0) return;
        }
        backend<Where>::reduce_lines(where, in, batch..., arithmetic, start);
      });
}

}  // namespace detail

/// The last output of the inclusive scan in the same accumulator, to the bit. An array of several
/// dimensions is read in row-major order. Empty input gives init, or else the operator's identity;
/// with neither it is refused. A braced init has the input's type.
template <class Accumulator = detail::deduced, detail::execution_place Where, class In, class Op,
          class Init = detail::promoted<detail::element_of<In>>>
[[nodiscard]] auto reduce(const Where& where, In&& in, Op op, Init init) {
  static_assert(detail::operator_argument<Op>,
                "upsweep: reduce gives one result; for one from each line, use reduce_into");
  using element = detail::element_of<In>;
  using accumulator = detail::accumulator_for<Accumulator, element,
                                              detail::reduction_output<element, Op, Init>, Init>;
  detail::check_types<accumulator, element, Op, Init>();

  const auto arithmetic = detail::make_arithmetic<accumulator>(std::move(op));
  const detail::mode_for<decltype(arithmetic), element> mode(in, init);
  accumulator total = detail::reduce_whole(where, in, arithmetic, init);
  mode.cover(total);
  return total;
}

template <class Accumulator = detail::deduced, detail::execution_place Where, class In,
          class Op = plus>
[[nodiscard]] auto reduce(const Where& where, In&& in, Op op = {}) {
  return upsweep::reduce<Accumulator>(where, in, std::move(op), detail::no_init{});
}

/// `reduce` of each line. `out` has the input's shape without the axis, or an element for each
/// segment, and its type counts in the accumulator rule. On a device it does not wait.
template <class Accumulator = detail::deduced, detail::execution_place Where, class In, class Out,
          detail::lines_argument Lines, class Op,
          class Init = detail::promoted<detail::element_of<Out>>>
void reduce_into(const Where& where, In&& in, Out&& out, Lines lines, Op op, Init init) {
  using accumulator =
      detail::accumulator_for<Accumulator, detail::element_of<In>, detail::element_of<Out>, Init>;
  static_assert(!detail::spans_ranks<Where>,
                "upsweep: distributed gives every rank the result; use reduce");
  detail::check_types<accumulator, detail::element_of<In>, Op, Init>();
  detail::check_output_type<Accumulator, accumulator, detail::element_of<Out>>();
  if constexpr (!detail::reduces_nothing<Op, accumulator, Init>) {
    static_assert(std::same_as<Lines, along>,
                  "upsweep: this operator has no known identity, so empty segments need an init");
    if (detail::line_length<Where>("reduce_into", in, lines) == 0)
      detail::refuse_empty("reduce_into");
  }
  const auto arithmetic = detail::make_arithmetic<accumulator>(std::move(op));
  const detail::mode_for<decltype(arithmetic), detail::element_of<In>, detail::element_of<Out>>
      mode(in, out, init);
  auto start = detail::starting_carry<detail::element_of<Out>>("reduce_into", arithmetic, init);
  detail::store_reductions("reduce_into", where, in, out, lines, arithmetic, start);
}

template <class Accumulator = detail::deduced, detail::execution_place Where, class In, class Out,
          detail::lines_argument Lines, class Op = plus>
void reduce_into(const Where& where, In&& in, Out&& out, Lines lines, Op op = {}) {
  upsweep::reduce_into<Accumulator>(where, in, out, std::move(lines), std::move(op),
                                    detail::no_init{});
}

template <class Accumulator = detail::deduced, detail::execution_place Where, class In, class Out,
          detail::operator_argument Op, class Init = detail::promoted<detail::element_of<Out>>>
void reduce_into(const Where& where, In&& in, Out&& out, Op op, Init init) {
  upsweep::reduce_into<Accumulator>(where, in, out, along{}, std::move(op), std::move(init));
}

template <class Accumulator = detail::deduced, detail::execution_place Where, class In, class Out,
          detail::operator_argument Op = plus>
void reduce_into(const Where& where, In&& in, Out&& out, Op op = {}) {
  upsweep::reduce_into<Accumulator>(where, in, out, along{}, std::move(op));
}

}  // namespace upsweep
