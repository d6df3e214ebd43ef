// The `lines` argument: how an array falls into lines that are each scanned or reduced alone.
#pragma once

#include "upsweep/core/mapped.hpp"
#include "upsweep/core/numbers.hpp"
#include "upsweep/core/sequence.hpp"

namespace upsweep {

/// Every line along one axis. A negative axis counts from the last. With `reverse`, each line is
/// read from its end, and a scan's results are written back from the end.
struct along {
  int axis = -1;
  bool reverse = false;
};

namespace detail {

enum class marked_by : std::uint8_t { offsets, flags, keys };

constexpr const char* name_of(marked_by kind) {
  return kind == marked_by::offsets ? "by_offsets"
         : kind == marked_by::flags ? "by_flags"
                                    : "by_keys";
}

// `Marks` is the caller's argument at the front door, and a sequence behind it.
template <marked_by Kind, class Marks>
struct segments {
  static constexpr marked_by kind = Kind;
  Marks marks;
};

template <class T>
inline constexpr bool is_segments = false;
template <marked_by Kind, class Marks>
inline constexpr bool is_segments<segments<Kind, Marks>> = true;

template <class T>
concept lines_argument = std::same_as<T, along> || is_segments<T>;

template <class T>
concept operator_argument = !lines_argument<T>;

// By operator==, so a NaN is a segment of its own and -0 goes on with +0.
UPSWEEP_RUNS_USER_CODE
template <class Key>
UPSWEEP_HOST_DEVICE bool keys_differ(const Key& a, const Key& b) {
  if constexpr (half_real<Key>) {
    return detail::keys_differ(detail::widened(a), detail::widened(b));
  } else if constexpr (ieee_real<Key>) {
    return is_nan(a) || (bit_cast<bits_of<Key>>(a) != bit_cast<bits_of<Key>>(b) &&
                         (magnitude_bits(a) | magnitude_bits(b)) != 0);
  } else {
    return !(a == b);
  }
}

// For flags and keys, on a host. `i` is at least 1: element 0 always starts a segment. `Stride`
// is that of the marks where the caller knows it, else 0.
template <std::int64_t Stride = 0, marked_by Kind, class Marks>
bool starts_segment(const segments<Kind, Marks>& cut, std::int64_t i) {
  const std::int64_t stride = Stride != 0 ? Stride : cut.marks.stride;
  if constexpr (Kind == marked_by::flags) {
    return detail::convert<bool>(cut.marks.at_offset(i * stride));
  } else {
    return detail::keys_differ<typename Marks::value_type>(cut.marks.at_offset((i - 1) * stride),
                                                           cut.marks.at_offset(i * stride));
  }
}

// The floating-point mode in which to read marks. Ask for it on the calling thread.
template <class Segments>
float_mode mode_of_marks(const Segments& cut) {
  using marks = decltype(cut.marks);
  return runs_users_code<marks> || !number<promoted<typename marks::value_type>> ? suspended_mode
                                                                                 : float_mode{};
}

}  // namespace detail

/// k + 1 offsets, rising from 0 to the input's length, give k segments. Some may be empty.
template <class Offsets>
detail::segments<detail::marked_by::offsets, detail::kept_input<Offsets>> by_offsets(
    Offsets&& offsets) {
  return {std::forward<Offsets>(offsets)};
}

/// One flag for each element. A segment starts at the first element, and wherever a flag is not 0.
template <class Flags>
detail::segments<detail::marked_by::flags, detail::kept_input<Flags>> by_flags(Flags&& flags) {
  return {std::forward<Flags>(flags)};
}

/// One key for each element. A segment is a run of equal keys.
template <class Keys>
detail::segments<detail::marked_by::keys, detail::kept_input<Keys>> by_keys(Keys&& keys) {
  return {std::forward<Keys>(keys)};
}

}  // namespace upsweep
