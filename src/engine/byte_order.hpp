// Input whose bytes are in the other order.
#pragma once

#include "upsweep/core/operand.hpp"

namespace upsweep::detail {

// Makes an operand behind a pointer swap each element as it is read. The kernels of `cpu` do that.
void read_swapped(operand& in);

}  // namespace upsweep::detail
