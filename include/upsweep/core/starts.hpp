// Turns the marks of segments into a bit for each element, on a host.
#pragma once

#include <array>
#include <bit>

#include "upsweep/core/lines.hpp"
#include "upsweep/core/sequence.hpp"

namespace upsweep::detail {

// An `offset_reader` (job.hpp).
template <class Offsets>
auto reader_of_offsets(const Offsets& offsets) {
  return [&](std::int64_t first, std::int64_t count, std::int64_t* __restrict into) {
    // A fixed trip count lets GCC vectorise at -O2.
    constexpr std::int64_t batch = 8;
    std::int64_t k = 0;
    for (; offsets.stride == 1 && k + batch <= count; k += batch) {
      for (std::int64_t j = 0; j < batch; ++j)
        into[k + j] = static_cast<std::int64_t>(offsets.at_offset(first + k + j));
    }
    for (; k < count; ++k) into[k] = static_cast<std::int64_t>(offsets[first + k]);
  };
}

// Both are a `start_marker` (job.hpp).
template <class Offsets>
void mark_starts(const segments<marked_by::offsets, Offsets>& cut, std::int64_t begin,
                 std::int64_t count, std::uint32_t* __restrict words) {
  const auto offset = [&](std::int64_t k) { return static_cast<std::int64_t>(cut.marks[k]); };
  const auto first_at = [&](std::int64_t element) {
    const auto all = std::views::iota(std::int64_t{0}, cut.marks.size);
    return *std::ranges::partition_point(all, [&](std::int64_t k) { return offset(k) < element; });
  };
  const auto mark = [&](std::int64_t k) {
    const auto bit = static_cast<std::uint64_t>(offset(k) - begin);
    words[bit / 32] |= 1U << bit % 32;
  };
  // Four places at once, since each bit of a word waits for the one before.
  const std::int64_t first = first_at(begin);
  const std::int64_t last = first_at(begin + count);
  const std::int64_t quarter = (last - first) / 4;
  for (std::int64_t k = first; k < first + quarter; ++k) {
    mark(k), mark(k + quarter), mark(k + 2 * quarter), mark(k + 3 * quarter);
  }
  for (std::int64_t k = first + 4 * quarter; k < last; ++k) mark(k);
}

template <marked_by Kind, class Marks>
void mark_starts(const segments<Kind, Marks>& cut, std::int64_t begin, std::int64_t count,
                 std::uint32_t* __restrict words) {
  const auto mark_singly = [&](std::int64_t from, std::int64_t to) {
    for (std::int64_t i = from; i < to; ++i) {
      words[i / 32] |= (begin + i == 0 || detail::starts_segment(cut, begin + i) ? 1U : 0U)
                       << i % 32;
    }
  };
  constexpr std::int64_t batch = 128;
  std::int64_t i = begin == 0 ? std::min<std::int64_t>(count, 32) : 0;
  mark_singly(0, i);
  for (; cut.marks.stride == 1 && std::endian::native == std::endian::little && i + batch <= count;
       i += batch) {
    detail::prefetch_ahead<batch>(cut.marks, begin + i);
    // A fixed trip count lets GCC vectorise at -O2, and a product packs eight bytes into bits.
    std::array<std::uint8_t, batch> starts;
    for (std::size_t j = 0; j < batch; ++j) {
      starts[j] = detail::starts_segment<1>(cut, begin + i + static_cast<std::int64_t>(j)) ? 1 : 0;
    }
    const auto eights = detail::bit_cast<std::array<std::uint64_t, batch / 8>>(starts);
    const auto packed = [&](std::size_t j) {
      return static_cast<std::uint32_t>(eights[j] * 0x0102040810204080U >> 56);
    };
    std::uint32_t* word = words + i / 32;
    for (std::size_t j = 0; j < eights.size(); j += 4) {
      *word++ = packed(j) | packed(j + 1) << 8 | packed(j + 2) << 16 | packed(j + 3) << 24;
    }
  }
  mark_singly(i, count);
}

}  // namespace upsweep::detail
