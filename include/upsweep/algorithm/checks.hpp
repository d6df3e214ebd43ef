// The checks that the public calls share. All run before anything is written.
#pragma once

#include "upsweep/core/accumulator.hpp"
#include "upsweep/core/arguments.hpp"
#include "upsweep/core/backend.hpp"
#include "upsweep/core/catalogue.hpp"
#include "upsweep/core/errors.hpp"
#include "upsweep/core/operator_width.hpp"
#include "upsweep/core/overlap.hpp"

namespace upsweep::detail {

template <class To, class From>
concept converts = requires(const From& from) {
  static_cast<To>(from);
} || (number<promoted<To>> && number<promoted<From>>) || (complex_number<To> && half_real<From>);

template <class Accumulator, class In, class Op, class Init>
constexpr void check_types() {
  using op = bare_operator<Op>;
  static_assert(!half_real<Accumulator>,
                "upsweep: 16-bit floats are for inputs and outputs; name float as the accumulator");
  static_assert(std::copyable<Accumulator>, "upsweep: the accumulator must be a copyable type");
  static_assert(converts<Accumulator, In>,
                "upsweep: the input does not convert to the accumulator; use mapped(in, f)");
  static_assert(std::same_as<Init, no_init> || converts<Accumulator, Init>,
                "upsweep: init does not convert to the accumulator");
  static_assert(std::invocable<op&, const Accumulator&, const Accumulator&>,
                "upsweep: op must take two accumulator values; the order is (in, out, op, init)");
  static_assert(
      !is_narrower_than<std::remove_reference_t<std::unwrap_reference_t<op>>, Accumulator>(),
      "upsweep: op is narrower than the accumulator, so totals would be cut; give both of "
      "its parameters and its result the accumulator's type, or write [](auto a, auto b)");
  static_assert(operator_applies<op, Accumulator>,
                "upsweep: bit_and and the other operators on integers need an integer accumulator");
  if constexpr (extremum_operator<op> && integer<Accumulator> && number<promoted<In>>) {
    static_assert(holds_every<Accumulator, In>,
                  "upsweep: minimum and maximum need an accumulator that holds every input; name "
                  "one, as in inclusive_scan<std::int64_t>(...)");
  }
}

template <class Named, class Accumulator, class Out>
constexpr void check_output_type() {
  static_assert(!(std::same_as<Named, deduced> && real<Accumulator> && integer<Out>),
                "upsweep: a floating-point accumulator would be truncated into an integer output; "
                "to allow it, name the accumulator, as in inclusive_scan<double>(...)");
  static_assert(converts<Out, Accumulator>,
                "upsweep: the accumulator does not convert to the output's type");
}

inline const char* overlap_words(overlap shared) {
  return shared == overlap::undecided ? "cannot be shown not to overlap" : "overlaps";
}

[[noreturn, gnu::cold]] inline void refuse_overlap(const char* call, overlap shared,
                                                   const layout& in, const layout& out) {
  refuse(call, "out (shape ", shape_text(out), ") ", overlap_words(shared), " in (shape ",
         shape_text(in), "); pass separate memory, or for a scan the very same elements");
}

// For two lines.
template <class In, class Out>
UPSWEEP_INLINE void check_memory(const char* call, const In& in, const Out& out) {
  if (out.stride == 0) refuse(call, "out overlaps itself: ", out.size, " elements, stride 0");
  const overlap shared = detail::overlap_between(in, out);
  if (shared == overlap::partial || shared == overlap::undecided) {
    refuse_overlap(call, shared, line_layout(in.size, in.stride),
                   line_layout(out.size, out.stride));
  }
}

template <class In, class Out>
void check_apart(const char* call, const In& in, const layout& in_array, const Out& out,
                 const layout& out_array) {
  const overlap shared = detail::overlap_between(in, in_array, out, out_array);
  if (shared == overlap::partial || shared == overlap::undecided)
    refuse_overlap(call, shared, in_array, out_array);
}

UPSWEEP_INLINE void check_distinct_elements(const char* call, const char* name,
                                            const layout& array) {
  if (const overlap shared = overlap_within(array); shared != overlap::none) {
    layout strides;
    for (const dimension& axis : array) strides.append({axis.stride, 0});
    refuse(call, name, " ", overlap_words(shared), " itself: shape ", shape_text(array),
           ", strides ", shape_text(strides));
  }
}

template <class In, class Out>
void check_memory(const char* call, const In& in, const layout& in_array, const Out& out,
                  const layout& out_array) {
  check_distinct_elements(call, "out", out_array);
  detail::check_apart(call, in, in_array, out, out_array);
}

template <class Where, class In, class Out>
UPSWEEP_INLINE void check_reach(const char* call, const Where& where, const In& in,
                                const Out& out) {
  backend<Where>::check(call, where, "in", in);
  backend<Where>::check(call, where, "out", out);
}

// For an output that may share no byte with another argument.
template <class Out, class Other>
void check_separate(const char* call, const char* name, const Out& out, const layout& out_array,
                    const char* other_name, const Other& other, const layout& other_array) {
  const overlap shared = detail::overlap_between(other, other_array, out, out_array);
  if (shared == overlap::none) return;
  refuse(call, name, " (shape ", shape_text(out_array), ") ", overlap_words(shared), " ",
         other_name, " (shape ", shape_text(other_array), "); pass separate memory");
}

template <class Out, class Other>
UPSWEEP_INLINE void check_separate(const char* call, const char* name, const Out& out,
                                   const char* other_name, const Other& other) {
  if (detail::overlap_between(other, out) == overlap::none) return;
  detail::check_separate(call, name, out, line_layout(out.size, out.stride), other_name, other,
                         line_layout(other.size, other.stride));
}

// In place of `lines`: one line, whose output has one more element for the total.
struct with_total {};

template <class In, class Out>
struct line_pair {
  In in;
  Out out;
};

template <class In, class Out>
UPSWEEP_INLINE void check_line_pair(const char* call, const In& in, const Out& out,
                                    bool with_total) {
  if (out.size - (with_total ? 1 : 0) != in.size) {
    refuse(call, "in has ", in.size, " elements and out has ", out.size,
           with_total ? "; out must have one more, for the total" : "; they must be equal");
  }
  detail::check_memory(call, in, out);
}

// For scans whose input and output are each one line.
template <bool WithTotal, class Where, class Input, class Output>
UPSWEEP_INLINE auto checked_line(const char* call, const Where& where, Input& input,
                                 Output& output) {
  auto in = detail::input_sequence<on_device<Where>>(input);
  auto out = detail::output_sequence<on_device<Where>>(output);
  detail::check_one_dimension(call, "in", input, in);
  detail::check_one_dimension(call, "out", output, out);
  detail::check_line_pair(call, in, out, WithTotal);
  detail::check_reach(call, where, in, out);
  return line_pair<decltype(in), decltype(out)>{std::move(in), std::move(out)};
}

inline void check_indices(const char* call, std::int64_t length, std::uint64_t greatest) {
  if (length > 0 && static_cast<std::uint64_t>(length - 1) > greatest) {
    refuse(call, "a line of in can have ", length, " elements, but the indices' type stops at ",
           greatest);
  }
}

template <class Arithmetic, class... Types>
using mode_for = standard_mode<needs_standard_mode<std::remove_cv_t<Arithmetic>, Types...>>;

// The carry that a line starts from.
template <class Out = no_init, class Arithmetic, class Init>
carry_for<Arithmetic> starting_carry([[maybe_unused]] const char* call,
                                     [[maybe_unused]] const Arithmetic& arithmetic,
                                     [[maybe_unused]] const Init& init) {
  using accumulator = typename Arithmetic::result;
  if constexpr (std::same_as<Init, no_init>) {
    return {};
  } else {
    if constexpr (integer<accumulator> && number<promoted<Init>>) {
      using op = typename Arithmetic::operator_type;
      const auto given = detail::convert<promoted<Init>>(init);
      const operator_facts* facts = nullptr;
      if constexpr (built_in_operator<op>) facts = &op::facts;
      if (!detail::can_start_from<accumulator>(
              given, facts, has_other_sign(type_of<accumulator>, type_of<Out>))) {
        refuse(call, "init is ", +given, ", which the accumulator (", +lowest<accumulator>, " to ",
               +highest<accumulator>, ") cannot hold; name one that can, or cast init");
      }
    }
    return carry_for<Arithmetic>(arithmetic.lift(init, 0));
  }
}

}  // namespace upsweep::detail
