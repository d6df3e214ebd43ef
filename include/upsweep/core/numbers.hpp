// Number types and the conversions between them. Floating-point values are classified by their
// bits, which neither -ffast-math nor flushed subnormals can change.
#pragma once

#include <compare>
#include <concepts>
#include <limits>
#include <utility>

#include "upsweep/core/half.hpp"

namespace upsweep::detail {

template <class T>
concept integer = std::is_integral_v<T>;  // bool included

template <class T>
concept real = std::is_floating_point_v<T> && !half_real<T>;

template <class T>
concept number = integer<T> || real<T>;

template <class T>
concept ieee_real = std::same_as<T, float> || std::same_as<T, double>;

// By shape rather than by name, to spare every user the cost of <complex>.
template <class T>
concept complex_number = real<typename T::value_type> && std::is_trivially_copyable_v<T> &&
                         sizeof(T) == 2 * sizeof(typename T::value_type) &&
                         requires(const T& z) { T(z.real(), z.imag()); };

template <class T>
concept built_in_real = real<T> || half_real<T> || complex_number<T>;

// The layout that the standard gives std::complex, whose own members do not run on devices.
template <complex_number T>
struct complex_parts {
  typename T::value_type re;
  typename T::value_type im;
};

// The map from y to gain * y + value (steps.hpp). As an output, it is its value.
template <class T>
struct affine {
  T gain;
  T value;
};

template <class T>
inline constexpr bool is_affine = false;
template <class T>
inline constexpr bool is_affine<affine<T>> = true;

template <std::size_t Bytes>
using unsigned_of_size = std::conditional_t<
    Bytes == 1, std::uint8_t,
    std::conditional_t<Bytes == 2, std::uint16_t,
                       std::conditional_t<Bytes == 4, std::uint32_t, std::uint64_t>>>;

template <class T>
using bits_of = unsigned_of_size<sizeof(T)>;

template <number T>
inline constexpr T highest =
    real<T> ? std::numeric_limits<T>::infinity() : std::numeric_limits<T>::max();

template <number T>
inline constexpr T lowest = std::numeric_limits<T>::min();
template <number T>
  requires real<T>
inline constexpr T lowest<T> = -highest<T>;

template <ieee_real T>
struct real_layout {
  using bits = bits_of<T>;
  static constexpr int fraction_width = std::numeric_limits<T>::digits - 1;
  static constexpr int bias = std::numeric_limits<T>::max_exponent - 1;
  static constexpr bits sign = bits{1} << (8 * sizeof(T) - 1);
  static constexpr bits exponent = static_cast<bits>(2 * bias + 1) << fraction_width;
};

template <ieee_real T>
UPSWEEP_HOST_DEVICE bits_of<T> magnitude_bits(T x) {
  return bit_cast<bits_of<T>>(x) & ~real_layout<T>::sign;
}

// Pairs, tuples and containers declare `==` even where their parts have none, so it is their parts
// that are asked.
template <class T>
concept pair_like =
    std::derived_from<T, std::pair<typename T::first_type, typename T::second_type>>;

template <class T>
concept tuple_like = requires(const T& x) {
  sizeof(std::tuple_size<T>);
  get<0>(x);
};

template <class T>
concept container_like = !std::same_as<T, typename T::value_type> && requires(const T& x) {
  typename T::allocator_type;
  *x.begin();
};

template <class T>
concept optional_like = requires(const T& x) { x.has_value() ? *x : x.value(); };

template <class T>
concept partly_ordered = requires(const T& x) {
  { x <=> x } -> std::same_as<std::partial_ordering>;
};

// `get` also rules out variants, and classes derived from tuples.
template <class T>
concept compares_whole =
    std::is_class_v<T> && !half_real<T> && !pair_like<T> && !container_like<T> &&
    !optional_like<T> && !requires(const T& x) { get<0>(x); } && !partly_ordered<T> &&
    requires(const T& x) { static_cast<bool>(x == x); };

// Whether a value has no place in its type's order. One of a user's type says so by being unequal
// to itself, or unordered with itself.
UPSWEEP_RUNS_USER_CODE
template <class T>
UPSWEEP_HOST_DEVICE bool is_nan(const T& x);

UPSWEEP_RUNS_USER_CODE
template <class T, std::size_t... Index>
UPSWEEP_HOST_DEVICE bool has_nan(const T& parts, std::index_sequence<Index...> /*all*/) {
  return (detail::is_nan(get<Index>(parts)) || ...);
}

UPSWEEP_RUNS_USER_CODE
template <class T>
UPSWEEP_HOST_DEVICE bool is_nan(const T& x) {  // NOLINT(misc-no-recursion)
  if constexpr (real<T> && honours_nan) {
    return x != x;  // NOLINT(misc-redundant-expression)
  } else if constexpr (ieee_real<T>) {
    return magnitude_bits(x) > real_layout<T>::exponent;
  } else if constexpr (real<T>) {
    return __builtin_isnan(x);
  } else if constexpr (half_real<T>) {
    return detail::is_nan(detail::widened(x));
  } else if constexpr (pair_like<T>) {
    return detail::is_nan(x.first) || detail::is_nan(x.second);
  } else if constexpr (container_like<T> || (tuple_like<T> && requires { *x.begin(); })) {
    bool found = false;
    if constexpr (!integer<std::remove_cvref_t<decltype(*x.begin())>>) {
      for (const auto& part : x) found = found || detail::is_nan(part);
    }
    return found;
  } else if constexpr (tuple_like<T>) {
    return detail::has_nan(x, std::make_index_sequence<std::tuple_size_v<T>>());
  } else if constexpr (optional_like<T>) {
    return x.has_value() && detail::is_nan(*x);
  } else if constexpr (partly_ordered<T>) {
    return !std::is_eq(x <=> x);  // NOLINT(misc-redundant-expression)
  } else if constexpr (compares_whole<T>) {
    return !static_cast<bool>(x == x);  // NOLINT(misc-redundant-expression)
  } else {
    return false;
  }
}

// An integer that sorts as the value does, with -0 below +0.
template <ieee_real T>
UPSWEEP_HOST_DEVICE std::make_signed_t<bits_of<T>> sort_key(T x) {
  const auto magnitude = static_cast<std::make_signed_t<bits_of<T>>>(magnitude_bits(x));
  return (bit_cast<bits_of<T>>(x) & real_layout<T>::sign) != 0 ? ~magnitude : magnitude;
}

// For values that are not NaN. `SignedZeros` puts -0 below +0; otherwise they tie.
UPSWEEP_RUNS_USER_CODE
template <bool SignedZeros, class T>
UPSWEEP_HOST_DEVICE bool is_less(const T& a, const T& b) {
  if constexpr (ieee_real<T> && (SignedZeros || !honours_nan)) {
    return sort_key(a) < sort_key(b) &&
           (SignedZeros || (magnitude_bits(a) | magnitude_bits(b)) != 0);
  } else if constexpr (real<T> && SignedZeros) {
    return a < b || (a == b && __builtin_signbit(a) && !__builtin_signbit(b));
  } else if constexpr (real<T>) {
    return !is_at_least(a, b);
  } else if constexpr (half_real<T>) {
    return detail::is_less<SignedZeros>(detail::widened(a), detail::widened(b));
  } else {
    return a < b;
  }
}

// Whether `later` takes the place of `earlier` as the least, or the `Greatest`. The first NaN
// stays.
UPSWEEP_RUNS_USER_CODE
template <bool Greatest, bool SignedZeros, class T>
UPSWEEP_HOST_DEVICE bool outranks(const T& later, const T& earlier) {
  const T& low = Greatest ? earlier : later;
  const T& high = Greatest ? later : earlier;
  if constexpr (compares_whole<T>) {
    // Such an `==` may be approximate, or throw, so it is asked only where `<` is silent.
    return low < high || (!(high < low) && detail::is_nan(later) && !detail::is_nan(earlier));
  } else if constexpr (real<T> && honours_nan) {
    // With no branch. A later NaN is not at least anything.
    const bool wins = SignedZeros ? detail::is_nan(later) | detail::is_less<true>(low, high)
                                  : !is_at_least(low, high);
    return !detail::is_nan(earlier) & wins;
  } else {
    return !detail::is_nan(earlier) &&
           (detail::is_nan(later) || detail::is_less<SignedZeros>(low, high));
  }
}

// static_cast, except that floating point saturates in an integer and NaN gives 0 there.
UPSWEEP_RUNS_USER_CODE
template <class To, class From>
UPSWEEP_HOST_DEVICE To convert(From&& from) {
  using source = std::remove_cvref_t<From>;
  if constexpr (is_affine<source> && !is_affine<To>) {
    return detail::convert<To>(from.value);
  } else if constexpr (half_real<source> && (number<To> || complex_number<To>)) {
    return detail::convert<To>(detail::widened(from));
  } else if constexpr (number<source> && half_real<To>) {
    return detail::bit_cast<To>(half_twin_of<To>(from));
  } else if constexpr (ieee_real<source> && std::same_as<To, bool>) {
    return magnitude_bits(from) != 0;
  } else if constexpr (real<source> && integer<To> && !std::same_as<To, bool>) {
    if (is_nan(from)) return 0;
    if (from >= static_cast<source>(highest<To>)) return highest<To>;
    if (from <= static_cast<source>(lowest<To>)) return lowest<To>;
    return static_cast<To>(from);
  } else if constexpr (number<source> && complex_number<To>) {
    return detail::bit_cast<To>(complex_parts<To>{rounded_cast<typename To::value_type>(from), 0});
  } else if constexpr (complex_number<source> && complex_number<To>) {
    using part = typename To::value_type;
    const auto z = detail::bit_cast<complex_parts<source>>(from);
    return detail::bit_cast<To>(
        complex_parts<To>{rounded_cast<part>(z.re), rounded_cast<part>(z.im)});
  } else if constexpr (real<source> && real<To>) {
    return rounded_cast<To>(from);
  } else {
    return static_cast<To>(static_cast<From&&>(from));
  }
}

// NOLINTBEGIN(misc-redundant-expression): the types may be the same
template <class To, class From>
inline constexpr bool holds_every =
    integer<From> && std::numeric_limits<To>::digits >= std::numeric_limits<From>::digits &&
    (std::is_signed_v<To> || !std::is_signed_v<From>);
// NOLINTEND(misc-redundant-expression)

template <integer To, number From>
bool holds(From value) {
  const To held = convert<To>(value);
  if constexpr (real<From>) {
    // Saturation would let the first value past the range pass for the last one in it.
    constexpr To half_range = static_cast<To>(highest<To> / 2 + 1);
    if (is_nan(value) || value >= static_cast<From>(half_range) * 2) return false;
  }
  return static_cast<From>(held) == value && (held > To{}) == (value > From{});
}

}  // namespace upsweep::detail
