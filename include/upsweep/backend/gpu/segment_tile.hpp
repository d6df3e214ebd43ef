// Where the runs and blocks of segments lie in a tile.
//
// Positions count from each segment's start, so runs and blocks start anywhere. Work is shared out
// by where they start, which balances any mix of lengths:
//
// - A tile owns the blocks that start in its first `size` positions, so it has room for 1,023 more.
// - A thread owns the runs that start in its window of 32 positions. Only the first of them can
//   have a carry, only the last can be followed in its segment, and the runs of one segment fall to
//   consecutive threads. It totals those runs, but a scan's outputs go by windows (window.hpp).
//
// Positions here count from the tile's first.
#pragma once

#include "upsweep/backend/gpu/marks.hpp"
#include "upsweep/backend/gpu/window.hpp"

namespace upsweep::detail::simt {

template <int Threads>
class segment_tile {
 public:
  static constexpr int room = Threads * run_size;
  static constexpr int size = room - block_size;
  static_assert(size <= head_table::largest_tile);

  struct shared_memory {
    slots<std::uint32_t, Threads> heads;                // a word for each window
    slots<std::uint32_t, Threads / run_size> occupied;  // a bit for each word that is not 0

    // A barrier must follow.
    UPSWEEP_DEVICE void clear() {
      if (platform::thread_index() < Threads / run_size) occupied[platform::thread_index()] = 0;
    }
  };

  // One thread's runs.
  struct share {
    int begin;
    int end;
    std::uint32_t heads;       // bit 0 stands for `begin`
    std::int64_t first_start;  // of the segment that `begin` goes on with, unless it is a head
    int last;                  // where the last run starts
    std::int64_t last_start;   // and its segment
    bool followed;             // whether that segment goes on after `end`

    [[nodiscard]] UPSWEEP_DEVICE bool has_carry() const { return begin < end && (heads & 1U) == 0; }
  };

  std::int64_t base;
  int begin = 0;  // of the elements that the tile owns
  int end = 0;

  // The heads in the thread's window, and where the segment that enters the tile starts.
  struct found_heads {
    std::uint32_t word = 0;
    std::int64_t open = 0;
  };

  // `table.last_heads` holds the last head up to the end of each tile.
  UPSWEEP_DEVICE static found_heads heads_in(const head_table& table, std::int64_t number,
                                             std::int64_t length) {
    const std::int64_t base = number * size;
    const int left = at_most(room, length - base);
    const int thread = platform::thread_index();
    const int window = thread * run_size;
    found_heads found;
    if (table.period != 0) {
      const int passed = static_cast<int>(base % table.period);
      found.open = passed > 0 ? -passed : number > 0 ? -table.period : 0;
      UPSWEEP_UNROLL(1)
      for (int at = (table.period - 1) - (passed + window + table.period - 1) % table.period;
           at < smaller(run_size, left - window); at += table.period) {
        found.word |= 1U << at;
      }
    } else {
      if (number > 0) found.open = static_cast<std::int64_t>(table.last_heads[number - 1]) - base;
      if (window < left) found.word = table.bits[base / run_size + thread];
      if (number == 0 && thread == 0) found.word |= 1U;
    }
    return found;
  }

  UPSWEEP_DEVICE segment_tile(shared_memory& shared, const found_heads& found, std::int64_t number,
                              std::int64_t length)
      : base(number * size),
        shared_(shared),
        left_(at_most(room, length - base)),
        open_(found.open) {
    const int thread = platform::thread_index();
    const std::uint32_t word = found.word;
    shared.heads[thread] = word;
    if (word != 0) platform::set_bits(&shared.occupied[thread / run_size], 1U << thread % run_size);
    platform::barrier();
    begin = first_block_from(0);
    end = first_block_from(size / run_size);
  }

  // The start of the last segment that starts before a window. It is negative in an earlier tile.
  [[nodiscard]] UPSWEEP_DEVICE std::int64_t start_before(int window) const {
    std::uint32_t wanted = (1U << window % run_size) - 1;
    UPSWEEP_UNROLL(1)
    for (int k = window / run_size; k >= 0; --k, wanted = ~0U) {
      if (const std::uint32_t found = shared_.occupied[k] & wanted; found != 0) {
        const int word = k * run_size + platform::highest_bit(found);
        return word * run_size + platform::highest_bit(shared_.heads[word]);
      }
    }
    return open_;
  }

  // Where that segment ends, or `room` if that comes first.
  [[nodiscard]] UPSWEEP_DEVICE int end_from(int window) const {
    std::uint32_t wanted = ~0U << window % run_size;
    UPSWEEP_UNROLL(1)
    for (int k = window / run_size; k < Threads / run_size; ++k, wanted = ~0U) {
      if (const std::uint32_t found = shared_.occupied[k] & wanted; found != 0) {
        const int word = k * run_size + platform::lowest_bit(found);
        return word * run_size + platform::lowest_bit(shared_.heads[word]);
      }
    }
    return left_;
  }

  [[nodiscard]] UPSWEEP_DEVICE share share_of(int thread) const {
    const int window = thread * run_size;
    const std::uint32_t word = shared_.heads[thread];
    const std::uint32_t next = thread + 1 < Threads ? shared_.heads[thread + 1] : 0;
    share mine{};
    mine.first_start = start_before(thread);
    const std::int64_t latest = word != 0 ? window + platform::highest_bit(word) : mine.first_start;
    mine.begin = larger(begin, window + first_run(word, mine.first_start));
    mine.end = smaller(end, window + run_size + first_run(next, latest));
    if (mine.begin >= mine.end) return mine;

    const int count = mine.end - mine.begin;
    mine.heads = word >> (mine.begin - window) & bits_below(count);
    mine.last = mine.begin + (mine.heads != 0 ? platform::highest_bit(mine.heads) : 0);
    mine.last_start = mine.heads != 0 ? mine.last : mine.first_start;
    mine.followed = mine.end - mine.last == run_size && mine.end < left_ &&
                    (next >> mine.end % run_size & 1U) == 0;
    return mine;
  }

  // `start` is that of the segment that enters the window.
  [[nodiscard]] UPSWEEP_DEVICE window_masks masks_of(int thread, std::int64_t start) const {
    const int window = thread * run_size;
    const std::uint32_t word = shared_.heads[thread];
    const std::uint32_t owned = bits_below(end - window) & ~bits_below(begin - window);
    const std::uint32_t entering = owned & (word - 1) & ~word;
    const std::uint32_t earlier = bits_below(static_cast<int>(start & (run_size - 1)));
    return {owned, word & owned, entering & earlier, entering & ~earlier};
  }

 private:
  // Within a window whose heads are `word`, after a segment that began at `start`.
  UPSWEEP_DEVICE static int first_run(std::uint32_t word, std::int64_t start) {
    return platform::lowest_bit(word | 1U << (start & (run_size - 1)));
  }

  // For a window at a multiple of 1,024.
  [[nodiscard]] UPSWEEP_DEVICE int first_block_from(int window) const {
    return smaller(end_from(window),
                   window * run_size + static_cast<int>(start_before(window) & (block_size - 1)));
  }

  const shared_memory& shared_;
  int left_;  // elements from `base` on, as far as there is room
  std::int64_t open_;
};

}  // namespace upsweep::detail::simt
