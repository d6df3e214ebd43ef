#include "engine/byte_order.hpp"

#include "cpu/simd/line_kernels.hpp"

namespace upsweep::detail {

void read_swapped(operand& in) {
  if (in.type.width == 1) return;
  in.place = memory_kind::callback;
  in.mode = float_mode::current();
  in.move = entry(current_kernels().lines->swapped_readers, in.type.index);
}

}  // namespace upsweep::detail
