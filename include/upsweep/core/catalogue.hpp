// The number types and operators that compiled kernels are made from, as values at run time.
#pragma once

#include <string>
#include <string_view>

#include "upsweep/core/operators.hpp"

namespace upsweep::detail {

using listed_numbers =
    type_list<bool, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t,
              std::uint32_t, std::int64_t, std::uint64_t, float, double>;

// What arrays can hold, in the order of `upsweep_type`. Only the numbers can be accumulators.
using listed_elements = listed_numbers::with<float16, bfloat16>;

// Types such as `char` and `long long` share the kernels of their fixed-width twins.
template <class T>
concept listed_number = ieee_real<T> || (integer<T> && sizeof(T) <= sizeof(std::uint64_t));

template <class T>
concept listed_element = listed_number<T> || half_real<T>;

template <listed_number T>
using listed_twin = std::conditional_t<
    real<T> || std::same_as<T, bool>, T,
    std::conditional_t<std::is_signed_v<T>, std::make_signed_t<bits_of<T>>, bits_of<T>>>;

template <class T>
inline constexpr int number_index = listed_numbers::index_of<listed_twin<T>>;
template <half_real T>
inline constexpr int number_index<T> = listed_elements::index_of<half_twin_of<T>>;

enum class number_family : std::uint8_t { none, boolean, natural, whole, real, half };

// A user's own type has only a width. A complex number has the index and family of its parts.
struct element_type {
  std::int16_t index = -1;  // in listed_elements
  number_family family = number_family::none;
  bool is_complex = false;
  std::int32_t width = 0;

  bool operator==(const element_type&) const = default;

  [[nodiscard]] constexpr bool is_own() const { return family == number_family::none; }
  [[nodiscard]] constexpr bool is_bool() const { return family == number_family::boolean; }
  [[nodiscard]] constexpr bool is_real() const { return family == number_family::real; }
  [[nodiscard]] constexpr bool is_half() const { return family == number_family::half; }
  [[nodiscard]] constexpr bool is_signed() const { return family == number_family::whole; }
  [[nodiscard]] constexpr bool wraps() const {
    return is_signed() || family == number_family::natural;
  }
  [[nodiscard]] constexpr bool is_integer() const { return wraps() || is_bool(); }
};

template <class T>
constexpr element_type describe_type() {
  constexpr auto width = static_cast<std::int32_t>(sizeof(T));
  if constexpr (listed_element<T>) {
    return {number_index<T>,
            half_real<T>            ? number_family::half
            : real<T>               ? number_family::real
            : std::same_as<T, bool> ? number_family::boolean
            : std::is_signed_v<T>   ? number_family::whole
                                    : number_family::natural,
            false, width};
  } else if constexpr (complex_number<T>) {
    return {describe_type<typename T::value_type>().index, number_family::real, true, width};
  } else {
    return {.width = width};
  }
}

template <class T>
inline constexpr element_type type_of = describe_type<T>();

// Without `type_list::table`, whose lambdas nvcc warns about.
template <class... Types>
constexpr auto types_of(type_list<Types...> /*list*/) {
  return std::array{type_of<Types>...};
}

template <class... Operators>
constexpr auto facts_of(type_list<Operators...> /*list*/) {
  return std::array{Operators::facts...};
}

inline constexpr auto listed_types = types_of(listed_elements{});
inline constexpr auto listed_facts = facts_of(listed_operators{});

constexpr const element_type& promoted_type(const element_type& type) {
  return type.is_half() ? type_of<float> : type;  // NOLINT(*-const-ref-from-parameter)
}

// Its bits, or 0 for an integer. Larger magnitudes are NaNs.
template <listed_element T>
constexpr std::uint64_t infinity_bits() {
  if constexpr (half_real<T>) {
    return number_index<T> == number_index<float16> ? binary16_format::infinity
                                                    : brain16_format::infinity;
  } else if constexpr (real<T>) {
    return real_layout<T>::exponent;
  } else {
    return 0;
  }
}

// Whether `out` is an integer that shows the low bits of `accumulator` with the other sign.
constexpr bool has_other_sign(element_type accumulator, element_type out) {
  return out.wraps() && out.width <= accumulator.width &&
         out.is_signed() != accumulator.is_signed();
}

// Of a listed type.
inline std::string name_of(element_type type) {
  if (type.is_bool()) return "bool";
  const char* family = type.wraps() ? (type.is_signed() ? "int" : "uint") : "float";
  return (type == type_of<bfloat16> ? "bfloat" : family) + std::to_string(8 * type.width);
}

// Negative for a user's own.
template <class Op>
inline constexpr int operator_index = listed_operators::index_of<Op>;

// The operator that `op` amounts to on `bool`.
constexpr int operator_on_bool(int op) {
  const char* const twin = entry(listed_facts, op).on_bool;
  int found = twin == nullptr ? op : 0;
  while (twin != nullptr && std::string_view(entry(listed_facts, found).name) != twin) ++found;
  return found;
}

// Signed integers share the code of unsigned ones where the sign cannot show.
template <class T, class Op>
using shared_accumulator =
    std::conditional_t<integer<T> && !std::same_as<T, bool> && !extremum_operator<Op>, bits_of<T>,
                       T>;

}  // namespace upsweep::detail
