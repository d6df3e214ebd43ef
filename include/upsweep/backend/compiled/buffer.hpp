// An array in a vendor's buffer, which each back end that has them gives a name of its own.
#pragma once

#include "upsweep/core/arguments.hpp"
#include "upsweep/core/job.hpp"

namespace upsweep::detail {

template <class T, class Where>
class buffer_array {
  using handle = typename backend<Where>::handle;

  template <std::size_t Count>
  using braced = extent[Count];  // NOLINT(*-avoid-c-arrays): the type counts the values

 public:
  template <std::size_t Count>
  buffer_array(handle memory, const braced<Count>& shape)
      : buffer_array(view<const T>(somewhere(), shape), memory, 0) {}

  template <std::size_t Count>
  buffer_array(handle memory, const braced<Count>& shape, const braced<Count>& strides,
               extent offset = 0)
      : buffer_array(view<const T>(somewhere(), shape, strides), memory, offset.value) {}

  template <extent_range Shape>
  buffer_array(handle memory, const Shape& shape)
      : buffer_array(view<const T>(somewhere(), shape), memory, 0) {}

  template <extent_range Shape, extent_range Strides>
  buffer_array(handle memory, const Shape& shape, const Strides& strides, extent offset = 0)
      : buffer_array(view<const T>(somewhere(), shape, strides), memory, offset.value) {}

 private:
  friend device_array_access;

  // A view checks the shape, and is never read through.
  // NOLINTNEXTLINE(*-int-to-ptr)
  static const T* somewhere() { return reinterpret_cast<const T*>(alignof(T)); }

  buffer_array(const view<const T>& shape, handle memory, std::int64_t offset)
      : array_(detail::layout_of(shape, detail::as_sequence<false>(shape))),
        first_line_{{type_of<std::remove_cv_t<T>>,
                     memory_kind::handle,
                     {},
                     {},
                     memory,
                     offset,
                     detail::as_sequence<false>(shape).size,
                     detail::as_sequence<false>(shape).stride}} {
    first_line_.buffer = backend<Where>::place({}).on->find_buffer(first_line_, array_);
  }

  layout array_;
  resident<T, Where> first_line_;
};

template <class T, class Where>
inline constexpr bool is_device_array<buffer_array<T, Where>> = true;

}  // namespace upsweep::detail
