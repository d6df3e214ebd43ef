// Offsets, flags and keys of any listed type, behind a pointer.
#pragma once

#include "upsweep/core/job.hpp"

namespace upsweep::detail {

void check_host_offsets(const char* name, int threads, const operand& offsets, std::int64_t length);

// As the callbacks of a `segmentation`.
void mark_host_starts(marked_by kind, const operand& marks, std::int64_t begin, std::int64_t count,
                      std::uint32_t* words);
void read_host_offsets(const operand& offsets, std::int64_t first, std::int64_t count,
                       std::int64_t* into);

}  // namespace upsweep::detail
