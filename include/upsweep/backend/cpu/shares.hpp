// How segments are shared among threads, whatever the kernels.
#pragma once

#include <bit>

#include "upsweep/core/job.hpp"

namespace upsweep::detail {

// One bit for each element of a tile, set where a segment starts.
struct start_bits {
  static constexpr std::int64_t word_bits = 32;

  const std::uint32_t* words;
  std::int64_t origin;

  // There must be one.
  [[nodiscard]] std::int64_t first_from(std::int64_t at) const {
    std::int64_t k = (at - origin) / word_bits;
    std::uint32_t word = words[k] & (~0U << (at - origin) % word_bits);
    while (word == 0) word = words[++k];
    return origin + k * word_bits + std::countr_zero(word);
  }

  // From the start `at` on, the first segment longer than `limit`, which is 32 or more; or else
  // `last`, the tile's last start.
  [[nodiscard]] std::int64_t first_long(std::int64_t at, std::int64_t last,
                                        std::int64_t limit) const {
    for (std::int64_t k = (at - origin) / word_bits; at < last; ++k) {
      // No branch on an empty word: there the first start is 32 bits on, and the last is `at`.
      const std::int64_t base = origin + k * word_bits;
      const std::uint64_t word = words[k];
      if (base + std::countr_zero(word | std::uint64_t{1} << word_bits) - at > limit) return at;
      const std::int64_t latest = base + 63 - std::countl_zero(word | 1U);
      at = word != 0 ? latest : at;
    }
    return last;
  }
};

// Threads take tiles of elements, so the work is even however the segments fall. Each calls
// whole(bits, begin, end) for the segments that lie wholly in its tile. Then one(begin, end,
// threads) takes each of the others: on a thread of its own, or on all if it is very long.
void share_segments(team threads, std::int64_t count, start_marker mark,
                    callback<const start_bits&, std::int64_t, std::int64_t> whole,
                    callback<std::int64_t, std::int64_t, team> one);

// For work on every segment, empty ones too. Calls visit(first, last, threads) for ranges of
// segments that cost alike, or for one that is very long. offset_at(k, offset) gives an offset.
void share_offsets(team threads, std::int64_t segments,
                   callback<std::int64_t, std::int64_t&> offset_at,
                   callback<std::int64_t, std::int64_t, team> visit);

}  // namespace upsweep::detail
