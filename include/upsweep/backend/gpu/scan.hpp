// The scan of one line: one pass, a tile for each thread block.
#pragma once

#include "upsweep/backend/gpu/runs.hpp"
#include "upsweep/backend/gpu/scratch.hpp"
#include "upsweep/backend/gpu/tile.hpp"

namespace upsweep::detail::simt {

template <class Pass, int TileBytes>
struct scan_kernel {
  using state = typename Pass::state;
  using output = typename Pass::output;
  using arithmetic = typename Pass::arithmetic;
  using tile_type = tile<typename Pass::input, arithmetic, output, TileBytes>;
  static constexpr int threads = tile_type::threads;

  struct shared_memory {
    typename tile_type::shared_memory tile;
    slots<state, threads> fetched;
    slots<state, board_levels> folds;
    std::int64_t ticket;
  };

  Pass pass;
  std::uint64_t* counter;  // null if there is only one tile
  total_board<state> board;

  static std::int64_t scratch_words(std::int64_t length) {
    const std::int64_t units = units_for(length);
    return units > 0 ? 1 + total_board<state>::words_for(units) : 0;
  }

  static void launch(platform::stream on, const Pass& given, zeroed_words& memory) {
    const std::int64_t units = units_for(given.in.size);
    std::uint64_t* const tickets = units > 0 ? memory.take(1) : nullptr;
    platform::launch(
        on, units / tile_type::units + 1,
        scan_kernel{given, tickets, {memory.take(total_board<state>::words_for(units)), units}});
  }

  UPSWEEP_DEVICE void operator()(shared_memory& shared) const {
    pass.require_device_code();
    if (pass.in.size == 0 && platform::thread_index() == 0) pass.out[0] = *pass.first_output;
    const std::int64_t number = simt::next_tile(counter, shared.ticket);
    const tile_type mine(pass.in, pass.op, shared.tile, number);
    mine.load();
    mine.total_runs(pass.init);
    mine.fold_blocks();

    const bool followed = mine.begin + tile_type::size < pass.in.size;
    if (followed) {
      mine.for_each_unit([&](std::int64_t at, const state& total) { board.publish(0, at, total); });
    }
    const look_back<arithmetic> search{.op = pass.op,
                                       .board = board,
                                       .fetched = &shared.fetched[0],
                                       .folds = &shared.folds[0],
                                       .team = threads,
                                       .has_line = true,
                                       .origin = 0,
                                       .unit = number * tile_type::units};
    search.run(followed && digit_of(search.unit, 0) + tile_type::units == run_size, true,
               [&](int unit) { return mine.unit_total(unit); });

    if (mine.length > 0) {
      run_carry<arithmetic> carry(pass.op, &shared.folds[0], search.unit);
      carry.blocks_before = mine.through_blocks(carry.blocks_before, mine.thread / run_size);
      if (!mine.leads_block()) carry.runs_before.set(shared.tile.totals[mine.thread - 1]);
      write(mine, carry);
    }
    if constexpr (tile_type::staged) store(mine);
  }

 protected:
  // Nobody follows the last tile.
  static std::int64_t units_for(std::int64_t length) {
    return length > 0 ? (length - 1) / tile_type::size * tile_type::units : 0;
  }

  UPSWEEP_DEVICE void write(const tile_type& mine, const run_carry<arithmetic>& carry) const {
    constexpr int step = tile_type::step;
    const int first = mine.first();
    run_scan<Pass> scan(pass, carry, mine.element(first));
    if (tile_type::staged && mine.length == run_size) {
      UPSWEEP_UNROLL(arithmetic::ordered ? 1 : tile_type::unrolled_steps)
      for (int j = 0; j < run_size; j += step) {
        const auto inputs = mine.input_step(j);
        *reinterpret_cast<pack<output, step>*>(mine.output_at(first) + j) =
            scan.template next<step>(j == 0,
                                     [&](int k) { return mine.lifted(inputs[k], first + j + k); });
      }
    } else {
      UPSWEEP_UNROLL(1)
      for (int i = first; i < first + mine.length; ++i) {
        (tile_type::staged ? *mine.output_at(i) : pass.out[mine.begin + i]) =
            scan.template next<1>(i == first, [&](int /*k*/) { return mine.element(i); })[0];
      }
    }
    const std::int64_t end = mine.begin + first + mine.length;
    if (end == pass.in.size && end < pass.out.size) pass.out[end] = scan.last();
  }

  UPSWEEP_DEVICE void store(const tile_type& mine) const {
    const strided<output>& out = pass.out;
    platform::barrier();
    if (mine.moves_in_vectors(out)) {
      constexpr int width = per_vector<output>;
      using vector = pack<output, width>;
      auto* to = reinterpret_cast<vector*>(out.data + mine.begin) + mine.thread;
      UPSWEEP_UNROLL(16)
      for (int k = 0; k < run_size / width; ++k) {
        to[k * threads] =
            *reinterpret_cast<const vector*>(mine.output_at((k * threads + mine.thread) * width));
      }
    } else {
      UPSWEEP_UNROLL(4)
      for (int i = mine.thread; i < mine.count; i += threads)
        out[mine.begin + i] = *mine.output_at(i);
    }
  }
};

template <int TileBytes, class Pass>
void launch_scan(platform::stream on, const Pass& pass) {
  using kernel = scan_kernel<Pass, TileBytes>;
  zeroed_words memory(on, kernel::scratch_words(pass.in.size));
  kernel::launch(on, pass, memory);
  memory.release();
}

}  // namespace upsweep::detail::simt
