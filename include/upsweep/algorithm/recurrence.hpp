// The linear recurrence, as a scan of steps (core/steps.hpp).
#pragma once

#include "upsweep/algorithm/scan.hpp"
#include "upsweep/core/steps.hpp"

namespace upsweep {
namespace detail {

inline void check_step_shape(const char* call, const char* name, const layout& array,
                             const layout& terms) {
  if (same_shape(array, terms)) return;
  refuse(call, "b has shape ", shape_text(terms), " and ", name, " has shape ", shape_text(array),
         "; they must be equal");
}

// The checks that the codes would escape. Returns the codes' layout.
template <class Gains, class Terms, class Out>
layout checked_codes(const char* call, const Gains& gains, const layout& gains_array,
                     const Terms& terms, const layout& terms_array, const Out& out,
                     const layout& out_array, joint_layout& joint) {
  check_step_shape(call, "a", gains_array, terms_array);
  check_step_shape(call, "out", out_array, terms_array);
  check_distinct_elements(call, "out", out_array);
  detail::check_separate(call, "out", out, out_array, "a", gains, gains_array);
  if (detail::overlap_between(terms, terms_array, out, out_array) != overlap::in_place)
    detail::check_separate(call, "out", out, out_array, "b", terms, terms_array);
  return join_layouts(gains_array, terms_array, out_array, joint);
}

template <class Argument>
concept single_number = number<promoted<std::remove_cvref_t<Argument>>>;

// Both inputs as one argument.
template <class T, class Where, class Gains, class Terms, class Output>
auto checked_steps(const char* call, const Where& where, Gains& a, Terms& b, Output& output) {
  auto terms = detail::input_sequence<on_device<Where>>(b);
  const layout terms_array = detail::layout_of(b, terms);
  auto [gains, gains_array] = [&] {
    if constexpr (single_number<Gains>) {
      return std::pair(computed<same_gain<T>>{{detail::convert<T>(a)}, 0, terms.size, 0},
                       with_no_strides(terms_array));
    } else {
      auto line = detail::input_sequence<on_device<Where>>(a);
      return std::pair(line, detail::layout_of(a, line));
    }
  }();
  const auto out = detail::output_sequence<on_device<Where>>(output);
  joint_layout joint;
  const layout codes = detail::checked_codes(call, gains, gains_array, terms, terms_array, out,
                                             detail::layout_of(output, out), joint);
  if (codes.count() > 0) {
    if constexpr (!single_number<Gains>) backend<Where>::check(call, where, "a", gains);
    backend<Where>::check(call, where, "b", terms);
  }
  const dimension last = codes.rank > 0 ? codes.axes[codes.rank - 1] : dimension{1, 1};
  using line = steps<T, decltype(gains), decltype(terms)>;
  return shaped_function<line, rank_in_type<std::remove_cv_t<Terms>>>{
      {{std::move(gains), std::move(terms), joint,
        on_device<Where> ? float_mode{} : suspended_mode},
       0,
       last.extent,
       last.stride},
      codes};
}

// A single gain counts for nothing in the accumulator rule.
template <class Gains>
struct gain_element : std::type_identity<element_of<Gains>> {};
template <single_number Gains>
struct gain_element<Gains> : std::type_identity<float> {};

template <class Named, class Where, class Gains, class Terms, class Out, class Lines, class Init>
void checked_recurrence(const Where& where, Gains& a, Terms& b, Out& out, Lines& lines,
                        const Init& init) {
  using gain = typename gain_element<Gains>::type;
  using accumulator = accumulator_for<Named, element_of<Terms>, element_of<Out>, gain>;
  static_assert(real<promoted<gain>> && real<promoted<element_of<Terms>>> &&
                    real<promoted<element_of<Out>>> && real<accumulator>,
                "upsweep: recurrence takes floating-point elements, and float or wider as the "
                "accumulator; use mapped(b, f)");
  static_assert(
      std::same_as<Init, no_init> || single_number<Init>,
      "upsweep: the init of recurrence is one number; the order is (a, b, out, lines, init)");
  const char* const call = "recurrence";
  const standard_mode mode(a, b, out, init);
  const step_arithmetic<accumulator> arithmetic;
  const auto start = [&] {
    if constexpr (std::same_as<Init, no_init>) {
      return init;
    } else {
      return affine<accumulator>{1, detail::convert<accumulator>(init)};
    }
  }();
  if constexpr (spans_ranks<Where>) {
    detail::scan_slice(
        call, where,
        [&] { return detail::checked_steps<accumulator>(call, where.local, a, b, out); }, out,
        lines, scan_kind::inclusive, arithmetic, start);
  } else {
    auto input = detail::checked_steps<accumulator>(call, where, a, b, out);
    detail::scan_arguments(call, where, input, out, lines, scan_kind::inclusive, arithmetic, start);
  }
}

}  // namespace detail

/// In each line, out[i] = a[i] * out[i - 1] + b[i]. `a` is one number, or has `b`'s shape. `out`
/// may be exactly `b`. `init` is the value before each line; without it, a line starts with b[0].
template <class Accumulator = detail::deduced, detail::execution_place Where, class Gains,
          class Terms, class Out, detail::lines_argument Lines = along,
          class Init = detail::no_init>
void recurrence(const Where& where, Gains&& a, Terms&& b, Out&& out, Lines lines = {},
                Init init = {}) {
  detail::checked_recurrence<Accumulator>(where, a, b, out, lines, init);
}

template <class Accumulator = detail::deduced, detail::execution_place Where, class Gains,
          class Terms, class Out, detail::single_number Init>
void recurrence(const Where& where, Gains&& a, Terms&& b, Out&& out, Init init) {
  upsweep::recurrence<Accumulator>(where, a, b, out, along{}, init);
}

}  // namespace upsweep
