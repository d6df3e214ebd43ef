// Flags and keys as bits.
#pragma once

#include "cpu/simd/compaction_kernels.hpp"

namespace upsweep::detail {

// Fills a word for each 64 elements from `begin` on, and returns how many bits are set.
std::int64_t mark_elements(const compaction_table& kernels, const segmentation& cut,
                           std::int64_t begin, std::int64_t count, std::uint64_t* words);

}  // namespace upsweep::detail
