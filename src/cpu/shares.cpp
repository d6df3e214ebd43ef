// Shares groups of lines, and segments, among threads.

#include <atomic>
#include <mutex>

#include "upsweep/backend/cpu/groups.hpp"
#include "upsweep/backend/cpu/shares.hpp"

namespace upsweep::detail {
namespace {

constexpr std::int64_t segment_tile = tuning::segment_tile_size;

// On one thread, a longer segment could still be running long after the others have finished.
std::int64_t longest_unshared(team threads, std::int64_t count) {
  return threads.is_alone()
             ? count
             : std::max(count / (tuning::shares_per_thread * threads.count), 4 * segment_tile);
}

struct start_range {
  std::int64_t first;
  std::int64_t last;
};

constexpr start_range no_starts{-1, -1};

// Visits the segments that lie wholly in it.
start_range take_tile(std::int64_t tile, std::int64_t count, start_marker mark,
                      callback<const segment_list&> visit) {
  constexpr std::int64_t word_bits = 32;
  const std::int64_t begin = tile * segment_tile;
  const std::int64_t length = std::min(segment_tile, count - begin);
  const std::int64_t used = divided_up(length, word_bits);
  std::array<std::uint32_t, segment_tile / word_bits> words;
  std::fill_n(words.begin(), used, 0);
  mark(begin, length, words.data());

  std::array<std::int64_t, tuning::segments_at_once + 1> starts;
  std::int64_t* next = starts.data();
  start_range found = no_starts;
  const auto visit_starts = [&] {
    if (found.first < 0) found.first = starts[0];
    found.last = next[-1];
    if (next - starts.data() > 1) visit({starts.data(), next - starts.data() - 1});
    starts[0] = found.last, next = starts.data() + 1;
  };
  for (int k = 0; k < used; ++k) {
    for (std::uint32_t word = entry(words, k); word != 0; word &= word - 1)
      *next++ = begin + k * word_bits + std::countr_zero(word);
    if (next - starts.data() > std::ssize(starts) - word_bits) visit_starts();
  }
  if (next != starts.data()) visit_starts();
  return found;
}

}  // namespace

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

void share_segments(team threads, std::int64_t count, start_marker mark,
                    callback<const segment_list&> visit) {
  const auto one = [&](std::int64_t begin, std::int64_t end, team sharing) {
    visit({std::array{begin, end}.data(), 1, 0, sharing});
  };
  const std::int64_t tiles = (count - 1) / segment_tile + 1;
  if (threads.is_alone()) {
    std::int64_t open = 0;
    for (std::int64_t tile = 0; tile < tiles; ++tile) {
      const start_range starts = take_tile(tile, count, mark, visit);
      if (starts.first > open) one(open, starts.first, {});
      open = std::max(open, starts.last);
    }
    return one(open, count, {});
  }

  std::vector<start_range> starts(static_cast<std::size_t>(tiles));
  for_each_tile(threads, tiles, [&](int /*number*/, std::int64_t tile) {
    starts[static_cast<std::size_t>(tile)] = take_tile(tile, count, mark, visit);
  });
  std::erase_if(starts, [](start_range each) { return each.first == no_starts.first; });
  const auto take_if = [&](bool wanted_long, std::size_t k) {
    const std::int64_t end = k + 1 < starts.size() ? starts[k + 1].first : count;
    const bool is_long = end - starts[k].last > longest_unshared(threads, count);
    if (is_long == wanted_long) one(starts[k].last, end, is_long ? threads : team{});
  };
  for_each_tile(threads, std::ssize(starts), [&](int /*number*/, std::int64_t k) {
    take_if(false, static_cast<std::size_t>(k));
  });
  for (std::size_t k = 0; k < starts.size(); ++k) take_if(true, k);
}

void share_offsets(team threads, std::int64_t segments, offset_reader read,
                   callback<const segment_list&> visit) {
  const auto visit_range = [&](std::int64_t first, std::int64_t last, team sharing) {
    std::array<std::int64_t, tuning::segments_at_once + 1> offsets;
    for (; first < last; first += tuning::segments_at_once) {
      const std::int64_t count = std::min(tuning::segments_at_once, last - first);
      read(first, count + 1, offsets.data());
      visit({offsets.data(), count, first, sharing});
    }
  };
  if (threads.is_alone()) return visit_range(0, segments, {});
  const auto cost_before = [&](std::int64_t segment) {
    std::int64_t offset = 0;
    read(segment, 1, &offset);
    return offset + tuning::cost_of_a_segment * segment;
  };
  const auto first_in = [&](std::int64_t tile) {
    const auto all = std::views::iota(std::int64_t{0}, segments);
    return std::ranges::partition_point(
               all, [&](std::int64_t k) { return cost_before(k) < tile * segment_tile; }) -
           all.begin();
  };

  const std::int64_t cost = cost_before(segments);
  std::mutex guard;
  std::vector<std::int64_t> long_ones;
  long_ones.reserve(static_cast<std::size_t>(tuning::shares_per_thread * threads.count));
  for_each_tile(threads, (cost - 1) / segment_tile + 1, [&](int /*number*/, std::int64_t tile) {
    const auto first = static_cast<std::int64_t>(first_in(tile));
    auto last = static_cast<std::int64_t>(first_in(tile + 1));
    if (first < last &&
        cost_before(last) - cost_before(last - 1) > longest_unshared(threads, cost)) {
      const std::scoped_lock lock(guard);
      long_ones.push_back(--last);
    }
    visit_range(first, last, {});
  });
  for (const std::int64_t segment : long_ones) visit_range(segment, segment + 1, threads);
}

}  // namespace upsweep::detail
