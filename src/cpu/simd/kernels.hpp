// The kernels of one instruction set, as plain function pointers.
#pragma once

#include <cstring>

#include "engine/conversions.hpp"
#include "upsweep/core/job.hpp"

namespace upsweep::detail {

// From an address to the start of the next cache line, unless it is one.
inline std::int64_t bytes_to_line(const void* address) {
  return static_cast<std::int64_t>(-reinterpret_cast<std::uintptr_t>(address) % cache_line);
}

// The extreme of `count` elements, as a word, and its index among them.
struct search_state {
  std::int64_t index;
  std::int64_t count;
  std::uint64_t value;
};

using search_carry = carry<search_state, false>;

// A tile is scanned in parts: the order's blocks, or else a few streams of memory. In scratch,
// padding comes around each part: it spreads the parts over the cache's sets, and holds a neutral
// element so that an exclusive scan can start one early.
inline constexpr std::int64_t part_padding = 128;
inline constexpr std::size_t max_parts = 32;

template <class Carry>
struct scanned_tile {
  std::byte* first_part = nullptr;
  std::array<typename Carry::state, max_parts> before_part{};  // within the tile
};

// A scanned tile whose carry has arrived, and where its results go.
template <class Carry>
struct tile_output {
  const scanned_tile<Carry>* tile;
  const Carry* before;
  void* out;
  std::int64_t shift;  // from an output to its value: -1 if exclusive, or 1 going backwards
  bool stream;         // bypass the cache
  bool narrows;        // `out` holds float16
};

// A tile to be scanned.
struct tile_input {
  const void* first;         // the lowest address
  std::int64_t part_stride;  // in bytes
  std::int64_t next_tile;    // bytes from here to where the thread will probably read next
};

// For one accumulator and operator. Arrays hold accumulators, but for the input of widening
// kernels. `out` may equal `in`.
template <class Carry>
struct kernel_set {
  using state = typename Carry::state;

  std::int64_t tile_size;
  void (*inclusive_scan)(const void* in, void* out, std::int64_t count, Carry& before);
  void (*reduce)(const void* in, std::int64_t count, Carry& before);
  void (*write_prefix)(const Carry& before, void* out);
  state (*combine)(state a, state b);

  // Null where tiles are read twice in place of being kept. `fill` scans a tile's parts and returns
  // their total; meanwhile it drains `held`, if not null.
  std::int64_t parts = 0;
  using fill_kernel = state (*)(const tile_input& in, scanned_tile<Carry>& into,
                                const tile_output<Carry>* held);
  fill_kernel fill = nullptr;
  // For sums: scans from the tile's highest address down, and keeps the order of memory.
  fill_kernel fill_backwards = nullptr;
  void (*drain)(const tile_output<Carry>& held) = nullptr;
  // Whether `fill` may write over the tile that it drains, which is then still in the nearest
  // cache.
  bool refills = false;
  bool drains_to_float16 = false;

  // For widening sums of integers: straight to memory, past the cache.
  void (*streamed_scan)(const void* in, void* out, std::int64_t count, bool exclusive,
                        Carry& before) = nullptr;

  // Where vectors are too short to repay gathering the elements.
  void (*strided_scan)(const void* in, std::int64_t in_stride, void* out, std::int64_t out_stride,
                       std::int64_t count, Carry& before) = nullptr;

  // Where some results are final, as a NaN is for a maximum, a reduction can stop at the first.
  bool (*is_final)(std::uint64_t word) = nullptr;
  std::uint64_t final_word = 0;
};

// Each is a kernel_set, by type and then by operator.
using kernel_sets =
    std::array<std::array<const void*, listed_operators::size>, listed_numbers::size>;

struct any_grouping_table {
  kernel_sets scans;     // of word_carry
  kernel_sets searches;  // of search_carry, whose results are int64 indices
  // The first element that argmax would tie with `word`, or `count`.
  std::array<std::int64_t (*)(const void* in, std::int64_t count, std::uint64_t word),
             listed_numbers::size>
      find;
};

// For sums, by input and then by accumulator. Null where the input cannot widen in registers.
template <class Entry>
using by_widening = std::array<std::array<Entry, listed_numbers::size>, listed_elements::size>;

struct widening_table {
  by_widening<const void*> sums;  // of integers, in word_carry; of floating point, in the order
  // From and to. Null where vectors would gain little.
  std::array<std::array<converter, listed_elements::size>, listed_elements::size> converters;
};

struct line_kernel_table;
struct compaction_table;
struct step_table;
struct gap_table;

struct kernel_table {
  const any_grouping_table* any_grouping;
  const kernel_sets* in_order;  // of plain numbers
  const kernel_sets* scaled_products;
  const widening_table* widening;
  const line_kernel_table* lines;
  const compaction_table* compaction;
  const step_table* recurrence;
  const gap_table* gaps;

  // Null if no bit changes.
  [[nodiscard]] converter converter_for(element_type from, element_type to) const {
    if (share_bits(from, to)) return nullptr;
    const converter fast = entry(entry(widening->converters, from.index), to.index);
    return fast != nullptr ? fast : detail::converter_for(from, to);
  }
};

// Those of the instruction set in use.
const kernel_table& current_kernels();

}  // namespace upsweep::detail
