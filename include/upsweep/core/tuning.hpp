// Every threshold and distance of the code that runs on a host's cores, with its reason. None
// changes a result. They were measured on Zen 3 and Zen 4.
#pragma once

#include <cstddef>
#include <cstdint>

namespace upsweep::detail {

inline constexpr std::int64_t cache_line = 64;
inline constexpr std::size_t page_bytes = 4096;

namespace tuning {

// ---- Threads ----

// Less work than this does not repay waking a thread.
inline constexpr std::int64_t bytes_per_thread = 512 << 10;
// The wait for a carry is usually a few microseconds: too short to sleep through.
inline constexpr int yields_before_sleep = 1000;
// With fewer groups of lines than this for each thread, an odd one out would show.
inline constexpr std::int64_t groups_per_thread = 4;
// With this many shares of the work for each, threads finish together.
inline constexpr std::int64_t shares_per_thread = 8;
// Each starts on a range of tiles of its own, up to this many.
inline constexpr int most_tile_ranges = 16;
// Where a scan is split once, the threads compare their progress in this many stretches.
inline constexpr std::int64_t split_stretches = 32;
inline constexpr double scanning_over_totalling = 2;
// A worker holds dozens of states on a stack whose size is the pool's to choose, and overflowing it
// can skip the guard page and corrupt results. Larger ones stay on the calling thread.
inline constexpr std::int64_t widest_threaded_state = 8 << 10;

// ---- Tiles ----

// Where grouping is free. Two tiles should fit a core's second-level cache.
inline constexpr std::int64_t scanned_tile_bytes = 128 << 10;
inline constexpr std::size_t generic_tile_bytes = 64 << 10;
// Of output. Only the narrower input is read twice, so only that must stay in cache.
inline constexpr std::int64_t widened_tile_bytes = 256 << 10;
// Long enough for streams to get going, short enough to share evenly.
inline constexpr std::int64_t reduced_tile_bytes = 256 << 10;
// A search reads its best tile twice.
inline constexpr std::int64_t searched_tile_bytes = 64 << 10;
// In the order a tile is one block: of 32^3 elements or rows up to this width, else of 32^2.
inline constexpr std::int64_t widest_in_long_tile = 16;
// Tiles' totals are folded in rounds, which bounds their memory.
inline constexpr std::size_t round_of_totals_bytes = 256 << 10;

// ---- The cache ----

// Data exceeds the cache at half of its last level, within these bounds. A virtual machine reports
// the whole chip's, of which a core may reach only 32 MiB.
inline constexpr std::int64_t least_cached_bytes = 4 << 20;
inline constexpr std::int64_t most_cached_bytes = 16 << 20;
// Staged numbers move in chunks that stay in the first level. It is one of the order's blocks.
inline constexpr std::int64_t chunk_size = 1024;
// Past the cache, reading and writing take turns this often, so that both stay in flight.
inline constexpr std::int64_t turn_bytes = 1024;
// What Linux maps at a time for a large NumPy array, among others.
inline constexpr std::size_t huge_page_bytes = 2 << 20;

// Reading as four streams costs more than it gains on less than this.
inline constexpr std::int64_t least_streamed_read = 4 << 10;
// A reduction first looks this far for a NaN, or for a `bool` that decides it.
inline constexpr std::int64_t first_look_bytes = 4 << 10;
// Of a transposed array that is read in row-major order, so much is turned round at a time.
inline constexpr std::int64_t most_band_bytes = 1 << 20;

// ---- Prefetching, in bytes ahead. A faster loop needs a longer lead, and so do fewer streams ----

inline constexpr std::int64_t turn_lead = 3072;          // one stream, taking turns with writes
inline constexpr std::int64_t four_streams_lead = 1024;  // reductions, and rows four at a time
inline constexpr std::int64_t tile_lead = 4096;          // a tile's parts, and sums in the order
inline constexpr std::int64_t ordered_tile_lead = 6144;  // its reads come in bursts
inline constexpr std::int64_t store_lead = 2048;         // an ordinary store must fetch its line
inline constexpr std::int64_t generic_lead = 1024;       // users' operators are slow

// ---- Short lines ----

// Up to here, the way into the kernels would cost more than it saves.
inline constexpr std::int64_t longest_inline_line = 32;
inline constexpr std::int64_t longest_inline_ordered_line = 127;
// On fewer elements, reaching a cache line costs what AVX-512's whole vectors gain.
inline constexpr std::int64_t least_in_full_vectors = 768;
// Extremes and searches, which only read, gain from them on a line of this size.
inline constexpr std::int64_t least_read_in_full_vectors = 1 << 10;
// A call for each line would cost more than giving lines this short a lane each. In the order it is
// twice this, and a vector's worth of those must fit a chunk's buffer.
inline constexpr std::int64_t longest_short_line = 128;
// Up to this size, contiguous lines are reduced in one loop, so many between calls.
inline constexpr std::int64_t longest_listed_bytes = 16 << 10;
inline constexpr std::int64_t rows_listed_at_once = 64;
// Below this many vectors, a lane for each line is quicker. A search reads a listed line twice.
inline constexpr std::int64_t least_listed_vectors = 3;
inline constexpr std::int64_t least_searched_vectors = 5;

// ---- Floating-point products (src/cpu/plain_products.hpp) ----

// Watching the processor's flags costs more than it saves on fewer elements.
inline constexpr std::int64_t least_plain_product = 64;
// Products that leave their range mostly do so early, so this much of a line is tried first.
inline constexpr std::int64_t product_trial = 2048;

// ---- Many lines ----

// Wider rows are read faster, until their carries leave the second-level cache.
inline constexpr std::int64_t widest_scanned_row = 16 << 10;
inline constexpr std::int64_t widest_reduced_row = 48 << 10;
// Threads share a panel's rows sooner than take fewer bytes of each.
inline constexpr std::int64_t narrowest_panel_row = 2 << 10;
// Below this, the cache lines at a row's two ends cost what streaming the rest gains.
inline constexpr std::int64_t narrowest_streamed_row = 2 << 10;
// A run of rows this narrow stays in the first-level cache, so each vector goes all the way down.
inline constexpr std::int64_t widest_row_in_strips = 512;
// Panels whose carries fit this much of the stack need no worker.
inline constexpr std::int64_t whole_panel_carry_bytes = 16 << 10;
// A core reads several streams of memory faster than one, and in cache it follows more of them.
inline constexpr std::int64_t rows_at_once = 4;
inline constexpr std::int64_t cached_rows_at_once = 8;
// After this many blocks of rows for each lane, a new extreme is rare enough to check for first.
inline constexpr std::int64_t settled_search_blocks = 4;
// Columns are searched by blocks of rows if they are long enough to repay reading one block again,
// and many enough to fill a vector. Narrow integers have no search of their own, so gain sooner.
inline constexpr std::int64_t least_rows_in_blocks = 512;
inline constexpr std::int64_t least_narrow_rows_in_blocks = 64;
inline constexpr std::int64_t least_columns_in_blocks = 8;
inline constexpr std::int64_t widest_row_in_blocks = 4 << 10;
inline constexpr std::int64_t most_rows_in_a_block = 1024;
// A bundle's rows, split into lines, should stay in the first-level cache.
inline constexpr std::int64_t bundle_row_bytes = 2 * cache_line;
inline constexpr std::int64_t most_bundle_lines = 32;
// Under a user's operator, a group's running totals should stay in the first-level cache.
inline constexpr std::int64_t generic_row_bytes = 8 << 10;
// So few short lines are taken one at a time even where they lie across; so many make a group.
inline constexpr std::int64_t most_lines_taken_singly = 4;
inline constexpr std::int64_t short_lines_per_group = 256;

// ---- Segments ----

// A tile's marks become bits, which should stay in the first-level cache.
inline constexpr std::int64_t segment_tile_size = 1 << 16;
// Rows that need converting are listed as segments are, from this length on.
inline constexpr std::int64_t least_listed_row = 9;
// Up to this length, segments are scanned in one loop, so many between calls.
inline constexpr std::int64_t longest_listed_scan = 256;
// Where segments are this short on average, each takes a lane.
inline constexpr std::int64_t longest_mean_in_lanes = 20;
// So few offsets are checked sooner than a kernel is reached.
inline constexpr std::int64_t most_offsets_checked_inline = 128;
// Starting a segment costs about as much as this many elements.
inline constexpr std::int64_t cost_of_a_segment = 8;
// So many are taken between conversions of their offsets and results.
inline constexpr std::int64_t segments_at_once = 256;
// From this many lines that lie side by side, a table is taken a segment at a time.
inline constexpr std::int64_t least_lines_cut_across = 16;

// ---- The recurrence ----

// Fewer steps than this are taken one at a time, sooner than padded to a run for each lane.
inline constexpr std::int64_t least_steps_in_lanes = 96;
// In elements: the kernel for one line takes a whole chunk at a time.
inline constexpr std::int64_t step_lead = chunk_size;
// In bytes of a panel's rows, which lie too far apart for the processor to follow.
inline constexpr std::int64_t step_rows_lead = 12 << 10;
// So many neighbouring lines take a lane each.
inline constexpr std::int64_t least_step_columns = 4;

// ---- Compaction ----

// Of elements that are marked and then moved, while they are in the first-level cache.
inline constexpr std::int64_t selected_chunk_bytes = 8 << 10;
// Of elements whose kept ones wait in a thread's scratch for their place.
inline constexpr std::int64_t selected_tile_bytes = 256 << 10;
// Where fewer than one in so many are kept, finding each is quicker than shuffling vectors.
inline constexpr std::int64_t sparse_selection = 12;

}  // namespace tuning
}  // namespace upsweep::detail
