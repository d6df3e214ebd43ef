// Moves elements between an operand that the host can reach and packed arrays of the same type.
#pragma once

#include <cstring>

#include "upsweep/core/operand.hpp"

namespace upsweep::detail {

// Strides count elements.
inline void copy_strided(const void* from, std::int64_t from_stride, void* to,
                         std::int64_t to_stride, std::int64_t count, std::int64_t width) {
  const auto copy = [&](auto bytes, std::int64_t times) {
#ifndef __CUDACC__
#pragma GCC unroll 4
#endif
    for (std::int64_t i = 0; i < times; ++i) {
      std::memcpy(static_cast<std::byte*>(to) + i * to_stride * bytes,
                  static_cast<const std::byte*>(from) + i * from_stride * bytes,
                  static_cast<std::size_t>(bytes));
    }
  };
  if (from_stride == 1 && to_stride == 1) return copy(count * width, count > 0 ? 1 : 0);
  // A constant size makes each copy one instruction.
  if (width == 1) return copy(std::integral_constant<int, 1>(), count);
  if (width == 2) return copy(std::integral_constant<int, 2>(), count);
  if (width == 4) return copy(std::integral_constant<int, 4>(), count);
  if (width == 8) return copy(std::integral_constant<int, 8>(), count);
  copy(width, count);
}

// In all of these, `offset` counts from the operand's first element.
inline void read_by_callback(const operand& in, std::int64_t offset, std::int64_t stride,
                             std::int64_t count, void* packed) {
  const callers_mode mode(in.mode);
  in.move(in.memory, in.origin + offset, stride, count, packed);
}

inline void read_host(const operand& in, std::int64_t offset, std::int64_t stride,
                      std::int64_t count, void* packed) {
  if (in.move != nullptr) return read_by_callback(in, offset, stride, count, packed);
  const auto read_row = [&](std::int64_t place, std::int64_t step, std::int64_t length) {
    copy_strided(in.address(place), step, packed, 1, length, in.type.width);
    packed = static_cast<std::byte*>(packed) + length * in.type.width;
  };
  in.shape != nullptr ? for_each_row(*in.shape, offset, count, read_row)
                      : read_row(offset, stride, count);
}

inline void write_host(const operand& out, std::int64_t offset, std::int64_t stride,
                       std::int64_t count, const void* packed) {
  if (out.move == nullptr)
    return copy_strided(packed, 1, out.address(offset), stride, count, out.type.width);
  out.move(out.memory, out.origin + offset, stride, count, const_cast<void*>(packed));
}

// Into an integer of any width.
inline void write_count(const operand& out, std::int64_t count) {
  write_host(out, 0, 1, 1, &count);
}

}  // namespace upsweep::detail
