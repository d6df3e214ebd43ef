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

  // The same, widened.
  template <class In>
  static HWY_INLINE vector load_row(const In* from, std::int64_t stride) {
    if constexpr (n == columns) {
      return load_as<Lane>(from);
    } else {
      using given = std::conditional_t<half_real<In>, std::uint16_t, In>;
      const auto* first = reinterpret_cast<const given*>(from);
      const hn::Rebind<given, tag<Lane>> narrow;
      const hn::Half<decltype(narrow)> half;
      const auto both =
          hn::Combine(narrow, hn::LoadU(half, first + columns * stride), hn::LoadU(half, first));
      if constexpr (half_real<In>) {
        return widen_halves<In>(both);
      } else {
        return hn::PromoteTo(tag<Lane>(), both);
      }
    }
  }

  // In the order of the streams, so that each may run on into the next.
  template <class... Vectors>
  static HWY_INLINE void store_rows(Lane* to, std::int64_t stride, Vectors... rows) {
    if constexpr (n == columns) {
      ((hn::StoreU(rows, tag<Lane>(), to), to += stride), ...);
    } else {
      const hn::Half<tag<Lane>> half;
      ((hn::StoreU(hn::LowerHalf(half, rows), half, to), to += stride), ...);
      ((hn::StoreU(hn::UpperHalf(half, rows), half, to), to += stride), ...);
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
  static void store_rows(Lane* to, std::int64_t /*stride*/, vector row) {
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
    if constexpr (columns == 1) {
      store_rows(to, stride, a);
    } else if constexpr (columns == 2) {
      vector b = give();
      interleave(a, b);
      store_rows(to, stride, a, b);
    } else {
      vector b = give();
      vector c = give();
      vector d = give();
      transpose(a, b, c, d);
      store_rows(to, stride, a, b, c, d);
    }
  }

  // The next four elements of every stream.
  static HWY_INLINE void write_four(Lane* to, std::int64_t stride, vector a, vector b, vector c,
                                    vector d) {
    int given = 0;
#pragma GCC unroll 4
    for (std::int64_t j = 0; j < 4; j += columns) {
      write(to + j, stride, [&]() UPSWEEP_SIMD_LAMBDA {
        ++given;
        return given == 1 ? a : given == 2 ? b : given == 3 ? c : d;
      });
    }
  }
};

}  // namespace upsweep::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
