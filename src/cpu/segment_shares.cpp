// Shares segments among threads.

#include <mutex>
#include <vector>

#include "cpu/marks.hpp"
#include "upsweep/backend/cpu/shares.hpp"
#include "upsweep/backend/cpu/threads.hpp"

namespace upsweep::detail {
namespace {

constexpr std::int64_t segment_tile = tuning::segment_tile_size;

// On one thread, a longer segment could still be running long after the others have finished.
std::int64_t longest_unshared(team threads, std::int64_t count) {
  return threads.is_alone()
             ? count
             : std::max(count / (tuning::shares_per_thread * threads.count), 4 * segment_tile);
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
  std::int64_t origin = 0;
  read(0, 1, &origin);
  const auto cost_before = [&](std::int64_t segment) {
    std::int64_t offset = 0;
    read(segment, 1, &offset);
    return offset - origin + tuning::cost_of_a_segment * segment;
  };
  const auto first_in = [&](std::int64_t tile) {
    const auto all = std::views::iota(std::int64_t{0}, segments);
    return std::ranges::partition_point(
               all, [&](std::int64_t k) { return cost_before(k) < tile * segment_tile; }) -
           all.begin();
  };

  const std::int64_t cost = cost_before(segments);
  if (cost <= segment_tile) return visit_range(0, segments, {});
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

// Tiles hand on how many segments have started, and where the last did.
class marked_segments {
 public:
  marked_segments(team threads, const segmentation& cut, callback<const segment_list&> visit)
      : threads_(threads), cut_(cut), visit_(visit), kernels_(*current_kernels().compaction) {}

  std::int64_t share() {
    const std::int64_t tiles = divided_up(cut_.marks.size, segment_tile);
    if (threads_.is_alone()) {
      for (std::int64_t tile = 0; tile < tiles; ++tile)
        take(tile, [](const auto& step) { return step(), true; });
    } else {
      long_ones_.reserve(static_cast<std::size_t>(tuning::shares_per_thread * threads_.count + 1));
      run_workers(threads_, tiles, [&](tile_relay& relay, int /*number*/) {
        for (std::int64_t tile = relay.claim(); tile != no_tile; tile = relay.claim())
          take(tile, [&](callback<> step) { return relay.in_turn(tile, step); });
      });
    }
    for (const long_segment& each : long_ones_)
      visit_({each.ends.data(), 1, each.number, threads_});
    if (started_ > 0) {
      visit_({std::array{open_, cut_.marks.size}.data(), 1, started_ - 1,
              is_long(cut_.marks.size) ? threads_ : team{}});
    }
    return started_;
  }

 private:
  struct long_segment {
    std::array<std::int64_t, 2> ends;
    std::int64_t number;
  };

  // Of the open segment.
  [[nodiscard]] bool is_long(std::int64_t end) const {
    return end - open_ > longest_unshared(threads_, cut_.marks.size);
  }

  // Visits the segments that the tile's starts close.
  void take(std::int64_t tile, const auto& in_turn) {
    const std::int64_t begin = tile * segment_tile;
    const std::int64_t length = std::min(segment_tile, cut_.marks.size - begin);
    std::array<std::uint64_t, segment_tile / word_bits> words;
    std::int64_t marked = mark_elements(kernels_, cut_, begin, length, words.data());
    if (tile == 0 && (words[0] & 1U) == 0) words[0] |= 1U, ++marked;
    if (marked == 0) return void(in_turn([] {}));
    std::int64_t word = 0;
    std::int64_t used = divided_up(length, word_bits);
    while (entry(words, word) == 0) ++word;
    while (entry(words, used - 1) == 0) --used;
    const std::int64_t first = begin + word * word_bits + std::countr_zero(entry(words, word));
    const std::int64_t last =
        begin + used * word_bits - 1 - std::countl_zero(entry(words, used - 1));

    std::array<std::int64_t, tuning::segments_at_once + 1> starts;
    std::int64_t* next = starts.data();
    std::int64_t number = 0;
    const bool has_passed = in_turn([&] {
      number = started_;
      if (started_ > 0 && is_long(first)) {
        long_ones_.push_back({{open_, first}, number - 1});
      } else if (started_ > 0) {
        *next++ = open_, --number;
      }
      started_ += marked, open_ = last;
    });
    while (has_passed && word < used) {
      kernels_.list_positions(words.data(), word, used, begin, next, starts.data() + starts.size());
      const std::int64_t count = next - starts.data() - 1;
      if (count > 0) visit_({starts.data(), count, number});
      starts[0] = next[-1], next = starts.data() + 1, number += count;
    }
  }

  team threads_;
  const segmentation& cut_;
  callback<const segment_list&> visit_;
  const compaction_table& kernels_;
  std::int64_t started_ = 0;
  std::int64_t open_ = 0;
  std::vector<long_segment> long_ones_;
};

}  // namespace

std::int64_t share_segments(team threads, const segmentation& cut,
                            callback<const segment_list&> visit) {
  if (cut.kind != marked_by::offsets) return marked_segments(threads, cut, visit).share();
  share_offsets(threads, cut.marks.size - 1, cut.read_offsets, visit);
  return cut.marks.size - 1;
}

}  // namespace upsweep::detail
