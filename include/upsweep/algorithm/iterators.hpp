// Makes arguments of iterators. Those whose elements lie side by side become arrays.
#pragma once

#include "upsweep/algorithm/functions.hpp"
#include "upsweep/core/backend.hpp"

namespace upsweep::detail {

// Thrust has a function of this name beside its iterators.
template <class Iterator>
concept wraps_a_pointer = requires(Iterator at) {
  requires std::is_pointer_v<decltype(try_unwrap_contiguous_iterator(at))>;
};

template <class Iterator>
struct named_value : std::type_identity<typename std::iterator_traits<Iterator>::value_type> {};
template <std::input_iterator Iterator>
struct named_value<Iterator> : std::type_identity<std::iter_value_t<Iterator>> {};

template <class Iterator>
using value_of = typename named_value<Iterator>::type;

UPSWEEP_RUNS_USER_CODE
template <class Iterator>
UPSWEEP_HOST_DEVICE Iterator moved_on(const Iterator& at, std::int64_t steps) {
  return at + static_cast<decltype(at - at)>(steps);  // NOLINT(misc-redundant-expression)
}

template <class Iterator>
struct read_through {
  Iterator first;

  // An element may be read again, so nothing is moved out of it.
  using result = std::conditional_t<std::is_reference_v<decltype(*first)>,
                                    const value_of<Iterator>&, value_of<Iterator>>;

  UPSWEEP_RUNS_USER_CODE
  UPSWEEP_HOST_DEVICE value_of<Iterator> operator()(std::int64_t i) const {
    return static_cast<result>(*detail::moved_on(first, i));
  }
};

template <class Iterator>
struct write_through {
  Iterator first;

  UPSWEEP_RUNS_USER_CODE
  template <class T>
  UPSWEEP_HOST_DEVICE void operator()(std::int64_t i, const T& value) const {
    *detail::moved_on(first, i) = value;
  }
};

template <class Iterator>
concept has_addresses = std::contiguous_iterator<Iterator> || wraps_a_pointer<Iterator>;

// With these, a host can also check for overlap.
template <class Where, class Iterator>
concept walks_references =
    (!on_device<Where> || takes_only_arrays<Where>) && std::random_access_iterator<Iterator> &&
    std::is_lvalue_reference_v<std::iter_reference_t<Iterator>>;

template <class Iterator>
std::int64_t length_between(const char* call, const Iterator& first, const Iterator& last) {
  static_assert(requires { last - first; }, "upsweep: pass random-access iterators or pointers");
  return checked_size(call, static_cast<std::int64_t>(last - first));
}

template <class Where, class Iterator>
auto input_from(Iterator first, std::int64_t size) {
  if constexpr (std::contiguous_iterator<Iterator>) {
    return strided<std::remove_reference_t<decltype(*first)>>{std::to_address(first), size, 1};
  } else if constexpr (wraps_a_pointer<Iterator>) {
    return detail::input_from<Where>(try_unwrap_contiguous_iterator(first), size);
  } else if constexpr (walks_references<Where, Iterator>) {
    return std::ranges::subrange(first, detail::moved_on(first, size));
  } else {
    return upsweep::generated(size, read_through<Iterator>{first});
  }
}

// An iterator that names no type of value is given `Value`s. Unless the output `IsWhole`, it may
// end before `size`.
template <class Where, class Value, bool IsWhole = true, class Iterator>
auto output_from(Iterator first, std::int64_t size) {
  static_assert(
      requires { first + 1; },
      "upsweep: the output must be a random-access iterator or a pointer; resize the "
      "container first");
  if constexpr (has_addresses<Iterator> || (IsWhole && walks_references<Where, Iterator>)) {
    return detail::input_from<Where>(first, size);
  } else {
    using named = value_of<Iterator>;
    static_assert(!std::same_as<named, bool> || on_device<Where> ||
                      std::is_lvalue_reference_v<decltype(*first)>,
                  "upsweep: threads cannot write to a std::vector<bool>");
    constexpr bool has_type = !std::is_void_v<named> && !std::is_empty_v<named>;
    return upsweep::sink<std::conditional_t<has_type, named, Value>>(
        size, write_through<Iterator>{first});
  }
}

}  // namespace upsweep::detail
