// How segments are shared among threads, whatever the kernels.
#pragma once

#include "upsweep/core/job.hpp"

namespace upsweep::detail {

// Some segments that follow one another, for one thread; or one that is very long, for all.
struct segment_list {
  const std::int64_t* offsets;  // one more than the segments
  std::int64_t count;           // at most tuning::segments_at_once
  std::int64_t first = 0;       // its number, where segments are given by offsets
  team threads{};
};

// For flags and keys. Threads take tiles of elements, so the work is even however the segments
// fall. Those that cross a tile's end are visited afterwards.
void share_segments(team threads, std::int64_t count, start_marker mark,
                    callback<const segment_list&> visit);

// Threads take ranges of segments that cost alike. Empty ones are visited too.
void share_offsets(team threads, std::int64_t segments, offset_reader read,
                   callback<const segment_list&> visit);

}  // namespace upsweep::detail
