// The sizes of runs, thread blocks and grids.
#pragma once

#include "upsweep/backend/gpu/tuning.hpp"
#include "upsweep/core/carry.hpp"
#include "upsweep/core/errors.hpp"
#include "upsweep/core/portable.hpp"

namespace upsweep::detail::simt {

// A thread takes a run of 32 elements, and 32 threads a block of 1,024. Threads meet only at
// barriers and in shared memory, so the width of a warp plays no part.
inline constexpr int run_size = 32;
inline constexpr int block_bits = 2 * radix_bits;
inline constexpr int block_size = 1 << block_bits;

UPSWEEP_HOST_DEVICE constexpr int larger(int a, int b) { return a < b ? b : a; }
UPSWEEP_HOST_DEVICE constexpr int smaller(int a, int b) { return a < b ? a : b; }

UPSWEEP_HOST_DEVICE constexpr int at_most(int limit, std::int64_t count) {
  return count < limit ? static_cast<int>(count) : limit;
}

UPSWEEP_DEVICE bool has_bit(std::uint32_t mask, int bit) { return (mask & 1U << bit) != 0; }

// The lowest `count` bits, for any count.
UPSWEEP_DEVICE std::uint32_t bits_below(int count) {
  return count >= 32 ? ~0U : (1U << larger(count, 0)) - 1;
}

// What a kernel writes: an output for each element, or one for each line.
enum class writes : std::uint8_t { scans, totals };

// The largest power of two from 32 on that is no more than `most`, nor than the tuning allows.
template <class Tuning>
constexpr int thread_count(int most) {
  int threads = Tuning::most_threads;
  while (threads > run_size && threads > most) threads /= 2;
  return threads;
}

// Call it before the first launch, so that a refused call writes nothing.
inline void check_grid(std::int64_t blocks, int threads, std::int64_t count, const char* things) {
  if (blocks > platform::most_blocks(threads)) {
    refuse("gpu", count, things, " need ", blocks, " thread blocks, and a launch takes at most ",
           platform::most_blocks(threads), "; split the call");
  }
}

}  // namespace upsweep::detail::simt
