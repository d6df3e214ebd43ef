// Threads, behind an interface that keeps oneTBB out of users' builds.
#pragma once

#include <algorithm>

#include "upsweep/core/team.hpp"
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

extern const thread_pool own_pool;  // oneTBB's threads

// The most threads that a default may be: UPSWEEP_THREADS, and the process's CPU quota.
int default_thread_cap();

// The threads that a call gets: no more than `wanted`, nor than are `useful`.
team usable_threads(team wanted, std::int64_t useful);

// Calls worker(relay, number) for each number below the count, in parallel where threads are free.
// Rethrows the first exception once every worker has returned.
void run_workers(team threads, std::int64_t tiles, callback<tile_relay&, int> worker);

// Calls visit(number, tile) for tiles that need nothing of one another. Each thread starts on a
// range of its own, so that from call to call it finds the same data in its cache.
void for_each_tile(team threads, std::int64_t tiles, callback<int, std::int64_t> visit);

enum class split_step : std::uint8_t { scan_front, total, scan_back };

// One thread scans from the front. Another totals from the front, and once it is far enough ahead
// to finish first, scans the rest. So one that is late, or far from the data, holds nobody up.
// Calls take(step, begin, end), and returns whether the second thread scanned any.
bool split_once(team threads, std::int64_t count, std::int64_t unit,
                callback<split_step, std::int64_t, std::int64_t> take);

inline team threads_for(team wanted, std::int64_t count, std::int64_t element_bytes) {
  constexpr std::int64_t least_shared = 2 * tuning::bytes_per_thread;
  if (wanted.is_alone() || std::min(count, least_shared) * element_bytes < least_shared) return {};
  return usable_threads(wanted, count / ((tuning::bytes_per_thread - 1) / element_bytes + 1));
}

}  // namespace upsweep::detail
