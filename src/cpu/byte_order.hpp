// Reads an array whose bytes are in the other order, a piece at a time.
#pragma once

#include "cpu/simd/line_kernels.hpp"

namespace upsweep::detail {

// Of an operand behind a pointer.
inline void read_swapped(operand& in) {
  if (in.type.width == 1) return;
  in.place = memory_kind::callback;
  in.mode = float_mode::current();
  in.move = entry(current_kernels().lines->swapped_readers, in.type.index);
}

}  // namespace upsweep::detail
