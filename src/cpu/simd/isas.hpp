#pragma once

#include <vector>

#include "cpu/simd/kernels.hpp"

// With vectors capped, the targets above AVX3 would repeat it, and Arm's would repeat NEON or SVE.
// They are named by their bits, since each version of Highway has more.
#ifndef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | (HWY_AVX3 - 1) | ((HWY_NEON - (1LL << 15)) & ~HWY_SVE))
#endif

namespace upsweep::detail {

struct isa {
  const char* name;  // Highway's, in capitals
  const kernel_table* kernels;
};

// Tables are found by Highway's target bit rather than through its dispatch, whose choice is
// shared with any other user of Highway in the process.
template <std::int64_t Target>
const kernel_table* table_of();

// Those that are both compiled in and supported here, best first.
std::vector<isa> runnable_isas();

}  // namespace upsweep::detail
