// The kernels that are compiled in. To keep them few, they convert nothing.
#pragma once

#include "upsweep/core/job.hpp"

namespace upsweep::detail {

// For an accumulator of 32 or 64 bits. Every array is on the device and holds accumulators, but
// for a search's indices and offsets, which are int64; flags, which are bytes; and keys, which are
// int64 or double.
void launch_kernels(const job& call);

}  // namespace upsweep::detail
