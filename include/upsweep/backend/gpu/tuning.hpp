// Every choice of the gpu back end that changes its speed and not its results. The sweep in
// bench/gpu/sweep.cu times other values of each.
#pragma once

#include "upsweep/backend/gpu/platform/select.hpp"

namespace upsweep::detail::simt {

struct shipped_tuning {
  // Elements that a thread block holds in shared memory. An H100's multiprocessor has room for five
  // such tiles, and an AMD compute unit for three of the smaller.
#ifdef __HIP__
  static constexpr int tile_bytes = 16384;
#else
  static constexpr int tile_bytes = 32768;
#endif
  static constexpr int most_threads = 256;

  // Kernels with small accumulators use so few registers that this many threads fit at once.
  static constexpr int resident_threads = 1024;

  // A tile asks the cache for the input of a later one, this far ahead in 64ths of the cache's
  // size. Memory then stays busy while tiles wait for one another.
  static constexpr int lead = 5;

  // Between two looks for a total that is not there yet.
  static constexpr int pause_nanoseconds = 100;

  // Whether whole, aligned tiles reach shared memory without passing through registers.
  static constexpr bool copies_directly = true;

  // Rows that follow one another with no gap fill tiles as segments do, up to this length.
  static constexpr std::int64_t longest_packed_row = 32768;
};

}  // namespace upsweep::detail::simt
