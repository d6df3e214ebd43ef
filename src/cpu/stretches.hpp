// Shares a batch among threads for kernels that take many lines in one call.
#pragma once

#include "upsweep/backend/cpu/groups.hpp"

namespace upsweep::detail {

// Calls visit(first, count) for stretches of lines along one axis. Each line has so many bytes.
template <class Visit>
void for_each_stretch(const line_batch& batch, int axis, team threads, std::int64_t line_bytes,
                      const Visit& visit) {
  const std::int64_t extent = batch.axes[axis].extent;
  if (threads.is_alone() && batch.rank == 1) return visit(line_offsets{}, extent);
  // Whole cache lines of results keep threads from writing to the same ones.
  const std::int64_t shared = tuning::reduced_tile_bytes / line_bytes;
  const std::int64_t most = threads.is_alone()     ? extent
                            : shared >= cache_line ? shared & -cache_line
                                                   : shared + 1;
  const group_plan plan{batch, axis, most, 1, 1, line_bytes, threads};
  share_groups(plan, [&](int /*number*/, std::int64_t first, std::int64_t last) {
    for (std::int64_t index = first; index < last; ++index) {
      const line_group group = plan.group(index);
      visit(group.first, group.lines);
    }
  });
}

}  // namespace upsweep::detail
