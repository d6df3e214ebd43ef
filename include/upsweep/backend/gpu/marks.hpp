// The pass before a call by segments. It turns marks of any kind into heads: a bit for each element
// that starts a segment, and the last head of each tile.
#pragma once

#include "upsweep/backend/gpu/faults.hpp"

namespace upsweep::detail::simt {

// Starts as zeros. Element 0 is a head whether or not its bit is set.
template <int TileSize>
struct head_table {
  std::uint32_t* bits;
  std::uint64_t* last_heads;

  UPSWEEP_DEVICE void offer_as_last(std::int64_t head) const {
    platform::raise_to(last_heads + head / TileSize, static_cast<std::uint64_t>(head));
  }
};

// For flags and keys.
template <class Segments, int TileSize>
struct mark_elements_kernel {
  static constexpr int threads = 256;
  static constexpr int size = threads * run_size;
  using shared_memory = slots<std::uint32_t, threads>;

  Segments cut;
  head_table<TileSize> heads;

  UPSWEEP_DEVICE void operator()(shared_memory& found) const {
    const int thread = platform::thread_index();
    const std::int64_t begin = platform::block_index() * size;
    const std::int64_t last = cut.marks.size - 1;
    std::uint32_t mine = 0;
    // Past the end it reads the last mark again: with no branch, many loads are in flight.
    UPSWEEP_UNROLL(8)
    for (int k = 0; k < run_size; ++k) {
      const std::int64_t i = begin + k * threads + thread;
      mine |= (starts_segment(i < last ? i : last) && i <= last ? 1U : 0U) << k;
    }
    found[thread] = mine;
    platform::barrier();

    // A word's bits were found by 32 neighbouring threads, in the same step.
    constexpr int words_a_step = threads / run_size;
    std::uint32_t word = 0;
    UPSWEEP_UNROLL(8)
    for (int k = 0; k < run_size; ++k) {
      const int bit = (k + thread) % run_size;  // each thread in another bank
      word |= (found[thread % words_a_step * run_size + bit] >> (thread / words_a_step) & 1U)
              << bit;
    }
    if (word == 0) return;
    heads.bits[begin / run_size + thread] = word;
    heads.offer_as_last(begin + thread * run_size + platform::highest_bit(word));
  }

 private:
  [[nodiscard]] UPSWEEP_DEVICE bool starts_segment(std::int64_t i) const {
    using mark = typename decltype(cut.marks)::value_type;
    const mark here = simt::element_at(cut.marks, i);
    if constexpr (Segments::kind == marked_by::flags) {
      if (platform::thread_index() < 0) simt::require_device_conversion<bool>(here);
      return detail::convert<bool>(here);
    } else {
      const mark before = simt::element_at(cut.marks, i > 0 ? i - 1 : 0);
      // A user's comparison is named here, so that nvcc refuses one that only hosts can call.
      if constexpr (number<promoted<mark>>) {
        return detail::keys_differ(before, here);
      } else {
        return !(before == here);
      }
    }
  }
};

// Offsets that may be wrong, held inside the array.
template <class Offsets>
struct clamped_offsets {
  Offsets given;
  std::int64_t length;

  [[nodiscard]] UPSWEEP_HOST_DEVICE std::int64_t segments() const { return given.size - 1; }

  UPSWEEP_DEVICE std::int64_t operator[](std::int64_t k) const {
    if (k >= segments()) return length;
    const auto offset = simt::element_at(given, k);
    const std::uint64_t place = offset > 0 ? static_cast<std::uint64_t>(offset) : 0;
    return place < static_cast<std::uint64_t>(length) ? static_cast<std::int64_t>(place) : length;
  }

  // Whether offset `k`, or the next if it is the last, breaks the rise from 0 to `length`.
  [[nodiscard]] UPSWEEP_DEVICE bool is_wrong(std::int64_t k) const {
    if (k >= segments()) return false;
    const auto begin = static_cast<std::uint64_t>(simt::element_at(given, k));
    const auto end = static_cast<std::uint64_t>(simt::element_at(given, k + 1));
    return begin > end || (k == 0 && begin != 0) ||
           (k + 1 == segments() && end != static_cast<std::uint64_t>(length));
  }

  // The segment that holds `position`, which is `k` or a later one. It gallops, so a near one costs
  // a load or two and a crowd of empty ones only their logarithm.
  [[nodiscard]] UPSWEEP_DEVICE std::int64_t segment_of(std::int64_t position,
                                                       std::int64_t k) const {
    std::int64_t step = 1;
    for (; (*this)[k + step] <= position; step *= 2) k += step;
    while ((step /= 2) > 0) k += (*this)[k + step] <= position ? step : 0;
    return k;
  }
};

// What a reduction needs done besides: the totals of empty segments, which no tile meets, and the
// segment that each tile starts in.
template <class Output>
struct totals_setup {
  strided<Output> out;
  maybe<Output> empty_total;
  std::uint64_t* first_segments;
  std::int64_t tiles;
};

struct no_setup {};

template <class Offsets, class Setup, int TileSize>
struct mark_offsets_kernel {
  static constexpr int threads = 256;
  static constexpr int batch = 4;
  static constexpr int size = threads * batch;
  static constexpr bool reduces = !std::same_as<Setup, no_setup>;
  using shared_memory = char;

  clamped_offsets<Offsets> offsets;
  head_table<TileSize> heads;
  Setup setup;
  fault_signal fault;

  UPSWEEP_DEVICE void operator()(shared_memory& /*unused*/) const {
    const std::int64_t first = platform::block_index() * size + platform::thread_index();
    slots<std::int64_t, batch> begins;
    slots<std::int64_t, batch> ends;
    UPSWEEP_UNROLL(batch)
    for (int k = 0; k < batch; ++k) {
      begins[k] = offsets[first + k * threads];
      ends[k] = offsets[first + k * threads + 1];
    }
    UPSWEEP_UNROLL(batch)
    for (int k = 0; k < batch; ++k) {
      mark(begins[k], ends[k]);
      if (offsets.is_wrong(first + k * threads)) fault.raise();
      if constexpr (reduces) {
        const std::int64_t segment = first + k * threads;
        if (segment < setup.out.size && begins[k] >= ends[k])
          setup.out[segment] = *setup.empty_total;
      }
    }
    if constexpr (reduces) {
      const std::int64_t tile = platform::block_index() * threads + platform::thread_index();
      if (tile < setup.tiles) {
        setup.first_segments[tile] =
            static_cast<std::uint64_t>(offsets.segment_of(tile * TileSize, 0));
      }
    }
  }

 private:
  // Tiles would wait for ever if the last heads disagreed with the bits, so this holds for offsets
  // in any order: of equal neighbours the last marks, and a head yields only to a later one.
  UPSWEEP_DEVICE void mark(std::int64_t begin, std::int64_t end) const {
    if (begin == end || begin == offsets.length) return;
    platform::set_bits(heads.bits + begin / run_size, 1U << begin % run_size);
    const bool yields = begin < end && end < offsets.length && begin / TileSize == end / TileSize;
    if (!yields) heads.offer_as_last(begin);
  }
};

}  // namespace upsweep::detail::simt
