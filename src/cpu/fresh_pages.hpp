#pragma once

#include "cpu/plan.hpp"

namespace upsweep::detail {

// A system clears a huge page when it is first written, and threads that write neighbouring tiles
// would both wait for each one. So where a line's output is new, they first share out that work.
// No byte changes.
void map_fresh_output(const plan& how);

}  // namespace upsweep::detail
