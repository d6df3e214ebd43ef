// What scans and reductions of one line do alike with a tile.
#pragma once

#include "upsweep/backend/gpu/grid.hpp"
#include "upsweep/backend/gpu/pass.hpp"

namespace upsweep::detail::simt {

// `Written` is the element type that goes out through the tile, if any does.
template <class In, class Arithmetic, class Written, int TileBytes>
struct tile {
  using stored = root_type<In>;
  using state = typename Arithmetic::state;
  using written = std::conditional_t<std::is_void_v<Written>, stored, Written>;

  // Narrow elements are turned through shared memory, a row for each thread, so that accesses to
  // global memory are coalesced. Wide ones fill whole sectors anyway and are used where they lie.
  static constexpr int widest = larger(bytes_of<stored>, bytes_of<written>);
  static constexpr bool staged = widest <= vector_bytes;
  static constexpr int threads =
      thread_count(TileBytes / larger(staged ? run_size * widest : 0, 8 * bytes_of<state>));
  static constexpr int blocks = threads / run_size;
  static constexpr int size = threads * run_size;

  // One vector of padding puts neighbouring threads' vectors in different banks.
  static constexpr int row_bytes = run_size * widest + vector_bytes;
  // How many elements of its run a thread handles at once.
  static constexpr int step = larger(per_vector<stored>, per_vector<written>);
  static constexpr int unrolled_steps = step == 1 || bytes_of<state> > 16 ? 1 : run_size / step;

  struct shared_memory {
    slots<char, staged ? threads * row_bytes : 1, vector_bytes> rows;
    slots<state, threads> totals;  // of runs; after fold_blocks, running within each block
  };

  const In& in;
  const Arithmetic& op;
  shared_memory& shared;
  std::int64_t begin;
  int count;  // elements in this tile
  int thread;
  int length;  // elements in this thread's run

  UPSWEEP_DEVICE tile(const In& input, const Arithmetic& arithmetic, shared_memory& memory,
                      std::int64_t index)
      : in(input),
        op(arithmetic),
        shared(memory),
        begin(index * size),
        count(in.size - begin < size ? static_cast<int>(in.size - begin) : size),
        thread(platform::thread_index()),
        length(count - first() < run_size ? count - first() : run_size) {}

  // Where this thread's run starts in the tile.
  [[nodiscard]] UPSWEEP_DEVICE int first() const { return thread * run_size; }

  // Input lies at the end of its row and output at the start, so that output of a wider type
  // overwrites only input that has been read.
  [[nodiscard]] UPSWEEP_DEVICE stored* input_at(int i) const {
    return row<stored>(i, run_size * (widest - bytes_of<stored>));
  }
  [[nodiscard]] UPSWEEP_DEVICE written* output_at(int i) const { return row<written>(i, 0); }

  template <class T>
  [[nodiscard]] UPSWEEP_DEVICE bool moves_in_vectors(const strided<T>& array) const {
    return count == size && array.dense() &&
           reinterpret_cast<std::uintptr_t>(array.data) % vector_bytes == 0 &&
           vector_bytes % bytes_of<T> == 0;
  }

  UPSWEEP_DEVICE void load() const {
    if constexpr (staged) {
      load_from(simt::root_of(in));
      platform::barrier();
    }
  }

  [[nodiscard]] UPSWEEP_DEVICE state lifted(const stored& value, int i) const {
    return op.lift(simt::element_from(in, value), begin + i);
  }

  [[nodiscard]] UPSWEEP_DEVICE state element(int i) const {
    if constexpr (staged) {
      return lifted(*input_at(i), i);
    } else {
      return lifted(simt::root_of(in)[begin + i], i);
    }
  }

  [[nodiscard]] UPSWEEP_DEVICE pack<stored, step> input_step(int j) const {
    return *reinterpret_cast<const pack<stored, step>*>(input_at(first()) + j);
  }

  // Totals each run. `init` goes into the line's first element.
  UPSWEEP_DEVICE void total_runs(const maybe<state>& init) const {
    if (length > 0) {
      state run = element(first());
      if (begin == 0 && thread == 0) run = init.joined(run, op);
      if (staged && length == run_size) {
        UPSWEEP_UNROLL(unrolled_steps)
        for (int j = 0; j < run_size; j += step) {
          const pack<stored, step> values = input_step(j);
          UPSWEEP_UNROLL(step)
          for (int k = 0; k < step; ++k) {
            if (j + k > 0) run = op(run, lifted(values[k], first() + j + k));
          }
        }
      } else {
        UPSWEEP_UNROLL(1)
        for (int j = 1; j < length; ++j) run = op(run, element(first() + j));
      }
      shared.totals[thread] = run;
    }
    platform::barrier();
  }

  [[nodiscard]] UPSWEEP_DEVICE int runs() const { return (count + run_size - 1) / run_size; }
  [[nodiscard]] UPSWEEP_DEVICE int blocks_in_use() const {
    return (runs() + run_size - 1) / run_size;
  }
  [[nodiscard]] UPSWEEP_DEVICE bool leads_block() const {
    return thread % run_size == 0 && length > 0;
  }

  // Each block's first thread folds its run totals, in place.
  UPSWEEP_DEVICE void fold_blocks() const {
    if (leads_block()) {
      const int end = thread + run_size < runs() ? thread + run_size : runs();
      state total = shared.totals[thread];
      UPSWEEP_UNROLL_FOLD(bytes_of<state> <= 8 ? 4 : 1)
      for (int r = thread + 1; r < end; ++r) shared.totals[r] = total = op(total, shared.totals[r]);
    }
    platform::barrier();
  }

  [[nodiscard]] UPSWEEP_DEVICE const state& block_total(int block) const {
    const int end = (block + 1) * run_size;
    return shared.totals[(end < runs() ? end : runs()) - 1];
  }

  // `before` with the totals of the tile's first `block_count` blocks folded on.
  [[nodiscard]] UPSWEEP_DEVICE maybe<state> through_blocks(maybe<state> before,
                                                           int block_count) const {
    UPSWEEP_UNROLL(1)
    for (int b = 0; b < block_count; ++b) before.set(before.joined(block_total(b), op));
    return before;
  }

  // Tiles tell others of units: in the order, each block; where grouping is free, the whole tile.
  static constexpr int units = Arithmetic::ordered ? blocks : 1;

  [[nodiscard]] UPSWEEP_DEVICE state unit_total([[maybe_unused]] int unit) const {
    if constexpr (Arithmetic::ordered) {
      return block_total(unit);
    } else {
      return *through_blocks({}, blocks_in_use());
    }
  }

  // Calls `tell(unit, total)` for each of the tile's units, from one thread each.
  template <class Tell>
  UPSWEEP_DEVICE void for_each_unit(const Tell& tell) const {
    const int unit = thread / run_size;
    if (leads_block() && unit < units) tell(begin / size * units + unit, unit_total(unit));
  }

 private:
  UPSWEEP_DEVICE void load_from(const strided<const stored>& array) const {
    if (moves_in_vectors(array)) {
      constexpr int width = per_vector<stored>;
      using vector = pack<stored, width>;
      const auto* from = reinterpret_cast<const vector*>(array.data + begin) + thread;
      UPSWEEP_UNROLL(16)
      for (int k = 0; k < run_size / width; ++k) {
        *reinterpret_cast<vector*>(input_at((k * threads + thread) * width)) = from[k * threads];
      }
    } else if (count > 0) {
      // Past the end it reads the last element again: with no branch, many loads are in flight.
      UPSWEEP_UNROLL(bytes_of<stored> <= 8 ? 8 : 4)
      for (int k = 0; k < run_size; ++k) {
        const int i = k * threads + thread;
        *input_at(i) = array[begin + (i < count ? i : count - 1)];
      }
    }
  }

  // Finding a place takes a division for each axis, so it steps along a row for as long as it can.
  UPSWEEP_DEVICE void load_from(const flattened<const stored>& array) const {
    constexpr int batch = 4;
    const dimension inner = array.array.axes[array.array.rank - 1];
    std::int64_t column = inner.extent;
    std::int64_t row_place = 0;
    UPSWEEP_UNROLL(1)
    for (int from = thread; from < count; from += batch * threads) {
      slots<stored, batch> values;
      UPSWEEP_UNROLL(batch)
      for (int k = 0; k < batch; ++k, column += threads) {
        if (from + k * threads >= count) continue;
        if (column >= inner.extent) {
          const std::int64_t i = begin + from + k * threads;
          column = i % inner.extent;
          row_place = place_of(array.array, i) - column * inner.stride;
        }
        values[k] = array.data[row_place + column * inner.stride];
      }
      UPSWEEP_UNROLL(batch)
      for (int k = 0; k < batch; ++k) {
        if (from + k * threads < count) *input_at(from + k * threads) = values[k];
      }
    }
  }

  template <class T>
  [[nodiscard]] UPSWEEP_DEVICE T* row(int i, int offset) const {
    const auto at = static_cast<unsigned>(i);
    return reinterpret_cast<T*>(
               &shared.rows[static_cast<int>(at / run_size) * row_bytes + offset]) +
           at % run_size;
  }
};

}  // namespace upsweep::detail::simt
