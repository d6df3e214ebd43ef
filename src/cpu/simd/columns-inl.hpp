// Scans and reductions down a strided axis: each lane takes one of the neighbouring lines.

#include "cpu/simd/lanes-inl.hpp"
#include "cpu/simd/line_kernels.hpp"
#include "cpu/simd/small_rows-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace upsweep::detail::HWY_NAMESPACE {

// The levels from 1 up that hold anything at a position, innermost first.
template <class T>
class outer_rows {
 public:
  HWY_INLINE outer_rows(const row_levels& levels, std::int64_t position) {
    for (const T* row = static_cast<const T*>(levels.first); (position >>= radix_bits) > 0;) {
      row += levels.pitch;
      if (position % radix != 0) rows_[count_++] = row;
    }
  }

  [[nodiscard]] const T* const* begin() const { return rows_.data(); }
  [[nodiscard]] const T* const* end() const { return rows_.data() + count_; }

 private:
  std::array<const T*, max_levels> rows_;
  std::size_t count_ = 0;
};

template <class T, class Op, class In = T>
class columns {
  using ops = lanes<T, Op>;
  using vector = typename ops::vector;
  static constexpr std::int64_t n = ops::count;

  // Some rows of one run, and whole vectors of their columns.
  struct band {
    const In* in;
    std::int64_t in_pitch;
    T* out;
    std::int64_t out_pitch;
    std::int64_t rows;
  };

  struct run_state {
    T* runs;
    outer_rows<T> outer;
    T start;
    bool is_fresh;  // so `runs` holds nothing
    bool exclusive;
  };

  // The columns' state lies from `slot` on.
  template <bool Scan>
  static HWY_INLINE void take_vector(const band& rows, std::int64_t column, std::int64_t slot,
                                     const run_state& state) {
    const auto wants_earlier = hn::FirstN(typename ops::tag_type(), state.exclusive ? n : 0);
    const In* in = rows.in + column;
    T* out = Scan ? rows.out + column : nullptr;
    vector run = state.is_fresh ? ops::broadcast(state.start) : ops::load(state.runs + slot);
    const auto step = [&]() UPSWEEP_SIMD_LAMBDA {
      const vector earlier = run;
      run = ops::apply(run, ops::load(std::exchange(in, in + rows.in_pitch)));
      return hn::IfThenElse(wants_earlier, earlier, run);
    };
    const auto take = [&](auto... results) UPSWEEP_SIMD_LAMBDA {
      ((results = step()), ...);
      if constexpr (Scan && ops::ordered) {
#pragma GCC unroll 1
        for (const T* level : state.outer)
          ((results = ops::apply(ops::load(level + slot), results)), ...);
      }
      if constexpr (Scan) (ops::store(results, std::exchange(out, out + rows.out_pitch)), ...);
    };
    std::int64_t left = rows.rows;
#pragma GCC unroll 1
    for (; left >= 4; left -= 4) take(run, run, run, run);
#pragma GCC unroll 1
    for (; left > 0; --left) take(run);
    ops::store(run, state.runs + slot);
  }

  // Four vectors side by side, which share the cost of the loops.
  template <bool Scan>
  static HWY_INLINE void take_strip(const band& rows, std::int64_t column, const run_state& state) {
    const auto wants_earlier = hn::FirstN(typename ops::tag_type(), state.exclusive ? n : 0);
    const In* in = rows.in + column;
    T* out = Scan ? rows.out + column : nullptr;
    T* const runs = state.runs + column;
    vector a = ops::broadcast(state.start);
    vector b = a;
    vector c = a;
    vector d = a;
    if (!state.is_fresh)
      a = ops::load(runs), b = ops::load(runs + n), c = ops::load(runs + 2 * n),
      d = ops::load(runs + 3 * n);
    const auto step = [&](vector& run, std::int64_t k) UPSWEEP_SIMD_LAMBDA {
      const vector earlier = run;
      run = ops::apply(run, ops::load(in + k * n));
      return hn::IfThenElse(wants_earlier, earlier, run);
    };
    const auto write = [&]([[maybe_unused]] auto... results) UPSWEEP_SIMD_LAMBDA {
      if constexpr (Scan && ops::ordered) {
#pragma GCC unroll 1
        for (const T* level : state.outer) {
          level += column;
          ((results = ops::apply(ops::load(std::exchange(level, level + n)), results)), ...);
        }
      }
      if constexpr (Scan) {
        T* to = std::exchange(out, out + rows.out_pitch);
        (ops::store(results, std::exchange(to, to + n)), ...);
      }
    };
#pragma GCC unroll 1
    for (std::int64_t left = rows.rows; left > 0; --left, in += rows.in_pitch)
      write(step(a, 0), step(b, 1), step(c, 2), step(d, 3));
    ops::store(a, runs), ops::store(b, runs + n), ops::store(c, runs + 2 * n),
        ops::store(d, runs + 3 * n);
  }

  // Asks for each row some way ahead, and past its end for the rows that come `later`.
  static HWY_INLINE void prefetch(const band& rows, std::int64_t column, std::int64_t count,
                                  std::int64_t later) {
    constexpr std::int64_t lead = tuning::four_streams_lead / width_of<In>;
    const std::int64_t ahead = column + lead < count ? lead
                               : count > lead        ? lead - count + rows.rows * rows.in_pitch
                                                     : later * rows.in_pitch;
#pragma GCC unroll 1
    for (std::int64_t row = 0; row < rows.rows; ++row) {
      const std::int64_t bytes = (row * rows.in_pitch + column + ahead) * width_of<In>;
      prefetch_from(rows.in, bytes);
      if constexpr (4 * n * width_of<In> > cache_line) prefetch_from(rows.in, bytes + cache_line);
    }
  }

  // Rows too narrow for a vector are read and written with their followers, where those are there
  // and are written later. Otherwise they go by way of padded copies.
  template <bool Scan>
  static HWY_INLINE void take_last_vector(band rows, std::int64_t count, std::int64_t slot,
                                          const run_state& state, bool copies_in, bool copies_out) {
    constexpr auto room = static_cast<std::size_t>((radix + 1) * n);
    std::array<In, room> read;
    std::array<T, room> written;
    const band given = rows;
    if (copies_in) {
      copy_small_rows(given.in, given.in_pitch, read.data(), count, rows.rows, count, sizeof(In));
      std::fill_n(read.data() + rows.rows * count, n, In{});
      rows.in = read.data(), rows.in_pitch = count;
    }
    if (Scan && copies_out) rows.out = written.data(), rows.out_pitch = count;
    take_vector<Scan>(rows, 0, slot, state);
    if (Scan && copies_out)
      copy_small_rows(written.data(), count, given.out, given.out_pitch, rows.rows, count,
                      sizeof(T));
  }

  // `packed_after` elements follow the block with no gap, in the input and in a scan's output.
  template <bool Scan>
  static HWY_INLINE void take_rows(const row_block& block, const In* in, T* out,
                                   std::int64_t packed_after, const line_start& from,
                                   const row_levels& levels) {
    const std::int64_t count = block.columns;
    const std::int64_t whole = count & -n;
    const bool in_place = Scan && static_cast<const void*>(in) == out;
    const std::int64_t most_rows = count * width_of<T> <= tuning::widest_row_in_strips ? radix
                                   : block.prefetches ? tuning::rows_at_once
                                                      : tuning::cached_rows_at_once;
    for (std::int64_t row = 0; row < block.rows;) {
      const std::int64_t position = levels.position + row;
      const band rows{in + row * block.in_pitch, block.in_pitch,
                      Scan ? out + row * block.out_pitch : nullptr, block.out_pitch,
                      std::min(block.rows - row, most_rows - (position & (most_rows - 1)))};
      const run_state state{static_cast<T*>(levels.first),
                            {levels, Scan && ops::ordered ? position : 0},
                            position == 0 ? from_word<T>(from.start) : ops::neutral(),
                            starts_a_run(position),
                            from.exclusive};
      row += rows.rows;
      // The last vector overlaps the one before, so in place it goes first, and writes last.
      std::array<T, static_cast<std::size_t>(radix * n)> held;
      const std::int64_t last = std::max<std::int64_t>(count - n, 0);
      if (whole < count) {
        const bool is_narrow = whole == 0;
        const bool is_near_the_end = (block.rows - row) * count + packed_after < n - count;
        const bool holds = in_place && !is_narrow;
        take_last_vector<Scan>(
            {rows.in + last, rows.in_pitch,
             holds  ? held.data()
             : Scan ? rows.out + last
                    : nullptr,
             holds ? n : rows.out_pitch, rows.rows},
            count, whole, state, is_narrow && (is_near_the_end || block.in_pitch != count),
            is_narrow && (is_near_the_end || block.out_pitch != count || in_place));
      }
      std::int64_t column = 0;
      for (; column + 4 * n <= whole; column += 4 * n) {
        if (block.prefetches) prefetch(rows, column, count, 2 * most_rows);
        take_strip<Scan>(rows, column, state);
      }
      if (block.prefetches && column < count) prefetch(rows, column, count, 2 * most_rows);
      for (; column < whole; column += n) take_vector<Scan>(rows, column, column, state);
      if (in_place && 0 < whole && whole < count)
        copy_small_rows(held.data(), n, rows.out + last, rows.out_pitch, rows.rows, n, sizeof(T));
      if (Scan && position == 0) open(out, count, from);
      close_run(levels, levels.position + row, count);
    }
  }

  static HWY_INLINE void write_totals(const row_levels& levels, std::int64_t position, T* out,
                                      std::int64_t count) {
    const outer_rows<T> outer(levels, ops::ordered ? position : 0);
    const T* const runs = static_cast<const T*>(levels.first);
    std::array<T, static_cast<std::size_t>(n)> narrow{};
    for (std::int64_t slot = 0; slot < count; slot += n) {
      vector total =
          starts_a_run(position) ? ops::broadcast(ops::neutral()) : ops::load(runs + slot);
#pragma GCC unroll 1
      for (const T* level : outer) total = ops::apply(ops::load(level + slot), total);
      ops::store(total, count < n ? narrow.data() : out + std::min(slot, count - n));
    }
    if (count < n) copy_small_rows(narrow.data(), 0, out, 0, 1, count, sizeof(T));
  }

 public:
  static bool starts_a_run(std::int64_t position) {
    return (ops::ordered ? position % radix : position) == 0;
  }

  // The neutral sum is -0, and the identity +0.
  static HWY_INLINE void open(T* first_row, std::int64_t count, const line_start& from) {
    if (ops::ordered && from.exclusive && from.first_output != from.start)
      std::fill_n(first_row, count, from_word<T>(from.first_output));
  }

  // Each level that has just filled moves up as one block of the next.
  static HWY_INLINE void close_run(const row_levels& levels, std::int64_t position,
                                   std::int64_t count) {
    for (T* row = static_cast<T*>(levels.first); ops::ordered && position % radix == 0;) {
      const T* const full = std::exchange(row, row + levels.pitch);
      position >>= radix_bits;
      const bool is_first = position % radix == 1;
      for (std::int64_t slot = 0; slot < count; slot += n) {
        const vector total = ops::load(full + slot);
        ops::store(is_first ? total : ops::apply(ops::load(row + slot), total), row + slot);
      }
    }
  }

  template <bool Scan>
  static void take(const row_block& given, const line_start& start, const row_levels& carried) {
    const row_block block = given;
    const line_start from = start;
    const row_levels levels = carried;
    const std::int64_t size = block.rows * block.columns;
    const bool is_packed = block.in_step == size && (!Scan || block.out_step == size);
    for (std::int64_t layer = 0; layer < block.layers; ++layer) {
      T* const out =
          block.out != nullptr ? static_cast<T*>(block.out) + layer * block.out_step : nullptr;
      take_rows<Scan>(block, static_cast<const In*>(block.in) + layer * block.in_step, out,
                      is_packed ? (block.layers - 1 - layer) * size : 0, from, levels);
      if (!Scan && out != nullptr)
        write_totals(levels, levels.position + block.rows, out, block.columns);
    }
  }
};

}  // namespace upsweep::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
