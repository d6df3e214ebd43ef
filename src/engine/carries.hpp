// The carry of a job under a built-in operator, whose type is known only at run time.
#pragma once

#include "upsweep/core/job.hpp"

namespace upsweep::detail {

// Calls `visit` with what `call.before` points to on a host. Not for searches or the recurrence.
template <class Visit>
UPSWEEP_INLINE void with_carry(const job& call, const Visit& visit) {
  if (!call.ordered) return visit(*static_cast<word_carry*>(call.before));
  const bool is_float = call.accumulator.width == sizeof(float);
  if (call.is_real_product()) {
    return is_float ? visit(*static_cast<carry<scaled<float>, true>*>(call.before))
                    : visit(*static_cast<carry<scaled<double>, true>*>(call.before));
  }
  is_float ? visit(*static_cast<carry<float, true>*>(call.before))
           : visit(*static_cast<carry<double, true>*>(call.before));
}

template <class T>
using step_carry = carry<affine<T>, true>;

// Calls visit<T>() for the accumulator of a recurrence.
template <class Visit>
void with_step_type(const job& call, const Visit& visit) {
  call.accumulator.width == sizeof(float) ? visit.template operator()<float>()
                                          : visit.template operator()<double>();
}

// For hosts. A single gain is an array of one, with strides of 0.
inline operand gains_of(const job& call) {
  const step_arrays& arrays = *call.steps;
  if (!arrays.single_gain) return arrays.gains;
  return {.type = call.accumulator, .memory = const_cast<std::uint64_t*>(&*arrays.single_gain)};
}

// Room for any that `with_carry` gives, and for those of wide numbers (wide_numbers.hpp).
struct carry_space {
  alignas(long double) std::array<std::byte, sizeof(carry<scaled<long double>, true>)> bytes;
};

template <class T, class Op>
using arithmetic_of = decltype(make_arithmetic<shared_accumulator<T, Op>>(Op{}));

// make<T, Op>() by accumulator and then by operator, or null where the operator does not apply.
template <class Entry, class Make>
constexpr auto table_by_arithmetic(const Make& make) {
  return listed_numbers::table([&]<class T>() {
    return listed_operators::table([&]<class Op>() -> Entry {
      if constexpr (operator_applies<Op, T>) {
        return make.template operator()<T, Op>();
      } else {
        return nullptr;
      }
    });
  });
}

}  // namespace upsweep::detail
