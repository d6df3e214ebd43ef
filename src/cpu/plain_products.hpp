// Scaling by two is exact, so plain multiplication gives the bits of core/scaled.hpp unless some
// product overflows or underflows. The processor records that at no cost.
#pragma once

#include "upsweep/core/job.hpp"

namespace upsweep::detail {

// Tries a floating-point product that way. If it returns false, the job is still to be run.
bool run_as_plain_products(const job& call);

}  // namespace upsweep::detail
