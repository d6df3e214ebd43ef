// What scans and reductions of one line do alike with a tile.
#pragma once

#include "upsweep/backend/gpu/folds.hpp"
#include "upsweep/backend/gpu/moves.hpp"
#include "upsweep/backend/gpu/pass.hpp"

namespace upsweep::detail::simt {

template <class Pass, writes What>
struct tile {
  using tuning = typename Pass::tuning;
  using stored = typename Pass::stored;
  using state = typename Pass::state;
  using written = std::conditional_t<What == writes::scans, typename Pass::output, stored>;
  static constexpr bool ordered = Pass::arithmetic::ordered;

  // Narrow elements are turned through shared memory, a row for each run, so that accesses to
  // global memory are coalesced. Wide ones fill whole sectors anyway and are used where they lie.
  static constexpr int widest = larger(bytes_of<stored>, bytes_of<written>);
  static constexpr bool staged = widest <= vector_bytes;
  static constexpr int threads = thread_count<tuning>(
      tuning::tile_bytes / larger(staged ? run_size * widest : 0, 8 * bytes_of<state>));

  // Threads take more of the narrowest elements, to fill the tile's bytes: in the order a second
  // run, and elsewhere a longer one.
  static constexpr int room = staged && bytes_of<state> <= (ordered ? 4 : 16)
                                  ? tuning::tile_bytes / (threads * run_size * widest)
                                  : 1;
  static constexpr int runs_each = ordered && room >= 2 ? 2 : 1;
  static constexpr int run_length = run_size * (ordered || room < 2 ? 1 : room < 4 ? 2 : 4);
  static constexpr int most_runs = threads * runs_each;
  static constexpr int size = most_runs * run_length;

  // One vector of padding puts neighbouring threads' vectors in different banks.
  static constexpr int row_bytes = run_length * widest + vector_bytes;
  // How many elements of its run a thread handles at once.
  static constexpr int step = larger(larger(per_vector<stored>, per_vector<written>),
                                     staged&& bytes_of<state> <= 8 ? totals_at_once<state> : 1);
  static constexpr int unrolled_steps = step == 1 || bytes_of<state> > 16 ? 1 : run_size / step;

  template <class T>
  using rows_of = shared_line<T, run_length, bytes_of<T>, row_bytes>;

  struct shared_memory {
    slots<char, staged ? most_runs * row_bytes : 1, vector_bytes> rows;
    pack<state, most_runs> totals;  // of runs; after total_blocks, running within each block
  };

  const Pass& pass;
  shared_memory& shared;
  std::int64_t begin;
  int count;  // elements in this tile
  int thread;

  UPSWEEP_DEVICE tile(const Pass& given, shared_memory& memory, std::int64_t number)
      : pass(given),
        shared(memory),
        begin(number * size),
        count(at_most(size, given.in.size - begin)),
        thread(platform::thread_index()) {}

  UPSWEEP_DEVICE static void prefetch([[maybe_unused]] const Pass& given,
                                      [[maybe_unused]] std::int64_t number) {
    const auto& array = simt::root_of(given.in);
    if constexpr (requires { array.array; }) {
      if (array.array.rank > 1) return;
    }
    simt::prefetch_stretch<threads>(array, number * size, size);
  }

  // Not above 0 for a run past the end.
  [[nodiscard]] UPSWEEP_DEVICE int length_of(int run) const {
    return smaller(run_length, count - run * run_length);
  }

  // Input lies at the end of its row and output at the start, so that output of a wider type
  // overwrites only input that has been read.
  [[nodiscard]] UPSWEEP_DEVICE rows_of<stored> inputs() const {
    return {&shared.rows[run_length * (widest - bytes_of<stored>)], 0};
  }
  [[nodiscard]] UPSWEEP_DEVICE rows_of<written> outputs() const { return {&shared.rows[0], 0}; }

  [[nodiscard]] UPSWEEP_DEVICE state lifted(const stored& value, int i) const {
    return pass.lifted(value, begin + i);
  }

  [[nodiscard]] UPSWEEP_DEVICE state element(int i) const {
    if constexpr (staged) {
      return lifted(inputs()[i], i);
    } else {
      return lifted(simt::root_of(pass.in)[begin + i], i);
    }
  }

  [[nodiscard]] UPSWEEP_DEVICE pack<stored, step> input_step(int first, int j) const {
    return *reinterpret_cast<const pack<stored, step>*>(&inputs()[first] + j);
  }

  // Loads the tile, totals its runs, and folds those totals within each block.
  UPSWEEP_DEVICE void total_blocks() const {
    if constexpr (staged) {
      if (count > 0) load(simt::root_of(pass.in));
      platform::barrier();
    }
    UPSWEEP_UNROLL(1)
    for (int run = thread; run < runs(); run += threads) shared.totals[run] = total_of(run);
    platform::barrier();
    if (thread < blocks()) {
      const int first = thread * run_size;
      first + run_size <= runs()
          ? simt::scan_whole_block(pass.op, &shared.totals[first])
          : (void)simt::scan_totals(pass.op, &shared.totals[first], runs() - first);
    }
    platform::barrier();
  }

  UPSWEEP_DEVICE void store() const {
    platform::barrier();
    constexpr int width = per_vector<written>;
    using vector = pack<written, width>;
    if (auto* const to = whole_vectors<vector>(pass.out)) {
      UPSWEEP_UNROLL(16)
      for (int k = 0; k < size / width / threads; ++k)
        to[k * threads] = *vector_in_rows<vector>(outputs(), k);
    } else if (count > 0) {
      simt::store_stretch<threads>(pass.out, begin, count, outputs());
    }
  }

  [[nodiscard]] UPSWEEP_DEVICE int runs() const { return (count + run_length - 1) / run_length; }
  [[nodiscard]] UPSWEEP_DEVICE int blocks() const { return (runs() + run_size - 1) / run_size; }

  [[nodiscard]] UPSWEEP_DEVICE const state& block_total(int block) const {
    return shared.totals[smaller((block + 1) * run_size, runs()) - 1];
  }

  // `before` with the totals of the tile's first `block_count` blocks folded on.
  [[nodiscard]] UPSWEEP_DEVICE maybe<state> through_blocks(maybe<state> before,
                                                           int block_count) const {
    if (block_count == 0) return before;
    state total = before.joined(block_total(0), pass.op);
    UPSWEEP_UNROLL(bytes_of<state> <= 8 ? most_runs / run_size : 1)
    for (int b = 1; b < most_runs / run_size; ++b) {
      if (b < block_count) total = pass.op(total, block_total(b));
    }
    before.set(total);
    return before;
  }

  // Tiles tell others of units: in the order, each block; where grouping is free, the whole tile.
  static constexpr int units = ordered ? most_runs / run_size : 1;

  [[nodiscard]] UPSWEEP_DEVICE state unit_total([[maybe_unused]] int unit) const {
    if constexpr (ordered) {
      return block_total(unit);
    } else {
      return *through_blocks({}, blocks());
    }
  }

  // Calls `tell(unit, total)` for each of the tile's units, from one thread each.
  template <class Tell>
  UPSWEEP_DEVICE void for_each_unit(const Tell& tell) const {
    if (thread < smaller(units, blocks())) tell(begin / size * units + thread, unit_total(thread));
  }

 private:
  // The thread's first vector in the tile's part of an array, if that is whole, dense and aligned.
  template <class Vector, class Array>
  [[nodiscard]] UPSWEEP_DEVICE Vector* whole_vectors([[maybe_unused]] const Array& array) const {
    if constexpr (converts<Array>) {
      return array.is_exact() ? whole_vectors<Vector>(array.exact()) : nullptr;
    } else if constexpr (is_function<Array>) {
      return nullptr;
    } else {
      const bool fits = sizeof(Vector) == vector_bytes && count == size && array.dense() &&
                        reinterpret_cast<std::uintptr_t>(array.data) % vector_bytes == 0;
      return fits ? reinterpret_cast<Vector*>(array.data + begin) + thread : nullptr;
    }
  }

  // The thread's `k`th vector.
  template <class Vector, class T>
  [[nodiscard]] UPSWEEP_DEVICE Vector* vector_in_rows(const rows_of<T>& rows, int k) const {
    constexpr int distance = rows_of<T>::template distance<threads * per_vector<T>>();
    return reinterpret_cast<Vector*>(
        &rows.at(rows.offset_of(thread * per_vector<T>) + k * distance));
  }

  template <class Array>
  UPSWEEP_DEVICE void load(const Array& array) const {
    if constexpr (requires { array.array; }) {
      if (array.array.rank > 1) return load_flattened(array);
    }
    if constexpr (!is_a<Array, flattened>) {
      constexpr int width = per_vector<stored>;
      using vector = pack<stored, width>;
      const auto* const from = whole_vectors<const vector>(array);
      if (from == nullptr) {
        return simt::load_stretch<threads>(array, begin, count, inputs());
      }
      UPSWEEP_UNROLL(16)
      for (int k = 0; k < size / width / threads; ++k) {
        auto* const to = vector_in_rows<vector>(inputs(), k);
        if constexpr (tuning::copies_directly) {
          platform::start_copy(to, from + k * threads);
        } else {
          *to = from[k * threads];
        }
      }
      if constexpr (tuning::copies_directly) platform::finish_copies();
    }
  }

  // Finding a place takes a division for each axis, so it steps along a row for as long as it can.
  template <class Array>
  UPSWEEP_DEVICE void load_flattened(const Array& array) const {
    constexpr int batch = 4;
    const dimension inner = array.array.axes[array.array.rank - 1];
    std::int64_t column = inner.extent;
    std::int64_t row_place = 0;
    UPSWEEP_UNROLL(1)
    for (int first = thread; first < count; first += batch * threads) {
      simt::gather<batch>(
          array,
          [&](int k) -> std::int64_t {
            if (first + k * threads >= count) return 0;
            column += threads;
            if (column >= inner.extent) {
              const std::int64_t i = begin + first + k * threads;
              column = i % inner.extent;
              row_place = place_of(array.array, i) - column * inner.stride;
            }
            return row_place + column * inner.stride;
          },
          [&](int k, const stored& value) {
            if (first + k * threads < count) inputs()[first + k * threads] = value;
          });
    }
  }

  // `init` goes into the line's first element.
  [[nodiscard]] UPSWEEP_DEVICE state total_of(int run) const {
    const int first = run * run_length;
    run_total<Pass> total(pass, element(first), begin == 0 && run == 0);
    if (staged && length_of(run) == run_length) {
      UPSWEEP_UNROLL(unrolled_steps)
      for (int j = 0; j < run_length; j += step) {
        const pack<stored, step> values = input_step(first, j);
        UPSWEEP_UNROLL(step)
        for (int k = 0; k < step; ++k) {
          if (j + k > 0) total.add(lifted(values[k], first + j + k), j + k);
        }
      }
    } else {
      UPSWEEP_UNROLL(1)
      for (int j = 1; j < length_of(run); ++j) total.add(element(first + j), j);
    }
    return total.result();
  }
};

}  // namespace upsweep::detail::simt
