// The kernels that serve strides, axes and segments, for one instruction set.
#pragma once

#include "cpu/simd/kernels.hpp"

namespace upsweep::detail {

// Lines that are split apart lie this many elements from one another: room for a step of rows and
// an exclusive scan's shift, and no multiple of a page.
inline constexpr std::int64_t split_rows = 256;
inline constexpr std::int64_t split_line_pitch = split_rows + 16;

// For elements of one width.
struct move_kernels {
  void (*reverse)(const void* from, void* to, std::int64_t count);
  // From packed rows to lines, and back.
  void (*split)(const void* from, void* to, std::int64_t rows, std::int64_t lines);
  void (*join)(const void* from, void* to, std::int64_t rows, std::int64_t lines);
};

// No vector is wider. A row must fill one, and a row's state has room for one more.
inline constexpr std::int64_t widest_vector_bytes = 32;

// At least one row of neighbouring lines. Where the columns do not fill whole vectors, the last
// vector overlaps the one before, and keeps its state in the next whole vector's place.
struct row_block {
  const void* in;
  std::int64_t pitch;
  std::int64_t rows;
  std::int64_t columns;
};

// A row of state for each level of the carry, neutral where the level is empty. Only
// floating-point sums look past the first, and they always read this many.
inline constexpr std::int64_t least_row_levels = 3;

struct row_levels {
  void* first;
  std::int64_t pitch;
  std::int64_t count;
};

inline constexpr std::int64_t short_segment_step = 256;

// How far a scan of short segments has come. Values are words, as in word_carry.
struct segment_cursor {
  const std::uint32_t* starts;
  std::int64_t bit;
  std::uint64_t start;         // init, or else neutral
  std::uint64_t first_output;  // init, or else the identity
  bool exclusive;
  bool may_read_on;  // to the end of the step
  std::uint64_t run;
};

// For one accumulator and operator, floating-point products aside.
struct batch_kernels {
  std::uint64_t (*neutral)();
  void (*fold_rows)(const row_block& block, void* runs);
  // Writes packed rows, which must not be the input. The rows must lie within one run.
  void (*scan_rows)(const row_block& block, const row_levels& levels, bool exclusive, void* out);
  // For sums of 4 bytes or more, else null. The same, past the cache, into rows that lie a whole
  // number of cache lines apart. It keeps each column's state in that column's own place.
  void (*stream_rows)(const row_block& block, const row_levels& levels, bool exclusive, void* out,
                      std::int64_t out_pitch);
  // `count` is a multiple of the step until the last call, whose output needs room up to the next.
  void (*scan_short_segments)(const void* in, void* out, std::int64_t count, segment_cursor& at);
  // For minimum and maximum of 4 bytes or more, else null. Keeps each line's extreme, and its row
  // as a signed integer of the same width.
  void (*search_rows)(const row_block& block, std::int64_t first_row, void* values, void* rows);
};

struct line_kernel_table {
  std::int64_t vector_bytes;
  std::array<const move_kernels*, listed_elements::size> moves;
  std::array<std::array<const batch_kernels*, listed_operators::size>, listed_numbers::size>
      batches;
  // Whole cache lines, past the cache. Other threads may see them only after `finish_streaming`.
  void (*stream_lines)(const void* from, void* aligned, std::int64_t bytes);
  void (*finish_streaming)();
};

}  // namespace upsweep::detail
