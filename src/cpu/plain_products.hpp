// Scaling by two is exact, so plain multiplication gives the bits of core/scaled.hpp unless some
// product overflows or underflows. The processor records that at no cost.
#pragma once

#include "upsweep/core/team.hpp"

namespace upsweep::detail {

// Calls `work` with a team that stands for `threads`. Returns true if all its arithmetic stayed in
// range, and false if not, or, without calling it, if that cannot be known.
bool stays_in_range(team threads, callback<team> work);

}  // namespace upsweep::detail
