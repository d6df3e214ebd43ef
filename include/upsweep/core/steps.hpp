// The recurrence as a scan. Its elements are *steps*: the maps from y to gain * y + term.
#pragma once

#include "upsweep/core/arithmetic.hpp"
#include "upsweep/core/joint_layout.hpp"
#include "upsweep/core/sequence.hpp"

namespace upsweep::detail {

template <real T>
UPSWEEP_HOST_DEVICE bool is_infinite_times_zero(T gain, T x) {
  if constexpr (ieee_real<T>) {
    return magnitude_bits(gain) == real_layout<T>::exponent && magnitude_bits(x) == 0;
  } else {
    return __builtin_isinf(gain) && x == 0;
  }
}

// A product of gains can overflow where no output does, so an infinite one times a zero is +0.
template <real T>
UPSWEEP_HOST_DEVICE T amplified(T gain, T x) {
  return is_infinite_times_zero(gain, x) ? T{0} : rounded_product(gain, x);
}

struct compose_steps {
  template <real T>
  UPSWEEP_HOST_DEVICE affine<T> operator()(const affine<T>& first, const affine<T>& then) const {
    return {is_infinite_times_zero(first.gain, then.gain) ? T{0} : amplified(then.gain, first.gain),
            rounded_sum(amplified(then.gain, first.value), then.value)};
  }
};

template <real T>
using step_arithmetic = plain_arithmetic<affine<T>, compose_steps, true>;

template <class Arithmetic>
concept composes_steps = std::same_as<typename Arithmetic::operator_type, compose_steps>;

template <class T>
struct same_gain {
  T gain;

  UPSWEEP_HOST_DEVICE T operator()(std::int64_t /*offset*/) const { return gain; }
};

template <class Sequence>
inline constexpr bool is_single_gain = false;
template <class T>
inline constexpr bool is_single_gain<computed<same_gain<T>>> = true;

// Gives the step with a code. Each sequence starts at its array's first element.
template <class T, class Gains, class Terms>
struct step_reader {
  Gains gains;
  Terms terms;
  joint_layout joint;
  float_mode mode{};  // as in `consumed`

  UPSWEEP_RUNS_USER_CODE
  UPSWEEP_HOST_DEVICE affine<T> operator()(std::int64_t code) const {
    const joint_places at = joint.places_of(code);
    return {detail::convert<T>(read(gains, at.gain)), detail::convert<T>(read(terms, at.term))};
  }

 private:
  UPSWEEP_RUNS_USER_CODE
  template <class Line>
  [[nodiscard]] UPSWEEP_HOST_DEVICE typename Line::value_type read(const Line& line,
                                                                   std::int64_t offset) const {
#ifndef UPSWEEP_DEVICE_PASS
    if (runs_users_code<Line> && mode.departures != 0) {
      const callers_mode callers(mode);
      const auto element = element_of(line, offset);
      asm volatile("" : : "r"(&element) : "memory");  // before the mode goes back
      return element;
    }
#endif
    return element_of(line, offset);
  }

  // `transformed::at_offset` is for hosts.
  UPSWEEP_RUNS_USER_CODE
  template <class Line>
  UPSWEEP_HOST_DEVICE static typename Line::value_type element_of(const Line& line,
                                                                  std::int64_t offset) {
    if constexpr (!is_a<Line, transformed>) {
      return line.at_offset(offset);
    } else if constexpr (std::is_member_object_pointer_v<decltype(line.function)>) {
      return element_of(line.base, offset).*line.function;
    } else if constexpr (std::is_member_function_pointer_v<decltype(line.function)>) {
      return line.at_offset(offset);
    } else {
      return line.function(element_of(line.base, offset));
    }
  }
};

// A sequence of steps, whose offsets are codes.
template <class T, class Gains, class Terms>
using steps = computed<step_reader<T, Gains, Terms>>;

template <class Sequence>
inline constexpr bool is_steps = false;
template <class T, class Gains, class Terms>
inline constexpr bool is_steps<steps<T, Gains, Terms>> = true;
template <class Sequence>
inline constexpr bool is_steps<window<Sequence>> = is_steps<Sequence>;

}  // namespace upsweep::detail
