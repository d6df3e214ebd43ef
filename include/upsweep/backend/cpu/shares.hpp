// How segments are shared among threads, whatever the kernels.
#pragma once

#include "upsweep/core/job.hpp"

namespace upsweep::detail {

// Some segments that follow one another, for one thread; or one that is very long, for all.
struct segment_list {
  const std::int64_t* offsets;  // one more than the segments
  std::int64_t count;           // at most tuning::segments_at_once
  std::int64_t first = 0;       // the first one's number
  team threads{};

  // How many of them have a place in an output of this size.
  [[nodiscard]] std::int64_t count_below(std::int64_t size) const {
    return std::clamp<std::int64_t>(size - first, 0, count);
  }
};

// Returns how many segments there are. By offsets, threads take ranges of segments that cost alike,
// and empty ones are visited too. By flags and keys they take tiles of elements, and each visits
// the segments that end in its tile.
std::int64_t share_segments(team threads, const segmentation& cut,
                            callback<const segment_list&> visit);

}  // namespace upsweep::detail
