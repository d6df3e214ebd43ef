// The kernels that serve strides, axes and segments, for one instruction set.
#pragma once

#include "cpu/simd/kernels.hpp"

namespace upsweep::detail {

// In elements.
struct block_strides {
  std::int64_t row;
  std::int64_t column;
};

// For elements of one width, between blocks that do not overlap.
using block_copier = void (*)(const void* from, block_strides in, void* to, block_strides out,
                              std::int64_t rows, std::int64_t columns);

// No vector is wider.
inline constexpr std::int64_t widest_vector_bytes = 32;

// How each line starts. Values are words, as in word_carry.
struct line_start {
  std::uint64_t start;         // init, or else neutral
  std::uint64_t first_output;  // init, or else the identity
  bool exclusive;
};

// Contiguous rows, `pitch` elements apart. `out` may be exactly `in`.
struct row_block {
  const void* in;
  std::int64_t in_pitch;
  void* out;
  std::int64_t out_pitch;
  std::int64_t rows;
  std::int64_t columns;
  bool prefetches = false;
  // Only for whole columns: more blocks of the same shape, each a `step` of elements on.
  std::int64_t layers = 1;
  std::int64_t in_step = 0;
  std::int64_t out_step = 0;
};

// The carries of a block's columns: a row of state for each level, which holds nothing where the
// position's digit is 0. Where the columns do not fill whole vectors, the last vector overlaps the
// one before, and keeps its state in the next whole vector's place.
struct row_levels {
  void* first;
  std::int64_t pitch;
  std::int64_t position;
};

// Contiguous lines, each from one index up to another. `in` is the element with index `origin`, and
// all from there to a line's end can be read.
struct line_list {
  const void* in;
  std::int64_t origin;
  const std::int64_t* begins;
  const std::int64_t* ends;
  std::int64_t count;
  std::int64_t longest;  // in the order, at most 32 runs
  bool prefetches;
};

// For one accumulator and operator. Floating-point products are plain, with no exponents kept
// apart. Those for sums that widen their input have only the first five.
struct batch_kernels {
  using column_kernel = void (*)(const row_block& block, const line_start& from,
                                 const row_levels& levels);
  // It stops before a line that is too long, and returns how many it has taken.
  using list_kernel = std::int64_t (*)(const line_list& lines, const line_start& from, void* out);
  // The block's rows are its lines, enough to fill a vector; in place, whole vectors. A row of
  // fewer than 16 bytes is read, and by a scan written, as if it had that many. Results of
  // reductions are packed.
  using short_line_kernel = void (*)(const row_block& block, const line_start& from);

  std::uint64_t (*neutral)();
  column_kernel scan_columns;
  // If there is an `out`, it takes the totals so far, as one row.
  column_kernel reduce_columns;
  list_kernel reduce_listed;
  // The lines follow one another, and `out` is the first's. It must be apart from the input, since
  // the kernel may run on into the place of any later line in the list.
  list_kernel scan_listed;

  list_kernel search_listed = nullptr;

  // The rest are for 4 bytes or more.
  short_line_kernel scan_short_lines = nullptr;
  short_line_kernel reduce_short_lines = nullptr;
  short_line_kernel search_short_lines = nullptr;
  // For sums, past the cache, into rows of one run that lie a whole number of cache lines apart. It
  // keeps each column's state in that column's own place.
  column_kernel stream_columns = nullptr;
  // For rows that fill a vector. Keeps each line's extreme, and its row as a signed integer of the
  // same width. If the lines are `settled`, new extremes are rare.
  void (*search_columns)(const row_block& block, std::int64_t first_row, bool settled, void* values,
                         void* rows) = nullptr;
};

struct line_kernel_table {
  std::int64_t vector_bytes;
  std::array<block_copier, listed_elements::size> copiers;
  std::array<decltype(operand::move), listed_elements::size> swapped_readers;
  std::array<std::array<const batch_kernels*, listed_operators::size>, listed_numbers::size>
      batches;
  by_widening<const batch_kernels*> widening_sums;
  // Whole cache lines, past the cache. Other threads may see them only after `finish_streaming`.
  void (*stream_lines)(const void* from, void* aligned, std::int64_t bytes);
  void (*finish_streaming)();
};

}  // namespace upsweep::detail
