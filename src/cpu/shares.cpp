// Shares tiles, and groups of lines, among threads.

#include <atomic>

#include "upsweep/backend/cpu/groups.hpp"

namespace upsweep::detail {

void for_each_tile(team threads, std::int64_t tiles, callback<int, std::int64_t> visit) {
  if (threads.is_alone()) {
    for (std::int64_t tile = 0; tile < tiles; ++tile) visit(0, tile);
    return;
  }
  // Threads past so many share their ranges, so that a call allocates nothing for them.
  struct alignas(cache_line) counter {
    std::atomic<std::int64_t> claimed{0};
  };
  std::array<counter, tuning::most_tile_ranges> counters;
  const int ranges = std::min(threads.count, tuning::most_tile_ranges);
  std::atomic<bool> failed{false};
  run_workers(threads, 0, [&](tile_relay& /*relay*/, int number) {
    for (int k = 0; k < ranges; ++k) {
      const int range = (number + k) % ranges;
      const std::int64_t first = tiles * range / ranges;
      const std::int64_t end = tiles * (range + 1) / ranges;
      for (std::int64_t tile = 0;
           !failed && (tile = first + entry(counters, range).claimed++) < end;) {
        try {
          visit(number, tile);
        } catch (...) {
          failed = true;
          throw;
        }
      }
    }
  });
}

bool split_once(team threads, std::int64_t count, std::int64_t unit,
                callback<split_step, std::int64_t, std::int64_t> take) {
  const std::int64_t size = divided_up(divided_up(count, tuning::split_stretches), unit) * unit;
  const auto stretches = static_cast<std::int32_t>(divided_up(count, size));
  const auto take_stretches = [&](split_step step, std::int32_t first, std::int32_t last) {
    take(step, first * size, std::min(count, last * size));
  };
  // The first thread's stretches. It has begun those before `next`.
  struct alignas(std::int64_t) share {
    std::int32_t next;
    std::int32_t end;
  };
  alignas(cache_line) std::atomic<share> front{share{0, stretches}};

  const auto scan_front = [&] {
    for (share seen = front; seen.next < seen.end;) {
      if (!front.compare_exchange_weak(seen, {seen.next + 1, seen.end})) continue;
      take_stretches(split_step::scan_front, seen.next, seen.next + 1);
      ++seen.next;
    }
  };
  const auto overtake = [&] {
    const std::int32_t head_start = front.load().next;
    for (std::int32_t totalled = 1; totalled < stretches && 2 * head_start < stretches;
         ++totalled) {
      take_stretches(split_step::total, totalled - 1, totalled);
      // Each look takes the cache line from the other thread.
      if (2 * totalled < stretches && totalled % 4 != 0) continue;
      share seen = front;
      if (4 * seen.next >= 3 * stretches) return;
      const double pace = tuning::scanning_over_totalling * (seen.next - head_start) / totalled;
      while (seen.next < totalled && 2 * totalled >= stretches &&
             (stretches - totalled) * pace <= totalled - seen.next + 1) {
        if (front.compare_exchange_weak(seen, {seen.next, totalled}))
          return take_stretches(split_step::scan_back, totalled, stretches);
      }
    }
  };
  for_each_tile({threads.pool, 2}, 2,
                [&](int /*number*/, std::int64_t role) { role == 0 ? scan_front() : overtake(); });
  return front.load().end < stretches;
}

void share_groups(const group_plan& plan, callback<int, std::int64_t, std::int64_t> visit) {
  const std::int64_t groups = plan.groups();
  if (plan.threads.is_alone()) return visit(0, 0, groups);
  const std::int64_t share =
      std::min(groups / (tuning::shares_per_thread * plan.threads.count),
               2 * tuning::bytes_per_thread / plan.row_bytes() / plan.length) +
      1;
  for_each_tile(plan.threads, (groups - 1) / share + 1, [&](int number, std::int64_t tile) {
    visit(number, tile * share, std::min(groups, (tile + 1) * share));
  });
}

}  // namespace upsweep::detail
