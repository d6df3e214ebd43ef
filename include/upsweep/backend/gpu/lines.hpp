// Scans and reductions of many lines, in one pass.
//
// A tile is a panel of neighbouring lines by consecutive runs, with a thread for each run. Its
// proportions are the whole schedule: short lines lie side by side in it, a long dense line has it
// alone, and a strided axis makes it wide enough to coalesce. Lines longer than a tile look back.
#pragma once

#include "upsweep/backend/gpu/cells.hpp"
#include "upsweep/backend/gpu/panel.hpp"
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
    simt::prefetch_tiles<Pass>(shape.tiles(), lead, [&](std::int64_t number) { prefetch(number); });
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
    if constexpr (plan::staged) load(shared, at, {line, first, row, length});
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
        simt::write_run(pass, carry, 0, length, read, [&](int i) -> typename Pass::output& {
          if constexpr (plan::staged) {
            return shared.cells[row + i].out;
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
      store(shared, at, {line, first, row, length});
    }
  }

 private:
  // Whether a path's addresses are evenly spaced, which makes them cheap.
  [[nodiscard]] UPSWEEP_DEVICE bool is_even(const panel::path& way) const {
    return way.line_step == 0 || batch.rank == 1;
  }

  // A cache line for each thread, in the order of memory.
  UPSWEEP_DEVICE void prefetch(std::int64_t number) const {
    if (!shape.reads_densely) return;
    const auto& array = simt::root_of(pass.in);
    const panel::tile at = shape.tile_number(number, pass.in.size);
    const int step = larger(1, cache_line_bytes / simt::width_of(array));
    const bool across = shape.reading.low_bits_give_line;
    const int inner_bits = across ? shape.line_bits : shape.run_bits + radix_bits;
    UPSWEEP_UNROLL(1)
    for (int i = platform::thread_index() * step; i < threads * run_size; i += threads * step) {
      const int inner = i & ((1 << inner_bits) - 1);
      const int line = across ? inner : i >> inner_bits;
      const int position = across ? i >> inner_bits : inner;
      if (line >= at.lines || position >= at.length) continue;
      simt::prefetch_at(array, batch.offsets_of(at.first_line + line).in +
                                   (at.begin + position) * pass.in.stride);
    }
  }

  // Where the thread's own run lies.
  struct own_run {
    int line;
    int first;  // its position in the tile
    int cell;
    int length;
  };

  // Neighbouring lines that fill whole sectors need no turning: each thread moves its own run.
  template <class Array>
  [[nodiscard]] UPSWEEP_DEVICE bool moves_own_run(const panel::walk& way,
                                                  const Array& array) const {
    constexpr int sector_bytes = 32;
    return way.low_bits_give_line && shape.lines * simt::width_of(array) >= sector_bytes;
  }

  UPSWEEP_DEVICE void load(shared_memory& shared, const panel::tile& at,
                           const own_run& mine) const {
    using stored = typename Pass::stored;
    if (at.length == 0) return;
    simt::with_plainest(simt::root_of(pass.in), [&]<class Array>(const Array& array) {
      if constexpr (!converts<Array>) {
        using span = vector_span<const stored>;
        if (shape.lines == 1 && span::suits(array)) {
          return simt::load_vectors<threads>(
              span({array.data + shared.offsets[0], 0, array.stride}, 0, at.length),
              plan::inputs(shared.cells, 0));
        }
      }
      const panel::path way =
          moves_own_run(shape.reading, array)
              ? panel::path::along(mine.line, mine.first, mine.length, mine.cell)
              : shape.path_of(shape.reading, at, platform::thread_index());
      if (way.steps <= 0) return;
      const std::int64_t start = way.position * array.stride;
      int done = 0;
      if (is_even(way) && way.cell_step() != 0) {
        constexpr int count = loads_in_flight<Array>;
        const std::int64_t gap =
            way.line_step * batch.axes[0].in_stride + way.position_step * array.stride;
        std::int64_t from = start + shared.offsets[way.line] - gap;
        int cell = way.first_cell - way.cell_step();
        UPSWEEP_UNROLL(1)
        for (; done + count <= way.steps; done += count) {
          simt::gather<count>(
              array, [&](int /*k*/) { return from += gap; },
              [&](int /*k*/, const stored& value) {
                shared.cells[cell += way.cell_step()].in = value;
              });
        }
      }
      UPSWEEP_UNROLL(1)
      for (; done < way.steps; done += 4) {
        // Past the end it takes the last step again, which needs no branch.
        const auto step = [&](int k) { return smaller(done + k, way.steps - 1); };
        simt::gather<4>(
            array,
            [&](int k) {
              return start + shared.offsets[way.line + step(k) * way.line_step] +
                     step(k) * way.position_step * array.stride;
            },
            [&](int k, const stored& value) { shared.cells[way.cell(step(k))].in = value; });
      }
    });
  }

  UPSWEEP_DEVICE void store(shared_memory& shared, const panel::tile& at,
                            const own_run& mine) const {
    platform::barrier();
    simt::with_plainest(pass.out, [&]<class Array>(const Array& array) {
      if constexpr (!converts<Array>) {
        using span = vector_span<typename Pass::output>;
        if (shape.lines == 1 && span::suits(array)) {
          return simt::store_vectors<threads>(
              span({array.data + shared.offsets[0], 0, array.stride}, 0, at.length),
              plan::outputs(shared.cells, 0));
        }
      }
      const panel::path way =
          moves_own_run(shape.writing, array)
              ? panel::path::along(mine.line, mine.first, mine.length, mine.cell)
              : shape.path_of(shape.writing, at, platform::thread_index());
      if (way.steps <= 0) return;
      const std::int64_t start = way.position * array.stride;
      if (is_even(way) && way.cell_step() != 0) {
        const std::int64_t gap =
            way.line_step * batch.axes[0].out_stride + way.position_step * array.stride;
        std::int64_t to = start + shared.offsets[way.line];
        UPSWEEP_UNROLL(converts<Array> ? 1 : 4)
        for (int k = 0, cell = way.first_cell; k < way.steps;
             ++k, to += gap, cell += way.cell_step())
          array.at_offset(to) = shared.cells[cell].out;
      } else {
        UPSWEEP_UNROLL(1)
        for (int k = 0; k < way.steps; ++k) {
          array.at_offset(start + shared.offsets[way.line + k * way.line_step] +
                          k * way.position_step * array.stride) = shared.cells[way.cell(k)].out;
        }
      }
    });
  }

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
