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

  // Row r of a transpose holds stream r in its first 128 bits, and stream r + columns after.
  template <class In>
  static HWY_INLINE vector load_row(const In* from, std::int64_t stride) {
    return load_halves(from, n > columns ? from + columns * stride : from);
  }

  // They are widened, if need be.
  template <class In>
  static HWY_INLINE vector load_halves(const In* lower, [[maybe_unused]] const In* upper) {
    if constexpr (n == columns) {
      return load_as<Lane>(lower);
#if HWY_TARGET != HWY_SCALAR
    } else {
      using given = std::conditional_t<half_real<In>, std::uint16_t, In>;
      const hn::Rebind<given, tag<Lane>> narrow;
      const hn::Half<decltype(narrow)> half;
      const auto both = hn::Combine(narrow, hn::LoadU(half, reinterpret_cast<const given*>(upper)),
                                    hn::LoadU(half, reinterpret_cast<const given*>(lower)));
      if constexpr (std::same_as<In, Lane>) {
        return both;
      } else if constexpr (half_real<In>) {
        return widen_halves<In>(both);
      } else {
        return hn::PromoteTo(tag<Lane>(), both);
      }
#endif
    }
  }

#if HWY_TARGET != HWY_SCALAR
  // In the order of the streams, so that each may run on into the next. `next()` gives their
  // places.
  template <class Next, class... Vectors>
  static HWY_INLINE void store_rows(const Next& next, Vectors... rows) {
    if constexpr (n == columns) {
      (hn::StoreU(rows, tag<Lane>(), next()), ...);
    } else {
      const hn::Half<tag<Lane>> half;
      (hn::StoreU(hn::LowerHalf(half, rows), half, next()), ...);
      (hn::StoreU(hn::UpperHalf(half, rows), half, next()), ...);
    }
  }

  static HWY_INLINE void interleave(vector& a, vector& b) {
    const vector lower = hn::InterleaveLower(tag<Lane>(), a, b);
    b = hn::InterleaveUpper(tag<Lane>(), a, b);
    a = lower;
  }
#else
  static void store_rows(const auto& next, vector row) { hn::StoreU(row, tag<Lane>(), next()); }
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
    turn<LastFirst>([&](int r) UPSWEEP_SIMD_LAMBDA { return load_row(from + r * stride, stride); },
                    take);
  }

  // The same, for streams that lie anywhere: each `offset` after its place in `from`.
  template <class In, class Take>
  static HWY_INLINE void read_at(const In* from, std::int64_t offset, const std::int64_t* places,
                                 const Take& take) {
    turn<false>(
        [&](int r) UPSWEEP_SIMD_LAMBDA {
          return load_halves(from + (offset + places[r]),
                             from + (offset + places[n > columns ? r + columns : r]));
        },
        take);
  }

  template <bool LastFirst, class Row, class Take>
  static HWY_INLINE void turn(const Row& row, const Take& take) {
    vector a = row(0);
    if constexpr (columns == 1) {
      take(a);
    } else if constexpr (columns == 2) {
      vector b = row(1);
      interleave(a, b);
      LastFirst ? (take(b), take(a)) : (take(a), take(b));
    } else {
      vector b = row(1);
      vector c = row(2);
      vector d = row(3);
      transpose(a, b, c, d);
      LastFirst ? (take(d), take(c), take(b), take(a)) : (take(a), take(b), take(c), take(d));
    }
  }

  // Calls `give` for each of the next `columns` elements of every stream.
  template <class Give>
  static HWY_INLINE void write(Lane* to, std::int64_t stride, const Give& give) {
    turn_back([&]() UPSWEEP_SIMD_LAMBDA { return std::exchange(to, to + stride); }, give);
  }

  // The same from vectors in memory, for streams that lie anywhere.
  static HWY_INLINE void write_at(Lane* to, std::int64_t offset, const std::int64_t* places,
                                  const Lane* vectors) {
    turn_back([&]() UPSWEEP_SIMD_LAMBDA { return to + (offset + *places++); },
              [&]() UPSWEEP_SIMD_LAMBDA {
                return hn::LoadU(tag<Lane>(), std::exchange(vectors, vectors + n));
              });
  }

  template <class Next, class Give>
  static HWY_INLINE void turn_back(const Next& next, const Give& give) {
    vector a = give();
    if constexpr (columns == 1) {
      store_rows(next, a);
    } else if constexpr (columns == 2) {
      vector b = give();
      interleave(a, b);
      store_rows(next, a, b);
    } else {
      vector b = give();
      vector c = give();
      vector d = give();
      transpose(a, b, c, d);
      store_rows(next, a, b, c, d);
    }
  }

  // Both move the next four elements of every stream.
  static HWY_INLINE void read_four(const Lane* from, std::int64_t stride, vector& a, vector& b,
                                   vector& c, vector& d) {
#pragma GCC unroll 4
    for (std::int64_t j = 0; j < 4; j += columns)
      read(from + j, stride,
           [&](vector next) UPSWEEP_SIMD_LAMBDA { a = b, b = c, c = d, d = next; });
  }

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
