// Scans and reductions of many lines, in one pass.
//
// A tile is a panel of neighbouring lines by consecutive runs, with a thread for each run. Its
// proportions are the whole schedule: short lines lie side by side in it, a long dense line has it
// alone, and a strided axis makes it wide enough to coalesce. Lines longer than a tile look back.
#pragma once

#include "upsweep/backend/gpu/panel_moves.hpp"
#include "upsweep/backend/gpu/runs.hpp"

namespace upsweep::detail::simt {

template <class Pass, writes What>
struct lines_kernel {
  using state = typename Pass::state;
  using arithmetic = typename Pass::arithmetic;
  using plan = cell_plan<Pass, What, run_size>;
  static constexpr int threads = plan::threads;
  static constexpr int resident_blocks = Pass::resident_blocks(threads);
  static constexpr bool scans = What == writes::scans;

  struct shared_memory {
    typename plan::template cells<panel::spare_cells(threads)> cells;
    slots<std::int64_t, threads> offsets;  // of each line's part: in the input, later the output
    slots<state, threads> totals;          // of runs, and then running within each block
    slots<state, threads> fetched;
    slots<state, threads / panel::fewest_runs * board_levels> folds;
    std::uint32_t ticket;
  };

  Pass pass;
  line_batch batch;
  panel shape;
  std::int64_t lead;
  std::uint32_t* counter;  // null if every line fits a tile, and then the boards are unused
  total_board<Pass> board;
  total_board<Pass> relay;  // level 0 only: the fold so far of a block that goes on in a later tile

  UPSWEEP_DEVICE void operator()(shared_memory& shared) const {
    pass.require_device_code();
    const int thread = platform::thread_index();
    const panel_moves<Pass, plan, shared_memory> moves{pass, batch, shape, shared};
    simt::prefetch_tiles<Pass>(shape.tiles(), lead,
                               [&](std::int64_t number) { moves.prefetch(number); });
    const panel::tile at =
        shape.tile_number(simt::next_tile(counter, shape.tiles(), shared.ticket), pass.in.size);
    const int line = thread & (shape.lines - 1);
    const int run = thread >> shape.line_bits;
    const int first = run * run_size;
    const int length = line < at.lines ? smaller(run_size, at.length - first) : 0;

    line_offsets place;
    if (thread < at.lines) {
      place = batch.offsets_of(at.first_line + thread);
      shared.offsets[thread] = place.in + at.begin * pass.in.stride;
    }
    platform::barrier();
    [[maybe_unused]] const std::int64_t source = shared.offsets[line];
    [[maybe_unused]] const int row = line * shape.pitch + run * padded_run;
    if constexpr (plan::staged) moves.load(at, {line, first, row, length});
    platform::barrier();
    if (thread < at.lines)
      shared.offsets[thread] = place.out + (scans ? at.begin * pass.out.stride : 0);

    const auto read = [&](int i) {
      if constexpr (plan::staged) {
        return pass.lifted(shared.cells[row + i].in, at.begin + first + i);
      } else {
        return pass.lifted(simt::root_of(pass.in).at_offset(source + (first + i) * pass.in.stride),
                           at.begin + first + i);
      }
    };
    maybe<state> total;
    if (length > 0 && (!scans || pass.in.size > run_size)) {
      total.set(simt::total_of_run(pass, at.begin + first == 0, 0, length, read));
      shared.totals[thread] = *total;
    }
    platform::barrier();
    maybe<state> relayed;
    if (total.present && run % run_size == 0) relayed = fold_block(shared, at, line, run);
    platform::barrier();
    if (at.unit() > 0) look_back_for_each_line(shared, at);

    const bool ends_line = !at.followed && first + length == at.length;
    if (length > 0 && (scans || ends_line)) {
      run_carry<arithmetic> carry(pass.op, &shared.folds[at.unit() > 0 ? line * board_levels : 0],
                                  at.unit());
      UPSWEEP_UNROLL(1)
      for (int b = 0; b < run / run_size; ++b) carry.add_block(block_total(shared, line, b));
      carry.runs_before = relayed;
      if (run % run_size > 0) carry.runs_before.set(shared.totals[thread - shape.lines]);
      if constexpr (scans) {
        simt::write_run(pass, carry, 0, length, read, [&](int i) -> decltype(auto) {
          if constexpr (plan::staged) {
            return (shared.cells[row + i].out);
          } else {
            return pass.out.at_offset(shared.offsets[line] + (first + i) * pass.out.stride);
          }
        });
      } else {
        pass.out.at_offset(shared.offsets[line]) = pass.finished(*carry.prefix_through(*total));
      }
    }
    if constexpr (!scans) {
      if (pass.in.size == 0 && thread < at.lines)
        pass.out.at_offset(place.out) = *pass.first_output;
    } else if constexpr (plan::staged) {
      moves.store(at, {line, first, row, length});
    }
  }

 private:
  [[nodiscard]] UPSWEEP_DEVICE const state& block_total(const shared_memory& shared, int line,
                                                        int block) const {
    return shared.totals[(smaller(shape.runs, (block + 1) * run_size) - 1) * shape.lines + line];
  }

  // Folds the tile's part of the block that starts at `run`, and tells later tiles. Returns the
  // fold of the block's runs in earlier tiles. That chain of waits ends with the block.
  UPSWEEP_DEVICE maybe<state> fold_block(shared_memory& shared, const panel::tile& at, int line,
                                         int run) const {
    const std::int64_t number = at.first_line + line;
    const std::int64_t relay_index = shape.relays_before(at.stretch) * shape.line_count + number;
    maybe<state> relayed;
    if (at.begin % block_size != 0) {
      relay.await(0, relay_index - shape.line_count, relayed.slot[0]);
      relayed.present = true;
    }
    const int count = smaller(run_size, (at.length + run_size - 1) / run_size - run);
    state* const totals = &shared.totals[run * shape.lines + line];
    *totals = relayed.joined(*totals, pass.op);
    const state total = simt::scan_totals(pass.op, totals, count, shape.lines);
    if (at.followed) {
      const bool ends_block = (at.begin + at.length) % block_size == 0;
      (ends_block ? board : relay)
          .publish(0, ends_block ? number * shape.units + at.unit() + run / run_size : relay_index,
                   total);
    }
    return relayed;
  }

  // Here neighbouring threads share a line, since its totals lie together.
  UPSWEEP_DEVICE void look_back_for_each_line(shared_memory& shared, const panel::tile& at) const {
    const int line = platform::thread_index() >> shape.run_bits;
    const look_back<Pass> search{.op = pass.op,
                                 .board = board,
                                 .fetched = &shared.fetched[line * shape.runs],
                                 .folds = &shared.folds[line * board_levels],
                                 .team = shape.runs,
                                 .has_line = line < at.lines,
                                 .origin = (at.first_line + line) * shape.units,
                                 .unit = at.unit()};
    const bool completes = at.followed && (at.begin + at.length) % (run_size * block_size) == 0;
    search.run(completes, scans || !at.followed,
               [&](int block) { return block_total(shared, line, block); });
  }
};

template <writes What, class Pass>
void launch_lines(platform::stream on, const Pass& pass, const line_batch& batch) {
  using kernel = lines_kernel<Pass, What>;
  using board = total_board<Pass>;
  const panel shape(kernel::threads, batch, {pass.in.size, pass.in.stride},
                    What == writes::scans ? pass.out.stride : 0,
                    divided_up(board::words * 8, bytes_of<typename Pass::stored>));
  check_grid(shape.tiles(), kernel::threads, shape.line_count, " lines");

  const std::int64_t units = shape.units * shape.line_count;
  const std::int64_t relays = shape.relays_before(shape.stretches - 1) * shape.line_count;
  const std::int64_t lead = lead_in_tiles<typename Pass::tuning>(
      simt::root_of(pass.in), shape.tiles(),
      std::max<std::int64_t>(1, pass.in.size * shape.line_count / shape.tiles()));
  workspace memory(on, board::words_for(units) + relays * board::words);
  const board totals = board::in(memory, units);
  const board relay{memory.take(relays * board::words), relays, memory.epoch()};
  platform::launch(on, shape.tiles(),
                   kernel{pass, batch, shape, lead, memory.counter(), totals, relay});
  memory.release();
}

}  // namespace upsweep::detail::simt
