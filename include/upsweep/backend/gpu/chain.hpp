// The tiles of one line, each of which learns what came before it.
#pragma once

#include "upsweep/backend/gpu/runs.hpp"
#include "upsweep/backend/gpu/tile.hpp"

namespace upsweep::detail::simt {

template <class Pass, writes What>
struct chain {
  using state = typename Pass::state;
  using tile_type = tile<Pass, What>;
  static constexpr int threads = tile_type::threads;

  struct shared_memory {
    typename tile_type::shared_memory tile;
    slots<state, smaller(threads, board_levels* run_size)> fetched;
    slots<state, board_levels> folds;
    std::uint32_t ticket;
  };

  std::int64_t tiles = 0;
  std::int64_t lead = 0;
  std::uint32_t* counter = nullptr;
  total_board<Pass> board{};

  [[nodiscard]] static std::int64_t words_for(std::int64_t length) {
    return total_board<Pass>::words_for((tiles_in(length) - 1) * tile_type::units);
  }

  // For tiles that tell each other nothing.
  explicit chain(const Pass& pass)
      : tiles(tiles_in(pass.in.size)),
        lead(lead_in_tiles<typename Pass::tuning>(simt::root_of(pass.in), tiles, tile_type::size)) {
  }

  chain(const Pass& pass, workspace& memory) : chain(pass) {
    if (tiles == 1) return;
    counter = memory.counter();
    board = total_board<Pass>::in(memory, (tiles - 1) * tile_type::units);  // none follows the last
  }

  // The thread block's tile, with its blocks totalled.
  [[nodiscard]] UPSWEEP_DEVICE tile_type start(const Pass& pass, shared_memory& shared) const {
    pass.require_device_code();
    simt::prefetch_tiles<Pass>(tiles, lead,
                               [&](std::int64_t at) { tile_type::prefetch(pass, at); });
    const tile_type mine(pass, shared.tile, simt::next_tile(counter, tiles, shared.ticket));
    mine.total_blocks();
    return mine;
  }

  // Publishes the tile's totals. A reduction's carry is whole only in its last tile.
  [[nodiscard]] UPSWEEP_DEVICE run_carry<typename Pass::arithmetic> carry_into(
      const tile_type& mine, shared_memory& shared) const {
    const bool followed = mine.begin + tile_type::size < mine.pass.in.size;
    if (followed) {
      mine.for_each_unit([&](std::int64_t at, const state& total) { board.publish(0, at, total); });
    }
    const look_back<Pass> search{.op = mine.pass.op,
                                 .board = board,
                                 .fetched = &shared.fetched[0],
                                 .folds = &shared.folds[0],
                                 .team = threads,
                                 .has_line = true,
                                 .origin = 0,
                                 .unit = mine.begin / tile_type::size * tile_type::units};
    const bool wants_carry = What == writes::scans || !followed;
    search.run(followed && digit_of(search.unit, 0) + tile_type::units == run_size, wants_carry,
               [&](int unit) { return mine.unit_total(unit); });
    return {mine.pass.op, &shared.folds[0], wants_carry ? search.unit : 0};
  }

 private:
  static std::int64_t tiles_in(std::int64_t length) {
    return std::max<std::int64_t>(1, divided_up(length, tile_type::size));
  }
};

// `Kernel` is made of a pass and its chain.
template <template <class> class Kernel, class Pass>
void launch_chain(platform::stream on, const Pass& pass) {
  using chain_type = typename Kernel<Pass>::chain_type;
  workspace memory(on, chain_type::words_for(pass.in.size));
  const chain_type line(pass, memory);
  platform::launch(on, line.tiles, Kernel<Pass>{pass, line});
  memory.release();
}

}  // namespace upsweep::detail::simt
