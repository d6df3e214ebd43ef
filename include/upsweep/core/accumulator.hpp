// The accumulator rule: which type values are combined in.
#pragma once

#include "upsweep/core/operators.hpp"

namespace upsweep::detail {

struct deduced {};  // the caller named no accumulator
struct no_init {};

// Floating point beats integer, then width decides; bool is the narrowest.
template <class T>
inline constexpr std::size_t accumulator_rank =
    !number<T> ? 0 : (real<T> ? 100 : 1) + (std::same_as<T, bool> ? 0 : sizeof(T));

template <class Preferred, class Other>
using wider =
    std::conditional_t<(accumulator_rank<Other> > accumulator_rank<Preferred>), Other, Preferred>;

template <class T>
struct part_of : std::type_identity<promoted<T>> {};
template <complex_number T>
struct part_of<T> : std::type_identity<typename T::value_type> {};

template <class In, class Out, class Init>
using widest_part = wider<wider<typename part_of<Out>::type, typename part_of<In>::type>,
                          typename part_of<Init>::type>;

template <class In, class Out, class Init>
struct accumulator_rule
    : std::conditional<number<promoted<In>> && number<promoted<Out>>,
                       wider<wider<promoted<Out>, promoted<In>>, promoted<Init>>, promoted<Out>> {};
template <class In, template <class> class Complex, class Part, class Init>
  requires complex_number<Complex<Part>>
struct accumulator_rule<In, Complex<Part>, Init>
    : std::type_identity<Complex<widest_part<In, Complex<Part>, Init>>> {};

template <class Named, class In, class Out, class Init>
using accumulator_for = std::conditional_t<!std::same_as<Named, deduced>, Named,
                                           typename accumulator_rule<In, Out, Init>::type>;

template <class In, class Op, class Init>
concept has_signed_total = std::is_signed_v<In> || std::same_as<In, bool> ||
                           (std::is_signed_v<Init> && sizeof(In) < 8 && std::same_as<Op, plus>);

// What a reduction that returns its result counts as its output type.
template <class In, class Op, class Init>
using reduction_output = std::conditional_t<
    integer<In> && one_of<bare_operator<Op>, plus, multiplies>,
    std::conditional_t<has_signed_total<In, bare_operator<Op>, Init>, std::int64_t, std::uint64_t>,
    In>;

// Whether an integer accumulator may start from `init`. One of the other sign may stand in for it
// where only bits count: for an operator on bits, or a wrapping result that goes back to that sign.
template <integer Accumulator, number Init>
bool can_start_from(Init init, const operator_facts* op, bool has_other_sign_out) {
  const bool selects = op != nullptr && op->selects;
  if (holds<Accumulator>(init) || (real<Init> && !selects)) return true;
  if constexpr (!std::same_as<Accumulator, bool>) {
    using twin =
        std::conditional_t<std::is_signed_v<Accumulator>, std::make_unsigned_t<Accumulator>,
                           std::make_signed_t<Accumulator>>;
    return op != nullptr && !selects && (has_other_sign_out || !op->takes_reals) &&
           holds<twin>(init);
  }
  return false;
}

}  // namespace upsweep::detail
