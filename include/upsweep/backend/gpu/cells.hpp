// Shared memory for kernels whose runs start anywhere: lines and segments.
//
// Elements move one at a time, so any stride and alignment is alike. A cell holds an input and
// then its output, and one cell of padding for each run spreads neighbouring runs over the banks.
#pragma once

#include "upsweep/backend/gpu/grid.hpp"
#include "upsweep/backend/gpu/storage.hpp"

namespace upsweep::detail::simt {

// What a kernel writes: an output for each element, or one for each line.
enum class writes : std::uint8_t { scans, totals };

inline constexpr int padded_run = run_size + 1;

UPSWEEP_DEVICE int padded(int position) { return position + (position >> radix_bits); }

template <class Pass, writes What, int TileBytes, int LeastThreads>
struct cell_plan {
  using stored = typename Pass::stored;
  static constexpr int state_bytes = bytes_of<typename Pass::state>;

  union cell {
    stored in;
    std::conditional_t<What == writes::scans, typename Pass::output, stored> out;
  };

  // Wide elements fill whole sectors anyway, and are used where they lie. So are those whose tile
  // would not fit beside its totals.
  static constexpr bool staged =
      bytes_of<cell> <= vector_bytes &&
      LeastThreads * (padded_run * bytes_of<cell> + 2 * state_bytes) <= 43'000;
  static constexpr int threads = larger(
      LeastThreads,
      thread_count(TileBytes / larger(staged ? run_size * bytes_of<cell> : 0, 8 * state_bytes)));

  // How many loads a thread has in flight.
  static constexpr int batch = bytes_of<stored> <= 4 ? 16 : bytes_of<stored> <= 8 ? 8 : 4;

  // Puts `fetch(k)` in cell `cell_of(k)`, starting every load before it waits for the first.
  template <int Count, class Cells, class Fetch, class CellOf>
  UPSWEEP_DEVICE static void load(Cells& to, const Fetch& fetch, const CellOf& cell_of) {
    slots<stored, Count> values;
    UPSWEEP_UNROLL(Count)
    for (int k = 0; k < Count; ++k) values[k] = fetch(k);
    UPSWEEP_UNROLL(Count)
    for (int k = 0; k < Count; ++k) to[cell_of(k)].in = values[k];
  }

  template <int Spare>
  using cells =
      slots<std::conditional_t<staged, cell, char>, staged ? threads * padded_run + Spare : 1>;
};

}  // namespace upsweep::detail::simt
