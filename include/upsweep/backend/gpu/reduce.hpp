// The reduction kernel and its launches. Each pass reduces units to their totals, until one tile
// is left. A last, partial unit counts as one more total, which is just what the order does.
#pragma once

#include "upsweep/backend/gpu/scratch.hpp"
#include "upsweep/backend/gpu/tile.hpp"

namespace upsweep::detail::simt {

// For later passes, whose elements are states already.
template <class Arithmetic>
struct resumed : Arithmetic {
  UPSWEEP_HOST_DEVICE typename Arithmetic::state lift(const typename Arithmetic::state& total,
                                                      std::int64_t /*index*/) const {
    return total;
  }
};

template <class Pass, int TileBytes>
struct reduce_kernel {
  using state = typename Pass::state;
  using tile_type = tile<typename Pass::input, typename Pass::arithmetic, void, TileBytes>;
  using shared_memory = typename tile_type::shared_memory;
  static constexpr int threads = tile_type::threads;

  Pass pass;
  state* totals;  // null in the last pass

  UPSWEEP_DEVICE void operator()(shared_memory& shared) const {
    pass.require_device_code();
    const tile_type mine(pass.in, pass.op, shared, platform::block_index());
    mine.load();
    mine.total_runs(pass.init);
    mine.fold_blocks();
    if (totals != nullptr) {
      mine.for_each_unit([&](std::int64_t unit, const state& total) { totals[unit] = total; });
    } else if (mine.thread == 0) {
      pass.out[0] = pass.finished(*mine.through_blocks({}, mine.blocks_in_use()));
    }
  }
};

template <int TileBytes, class Pass>
void launch_reduce(platform::stream on, const Pass& pass) {  // NOLINT(misc-no-recursion)
  using kernel = reduce_kernel<Pass, TileBytes>;
  using tile_type = typename kernel::tile_type;
  using state = typename Pass::state;
  const std::int64_t tiles = divided_up(pass.in.size, tile_type::size);
  if (tiles == 1) return platform::launch(on, 1, kernel{pass, nullptr});

  const std::int64_t units = divided_up(pass.in.size, tile_type::size / tile_type::units);
  scratch totals(on, static_cast<std::size_t>(units) * sizeof(state));
  platform::launch(on, tiles, kernel{pass, totals.as<state>()});
  // Lifting changes nothing in a plain arithmetic.
  using first = typename Pass::arithmetic;
  using later = std::conditional_t<is_a<first, resumed> || is_plain<first>, first, resumed<first>>;
  launch_reduce<TileBytes>(
      on, typed_pass<strided<const state>, typename Pass::output, later>{
              {totals.as<state>(), units, 1}, pass.out, later{pass.op}, false, {}, {}});
  totals.release();
}

}  // namespace upsweep::detail::simt
