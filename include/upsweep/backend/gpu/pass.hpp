// What every kernel is given, and how it reads elements and finishes outputs.
#pragma once

#include "upsweep/backend/gpu/storage.hpp"
#include "upsweep/core/backend.hpp"
#include "upsweep/core/steps.hpp"

namespace upsweep::detail::simt {

// The array under any `mapped` functions. Tiles hold its elements and apply the functions late.
template <class In>
UPSWEEP_HOST_DEVICE const auto& root_of(const In& in) {
  if constexpr (is_a<In, transformed>) {
    return simt::root_of(in.base);
  } else {
    return in;  // NOLINT(bugprone-return-const-ref-from-parameter)
  }
}

template <class In>
struct root {
  using type = typename In::value_type;
};

template <class Base, class Function>
struct root<transformed<Base, Function>> : root<Base> {};

template <class In>
using root_type = typename root<In>::type;

template <class In>
UPSWEEP_DEVICE typename In::value_type element_from([[maybe_unused]] const In& in,
                                                    const root_type<In>& stored) {
  if constexpr (!is_a<In, transformed>) {
    return stored;
  } else if constexpr (std::is_member_object_pointer_v<decltype(in.function)>) {
    return simt::element_from(in.base, stored).*in.function;
  } else {
    return in.function(simt::element_from(in.base, stored));
  }
}

template <class In>
UPSWEEP_DEVICE typename In::value_type element_at(const In& in, std::int64_t i) {
  return simt::element_from(in, simt::root_of(in)[i]);
}

// The `require_` functions never run. nvcc would silently drop a host-only call from the code that
// hosts share; naming the call in device code makes it a compile error.
template <class To, class From>
UPSWEEP_DEVICE void require_device_conversion([[maybe_unused]] const From& from) {
  constexpr bool is_ours =
      complex_number<To> || is_affine<From> || (number<promoted<To>> && number<promoted<From>>);
  if constexpr (!is_ours) (void)static_cast<To>(from);
}

template <class Sequence>
UPSWEEP_DEVICE void require_device_function([[maybe_unused]] const Sequence& line) {
  if constexpr (is_a<Sequence, transformed>) {
    simt::require_device_function(line.base);
  } else if constexpr (is_steps<Sequence>) {
    simt::require_device_function(line.function.gains);
    simt::require_device_function(line.function.terms);
    (void)simt::element_at(line.function.gains, 0);
    (void)simt::element_at(line.function.terms, 0);
  } else if constexpr (is_a<Sequence, computed>) {
    (void)line.function(std::int64_t{0});
  } else if constexpr (is_a<Sequence, consumed>) {
    using value = typename Sequence::value_type;
    line.function(std::int64_t{0}, value(*maybe<value>()));
  }
}

template <class Op, class T>
UPSWEEP_DEVICE void require_device_operator([[maybe_unused]] Op&& op, [[maybe_unused]] const T& x) {
  using op_type = std::remove_cvref_t<Op>;
  // NOLINTBEGIN(misc-redundant-expression)
  if constexpr (!built_in_operator<op_type>) {
    simt::require_device_conversion<T>(op(x, x));
  } else if constexpr (number<promoted<T>> || complex_number<T>) {
  } else if constexpr (extremum_operator<op_type>) {
    (void)(x < x);
    if constexpr (compares_whole<T>) (void)(x == x);
  } else if constexpr (std::same_as<op_type, plus>) {
    (void)(x + x);
  } else if constexpr (std::same_as<op_type, multiplies>) {
    (void)(x * x);
  } else if constexpr (std::same_as<op_type, bit_and>) {
    (void)(x & x);
  } else if constexpr (std::same_as<op_type, bit_or>) {
    (void)(x | x);
  } else {
    (void)(x ^ x);
  }
  // NOLINTEND(misc-redundant-expression)
}

template <class Tuning, class In, class Out, class Arithmetic>
struct typed_pass {
  using tuning = Tuning;
  using stored = root_type<In>;
  using arithmetic = Arithmetic;
  using state = typename Arithmetic::state;
  using output = typename Out::value_type;

  // How many thread blocks should fit a multiprocessor, or 0 to let the compiler choose.
  static constexpr int resident_blocks(int threads) {
    const bool is_small = bytes_of<typename combined<Arithmetic>::type> <= 4 &&
                          built_in_operator<typename Arithmetic::operator_type>;
    return is_small && threads >= 256 ? Tuning::resident_threads / threads : 0;
  }

  In in;
  Out out;
  Arithmetic op;
  bool exclusive;
  maybe<state> init;
  maybe<output> first_output;  // an exclusive scan's first output, and an empty line's total

  // `position` counts from the start of the line.
  [[nodiscard]] UPSWEEP_DEVICE state lifted(const stored& value, std::int64_t position) const {
    return op.lift(simt::element_from(in, value), position);
  }

  [[nodiscard]] UPSWEEP_DEVICE output finished(const state& value) const {
    return detail::reduction_output_as<output>(op.lower(value));
  }

  // Every kernel calls it once.
  UPSWEEP_DEVICE void require_device_code() const {
    if (platform::thread_index() >= 0) return;
    simt::require_device_function(in);
    simt::require_device_function(out);
    if constexpr (is_search<Arithmetic>) {
      simt::require_device_operator(maximum{}, (*init).value);
    } else {
      if constexpr (!std::same_as<typename In::value_type, state>) {
        simt::require_device_conversion<typename Arithmetic::result>(simt::element_at(in, 0));
      }
      if constexpr (is_plain<Arithmetic>) simt::require_device_operator(op.op, *init);
      simt::require_device_conversion<output>(op.lower(*init));
    }
  }
};

// Whether a call gives the same bits in unsigned integers, so that both can share a kernel.
template <class In, class Out, class Arithmetic, class Output = typename Out::value_type>
concept sign_cannot_show =
    integer<Output> && std::is_signed_v<Output> && std::same_as<In, strided<const Output>> &&
    std::same_as<Out, strided<Output>> && std::same_as<typename Arithmetic::state, Output> &&
    built_in_operator<typename Arithmetic::operator_type> &&
    !extremum_operator<typename Arithmetic::operator_type>;

template <class Tuning, class In, class Out, class Arithmetic>
auto make_pass(const In& in, const Out& out, scan_kind kind, const Arithmetic& arithmetic,
               const maybe<typename Arithmetic::state>& init) {
  using op = typename Arithmetic::operator_type;
  using result = typename Arithmetic::result;
  using output = typename Out::value_type;
  if constexpr (sign_cannot_show<In, Out, Arithmetic>) {
    using bits = std::make_unsigned_t<output>;
    maybe<bits> init_bits;
    if (init.present) init_bits.set(static_cast<bits>(*init));
    return simt::make_pass<Tuning>(
        strided<const bits>{reinterpret_cast<const bits*>(in.data), in.size, in.stride},
        strided<bits>{reinterpret_cast<bits*>(out.data), out.size, out.stride}, kind,
        detail::make_arithmetic<bits>(op{}), init_bits);
  } else {
    maybe<output> first_output;
    if constexpr (is_search<Arithmetic>) {
      if constexpr (integer<output>) {
        first_output.set(static_cast<output>(-1));
      } else {
        first_output.set({-1, (*first_output).value});
      }
    } else if (init.present) {
      first_output.set(detail::convert<output>(arithmetic.lower(*init)));
    } else if constexpr (has_identity<op, result>) {
      first_output.set(detail::convert<output>(identity<op, result>()));
    }
    return typed_pass<Tuning, In, Out, Arithmetic>{
        in, out, arithmetic, kind == scan_kind::exclusive, init, first_output};
  }
}

}  // namespace upsweep::detail::simt
