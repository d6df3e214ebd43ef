// Wide numbers: complex ones and `long double`. They need not fit a word and have no kernels of
// their own, so they run through the templates that C++ uses, which gives the same bits.
#pragma once

#include <complex>

#include "engine/gaps.hpp"
#include "upsweep/core/accumulator.hpp"

namespace upsweep::detail {

inline constexpr element_type long_double_type{-1, number_family::real, false, sizeof(long double)};

constexpr bool is_wide(element_type type) { return type.is_complex || type == long_double_type; }
constexpr bool has_long_parts(element_type type) { return type.is_real() && type.index < 0; }

// As `name_of`, for wide numbers too.
inline std::string type_name(element_type type) {
  if (has_long_parts(type)) return type.is_complex ? "complex long double" : "long double";
  return type.is_complex ? "complex" + std::to_string(8 * type.width) : name_of(type);
}

template <complex_number T>
UPSWEEP_HOST_DEVICE bool is_missing(const T& z) {
  const auto parts = detail::bit_cast<complex_parts<T>>(z);
  return is_nan(parts.re) || is_nan(parts.im);
}

// The operators that return an operand. As in NumPy, real parts are compared first.
struct wide_choice {
  enum class rule : std::uint8_t { least, greatest, latest };

  rule keeps;
  bool skips_missing;
  bool orders_zeros;  // -0 below +0, as real extremes do

  static wide_choice of(const job& call) {
    const operand& in = call.is_masked() ? call.steps->terms : call.in;
    return {call.op == latest_present_index      ? rule::latest
            : call.op == operator_index<maximum> ? rule::greatest
                                                 : rule::least,
            in.coding.skips_missing || call.op == latest_present_index,
            !call.is_search() && !call.accumulator.is_complex};
  }

  template <complex_number T>
  [[nodiscard]] UPSWEEP_HOST_DEVICE bool prefers(const T& later, const T& earlier) const {
    if (is_missing(later) || is_missing(earlier))
      return is_missing(later) != skips_missing && is_missing(earlier) == skips_missing;
    if (keeps == rule::latest) return true;
    const auto low = detail::bit_cast<complex_parts<T>>(keeps == rule::least ? later : earlier);
    const auto high = detail::bit_cast<complex_parts<T>>(keeps == rule::least ? earlier : later);
    if (is_less<false>(low.re, high.re)) return true;
    if (is_less<false>(high.re, low.re)) return false;
    return is_less<false>(low.im, high.im) || (orders_zeros && is_less<true>(low.re, high.re));
  }

  template <complex_number T>
  UPSWEEP_HOST_DEVICE T operator()(const T& a, const T& b) const {
    return prefers(b, a) ? b : a;
  }
};

template <complex_number T>
using wide_selection = plain_arithmetic<T, wide_choice, false>;

template <complex_number T>
struct wide_search {
  using operator_type = wide_choice;
  using state = indexed<T>;
  using result = state;
  static constexpr bool ordered = false;

  wide_choice choice;
  std::int64_t first_index = 0;

  [[nodiscard]] UPSWEEP_HOST_DEVICE bool beats(const T& later, const T& earlier) const {
    return choice.prefers(later, earlier);
  }
  [[nodiscard]] UPSWEEP_HOST_DEVICE state lift(const T& element, std::int64_t index) const {
    return {first_index + index, element};
  }
  UPSWEEP_HOST_DEVICE state operator()(const state& a, const state& b) const {
    return beats(b.value, a.value) ? b : a;
  }
  [[nodiscard]] UPSWEEP_HOST_DEVICE result lower(state found) const {
    return {choice.skips_missing && is_missing(found.value) ? -1 : found.index, found.value};
  }
};

template <class T>
struct combined<wide_search<T>> : std::type_identity<T> {};

// Holds any number exactly.
using widest_complex = std::complex<long double>;

// What a gap or an empty line counts as.
inline widest_complex wide_identity(const job& call) {
  if (call.op <= operator_index<multiplies>) return call.op == operator_index<plus> ? 0 : 1;
  const wide_choice choice = wide_choice::of(call);
  if (choice.skips_missing) return std::numeric_limits<long double>::quiet_NaN();
  const long double end =
      highest<long double> * (choice.keeps == wide_choice::rule::least ? 1 : -1);
  return {end, call.accumulator.is_complex ? end : 0};
}

// Calls `visit` with the arithmetic of a job whose parts are `Part`s. Comparing is exact in any
// wider type, so `float` shares the code of `double` for that.
template <real Part, class Visit>
void with_complex_arithmetic(const job& call, const Visit& visit) {
  using number = std::complex<Part>;
  using compared = std::complex<wider<Part, double>>;
  if (call.is_search()) return visit(wide_search<compared>{wide_choice::of(call)});
  if (call.op == operator_index<plus>) return visit(make_arithmetic<number>(plus{}));
  if (call.op == operator_index<multiplies>) return visit(make_arithmetic<number>(multiplies{}));
  visit(wide_selection<compared>{wide_choice::of(call)});
}

}  // namespace upsweep::detail
