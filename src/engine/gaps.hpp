// Missing values: a NaN, or among times NaT. Times are 64-bit integers, of which NaT is the least.
//
// Skipping them takes no new arithmetic, only an operand's `coding`. A missing number is read as
// the identity. Extremes compare *keys*, integers that sort as the numbers do, and the integer
// identity is then the key of a NaN, which is what a line with no number should give.
#pragma once

#include "engine/carries.hpp"

namespace upsweep::detail {

template <class T>
concept can_be_missing = ieee_real<T> || std::same_as<T, std::int64_t>;

inline constexpr std::int64_t not_a_time = lowest<std::int64_t>;

template <can_be_missing T>
UPSWEEP_HOST_DEVICE bool is_missing(T x) {
  if constexpr (real<T>) {
    return is_nan(x);
  } else {
    return x == not_a_time;
  }
}

template <class T>
using key_for = std::make_signed_t<bits_of<T>>;

// A time's is one less, which makes NaT the greatest. In a search, -0 `ties` with +0.
template <can_be_missing T>
UPSWEEP_HOST_DEVICE key_for<T> key_of(T x, bool ties) {
  if constexpr (real<T>) {
    return ties && magnitude_bits(x) == 0 ? 0 : sort_key(x);
  } else {
    return plus{}(x, T{-1});
  }
}

template <can_be_missing T>
UPSWEEP_HOST_DEVICE T from_key(key_for<T> key) {
  if constexpr (real<T>) {
    return bit_cast<T>(key < 0 ? key ^ highest<key_for<T>> : key);
  } else {
    return plus{}(key, T{1});
  }
}

// What a job's accumulators stand for in one of its operands.
inline element_type number_type_of(const job& call, const operand& side) {
  if (!side.coding.as_keys || side.type.is_integer()) return promoted_type(call.accumulator);
  return call.accumulator.width == sizeof(float) ? type_of<float> : type_of<double>;
}

// Calls visit<T>() for a type that can be missing.
template <class Visit>
void with_missable_type(element_type type, const Visit& visit) {
  if (type.is_integer()) return visit.template operator()<std::int64_t>();
  type.width == sizeof(float) ? visit.template operator()<float>()
                              : visit.template operator()<double>();
}

// Its scan fills each gap from the number before it.
struct latest_present {
  template <can_be_missing T>
  UPSWEEP_HOST_DEVICE T operator()(T a, T b) const {
    return is_missing(b) ? a : b;
  }
};

// NaT spreads. The other 2^64 - 1 values wrap among themselves, so grouping cannot show.
struct time_sum {
  UPSWEEP_HOST_DEVICE std::int64_t operator()(std::int64_t a, std::int64_t b) const {
    const std::int64_t sum = plus{}(a, b);
    if (a == not_a_time || b == not_a_time) return not_a_time;
    if (((a ^ sum) & (b ^ sum)) >= 0 && sum != not_a_time) return sum;
    return plus{}(sum, std::int64_t{a < 0 ? -1 : 1});
  }
};

// As a job's `op`. Their jobs always have an init, which is at least the identity.
inline constexpr int latest_present_index = listed_operators::size;
inline constexpr int time_sum_index = latest_present_index + 1;

constexpr bool is_gap_operator(int op) { return op >= latest_present_index; }

template <class T, class Op>
std::uint64_t identity_bits() {
  if constexpr (operator_applies<Op, T>) {
    return to_word(identity<Op, T>());
  } else {
    return 0;
  }
}

// Without `type_list::table`, whose lambdas nvcc warns about.
template <class T, class... Operators>
constexpr auto identities_for(type_list<Operators...> /*list*/) {
  return std::array{&identity_bits<T, Operators>...};
}

template <class... Types>
constexpr auto identities_of(type_list<Types...> /*list*/) {
  return std::array{identities_for<Types>(listed_operators{})...};
}

// Of a listed number, under a built-in operator or one of those above.
inline std::uint64_t identity_word(element_type type, int op) {
  static constexpr auto listed = identities_of(listed_numbers{});
  if (!is_gap_operator(op)) return entry(entry(listed, promoted_type(type).index), op)();
  if (op == time_sum_index) return 0;
  if (type.is_integer()) return to_word(not_a_time);
  return type.width == sizeof(float) ? 0x7FC0'0000 : 0x7FF8'0000'0000'0000;
}

}  // namespace upsweep::detail
