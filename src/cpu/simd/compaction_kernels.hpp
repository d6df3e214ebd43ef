// The kernels that turn marks into bits, and move what those keep, for one instruction set.
#pragma once

#include "cpu/simd/kernels.hpp"

namespace upsweep::detail {

inline constexpr std::int64_t word_bits = 64;

// A bit for each of `count` elements. The rest of the last word is 0.
struct kept_bits {
  const std::uint64_t* words;
  std::int64_t count;
  std::int64_t kept;
};

struct compaction_table {
  // Returns how many bits it has set. That for keys also reads the one before the first.
  using mark_kernel = std::int64_t (*)(const void* marks, std::int64_t count, std::uint64_t* words);
  // Writes the first `wanted` that are kept, and nothing past them. `out` may be `in`, or before
  // it.
  using pick_kernel = void (*)(const kept_bits& bits, std::int64_t wanted, const void* in,
                               void* out);
  using position_kernel = void (*)(const kept_bits& bits, std::int64_t wanted, std::int64_t first,
                                   void* out);

  std::array<mark_kernel, listed_elements::size> mark_flags;
  std::array<mark_kernel, listed_elements::size> mark_keys;
  // These two are by the logarithm of the output's width. Positions have 4 bytes or 8.
  std::array<pick_kernel, 4> pick;
  std::array<position_kernel, 4> pick_positions;
  // Appends the positions of whole words from `word` on, while they are sure to fit before
  // `limit`. Moves `word` and `next` on.
  void (*list_positions)(const std::uint64_t* words, std::int64_t& word, std::int64_t word_count,
                         std::int64_t first, std::int64_t*& next, const std::int64_t* limit);
};

}  // namespace upsweep::detail
