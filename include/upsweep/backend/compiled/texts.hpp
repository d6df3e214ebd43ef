// For devices that build their kernels at run time: gathers a call's source texts, and refuses
// what such kernels cannot do.
#pragma once

#include <vector>

#include "upsweep/backend/compiled/erase.hpp"
#include "upsweep/backend/compiled/source_op.hpp"

namespace upsweep::detail {

template <class T>
constexpr void check_device_type() {
  static_assert(std::is_trivially_copyable_v<T> && sizeof(T) <= 256,
                "upsweep: opencl and metal take trivially copyable values of up to 256 bytes");
  static_assert(!number<T> || listed_number<T>,
                "upsweep: opencl and metal have no number wider than 64 bits");
  if constexpr (complex_number<T>) check_device_type<typename T::value_type>();
}

// Whether a kernel knows how to turn one into the other.
template <class To, class From>
concept converts_in_kernels =
    std::same_as<To, From> ||
    (number<promoted<From>> && (number<promoted<To>> || complex_number<To>)) ||
    (complex_number<From> && complex_number<To>);

// Whether only a device can read it.
template <class Sequence>
inline constexpr bool has_source_text = false;
template <class Base, class Function>
inline constexpr bool has_source_text<transformed<Base, Function>> = is_a<Function, source_op>;

// Erases the array under any `mapped` functions, which go into `maps`.
template <class In>
void erase_mapped(operand& array, const In& in, std::vector<source_map>& maps) {
  check_device_type<typename In::value_type>();
  if constexpr (is_a<In, transformed>) {
    static_assert(
        is_a<decltype(in.function), source_op>,
        "upsweep: opencl and metal cannot run a C++ function; pass mapped(in, source_op<T>{\"T "
        "op(X x) {...}\"})");
    detail::erase_mapped(array, in.base, maps);
    maps.push_back({type_of<typename In::value_type>, in.function.text});
  } else {
    detail::erase_into<typename In::value_type, false>(array, in);
  }
}

template <class In, class Out, class Arithmetic>
std::string_view operator_text([[maybe_unused]] const Arithmetic& given) {
  using op = typename Arithmetic::operator_type;
  using result = typename Arithmetic::result;
  check_device_type<Out>();
  if constexpr (is_search<Arithmetic>) {
    static_assert(
        number<promoted<In>>,
        "upsweep: on opencl and metal, argmin and argmax compare numbers; pass mapped(in, "
        "source_op<Key>{...})");
  } else {
    check_device_type<result>();
    if constexpr (is_a<op, source_op>) {
      static_assert(std::same_as<op, source_op<result>>,
                    "upsweep: a source_op<T> needs T as the accumulator; name it, as in "
                    "inclusive_scan<T>(...)");
    } else {
      static_assert(built_in_operator<op> && (number<result> || (complex_number<result> &&
                                                                 one_of<op, plus, multiplies>)),
                    "upsweep: opencl and metal cannot run a C++ operator; pass source_op<T>{\"T "
                    "op(T a, T b) {...}\"}");
    }
    static_assert(converts_in_kernels<result, In> && converts_in_kernels<Out, result>,
                  "upsweep: opencl and metal cannot run a C++ conversion; pass mapped(in, "
                  "source_op<T>{...}), and an output of T");
  }
  if constexpr (is_a<op, source_op>) return given.op.text;
  return {};
}

}  // namespace upsweep::detail
