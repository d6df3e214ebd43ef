// How a tile of many lines moves between global and shared memory.
#pragma once

#include "upsweep/backend/gpu/cells.hpp"
#include "upsweep/backend/gpu/panel.hpp"
#include "upsweep/backend/gpu/pass.hpp"

namespace upsweep::detail::simt {

// `Shared` has the tile's `cells`, and the `offsets` of its lines.
template <class Pass, class Plan, class Shared>
struct panel_moves {
  using stored = typename Pass::stored;
  static constexpr int threads = Plan::threads;

  const Pass& pass;
  const line_batch& batch;
  const panel& shape;
  Shared& shared;

  // Where the thread's own run lies.
  struct own_run {
    int line;
    int first;  // its position in the tile
    int cell;
    int length;
  };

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

  UPSWEEP_DEVICE void load(const panel::tile& at, const own_run& mine) const {
    if (at.length == 0) return;
    simt::with_plainest(simt::root_of(pass.in),
                        [&](const auto& array) { load_from(array, at, mine); });
  }

  UPSWEEP_DEVICE void store(const panel::tile& at, const own_run& mine) const {
    platform::barrier();
    simt::with_plainest(pass.out, [&](const auto& array) { store_to(array, at, mine); });
  }

 private:
  // Whether a path's addresses are evenly spaced, which makes them cheap.
  [[nodiscard]] UPSWEEP_DEVICE bool is_even(const panel::path& way) const {
    return way.line_step == 0 || batch.rank == 1;
  }

  // Neighbouring lines that fill whole sectors need no turning: each thread moves its own run.
  template <class Array>
  [[nodiscard]] UPSWEEP_DEVICE bool moves_own_run(const panel::walk& way,
                                                  const Array& array) const {
    constexpr int sector_bytes = 32;
    return way.low_bits_give_line && shape.lines * simt::width_of(array) >= sector_bytes;
  }

  template <class Array>
  UPSWEEP_DEVICE void load_from(const Array& array, const panel::tile& at,
                                const own_run& mine) const {
    if constexpr (is_a<Array, strided>) {
      using span = vector_span<const stored>;
      if (shape.lines == 1 && span::suits(array)) {
        return simt::load_vectors<threads>(
            span({array.data + shared.offsets[0], 0, array.stride}, 0, at.length),
            Plan::inputs(shared.cells, 0));
      }
    }
    const panel::path way = moves_own_run(shape.reading, array)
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
  }

  template <class Array>
  UPSWEEP_DEVICE void store_to(const Array& array, const panel::tile& at,
                               const own_run& mine) const {
    if constexpr (is_a<Array, strided>) {
      using span = vector_span<typename Pass::output>;
      if (shape.lines == 1 && span::suits(array)) {
        return simt::store_vectors<threads>(
            span({array.data + shared.offsets[0], 0, array.stride}, 0, at.length),
            Plan::outputs(shared.cells, 0));
      }
    }
    const panel::path way = moves_own_run(shape.writing, array)
                                ? panel::path::along(mine.line, mine.first, mine.length, mine.cell)
                                : shape.path_of(shape.writing, at, platform::thread_index());
    if (way.steps <= 0) return;
    const std::int64_t start = way.position * array.stride;
    if (is_even(way) && way.cell_step() != 0) {
      const std::int64_t gap =
          way.line_step * batch.axes[0].out_stride + way.position_step * array.stride;
      std::int64_t to = start + shared.offsets[way.line];
      UPSWEEP_UNROLL(converts<Array> ? 1 : 4)
      for (int k = 0, cell = way.first_cell; k < way.steps; ++k, to += gap, cell += way.cell_step())
        array.at_offset(to) = shared.cells[cell].out;
    } else {
      UPSWEEP_UNROLL(1)
      for (int k = 0; k < way.steps; ++k) {
        array.at_offset(start + shared.offsets[way.line + k * way.line_step] +
                        k * way.position_step * array.stride) = shared.cells[way.cell(k)].out;
      }
    }
  }
};

}  // namespace upsweep::detail::simt
