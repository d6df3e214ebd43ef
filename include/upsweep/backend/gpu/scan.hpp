// The scan of one line: one pass, a tile for each thread block.
#pragma once

#include "upsweep/backend/gpu/chain.hpp"

namespace upsweep::detail::simt {

// `carry` holds all that comes before the run's block.
template <class Pass>
UPSWEEP_DEVICE void scan_run(const tile<Pass, writes::scans>& mine, int run,
                             run_carry<typename Pass::arithmetic> carry) {
  using tile_type = tile<Pass, writes::scans>;
  constexpr int step = tile_type::step;
  const Pass& pass = mine.pass;
  const int first = run * tile_type::run_length;
  const int length = mine.length_of(run);
  if (run % run_size > 0) carry.runs_before.set(mine.shared.totals[run - 1]);
  run_scan<Pass> scan(pass, carry, mine.element(first));
  if (tile_type::staged && length == tile_type::run_length) {
    UPSWEEP_UNROLL(tile_type::ordered ? 1 : tile_type::unrolled_steps)
    for (int j = 0; j < tile_type::run_length; j += step) {
      const auto inputs = mine.input_step(first, j);
      *reinterpret_cast<pack<typename Pass::output, step>*>(&mine.outputs()[first] + j) =
          scan.template next<step>(j == 0,
                                   [&](int k) { return mine.lifted(inputs[k], first + j + k); });
    }
  } else {
    UPSWEEP_UNROLL(1)
    for (int i = first; i < first + length; ++i) {
      const auto output = scan.template next<1>(i == first, [&](int) { return mine.element(i); });
      if constexpr (tile_type::staged) {
        mine.outputs()[i] = output[0];
      } else {
        pass.out[mine.begin + i] = output[0];
      }
    }
  }
  const std::int64_t end = mine.begin + first + length;
  if (end == pass.in.size && end < pass.out.size) pass.out[end] = scan.last();
}

// `carry_of(block)` gives all that comes before one of the tile's blocks.
template <class Pass, class CarryOf>
UPSWEEP_DEVICE void scan_tile(const tile<Pass, writes::scans>& mine, const CarryOf& carry_of) {
  using tile_type = tile<Pass, writes::scans>;
  UPSWEEP_UNROLL(1)
  for (int run = mine.thread; run < mine.runs(); run += tile_type::threads)
    simt::scan_run(mine, run, carry_of(run / run_size));
  if constexpr (tile_type::staged) mine.store();
}

template <class Pass>
struct scan_kernel {
  using chain_type = chain<Pass, writes::scans>;
  using shared_memory = typename chain_type::shared_memory;
  static constexpr int threads = chain_type::threads;
  static constexpr int resident_blocks = Pass::resident_blocks(threads);

  Pass pass;
  chain_type line;

  UPSWEEP_DEVICE void operator()(shared_memory& shared) const {
    if (pass.in.size == 0 && platform::thread_index() == 0) pass.out[0] = *pass.first_output;
    const auto mine = line.start(pass, shared);
    const auto before_tile = line.carry_into(mine, shared);
    simt::scan_tile(mine, [&](int block) {
      auto carry = before_tile;
      carry.blocks_before = mine.through_blocks(carry.blocks_before, block);
      return carry;
    });
  }
};

}  // namespace upsweep::detail::simt
