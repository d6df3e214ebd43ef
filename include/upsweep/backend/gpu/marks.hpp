// The pass before a call by segments. It turns marks of any kind into heads: a bit for each element
// that starts a segment, and the last head of each tile.
#pragma once

#include "upsweep/backend/gpu/faults.hpp"
#include "upsweep/backend/gpu/mark_bits.hpp"

namespace upsweep::detail::simt {

// Element 0 is a head whether or not its bit is set.
struct head_table {
  static constexpr int largest_tile = 16384;

  std::uint32_t* bits = nullptr;
  std::uint64_t* last_heads = nullptr;  // 0 for a tile with none
  int tile_size = 0;
  // If not 0, there is no table, and a segment starts at each multiple of this.
  int period = 0;
};

// For flags and keys. A thread block marks one tile, and leaves none of its table unwritten.
template <class Segments>
struct mark_elements_kernel {
  static constexpr int threads = 256;

  struct shared_memory {
    slots<std::uint32_t, head_table::largest_tile / run_size> words;
    std::uint32_t last_head;
  };

  Segments cut;
  std::int64_t length;
  head_table heads;

  UPSWEEP_DEVICE void operator()(shared_memory& shared) const {
    const int thread = platform::thread_index();
    const std::int64_t begin = platform::block_index() * heads.tile_size;
    const int count = at_most(heads.tile_size, length - begin);
    const int words = (count + run_size - 1) / run_size;
    for (int w = thread; w < words; w += threads) shared.words[w] = 0;
    if (thread == 0) shared.last_head = 0;
    platform::barrier();

    mark_stretch<threads>(cut, &shared.words[0], begin, count);
    platform::barrier();

    std::uint32_t last = 0;  // one more than its place
    for (int w = thread; w < words; w += threads) {
      const std::uint32_t word = heads.bits[begin / run_size + w] = shared.words[w];
      if (word != 0)
        last = static_cast<std::uint32_t>(w * run_size + platform::highest_bit(word) + 1);
    }
    if (last != 0) platform::raise_to(&shared.last_head, last);
    platform::barrier();
    if (thread > 0) return;
    heads.last_heads[platform::block_index()] =
        shared.last_head != 0 ? static_cast<std::uint64_t>(begin + shared.last_head - 1) : 0;
  }
};

// Offsets that may be wrong, held inside the array. After the last comes the array's end.
template <class Offsets>
struct clamped_offsets {
  Offsets given;
  std::int64_t length;
  bool is_mirrored;

  [[nodiscard]] UPSWEEP_HOST_DEVICE std::int64_t segments() const { return given.size - 1; }

  UPSWEEP_DEVICE std::int64_t operator[](std::int64_t k) const {
    if (k > segments()) return length;
    const std::uint64_t place = unclamped(k);
    return place < static_cast<std::uint64_t>(length) ? static_cast<std::int64_t>(place) : length;
  }

  // Whether offset `k` or the next is out of order, outside the array, or short of an end that they
  // must cover.
  [[nodiscard]] UPSWEEP_DEVICE bool is_wrong(std::int64_t k, bool must_cover) const {
    if (k >= segments()) return false;
    const std::uint64_t begin = unclamped(k);
    const std::uint64_t end = unclamped(k + 1);
    const auto whole = static_cast<std::uint64_t>(length);
    return begin > end || end > whole ||
           (must_cover && ((k == 0 && begin != 0) || (k + 1 == segments() && end != whole)));
  }

  [[nodiscard]] UPSWEEP_DEVICE std::uint64_t unclamped(std::int64_t k) const {
    const auto offset = static_cast<std::uint64_t>(simt::element_at(given, k));
    return is_mirrored ? static_cast<std::uint64_t>(length) - offset : offset;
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
template <class Out>
struct totals_setup {
  Out out;
  maybe<typename Out::value_type> empty_total;
  std::uint64_t* first_segments;
  std::int64_t tiles;
};

struct no_setup {};

// The table starts as zeros.
template <class Offsets, class Setup>
struct mark_offsets_kernel {
  static constexpr int threads = 256;
  static constexpr int resident_blocks = 4;  // left to choose, the compiler spills
  static constexpr int batch = 4;
  static constexpr int size = threads * batch;
  static constexpr bool reduces = !std::same_as<Setup, no_setup>;
  using shared_memory = char;

  clamped_offsets<Offsets> offsets;
  head_table heads;
  Setup setup;
  fault_signal fault;

  UPSWEEP_DEVICE void operator()(shared_memory& /*unused*/) const {
    const std::int64_t thread = platform::block_index() * threads + platform::thread_index();
    if (platform::thread_index() < 0) simt::require_device_function(offsets.given);
    const std::int64_t first = thread * batch;
    slots<std::int64_t, batch + 1> at;
    bool is_wrong = false;
    UPSWEEP_UNROLL(batch + 1)
    for (int k = 0; k <= batch; ++k) at[k] = offsets[first + k];
    UPSWEEP_UNROLL(batch)
    for (int k = 0; k < batch; ++k) is_wrong |= offsets.is_wrong(first + k, !reduces);
    if (is_wrong) fault.raise();

    std::uint32_t bits = 0;  // neighbours in one word are set together
    UPSWEEP_UNROLL(batch)
    for (int k = 0; k < batch; ++k) {
      if (mark(at[k], at[k + 1])) bits |= 1U << (at[k] & (run_size - 1));
      if (bits != 0 && (k + 1 == batch || at[k] >> radix_bits != at[k + 1] >> radix_bits)) {
        platform::set_bits(heads.bits + (at[k] >> radix_bits), bits);
        bits = 0;
      }
      if constexpr (reduces) {
        if (first + k < setup.out.size && at[k] >= at[k + 1])
          setup.out[first + k] = *setup.empty_total;
      }
    }
    if constexpr (reduces) {
      if (thread < setup.tiles) {
        setup.first_segments[thread] =
            static_cast<std::uint64_t>(offsets.segment_of(thread * heads.tile_size, 0));
      }
    }
  }

 private:
  // Tiles are whole blocks, whose numbers fit the far cheaper 32-bit division.
  [[nodiscard]] UPSWEEP_DEVICE std::uint32_t tile_of(std::int64_t position) const {
    return static_cast<std::uint32_t>(position >> block_bits) /
           static_cast<std::uint32_t>(heads.tile_size >> block_bits);
  }

  // Says whether `begin` is a head. Tiles would wait for ever if the last heads disagreed with the
  // bits, so this holds for offsets in any order: of equal neighbours the last marks, and a head
  // yields only to a later one.
  [[nodiscard]] UPSWEEP_DEVICE bool mark(std::int64_t begin, std::int64_t end) const {
    if (begin == end || begin == offsets.length) return false;
    const bool yields =
        begin < end && end < offsets.length &&
        (begin >> block_bits == end >> block_bits || tile_of(begin) == tile_of(end));
    if (!yields)
      platform::raise_to(heads.last_heads + tile_of(begin), static_cast<std::uint64_t>(begin));
    return true;
  }
};

// It makes room for a thread for each of `tiles` too.
template <class Offsets, class Setup>
void mark_offsets(platform::stream on, const clamped_offsets<Offsets>& offsets,
                  const head_table& heads, const Setup& setup, std::int64_t tiles) {
  using kernel = mark_offsets_kernel<Offsets, Setup>;
  const std::int64_t blocks = std::max(divided_up(offsets.segments() + 1, kernel::size),
                                       divided_up(tiles, kernel::threads));
  check_grid(blocks, kernel::threads, offsets.segments(), " segments");
  const fault_signal fault = fault_words::all().signal(on, late_fault::segment_offsets);
  if (offsets.length > 0) {
    // The last heads follow the bits.
    auto* const end = heads.last_heads + divided_up(offsets.length, heads.tile_size);
    platform::fill_with_zeros(on, heads.bits,
                              static_cast<std::size_t>(reinterpret_cast<char*>(end) -
                                                       reinterpret_cast<char*>(heads.bits)));
  }
  platform::launch(on, blocks, kernel{offsets, heads, setup, fault});
}

// `Segments` is anything that has a `mark_stretch`.
template <class Segments>
void mark_elements(platform::stream on, const Segments& cut, std::int64_t length,
                   const head_table& heads) {
  using kernel = mark_elements_kernel<Segments>;
  check_grid(divided_up(length, heads.tile_size), kernel::threads, length, " elements in segments");
  platform::launch(on, divided_up(length, heads.tile_size), kernel{cut, length, heads});
}

template <marked_by Kind, class Marks>
void mark_heads(platform::stream on, const segments<Kind, Marks>& cut, std::int64_t length,
                const head_table& heads) {
  if constexpr (Kind == marked_by::offsets) {
    simt::mark_offsets(on, clamped_offsets<Marks>{cut.marks, length, cut.lines.reverse}, heads,
                       no_setup{}, 0);
  } else {
    simt::mark_elements(on, cut, length, heads);
  }
}

}  // namespace upsweep::detail::simt
