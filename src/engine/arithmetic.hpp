// Arithmetics (core/arithmetic.hpp) that are chosen at run time, and their carries.
#pragma once

#include <memory>

#include "engine/gaps.hpp"

namespace upsweep::detail {

// Any operator whose grouping cannot show, on numbers in words.
struct word_arithmetic {
  using operator_type = void;
  using state = std::uint64_t;
  using result = std::uint64_t;
  static constexpr bool ordered = false;

  state (*combine)(state a, state b);

  static word_arithmetic of(const job& call);

  static state lift(state element, std::int64_t /*index*/) { return element; }
  state operator()(state a, state b) const { return combine(a, b); }
  static result lower(state value) { return value; }
};

struct word_search {
  using operator_type = void;
  using state = indexed<std::uint64_t>;
  using result = state;
  static constexpr bool ordered = false;

  bool (*beats)(std::uint64_t later, std::uint64_t earlier);

  explicit word_search(const job& call);

  static state lift(std::uint64_t element, std::int64_t index) { return {index, element}; }
  state operator()(state a, state b) const { return beats(b.value, a.value) ? b : a; }
  static result lower(state value) { return value; }
};

// That of an ordered carry.
template <real T>
arithmetic_of<T, plus> arithmetic_for(const carry<T, true>& /*before*/) {
  return {};
}
template <real T>
product_arithmetic<T> arithmetic_for(const carry<scaled<T>, true>& /*before*/) {
  return {};
}

// Makes a carry in the space that `call.before` points to. `init` is an accumulator.
inline void start_carry(const job& call, std::optional<std::uint64_t> init) {
  with_carry(call, [&]<class Carry>(Carry& before) {
    if (!init) {
      std::construct_at(&before);
    } else if constexpr (Carry::ordered) {
      using arithmetic = decltype(arithmetic_for(before));
      std::construct_at(&before,
                        arithmetic{}.lift(from_word<typename arithmetic::result>(*init), 0));
    } else {
      std::construct_at(&before, *init);
    }
  });
}

// `call.before` is a carry, of which a device takes only an init. That of a recurrence is already
// what its driver takes.
void run_with_carry(const job& call);

}  // namespace upsweep::detail
