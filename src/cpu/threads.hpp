// With usable_threads, all that a thread pool supplies.
#pragma once

#include "upsweep/backend/cpu/threads.hpp"

namespace upsweep::detail {

// Calls `work`, which does not throw, with each number below `threads`. The calls may run in
// parallel or one after another.
void run_in_parallel(int threads, callback<int> work);

}  // namespace upsweep::detail
