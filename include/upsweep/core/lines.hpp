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

// `Marks` is the caller's argument at the front door, and a sequence behind it. There, in reverse,
// the data and the marks have been turned round, so the functions below mirror what they read.
template <marked_by Kind, class Marks>
struct segments {
  static constexpr marked_by kind = Kind;
  Marks marks;
  along lines{};
  std::int64_t length = 0;  // of the line that they cut, behind the front door
};

template <class T>
inline constexpr bool is_segments = false;
template <marked_by Kind, class Marks>
inline constexpr bool is_segments<segments<Kind, Marks>> = true;

template <class T>
concept lines_argument = std::same_as<T, along> || is_segments<T>;

template <class T>
concept operator_argument = !lines_argument<T>;

template <class T>
concept array_argument = !lines_argument<std::remove_cvref_t<T>>;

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

template <class Offsets>
std::int64_t offset_at(const segments<marked_by::offsets, Offsets>& cut, std::int64_t k) {
  const auto given = static_cast<std::int64_t>(cut.marks[k]);
  return cut.lines.reverse ? cut.length - given : given;
}

// Whether an element's mark depends on the one before it.
template <marked_by Kind, class Marks>
UPSWEEP_HOST_DEVICE bool looks_back(const segments<Kind, Marks>& cut) {
  return Kind == marked_by::keys || cut.lines.reverse;
}

// For flags and keys, on a host. `i` is at least 1 if the marks look back. `Stride` is that of the
// marks where the caller knows it, else 0.
template <std::int64_t Stride = 0, marked_by Kind, class Marks>
bool starts_segment(const segments<Kind, Marks>& cut, std::int64_t i) {
  const std::int64_t stride = Stride != 0 ? Stride : cut.marks.stride;
  if constexpr (Kind == marked_by::flags) {
    return detail::convert<bool>(cut.marks.at_offset((i - (cut.lines.reverse ? 1 : 0)) * stride));
  } else {
    return detail::keys_differ<typename Marks::value_type>(cut.marks.at_offset((i - 1) * stride),
                                                           cut.marks.at_offset(i * stride));
  }
}

// Whether `select` or `unique` keeps an element.
template <class Segments>
bool is_marked(const Segments& cut, std::int64_t i) {
  return (i == 0 && detail::looks_back(cut)) || detail::starts_segment(cut, i);
}

// The floating-point mode in which to read marks. Ask for it on the calling thread.
template <class Segments>
float_mode mode_of_marks(const Segments& cut) {
  using marks = decltype(cut.marks);
  return runs_users_code<marks> || !number<promoted<typename marks::value_type>> ? suspended_mode
                                                                                 : float_mode{};
}

// Calls visit(number, begin, end) for each in turn, on a host.
template <class Segments, class Visit>
void for_each_segment(const Segments& cut, const Visit& visit) {
  if constexpr (Segments::kind == marked_by::offsets) {
    for (std::int64_t k = 0; k + 1 < cut.marks.size; ++k)
      visit(k, detail::offset_at(cut, k), detail::offset_at(cut, k + 1));
  } else {
    for (std::int64_t k = 0, begin = 0, end = 0; begin < cut.length; ++k, begin = end) {
      {
        const callers_mode callers(detail::mode_of_marks(cut));
        for (++end; end < cut.length && !detail::starts_segment(cut, end);) ++end;
      }
      visit(k, begin, end);
    }
  }
}

}  // namespace detail

/// k + 1 rising offsets give k segments, of which some may be empty. For a scan they run from 0 to
/// the line's length. In all three, `lines` names the axis that is cut, and its `reverse` takes
/// each segment from its own end.
template <class Offsets>
detail::segments<detail::marked_by::offsets, detail::kept_input<Offsets>> by_offsets(
    Offsets&& offsets, along lines = {}) {
  return {std::forward<Offsets>(offsets), lines};
}

/// One flag for each element. A segment starts at the first element, and wherever a flag is not 0.
template <class Flags>
detail::segments<detail::marked_by::flags, detail::kept_input<Flags>> by_flags(Flags&& flags,
                                                                               along lines = {}) {
  return {std::forward<Flags>(flags), lines};
}

/// One key for each element. A segment is a run of equal keys.
template <class Keys>
detail::segments<detail::marked_by::keys, detail::kept_input<Keys>> by_keys(Keys&& keys,
                                                                            along lines = {}) {
  return {std::forward<Keys>(keys), lines};
}

}  // namespace upsweep
