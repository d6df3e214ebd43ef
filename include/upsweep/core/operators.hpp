// The built-in operators, and what the library may assume about an operator.
#pragma once

#include <array>
#include <functional>
#include <new>
#include <utility>

#include "upsweep/core/numbers.hpp"
#include "upsweep/core/type_list.hpp"

namespace upsweep {
namespace detail {

enum class identity_kind : std::uint8_t { zero, one, all_ones, lowest, highest };

// What a built-in operator states about itself. Every table and check is derived from this.
struct operator_facts {
  const char* name;
  identity_kind identity;
  const char* source = nullptr;   // for kernels that are built at run time, over `x` and `y`
  const char* on_bool = nullptr;  // the operator that it amounts to there, if that is another
  bool takes_reals = true;
  // It returns an operand: an integer's sign shows, and floating point's grouping does not.
  bool selects = false;
};

// Unsigned and no narrower than int, so that neither promotion nor overflow is undefined.
template <integer T>
UPSWEEP_HOST_DEVICE auto wrapping(T x) {
  return static_cast<std::make_unsigned_t<decltype(+x)>>(x);
}

template <complex_number T>
UPSWEEP_HOST_DEVICE T complex_sum(const T& a, const T& b) {
  const auto x = detail::bit_cast<complex_parts<T>>(a);
  const auto y = detail::bit_cast<complex_parts<T>>(b);
  return detail::bit_cast<T>(complex_parts<T>{rounded_sum(x.re, y.re), rounded_sum(x.im, y.im)});
}

// The textbook formula. Compilers differ in whether they rescue infinities from its NaNs.
template <complex_number T>
UPSWEEP_HOST_DEVICE T complex_product(const T& a, const T& b) {
  const auto x = detail::bit_cast<complex_parts<T>>(a);
  const auto y = detail::bit_cast<complex_parts<T>>(b);
  return detail::bit_cast<T>(
      complex_parts<T>{rounded_sum(rounded_product(x.re, y.re), -rounded_product(x.im, y.im)),
                       rounded_sum(rounded_product(x.re, y.im), rounded_product(x.im, y.re))});
}

}  // namespace detail

/// Integers wrap. For `bool` it is OR.
struct plus {
  static constexpr detail::operator_facts facts = {.name = "plus",
                                                   .identity = detail::identity_kind::zero,
                                                   .source = "x + y",
                                                   .on_bool = "bit_or"};

  UPSWEEP_RUNS_USER_CODE
  template <class T>
  UPSWEEP_HOST_DEVICE T operator()(const T& a, const T& b) const {
    if constexpr (detail::integer<T>) {
      return static_cast<T>(detail::wrapping(a) + detail::wrapping(b));
    } else if constexpr (detail::real<T>) {
      return detail::rounded_sum(a, b);
    } else if constexpr (detail::complex_number<T>) {
      return detail::complex_sum(a, b);
    } else {
      return a + b;
    }
  }
};

/// Integers wrap. For `bool` it is AND.
struct multiplies {
  static constexpr detail::operator_facts facts = {.name = "multiplies",
                                                   .identity = detail::identity_kind::one,
                                                   .source = "x * y",
                                                   .on_bool = "bit_and"};

  UPSWEEP_RUNS_USER_CODE
  template <class T>
  UPSWEEP_HOST_DEVICE T operator()(const T& a, const T& b) const {
    if constexpr (std::same_as<T, bool>) {
      return a && b;
    } else if constexpr (detail::integer<T>) {
      return static_cast<T>(detail::wrapping(a) * detail::wrapping(b));
    } else if constexpr (detail::real<T>) {
      return detail::rounded_product(a, b);
    } else if constexpr (detail::complex_number<T>) {
      return detail::complex_product(a, b);
    } else {
      return a * b;
    }
  }
};

/// IEEE 754-2019's: NaN spreads and -0 < +0. Of equal values it keeps the first.
struct minimum {
  static constexpr detail::operator_facts facts = {.name = "minimum",
                                                   .identity = detail::identity_kind::highest,
                                                   .on_bool = "bit_and",
                                                   .selects = true};

  UPSWEEP_RUNS_USER_CODE
  template <class T>
  UPSWEEP_HOST_DEVICE T operator()(const T& a, const T& b) const {
    return detail::outranks<false, true>(b, a) ? b : a;
  }
};

/// IEEE 754-2019's: NaN spreads and -0 < +0. Of equal values it keeps the first.
struct maximum {
  static constexpr detail::operator_facts facts = {.name = "maximum",
                                                   .identity = detail::identity_kind::lowest,
                                                   .on_bool = "bit_or",
                                                   .selects = true};

  UPSWEEP_RUNS_USER_CODE
  template <class T>
  UPSWEEP_HOST_DEVICE T operator()(const T& a, const T& b) const {
    return detail::outranks<true, true>(b, a) ? b : a;
  }
};

struct bit_and {
  static constexpr detail::operator_facts facts = {.name = "bit_and",
                                                   .identity = detail::identity_kind::all_ones,
                                                   .source = "x & y",
                                                   .takes_reals = false};

  UPSWEEP_RUNS_USER_CODE
  template <class T>
  UPSWEEP_HOST_DEVICE T operator()(const T& a, const T& b) const {
    return static_cast<T>(a & b);
  }
};

struct bit_or {
  static constexpr detail::operator_facts facts = {.name = "bit_or",
                                                   .identity = detail::identity_kind::zero,
                                                   .source = "x | y",
                                                   .takes_reals = false};

  UPSWEEP_RUNS_USER_CODE
  template <class T>
  UPSWEEP_HOST_DEVICE T operator()(const T& a, const T& b) const {
    return static_cast<T>(a | b);
  }
};

struct bit_xor {
  static constexpr detail::operator_facts facts = {.name = "bit_xor",
                                                   .identity = detail::identity_kind::zero,
                                                   .source = "x ^ y",
                                                   .takes_reals = false};

  UPSWEEP_RUNS_USER_CODE
  template <class T>
  UPSWEEP_HOST_DEVICE T operator()(const T& a, const T& b) const {
    return static_cast<T>(a ^ b);
  }
};

namespace detail {

// In the order of `upsweep_op`.
using listed_operators = type_list<plus, multiplies, minimum, maximum, bit_and, bit_or, bit_xor>;

template <class Op>
struct regroupable {
  Op op;

  UPSWEEP_RUNS_USER_CODE
  template <class T>
  UPSWEEP_HOST_DEVICE auto operator()(const T& a, const T& b) const {
    return op(a, b);
  }
};

template <class T, class... Choices>
concept one_of = (std::same_as<T, Choices> || ...);

template <class Op>
concept built_in_operator = listed_operators::index_of<Op> >= 0;

template <class Op>
concept extremum_operator = built_in_operator<Op> && Op::facts.selects;

template <class Op, class T>
concept operator_applies = !built_in_operator<Op> || !real<T> || Op::facts.takes_reals;

// The operator that really runs: `any_order` unwrapped, a std:: twin replaced by the built-in.
template <class Op>
auto bare(Op op) {
  if constexpr (std::is_member_function_pointer_v<Op>) {
    return std::mem_fn(op);
  } else {
    return op;
  }
}
// clang-format off
template <class T> plus bare(std::plus<T> /*twin*/) { return {}; }
template <class T> multiplies bare(std::multiplies<T> /*twin*/) { return {}; }
template <class T> bit_and bare(std::bit_and<T> /*twin*/) { return {}; }
template <class T> bit_or bare(std::bit_or<T> /*twin*/) { return {}; }
template <class T> bit_xor bare(std::bit_xor<T> /*twin*/) { return {}; }
// clang-format on
template <class Op>
Op bare(regroupable<Op> wrapped) {
  return std::move(wrapped.op);
}

template <class Op>
using bare_operator = decltype(detail::bare(std::declval<Op>()));

template <class Op>
inline constexpr bool waives_order = false;
template <class Op>
inline constexpr bool waives_order<regroupable<Op>> = true;

template <class Op, identity_kind Kind>
concept starts_from = built_in_operator<Op> && Op::facts.identity == Kind;

// An Eigen type whose size is chosen at run time has none.
template <class T>
concept has_zero =
    std::default_initializable<T> && !requires { requires T::SizeAtCompileTime < 0; };

template <class Op, class T>
concept has_identity =
    (built_in_operator<Op> && number<T>) ||
    (starts_from<Op, identity_kind::one> && complex_number<T>) ||
    ((starts_from<Op, identity_kind::zero> || starts_from<Op, identity_kind::all_ones>) &&
     has_zero<T>);

template <has_zero T>
T zero() {
  if constexpr (number<T>) {
    return 0;
  } else if constexpr (requires { T(T::Zero()); }) {
    return T(T::Zero());
  } else if constexpr (requires { T(T::zero()); }) {
    return T(T::zero());
  } else if constexpr (std::is_trivially_destructible_v<T>) {
    // What its constructor leaves unset stays zero. The barriers keep compilers from dropping that.
    alignas(T) std::array<std::byte, sizeof(T)> bytes{};
    asm volatile("" : : "r"(bytes.data()) : "memory");
    T* const made = ::new (bytes.data()) T{};
    asm volatile("" : : "r"(made) : "memory");
    return *made;
  } else {
    return T{};
  }
}

// Clang's -ffast-math discards an infinity that it can see.
template <number T, bool Highest>
T range_end() {
  if constexpr (ieee_real<T>) {
    bits_of<T> bits = real_layout<T>::exponent | (Highest ? 0 : real_layout<T>::sign);
    asm("" : "+r"(bits));
    return bit_cast<T>(bits);
  } else {
    return Highest ? highest<T> : lowest<T>;
  }
}

template <class Op, class T>
  requires has_identity<Op, T>
T identity() {
  if constexpr (starts_from<Op, identity_kind::one>) {
    return convert<T>(1);
  } else if constexpr (extremum_operator<Op>) {
    return range_end<T, starts_from<Op, identity_kind::highest>>();
  } else if constexpr (starts_from<Op, identity_kind::all_ones> && integer<T>) {
    return static_cast<T>(-1);
  } else if constexpr (starts_from<Op, identity_kind::all_ones>) {
    return ~zero<T>();
  } else {
    return zero<T>();
  }
}

}  // namespace detail

/// Lets a back end group `op` as it likes, for speed. Operands still keep their order.
template <class Op>
auto any_order(Op op) {
  return detail::regroupable<detail::bare_operator<Op>>{detail::bare(std::move(op))};
}

}  // namespace upsweep
