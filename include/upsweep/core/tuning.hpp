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

// ---- Prefetching, in bytes ahead. A faster loop needs a longer lead, and so do fewer streams ----

inline constexpr std::int64_t turn_lead = 3072;          // one stream, taking turns with writes
inline constexpr std::int64_t four_streams_lead = 1024;  // reductions, and rows four at a time
inline constexpr std::int64_t tile_lead = 4096;          // a tile's parts, and sums in the order
inline constexpr std::int64_t ordered_tile_lead = 6144;  // its reads come in bursts
inline constexpr std::int64_t scratch_lead = 512;        // only from the second level to the first
inline constexpr std::int64_t store_lead = 2048;         // an ordinary store must fetch its line
inline constexpr std::int64_t generic_lead = 1024;       // users' operators are slow
inline constexpr std::int64_t generic_lead_rows = 4;

// ---- Short lines ----

// Up to here, the way into the kernels would cost more than it saves.
inline constexpr std::int64_t longest_inline_line = 32;
inline constexpr std::int64_t longest_inline_ordered_line = 127;
// A call for each line would cost more than gathering lines this short into lanes.
inline constexpr std::int64_t longest_gathered_line = 32;

// ---- Many lines ----

// Wider rows are read faster, until their carries leave the second-level cache.
inline constexpr std::int64_t widest_scanned_row = 16 << 10;
inline constexpr std::int64_t widest_reduced_row = 48 << 10;
// Threads share a panel's rows sooner than take fewer bytes of each.
inline constexpr std::int64_t narrowest_panel_row = 256;
// Below this, the cache lines at a row's two ends cost what streaming the rest gains.
inline constexpr std::int64_t narrowest_streamed_row = 2 << 10;
// Where a panel's rows are gathered, all that they touch should stay in the first-level cache.
inline constexpr std::int64_t gathered_panel_lines = 128;
// A core reads several streams of memory faster than one.
inline constexpr std::int64_t rows_at_once = 4;
// After this many rows for each lane, a new extreme is rare enough to check for before storing.
inline constexpr std::int64_t settled_search_rows = 16;
// A bundle's rows, split into lines, should stay in the first-level cache.
inline constexpr std::int64_t bundle_row_bytes = 2 * cache_line;
inline constexpr std::int64_t most_bundle_lines = 32;
// Up to this many lines with gaps between their rows are quicker to move one at a time.
inline constexpr std::int64_t most_lines_moved_singly = 4;
// Under a user's operator, a bundle's carries live on the stack.
inline constexpr std::size_t generic_bundle_bytes = 512;
inline constexpr std::size_t most_generic_bundle_lines = 64;
// Down this few rows, a line at a time still finds its neighbours in cache; so many make a group.
inline constexpr std::int64_t most_rows_taken_singly = 4;
inline constexpr std::int64_t short_lines_per_group = 256;

// ---- Segments ----

// A tile's marks become bits, which should stay in the first-level cache.
inline constexpr std::int64_t segment_tile_size = 1 << 16;
// Where grouping is free, the kernel with no branch on starts wins up to this length.
inline constexpr std::int64_t longest_short_segment = 256;
// Starting a segment costs about as much as this many elements.
inline constexpr std::int64_t cost_of_a_segment = 8;
// Reductions take this many between conversions of their offsets and results.
inline constexpr std::int64_t segments_at_once = 128;

}  // namespace tuning
}  // namespace upsweep::detail
