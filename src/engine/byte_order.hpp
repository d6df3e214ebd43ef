// Reads an array whose bytes are in the other order, a piece at a time.
#pragma once

#include "upsweep/core/operand.hpp"

namespace upsweep::detail {

template <class Bits>
void copy_swapped(const void* memory, std::int64_t offset, std::int64_t stride, std::int64_t count,
                  void* packed) {
  const Bits* const from = static_cast<const Bits*>(memory) + offset;
  Bits* const to = static_cast<Bits*>(packed);
  for (std::int64_t i = 0; i < count; ++i)
    to[i] = static_cast<Bits>(__builtin_bswap64(from[i * stride]) >> (64 - 8 * sizeof(Bits)));
}

// Of an operand behind a pointer.
inline void read_swapped(operand& in) {
  if (in.type.width == 1) return;
  in.place = memory_kind::callback;
  in.mode = float_mode::current();
  in.move = in.type.width == 2   ? copy_swapped<std::uint16_t>
            : in.type.width == 4 ? copy_swapped<std::uint32_t>
                                 : copy_swapped<std::uint64_t>;
}

}  // namespace upsweep::detail
