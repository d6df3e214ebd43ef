#pragma once

#include "upsweep/core/arguments.hpp"

// OpenCL's handles, as its headers declare them. That leaves the choice of headers, and of their
// version macros, to the user.
using cl_command_queue = struct _cl_command_queue*;
using cl_mem = struct _cl_mem*;

namespace upsweep {
namespace detail {

// Refuses an array that leaves its buffer. Returns where a sub-buffer lies in its parent.
buffer_identity find_opencl_buffer(const operand& first, const layout& array);

}  // namespace detail

/// An array in an OpenCL buffer: `buffer<T>(mem, {shape}, {strides}, offset)`. The shape and
/// strides are as for `view`, and the offset of the first element counts elements. It does not own
/// `mem`.
template <class T>
class buffer {
  template <std::size_t Count>
  using braced = detail::extent[Count];  // NOLINT(*-avoid-c-arrays): the type counts the values

 public:
  template <std::size_t Count>
  buffer(cl_mem memory, const braced<Count>& shape)
      : buffer(view<const T>(somewhere(), shape), memory, 0) {}

  template <std::size_t Count>
  buffer(cl_mem memory, const braced<Count>& shape, const braced<Count>& strides,
         detail::extent offset = 0)
      : buffer(view<const T>(somewhere(), shape, strides), memory, offset.value) {}

  template <detail::extent_range Shape>
  buffer(cl_mem memory, const Shape& shape)
      : buffer(view<const T>(somewhere(), shape), memory, 0) {}

  template <detail::extent_range Shape, detail::extent_range Strides>
  buffer(cl_mem memory, const Shape& shape, const Strides& strides, detail::extent offset = 0)
      : buffer(view<const T>(somewhere(), shape, strides), memory, offset.value) {}

 private:
  friend detail::device_array_access;

  // A view checks the shape, and is never read through.
  // NOLINTNEXTLINE(*-int-to-ptr)
  static const T* somewhere() { return reinterpret_cast<const T*>(alignof(T)); }

  buffer(const view<const T>& shape, cl_mem memory, std::int64_t offset)
      : array_(detail::layout_of(shape, detail::as_sequence<false>(shape))),
        first_line_{{detail::type_of<std::remove_cv_t<T>>,
                     detail::memory_kind::handle,
                     {},
                     memory,
                     offset,
                     detail::as_sequence<false>(shape).size,
                     detail::as_sequence<false>(shape).stride}} {
    first_line_.buffer = detail::find_opencl_buffer(first_line_, array_);
  }

  detail::layout array_;
  detail::resident<T> first_line_;
};

template <class T>
inline constexpr bool detail::is_device_array<buffer<T>> = true;

}  // namespace upsweep
