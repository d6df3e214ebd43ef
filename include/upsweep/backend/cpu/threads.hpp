// Threads, behind an interface that keeps oneTBB out of users' builds.
#pragma once

#include <algorithm>

#include "upsweep/core/callback.hpp"
#include "upsweep/core/tuning.hpp"

namespace upsweep::detail {

inline constexpr std::int64_t no_tile = -1;

// Hands out tiles in order, and lets the carry pass from each to the next.
class tile_relay {
 public:
  // The next tile, or no_tile when none is left or a worker has thrown.
  virtual std::int64_t claim() = 0;

  // Returns once `step` has run, after the steps of all earlier tiles and never beside another.
  // Any worker may run it. Returns false, perhaps without running it, if a worker has thrown.
  virtual bool in_turn(std::int64_t tile, callback<> step) = 0;

 protected:
  ~tile_relay() = default;
};

// How many threads a call may use: at most `requested` (0: any number) and at most `useful`.
int usable_threads(int requested, std::int64_t useful);

// Calls worker(relay, number) for each number below `threads`, in parallel where threads are
// free. Rethrows the first exception once every worker has returned.
void run_workers(int threads, std::int64_t tiles, callback<tile_relay&, int> worker);

inline int threads_for(int requested, std::int64_t count, std::int64_t element_bytes) {
  constexpr std::int64_t least_shared = 2 * tuning::bytes_per_thread;
  if (requested == 1 || std::min(count, least_shared) * element_bytes < least_shared) return 1;
  return usable_threads(requested, count / ((tuning::bytes_per_thread - 1) / element_bytes + 1));
}

}  // namespace upsweep::detail
