#pragma once

#include "upsweep/core/sequence.hpp"
#include "upsweep/core/view.hpp"

namespace upsweep {
namespace detail {

inline std::int64_t checked_size(const char* call, extent size) {
  if (size.value < 0) refuse(call, "the length is ", size.value);
  return size.value;
}

}  // namespace detail

/// An input of `size` elements, `function(i)`, computed inside the pass that reads them. The
/// function must be pure: it may run twice for an element, and on any thread.
template <std::invocable<std::int64_t> Function>
detail::computed<Function> generated(detail::extent size, Function function) {
  return {std::move(function), 0, detail::checked_size("generated", size), 1};
}

/// An output of `size` elements of type `T`. `function(i, value)` runs exactly once for each that
/// is written, in any order and on any thread.
template <class T, std::invocable<std::int64_t, T> Function>
detail::consumed<T, Function> sink(detail::extent size, Function function) {
  return {std::move(function), 0, detail::checked_size("sink", size), 1};
}

}  // namespace upsweep
