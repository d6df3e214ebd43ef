// Moves 4- or 8-byte values between streams in memory, `stride` apart, and a lane for each stream.

// Highway's guard, for a file that is included twice for each instruction set.
#if defined(UPSWEEP_SIMD_TRANSPOSES_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef UPSWEEP_SIMD_TRANSPOSES_INL_HPP
#undef UPSWEEP_SIMD_TRANSPOSES_INL_HPP
#else
#define UPSWEEP_SIMD_TRANSPOSES_INL_HPP
#endif

#include "cpu/simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace upsweep::detail::HWY_NAMESPACE {

template <class Lane>
struct transposes {
  using vector = hn::Vec<tag<Lane>>;
  static constexpr std::int64_t n = lane_count<Lane>;

  // How many elements of each lane's stream one transpose covers.
  static constexpr std::int64_t columns = n == 1 ? 1 : 16 / width_of<Lane>;

#if HWY_TARGET != HWY_SCALAR
  // Row r of a transpose holds stream r in its first 128 bits, and stream r + columns after.
  static HWY_INLINE vector load_row(const Lane* from, std::int64_t stride) {
    if constexpr (n == columns) {
      return hn::LoadU(tag<Lane>(), from);
    } else {
      const hn::Half<tag<Lane>> half;
      return hn::Combine(tag<Lane>(), hn::LoadU(half, from + columns * stride),
                         hn::LoadU(half, from));
    }
  }

  // The same, widened from 16-bit floats.
  template <half_real Half>
  static HWY_INLINE vector load_row(const Half* from, std::int64_t stride) {
    const auto* bits = reinterpret_cast<const std::uint16_t*>(from);
    const hn::Rebind<std::uint16_t, tag<Lane>> narrow;
    if constexpr (n == columns) {
      return widen_halves<Half>(hn::LoadU(narrow, bits));
    } else {
      const hn::Half<decltype(narrow)> half;
      return widen_halves<Half>(
          hn::Combine(narrow, hn::LoadU(half, bits + columns * stride), hn::LoadU(half, bits)));
    }
  }

  static HWY_INLINE void store_row(vector row, Lane* to, std::int64_t stride) {
    if constexpr (n == columns) {
      hn::StoreU(row, tag<Lane>(), to);
    } else {
      const hn::Half<tag<Lane>> half;
      hn::StoreU(hn::LowerHalf(half, row), half, to);
      hn::StoreU(hn::UpperHalf(half, row), half, to + columns * stride);
    }
  }

  static HWY_INLINE void interleave(vector& a, vector& b) {
    const vector lower = hn::InterleaveLower(tag<Lane>(), a, b);
    b = hn::InterleaveUpper(tag<Lane>(), a, b);
    a = lower;
  }
#else
  static vector load_row(const Lane* from, std::int64_t /*stride*/) {
    return hn::LoadU(tag<Lane>(), from);
  }
  static void store_row(vector row, Lane* to, std::int64_t /*stride*/) {
    hn::StoreU(row, tag<Lane>(), to);
  }
  static void interleave(vector& /*a*/, vector& /*b*/) {}
#endif

  static HWY_INLINE void transpose(vector& a, vector& b, vector& c, vector& d) {
    interleave(a, c);
    interleave(b, d);
    interleave(a, b);
    interleave(c, d);
  }

  // Calls `take` with each of the next `columns` elements of every stream.
  template <bool LastFirst = false, class In, class Take>
  static HWY_INLINE void read(const In* from, std::int64_t stride, const Take& take) {
    vector a = load_row(from, stride);
    if constexpr (columns == 1) {
      take(a);
    } else if constexpr (columns == 2) {
      vector b = load_row(from + stride, stride);
      interleave(a, b);
      LastFirst ? (take(b), take(a)) : (take(a), take(b));
    } else {
      vector b = load_row(from + stride, stride);
      vector c = load_row(from + 2 * stride, stride);
      vector d = load_row(from + 3 * stride, stride);
      transpose(a, b, c, d);
      LastFirst ? (take(d), take(c), take(b), take(a)) : (take(a), take(b), take(c), take(d));
    }
  }

  // Calls `give` for each of the next `columns` elements of every stream.
  template <class Give>
  static HWY_INLINE void write(Lane* to, std::int64_t stride, const Give& give) {
    vector a = give();
    if constexpr (columns == 2) {
      vector b = give();
      interleave(a, b);
      store_row(b, to + stride, stride);
    } else if constexpr (columns == 4) {
      vector b = give();
      vector c = give();
      vector d = give();
      transpose(a, b, c, d);
      store_row(b, to + stride, stride);
      store_row(c, to + 2 * stride, stride);
      store_row(d, to + 3 * stride, stride);
    }
    store_row(a, to, stride);
  }
};

}  // namespace upsweep::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
