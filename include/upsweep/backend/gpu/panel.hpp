// How many lines are cut into tiles, and how a tile's threads walk over it.
#pragma once

#include <algorithm>
#include <bit>

#include "upsweep/backend/gpu/cells.hpp"
#include "upsweep/core/layout.hpp"

namespace upsweep::detail::simt {

struct panel {
  // Of a line that goes on in another tile. It bounds a relay at four tiles.
  static constexpr int fewest_runs = 8;

  // How threads go over a tile so that neighbours touch neighbouring addresses. The low bits of a
  // thread's number give one coordinate of its start and the high bits the other. From there it
  // steps either along its line or from line to line.
  struct walk {
    bool low_bits_give_line;
    int low_bits;
    bool changes_line;
    int step_bits;
  };

  // One thread's part of a walk.
  struct path {
    int line;
    int position;
    int line_step;
    int position_step;
    int steps;
    int first_cell;
    int cells_in_32_steps;

    // Over one run.
    [[nodiscard]] UPSWEEP_DEVICE static path along(int line, int position, int length, int cell) {
      return {line, position, 0, 1, length, cell, run_size};
    }

    // 0 if the padding falls unevenly.
    [[nodiscard]] UPSWEEP_DEVICE int cell_step() const {
      return cells_in_32_steps % run_size == 0 ? cells_in_32_steps / run_size : 0;
    }

    [[nodiscard]] UPSWEEP_DEVICE int cell(int step) const {
      return first_cell + (step * cells_in_32_steps >> radix_bits);
    }
  };

  struct tile {
    std::int64_t first_line;
    std::int64_t stretch;  // how many tiles of the same lines come before
    std::int64_t begin;
    int lines;
    int length;
    bool followed;

    [[nodiscard]] UPSWEEP_DEVICE std::int64_t unit() const { return begin >> block_bits; }
  };

  std::int64_t line_count;
  // A tile is `lines` by `runs`, both powers of two.
  int runs;
  int lines;
  int run_bits;
  int line_bits;
  int pitch;               // cells from one line to the next
  std::int64_t groups;     // tiles side by side
  std::int64_t stretches;  // tiles along a line
  std::int64_t units;      // blocks that each line publishes
  walk reading;
  walk writing;
  bool reads_densely;  // whether neighbours on the reading walk lie side by side

  // `out_stride` is 0 for a reduction. A published total takes the room of `total_cost` elements.
  panel(int threads, const line_batch& batch, dimension line, std::int64_t out_stride,
        std::int64_t total_cost)
      : line_count(batch.count()) {
    const batch_axis& nearest = batch.axes[batch.rank - 1];
    const bool reads_across = nearest.in_stride != 0 && nearest.in_stride < magnitude(line.stride);
    const bool writes_across = magnitude(nearest.out_stride) < magnitude(out_stride);
    const int span = rounded_up(line.extent, threads * run_size);
    runs = larger(1, span / run_size);
    if (reads_across || writes_across) {
      // A relayed total for every 32 * runs elements stays within 1/32 of their size.
      const int affordable = larger(fewest_runs, rounded_up(total_cost, run_size));
      runs = smaller(runs, larger(affordable, threads / rounded_up(nearest.extent, run_size)));
    }
    lines = threads / runs;
    run_bits = bits_for(runs);
    line_bits = bits_for(lines);
    // A warp that spans several lines takes `share` cells of each. An odd number of shares from
    // line to line puts them all in different banks.
    const int share = larger(1, run_size / lines);
    pitch = (static_cast<int>(divided_up(runs * padded_run, share)) | 1) * share;
    groups = divided_up(line_count, lines);
    stretches = std::max<std::int64_t>(1, divided_up(line.extent, runs * run_size));
    units = (stretches - 1) * runs / run_size;

    const int width = smaller(span, runs * run_size);
    const walk across{true, line_bits, false, run_bits};
    const walk along = width <= threads
                           ? walk{false, bits_for(width), true, bits_for(threads / width)}
                           : walk{false, run_bits, false, run_bits};
    reading = reads_across ? across : along;
    writing = writes_across ? across : along;
    reads_densely = (reads_across ? nearest.in_stride : magnitude(line.stride)) == 1;
  }

  // The most that `pitch` adds to a tile.
  static constexpr int spare_cells(int threads) { return larger(2 * run_size, threads / 2); }

  [[nodiscard]] UPSWEEP_HOST_DEVICE std::int64_t tiles() const { return groups * stretches; }

  // How many of a line's first tiles end inside a block.
  [[nodiscard]] UPSWEEP_HOST_DEVICE std::int64_t relays_before(std::int64_t stretch) const {
    return runs < run_size ? stretch - (stretch * runs >> radix_bits) : 0;
  }

  // Tiles side by side come first, so those that a tile waits for started long before it.
  [[nodiscard]] UPSWEEP_DEVICE tile tile_number(std::int64_t number, std::int64_t length) const {
    // A grid's size fits 32 bits, in which division is far cheaper.
    const std::int64_t stretch = static_cast<unsigned>(number) / static_cast<unsigned>(groups);
    const std::int64_t first_line = (number - stretch * groups) * lines;
    const std::int64_t begin = stretch * runs * run_size;
    return {first_line,
            stretch,
            begin,
            at_most(lines, line_count - first_line),
            at_most(runs * run_size, length - begin),
            stretch + 1 < stretches};
  }

  [[nodiscard]] UPSWEEP_DEVICE path path_of(const walk& way, const tile& at, int thread) const {
    const int low = thread & ((1 << way.low_bits) - 1);
    const int high = thread >> way.low_bits;
    const int line = way.low_bits_give_line ? low : high;
    const int position = way.low_bits_give_line ? high : low;
    const int step = 1 << way.step_bits;
    const int ahead = way.changes_line ? at.lines - line : at.length - position;
    return {line,
            position,
            way.changes_line ? step : 0,
            way.changes_line ? 0 : step,
            line < at.lines && position < at.length ? (ahead + step - 1) >> way.step_bits : 0,
            line * pitch + padded(position),
            step * (way.changes_line ? run_size * pitch : padded_run)};
  }

 private:
  // To a power of two, but no further than `most`.
  static int rounded_up(std::int64_t count, int most) {
    return static_cast<int>(std::bit_ceil(static_cast<unsigned>(at_most(most, count))));
  }

  static int bits_for(int power) { return std::countr_zero(static_cast<unsigned>(power)); }
};

}  // namespace upsweep::detail::simt
