// Flags or keys of any listed type, which kernels read by their width (backend/gpu/mark_bits.hpp).
#pragma once

#include "engine/conversions.hpp"
#include "upsweep/backend/gpu/any_integers.hpp"
#include "upsweep/backend/gpu/mark_bits.hpp"
#include "upsweep/core/job.hpp"

namespace upsweep::detail {

struct any_width_marks {
  const std::byte* first;
  std::int64_t size;
  std::int64_t stride;
  int width;
  std::uint64_t infinity = 0;  // its bits, if they are floating point
  bool are_keys;
  bool is_mirrored;

  explicit any_width_marks(const segmentation& cut)
      : first(cut.marks.address()),
        size(cut.marks.size),
        stride(cut.marks.stride),
        width(cut.marks.type.width),
        are_keys(cut.kind == marked_by::keys),
        is_mirrored(cut.is_mirrored) {
    with_type(cut.marks.type, [&]<class T>() { infinity = infinity_bits<T>(); });
  }

  template <int Threads, class Bits>
  UPSWEEP_DEVICE void mark(std::uint32_t* words, std::int64_t begin, int count) const {
    const Bits magnitude = static_cast<Bits>(highest<Bits> >> (infinity != 0 ? 1 : 0));
    const Bits greatest = infinity != 0 ? static_cast<Bits>(infinity) : magnitude;
    const auto test = [&](Bits earlier, Bits here) {
      if (!are_keys) return ((is_mirrored ? earlier : here) & magnitude) != 0;
      return (here & magnitude) > greatest ||
             (here != earlier && ((here | earlier) & magnitude) != 0);
    };
    simt::mark_where<Threads>(
        strided<const Bits>{reinterpret_cast<const Bits*>(first), size, stride},
        are_keys || is_mirrored, test, words, begin, count);
  }
};

// Out of line, so that a file's kernels share one copy.
template <int Threads>
[[gnu::noinline]] UPSWEEP_DEVICE_CALL void mark_stretch(any_width_marks cut, std::uint32_t* words,
                                                        std::int64_t begin, int count) {
  if (cut.width == 1) return cut.mark<Threads, std::uint8_t>(words, begin, count);
  if (cut.width == 2) return cut.mark<Threads, std::uint16_t>(words, begin, count);
  if (cut.width == 4) return cut.mark<Threads, std::uint32_t>(words, begin, count);
  cut.mark<Threads, std::uint64_t>(words, begin, count);
}

template <int Threads>
UPSWEEP_DEVICE void prefetch_marks(const any_width_marks& cut, std::int64_t begin, int count) {
  simt::prefetch_stretch<Threads>(
      strided<const std::byte>{cut.first, cut.size * cut.width, cut.stride == 1 ? 1 : 0},
      begin * cut.width, count * cut.width);
}

// As `simt::key_store`.
struct any_width_key_store {
  simt::any_integers keys;
  std::byte* out;
  std::int64_t size;
  std::int64_t step;  // in bytes

  UPSWEEP_DEVICE void operator()(std::int64_t number, std::int64_t position) const {
    if (number < size)
      simt::store_bits(out + number * step, keys.width, static_cast<std::uint64_t>(keys[position]));
  }
};

}  // namespace upsweep::detail
