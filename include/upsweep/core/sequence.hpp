// Sequences: the forms that every argument is reduced to before a back end sees it.
//
// A sequence is one line, of `size` elements `stride` apart. `[i]` is `at_offset(i * stride)`, and
// other offsets reach the other lines of the same array.
#pragma once

#include <functional>
#include <iterator>
#include <utility>

#include "upsweep/core/operand.hpp"
#include "upsweep/core/tuning.hpp"

namespace upsweep::detail {

template <class T, template <class...> class Template>
inline constexpr bool is_a = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is_a<Template<Arguments...>, Template> = true;

template <class T>
struct strided {
  using value_type = std::remove_cv_t<T>;

  T* data;
  std::int64_t size;
  std::int64_t stride;

  [[nodiscard]] UPSWEEP_HOST_DEVICE bool dense() const { return stride == 1; }
  [[nodiscard]] UPSWEEP_HOST_DEVICE T& at_offset(std::int64_t offset) const { return data[offset]; }
  UPSWEEP_HOST_DEVICE T& operator[](std::int64_t i) const { return data[i * stride]; }
};

template <class Iterator>
struct iterated {
  using value_type = std::iter_value_t<Iterator>;
  // Proxies, such as std::vector<bool>'s, are read as values.
  using reference = std::conditional_t<std::is_lvalue_reference_v<std::iter_reference_t<Iterator>>,
                                       std::iter_reference_t<Iterator>, value_type>;

  Iterator first;
  std::int64_t size;
  std::int64_t stride;

  [[nodiscard]] reference at_offset(std::int64_t offset) const {
    return *(first + static_cast<std::iter_difference_t<Iterator>>(offset));
  }
  reference operator[](std::int64_t i) const { return at_offset(i * stride); }
};

// An array whose dimensions do not merge, read in row-major order. Only whole reductions meet it.
template <class T>
struct flattened {
  using value_type = std::remove_cv_t<T>;
  static constexpr std::int64_t stride = 1;

  T* data;
  std::int64_t size;
  layout array;

  [[nodiscard]] UPSWEEP_HOST_DEVICE T& at_offset(std::int64_t i) const {
    return data[place_of(array, i)];
  }
  UPSWEEP_HOST_DEVICE T& operator[](std::int64_t i) const { return at_offset(i); }
};

// In a device's memory, which the host knows only by a handle.
template <class T, class Where = void>
struct resident : operand {
  using owner = Where;  // the back end that knows the handle
  using value_type = std::remove_cv_t<T>;

  T& operator[](std::int64_t i) const;  // only for its type
};

template <class Base, class Function>
struct transformed {
  using value_type =
      std::remove_cvref_t<std::invoke_result_t<Function&, const typename Base::value_type&>>;

  Base base;
  mutable Function function;
  std::int64_t size;
  std::int64_t stride;

  [[nodiscard]] value_type applied(const typename Base::value_type& element) const {
    if constexpr (std::is_member_pointer_v<Function>) {
      return std::invoke(function, element);
    } else {
      return function(element);
    }
  }
  // A member is read where it lies, since a key may be dear to copy.
  [[nodiscard]] decltype(auto) at_offset(std::int64_t offset) const {
    if constexpr (std::is_member_object_pointer_v<Function> &&
                  std::is_lvalue_reference_v<decltype(base.at_offset(0))>) {
      return std::invoke(function, std::as_const(base.at_offset(offset)));
    } else {
      return applied(base.at_offset(offset));
    }
  }
  decltype(auto) operator[](std::int64_t i) const { return at_offset(i * stride); }
};

// What `generated` gives.
template <class Function>
struct computed {
  using value_type = std::remove_cvref_t<std::invoke_result_t<Function&, std::int64_t>>;

  mutable Function function;
  std::int64_t origin;
  std::int64_t size;
  std::int64_t stride;

  UPSWEEP_RUNS_USER_CODE
  [[nodiscard]] UPSWEEP_HOST_DEVICE value_type at_offset(std::int64_t offset) const {
    return function(origin + offset);
  }
  UPSWEEP_RUNS_USER_CODE
  UPSWEEP_HOST_DEVICE value_type operator[](std::int64_t i) const { return at_offset(i * stride); }
};

struct own_offset {
  UPSWEEP_HOST_DEVICE std::int64_t operator()(std::int64_t offset) const { return offset; }
};

// Positions, or with a stride of 0 a constant. Every back end can make these.
using counting = computed<own_offset>;

// What `sink` gives.
template <class T, class Function>
struct consumed {
  using value_type = T;

  mutable Function function;
  std::int64_t origin;
  std::int64_t size;
  std::int64_t stride;
  float_mode mode{};  // the caller's, if a call on a host has put it aside

  struct element {
    const consumed& sink;
    std::int64_t index;

    UPSWEEP_RUNS_USER_CODE
    UPSWEEP_HOST_DEVICE void operator=(T value) const {  // NOLINT(*-unconventional-assign-*)
#ifndef UPSWEEP_DEVICE_PASS
      if (sink.mode.departures != 0) return sink.switched(index, static_cast<T&&>(value));
#endif
      sink.function(std::int64_t{index}, static_cast<T&&>(value));
    }
  };

  [[nodiscard]] UPSWEEP_HOST_DEVICE element at_offset(std::int64_t offset) const {
    return {*this, origin + offset};
  }
  UPSWEEP_HOST_DEVICE element operator[](std::int64_t i) const { return at_offset(i * stride); }

 private:
  UPSWEEP_RUNS_USER_CODE
  [[gnu::noinline]] UPSWEEP_HOST_DEVICE void switched([[maybe_unused]] std::int64_t index,
                                                      [[maybe_unused]] T value) const {
#ifndef UPSWEEP_DEVICE_PASS
    const callers_mode callers(mode);
    function(+index, static_cast<T&&>(value));
#endif
  }
};

// Such a sequence has no elements in memory.
template <class Sequence>
concept is_function = is_a<Sequence, computed> || is_a<Sequence, consumed>;

template <class Sequence>
inline constexpr bool in_device_array = is_a<Sequence, resident>;
template <class Base, class Function>
inline constexpr bool in_device_array<transformed<Base, Function>> = in_device_array<Base>;

// Makes a sequence another line of its array.
template <class Sequence>
UPSWEEP_INLINE void rebase(Sequence& sequence, std::int64_t offset, dimension line) {
  sequence.size = line.extent;
  sequence.stride = line.stride;
  if constexpr (is_a<Sequence, transformed>) {
    detail::rebase(sequence.base, offset, line);
  } else if constexpr (is_a<Sequence, strided>) {
    sequence.data += offset;
  } else if constexpr (std::derived_from<Sequence, operand> || is_function<Sequence>) {
    sequence.origin += offset;
  } else {
    sequence.first += static_cast<std::iter_difference_t<decltype(sequence.first)>>(offset);
  }
}

// The whole of the array that `line` starts. The result may refer to `array`.
template <class Sequence>
auto flatten(const Sequence& line, const layout& array) {
  if constexpr (is_a<Sequence, transformed>) {
    auto base = detail::flatten(line.base, array);
    return transformed<decltype(base), decltype(line.function)>{base, line.function, base.size, 1};
  } else if constexpr (is_a<Sequence, resident>) {
    Sequence whole = line;
    whole.flatten(array);
    return whole;
  } else {
    return flattened<const typename Sequence::value_type>{line.data, array.count(), array};
  }
}

// For hosts that read a sequence forwards: asks for `Count` elements well after `offset`.
template <std::size_t Count, class Sequence>
UPSWEEP_INLINE void prefetch_ahead([[maybe_unused]] const Sequence& sequence,
                                   [[maybe_unused]] std::int64_t offset) {
  if constexpr (is_a<Sequence, strided>) {
    for (std::size_t byte = 0; byte < Count * sizeof(*sequence.data); byte += cache_line) {
      prefetch_address(reinterpret_cast<std::uintptr_t>(sequence.data + offset) +
                       tuning::turn_lead + byte);
    }
  } else if constexpr (requires { sequence.base; }) {
    detail::prefetch_ahead<Count>(sequence.base, offset);
  }
}

// A copy of a small sequence, which stores to an output cannot then seem to change.
template <class Sequence>
using local_copy = std::conditional_t<is_a<Sequence, strided> ||
                                          (is_function<Sequence> && sizeof(Sequence) <= 128 &&
                                           std::is_trivially_copy_constructible_v<Sequence>),
                                      Sequence, const Sequence&>;

// Refers to the sequence, since a user's function may be dear to copy.
template <class Sequence>
struct window {
  using value_type = typename Sequence::value_type;

  const Sequence& whole;
  std::int64_t origin;
  std::int64_t size;
  std::int64_t stride;

  [[nodiscard]] decltype(auto) at_offset(std::int64_t offset) const {
    return whole.at_offset(origin + offset);
  }
  decltype(auto) operator[](std::int64_t i) const { return at_offset(i * stride); }
};

// Whether reading an element may do arithmetic of the user's own.
template <class Sequence>
inline constexpr bool runs_users_code =
    is_a<Sequence, transformed> || (is_a<Sequence, computed> && !std::same_as<Sequence, counting>);
template <class Iterator>
inline constexpr bool runs_users_code<iterated<Iterator>> =
    !std::is_lvalue_reference_v<std::iter_reference_t<Iterator>>;
template <class Sequence>
inline constexpr bool runs_users_code<window<Sequence>> = runs_users_code<Sequence>;

// Reads each element in the floating-point mode that the call has put aside.
template <class Sequence>
struct in_callers_mode {
  using value_type = typename Sequence::value_type;

  const Sequence& whole;
  float_mode mode = suspended_mode;
  std::int64_t size = whole.size;
  std::int64_t stride = whole.stride;

  [[nodiscard]] value_type at_offset(std::int64_t offset) const {
    return mode.is_standard() ? value_type(whole.at_offset(offset)) : switched(offset);
  }
  value_type operator[](std::int64_t i) const { return at_offset(i * stride); }

 private:
  [[nodiscard, gnu::noinline]] value_type switched(std::int64_t offset) const {
    const callers_mode callers(mode);
    value_type element = whole.at_offset(offset);
    asm volatile("" : : "r"(__builtin_addressof(element)) : "memory");  // before the mode goes back
    return element;
  }
};

// For hosts: `size` elements from `offset` on, with the sequence's stride.
template <class Sequence>
auto window_of(const Sequence& whole, std::int64_t offset, std::int64_t size) {
  if constexpr (is_a<Sequence, strided>) {
    return Sequence{whole.data + offset, size, whole.stride};
  } else {
    return window<Sequence>{whole, offset, size, whole.stride};
  }
}

// For hosts: elements `begin` to `end`.
template <class Sequence>
auto stretch_of(const Sequence& whole, std::int64_t begin, std::int64_t end) {
  return detail::window_of(whole, begin < end ? begin * whole.stride : 0, end - begin);
}

}  // namespace upsweep::detail
