// An arithmetic is all that a back end knows of an algorithm:
//
//   lift(element, index) -> state     (a, b) -> state     lower(state) -> result
//
// and `ordered`, which says whether states must be grouped in the order (docs/order.md).
#pragma once

#include "upsweep/core/operators.hpp"
#include "upsweep/core/scaled.hpp"

namespace upsweep {

/// What `argmin` and `argmax` return.
template <class T>
struct indexed {
  std::int64_t index;
  T value;
};

namespace detail {

template <class Accumulator, class Op, bool Ordered>
struct plain_arithmetic {
  using operator_type = Op;
  using state = Accumulator;
  using result = Accumulator;
  static constexpr bool ordered = Ordered;

  mutable Op op;  // as in <numeric>, its call operator need not be const

  UPSWEEP_RUNS_USER_CODE
  template <class Element>
  UPSWEEP_HOST_DEVICE state lift(Element&& element, std::int64_t /*index*/) const {
    return detail::convert<state>(static_cast<Element&&>(element));
  }
  UPSWEEP_RUNS_USER_CODE
  UPSWEEP_HOST_DEVICE state operator()(const state& a, const state& b) const {
    return detail::convert<state>(op(a, b));
  }
  UPSWEEP_RUNS_USER_CODE
  UPSWEEP_HOST_DEVICE result lower(state value) const { return value; }
};

template <real Accumulator>
struct product_arithmetic {
  using operator_type = multiplies;
  using state = scaled<Accumulator>;
  using result = Accumulator;
  static constexpr bool ordered = true;

  UPSWEEP_RUNS_USER_CODE
  template <class Element>
  UPSWEEP_HOST_DEVICE state lift(const Element& element, std::int64_t /*index*/) const {
    return detail::split(detail::convert<Accumulator>(element));
  }
  UPSWEEP_RUNS_USER_CODE
  UPSWEEP_HOST_DEVICE state operator()(const state& a, const state& b) const {
    return scaled_product(a, b);
  }
  UPSWEEP_RUNS_USER_CODE
  UPSWEEP_HOST_DEVICE result lower(const state& value) const { return detail::unsplit(value); }
};

// NumPy's argmin or argmax: the first NaN, else the first extreme, with -0 equal to +0.
template <class T, extremum_operator Op>
struct search_arithmetic {
  using operator_type = Op;
  using state = indexed<T>;
  using result = indexed<T>;
  static constexpr bool ordered = false;

  bool stores_values = false;  // in place of indices; see algorithm/extremes.hpp

  UPSWEEP_RUNS_USER_CODE
  UPSWEEP_HOST_DEVICE static bool beats(const T& later, const T& earlier) {
    return detail::outranks<std::same_as<Op, maximum>, false>(later, earlier);
  }
  UPSWEEP_RUNS_USER_CODE
  UPSWEEP_HOST_DEVICE state lift(const T& element, std::int64_t index) const {
    return {index, element};
  }
  UPSWEEP_RUNS_USER_CODE
  UPSWEEP_HOST_DEVICE state operator()(const state& a, const state& b) const {
    return beats(b.value, a.value) ? b : a;
  }
  UPSWEEP_RUNS_USER_CODE
  UPSWEEP_HOST_DEVICE result lower(state value) const { return value; }
};

// The accumulator, or what a search compares.
template <class Arithmetic>
struct combined : std::type_identity<typename Arithmetic::result> {};
template <class T, class Op>
struct combined<search_arithmetic<T, Op>> : std::type_identity<T> {};

template <class Arithmetic>
concept is_plain = requires(Arithmetic arithmetic) { arithmetic.op; };

template <class Arithmetic>
concept is_search = requires { &Arithmetic::beats; };

template <class Accumulator, class Op>
auto make_arithmetic([[maybe_unused]] Op op) {
  using bare_op = bare_operator<Op>;
  if constexpr (real<Accumulator> && std::same_as<bare_op, multiplies>) {
    return product_arithmetic<Accumulator>{};
  } else {
    constexpr bool grouping_shows = !integer<Accumulator> && !extremum_operator<bare_op>;
    return plain_arithmetic<Accumulator, bare_op, grouping_shows && !waives_order<Op>>{
        detail::bare(std::move(op))};
  }
}

}  // namespace detail
}  // namespace upsweep
