// Shared memory for kernels whose runs start anywhere: lines and segments.
//
// Cells are read one at a time, so that a run may start at any. A cell holds an input and
// then its output, and one cell of padding for each run spreads neighbouring runs over the banks.
#pragma once

#include "upsweep/backend/gpu/moves.hpp"

namespace upsweep::detail::simt {

inline constexpr int padded_run = run_size + 1;

UPSWEEP_DEVICE int padded(int position) { return position + (position >> radix_bits); }

template <class Pass, writes What, int LeastThreads>
struct cell_plan {
  using tuning = typename Pass::tuning;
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
  static constexpr int threads =
      larger(LeastThreads,
             thread_count<tuning>(tuning::tile_bytes /
                                  larger(staged ? run_size * bytes_of<cell> : 0, 8 * state_bytes)));

  // The cells from `first` on, for moves.hpp.
  template <class T>
  using line_of = shared_line<T, run_size, bytes_of<cell>, padded_run * bytes_of<cell>>;

  template <class Cells>
  UPSWEEP_DEVICE static line_of<stored> inputs(Cells& all, int first) {
    return {reinterpret_cast<char*>(&all), first};
  }
  template <class Cells>
  UPSWEEP_DEVICE static line_of<typename Pass::output> outputs(Cells& all, int first) {
    return {reinterpret_cast<char*>(&all), first};
  }

  template <int Spare>
  using cells =
      slots<std::conditional_t<staged, cell, char>, staged ? threads * padded_run + Spare : 1>;
};

}  // namespace upsweep::detail::simt
