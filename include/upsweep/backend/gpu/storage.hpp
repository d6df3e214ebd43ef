// Room for values whose types need not be default-constructible.
#pragma once

#include <cstring>

#include "upsweep/backend/gpu/platform/select.hpp"
#include "upsweep/core/portable.hpp"

namespace upsweep::detail::simt {

inline constexpr int vector_bytes = 16;  // the widest single access

template <class T>
inline constexpr int bytes_of = static_cast<int>(sizeof(T));

// How many elements one access moves.
template <class T>
inline constexpr int per_vector = vector_bytes % bytes_of<T> == 0 ? vector_bytes / bytes_of<T> : 1;

// NOLINTBEGIN(*-avoid-c-arrays, modernize-use-equals-default): std::array is for hosts

template <class T, int Count, std::size_t Alignment = alignof(T)>
union alignas(Alignment) slots {
  T values[static_cast<std::size_t>(Count)];

  UPSWEEP_HOST_DEVICE slots() {}
  UPSWEEP_HOST_DEVICE T& operator[](int i) { return values[i]; }
  UPSWEEP_HOST_DEVICE const T& operator[](int i) const { return values[i]; }
};

// NOLINTEND(*-avoid-c-arrays, modernize-use-equals-default)

// Elements that are copied together, in whole vectors where their size allows.
template <class T, int Count>
using pack =
    slots<T, Count,
          (Count * bytes_of<T> % vector_bytes == 0 && alignof(T) < vector_bytes) ? vector_bytes
                                                                                 : alignof(T)>;

// std::optional, for devices.
template <class T>
struct maybe {
  bool present = false;
  slots<T, 1> slot;

  UPSWEEP_HOST_DEVICE maybe() { memset(static_cast<void*>(&slot), 0, sizeof(slot)); }

  UPSWEEP_HOST_DEVICE void set(const T& value) {
    slot[0] = value;
    present = true;
  }

  UPSWEEP_HOST_DEVICE const T& operator*() const { return slot[0]; }

  // The held value with `later` folded on.
  template <class Op>
  [[nodiscard]] UPSWEEP_DEVICE T joined(const T& later, const Op& op) const {
    return present ? op(slot[0], later) : later;
  }
};

}  // namespace upsweep::detail::simt
