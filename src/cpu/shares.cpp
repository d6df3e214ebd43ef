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

start_range take_tile(std::int64_t tile, std::int64_t count, start_marker mark,
                      callback<const start_bits&, std::int64_t, std::int64_t> whole) {
  constexpr std::int64_t read_ahead_words = 16;  // kernels load a vector of words at a time
  const std::int64_t begin = tile * segment_tile;
  const std::int64_t length = std::min(segment_tile, count - begin);
  std::int64_t used = (length - 1) / start_bits::word_bits + 1;
  std::array<std::uint32_t, segment_tile / start_bits::word_bits + read_ahead_words> words;
  std::fill_n(words.begin(), used + read_ahead_words, 0);
  mark(begin, length, words.data());
  while (used > 0 && words[static_cast<std::size_t>(used - 1)] == 0) --used;
  if (used == 0) return no_starts;

  const start_bits bits{words.data(), begin};
  const start_range starts{bits.first_from(begin),
                           begin + used * start_bits::word_bits - 1 -
                               std::countl_zero(words[static_cast<std::size_t>(used - 1)])};
  if (starts.first < starts.last) whole(bits, starts.first, starts.last);
  return starts;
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
      for (std::int64_t tile = 0; !failed && (tile = first + entry(counters, range).claimed++) < end;) {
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
                    callback<const start_bits&, std::int64_t, std::int64_t> whole,
                    callback<std::int64_t, std::int64_t, team> one) {
  const std::int64_t tiles = (count - 1) / segment_tile + 1;
  if (threads.is_alone()) {
    std::int64_t open = 0;
    for (std::int64_t tile = 0; tile < tiles; ++tile) {
      const start_range starts = take_tile(tile, count, mark, whole);
      if (starts.first > open) one(open, starts.first, {});
      open = std::max(open, starts.last);
    }
    return one(open, count, {});
  }

  std::vector<start_range> starts(static_cast<std::size_t>(tiles));
  for_each_tile(threads, tiles, [&](int /*number*/, std::int64_t tile) {
    starts[static_cast<std::size_t>(tile)] = take_tile(tile, count, mark, whole);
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

void share_offsets(team threads, std::int64_t segments,
                   callback<std::int64_t, std::int64_t&> offset_at,
                   callback<std::int64_t, std::int64_t, team> visit) {
  if (threads.is_alone()) return visit(0, segments, {});
  const auto cost_before = [&](std::int64_t segment) {
    std::int64_t offset = 0;
    offset_at(segment, offset);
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
    visit(first, last, {});
  });
  for (const std::int64_t segment : long_ones) visit(segment, segment + 1, threads);
}

}  // namespace upsweep::detail
