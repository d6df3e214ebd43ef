// Tells whether a user's operator would cut down an accumulator. Such an operator can only fold
// from the left, since any other grouping passes it totals on both sides.
#pragma once

#include "upsweep/core/operators.hpp"

namespace upsweep::detail {

// A braced argument is refused if it would narrow, and deduces no type for a generic parameter.
// clang-format off
template <class Op, class T, class Given, bool First>
concept takes_whole =
    (First && requires(Op& op, const T& a, Given b) { op({b}, a); }) ||
    (!First && requires(Op& op, const T& a, Given b) { op(a, {b}); });

template <class Op, class T, bool First>
concept has_fixed_parameter =
    (First && requires(Op& op, const T& a) { op({0}, a); }) ||
    (!First && requires(Op& op, const T& a) { op(a, {0}); });
// clang-format on

template <class Real, class T>
concept counts_exactly = std::numeric_limits<Real>::digits >= std::numeric_limits<T>::digits;

template <class Op, class T, bool First>
constexpr bool has_narrow_parameter() {
  if constexpr (!has_fixed_parameter<Op, T, First>) {
    return false;
  } else if constexpr (real<T>) {
    return !takes_whole<Op, T, T, First> && !takes_whole<Op, T, float, First>;
  } else {
    return !takes_whole<Op, T, std::make_signed_t<T>, First> &&
           !takes_whole<Op, T, std::make_unsigned_t<T>, First> &&
           !(counts_exactly<float, T> && takes_whole<Op, T, float, First>) &&
           !(counts_exactly<double, T> && takes_whole<Op, T, double, First>) &&
           !(counts_exactly<long double, T> && takes_whole<Op, T, long double, First>);
  }
}

// nvcc shows host code a stand-in for a __device__ lambda, and its device pass the real one.
template <class Op>
inline constexpr bool is_stand_in =
#if defined(__NVCC__) && defined(__CUDACC_EXTENDED_LAMBDA__) && !defined(__CUDA_ARCH__)
    __nv_is_extended_device_lambda_closure_type(Op);
#else
    false;
#endif

template <class Op, class T>
constexpr bool is_narrower_than() {
  if constexpr (!number<T> || std::same_as<T, bool> || built_in_operator<Op> || is_stand_in<Op> ||
                !std::invocable<Op&, const T&, const T&>) {
    return false;
  } else {
    using result = std::remove_cvref_t<std::invoke_result_t<Op&, const T&, const T&>>;
    if constexpr (std::same_as<result, bool>) {
      return false;  // its totals are 0 or 1
    } else if constexpr (integer<T> && ((integer<result> && sizeof(result) < sizeof(T)) ||
                                        (real<result> && !counts_exactly<result, T>))) {
      return true;
    } else {
      return has_narrow_parameter<Op, T, true>() || has_narrow_parameter<Op, T, false>();
    }
  }
}

}  // namespace upsweep::detail
