// Jobs on a host that have a mask, or operands that are not plain (engine/gaps.hpp).
// src/cpu/gaps.cpp runs them for `serial` too.
#pragma once

#include "upsweep/core/job.hpp"

namespace upsweep::detail {

inline bool has_gaps(const job& call) {
  return call.is_masked() || !call.in.coding.is_plain() || !call.out.coding.is_plain();
}

// Runs it as a job that has none, whose operands do that work a chunk at a time as they move.
// With `keeps_input`, that is left for the driver's own kernels.
void run_through_gaps(const job& call, bool keeps_input = false);

}  // namespace upsweep::detail
