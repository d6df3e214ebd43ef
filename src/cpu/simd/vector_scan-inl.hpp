// Scans within a vector, for operators whose grouping is free.

#include "cpu/simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace upsweep::detail::HWY_NAMESPACE {

// Vectors multiply 64 bits slowly, and a scan in them multiplies each element several times.
template <class T, class Op>
inline constexpr bool scans_quicker_singly =
    HWY_TARGET == HWY_SCALAR || (std::same_as<Op, multiplies> && sizeof(T) == 8);

template <class T, class Op>
class vector_scan {
#if HWY_TARGET != HWY_SCALAR
  using ops = lanes<T, Op>;
  using vector = typename ops::vector;

  // Scans each 128-bit block by doubling.
  template <int Shift = sizeof(T)>
  static HWY_INLINE vector scan_blocks(vector v, vector neutral) {
    if constexpr (Shift == 16) {
      return v;
    } else {
      const vector moved =
          hn::CombineShiftRightBytes<16 - Shift>(typename ops::tag_type(), v, neutral);
      return scan_blocks<2 * Shift>(ops::apply(moved, v), neutral);
    }
  }

  static HWY_INLINE vector spread_block_totals(vector scanned) {
    alignas(16) static constexpr auto last_lane = [] {
      std::array<std::uint8_t, 16> bytes{};
      for (std::size_t i = 0; i < 16; ++i) {
        bytes[i] = static_cast<std::uint8_t>(16 - sizeof(T) + i % sizeof(T));
      }
      return bytes;
    }();
    const tag<std::uint8_t> bytes;
    return hn::BitCast(
        typename ops::tag_type(),
        hn::TableLookupBytes(hn::BitCast(bytes, scanned), hn::LoadDup128(bytes, last_lane.data())));
  }

 public:
  // Scans the next vector. `base` starts as what came before, in each lane, and `totals` neutral.
  static HWY_INLINE vector next(vector v, vector& base, vector& totals) {
    const vector scanned = scan_blocks(v, ops::broadcast(ops::neutral()));
    const vector earlier = totals;
    totals = spread_block_totals(scanned);
    if constexpr (vector_bytes == 32) {
      // Each block's base moves on by the two blocks before it: one shuffle across blocks.
      const vector between = hn::ConcatLowerUpper(typename ops::tag_type(), totals, earlier);
      base = ops::apply(base, ops::apply(earlier, between));
    } else {
      base = ops::apply(base, earlier);
    }
    return ops::apply(base, scanned);
  }
#endif
};

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
// The sum of integers in whole vectors of AVX-512, which can shift across all of their lanes. Each
// output is the one a vector before, plus a window of that many elements. Returns how many are
// done.
template <class T>
HWY_INLINE std::int64_t sum_in_full_vectors(const T* in, T* out, std::int64_t count, T& total) {
  using vector = hn::Vec<full_tag<T>>;
  const full_tag<T> d;
  constexpr std::int64_t n = full_lane_count<T>;
  // A store that crosses a cache line costs two.
  std::int64_t i = 0;
  for (const std::int64_t head = bytes_to_line(out) / width_of<T>; i < head; ++i)
    out[i] = total += in[i];
  const auto doubled = []<int Words>(vector v, vector& earlier) UPSWEEP_SIMD_LAMBDA {
    if constexpr (4 * Words < width_of<T>) return v;
    return hn::Add(v, vector{_mm512_maskz_alignr_epi32(0xFFFF, v.raw, std::exchange(earlier, v).raw,
                                                       16 - Words)});
  };
  vector ones = hn::Zero(d);
  vector twos = ones;
  vector fours = ones;
  vector eights = ones;
  vector sums = hn::Set(d, total);
#pragma GCC unroll 4
  for (; i + n <= count; i += n) {
    vector window = doubled.template operator()<1>(hn::LoadU(d, in + i), ones);
    window = doubled.template operator()<2>(window, twos);
    window = doubled.template operator()<4>(window, fours);
    window = doubled.template operator()<8>(window, eights);
    hn::StoreU(sums = hn::Add(sums, window), d, out + i);
  }
  total = out[i - 1];
  return i;
}
#endif

}  // namespace upsweep::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
