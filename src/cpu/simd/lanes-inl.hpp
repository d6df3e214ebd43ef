// The built-in operators on vectors.

// Highway's guard, for a file that is included twice for each instruction set.
#if defined(UPSWEEP_SIMD_LANES_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef UPSWEEP_SIMD_LANES_INL_HPP
#undef UPSWEEP_SIMD_LANES_INL_HPP
#else
#define UPSWEEP_SIMD_LANES_INL_HPP
#endif

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include "cpu/simd/kernels.hpp"

// Lambdas do not take the instruction set of the code around them.
#define UPSWEEP_SIMD_LAMBDA HWY_ATTR UPSWEEP_INLINE_LAMBDA

HWY_BEFORE_NAMESPACE();
namespace upsweep::detail::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Vectors hold one or two 128-bit blocks. Memory sets the pace, so wider ones would only add
// shuffles; AVX-512 still brings its 64-bit minimum, maximum and multiply.
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
inline constexpr std::size_t vector_bytes = 32;
#else
inline constexpr std::size_t vector_bytes = 16;
#endif

template <class Lane>
using tag = hn::CappedTag<Lane, vector_bytes / sizeof(Lane)>;

template <class Lane>
inline constexpr std::int64_t lane_count =
    HWY_TARGET == HWY_SCALAR ? 1 : static_cast<std::int64_t>(vector_bytes / sizeof(Lane));

template <class T>
inline constexpr auto width_of = static_cast<std::int64_t>(sizeof(T));

template <int CacheLevel = 2>
HWY_INLINE void prefetch_from(const void* now, std::int64_t bytes_ahead) {
  prefetch_address<CacheLevel>(reinterpret_cast<std::uintptr_t>(now) +
                               static_cast<std::uintptr_t>(bytes_ahead));
}

// Highway's stand-ins for the instructions that convert float16 do not round as we do.
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2 && !defined(HWY_DISABLE_F16C)
inline constexpr bool converts_float16 = true;
#else
inline constexpr bool converts_float16 = false;
#endif

template <class Half>
concept widens_in_vectors =
    HWY_TARGET != HWY_SCALAR &&
    (std::same_as<Half, bfloat16> || (std::same_as<Half, float16> && converts_float16));

template <widens_in_vectors Half, class Bits>
HWY_INLINE hn::Vec<tag<float>> widen_halves(Bits bits) {
  if constexpr (std::same_as<Half, float16>) {
    return hn::PromoteTo(tag<float>(), hn::BitCast(hn::Rebind<hwy::float16_t, tag<float>>(), bits));
  } else {
    return hn::BitCast(tag<float>(), hn::ShiftLeft<16>(hn::PromoteTo(tag<std::uint32_t>(), bits)));
  }
}

// A core reads several streams of memory faster than one. Calls `take` with the next vector's
// address in each of four, and returns how many elements they cover.
template <class T, class Take>
HWY_INLINE std::int64_t read_as_streams(const T* in, std::int64_t count, const Take& take) {
  constexpr std::int64_t line = cache_line / width_of<T>;
  constexpr std::int64_t lead = tuning::four_streams_lead / width_of<T>;
  const std::int64_t quarter = (count / 4) & -line;
  for (std::int64_t i = 0; i < quarter; i += line) {
    // Past the streams' ends come those of the next call.
    const std::int64_t ahead = (lead + (i + lead < quarter ? 0 : 3 * quarter)) * width_of<T>;
#pragma GCC unroll 4
    for (std::int64_t k = 0; k < 4; ++k) prefetch_from(in + i + k * quarter, ahead);
#pragma GCC unroll 2
    for (std::int64_t j = 0; j < line; j += lane_count<T>) {
      const T* at = in + i + j;
      take(at, at + quarter, at + 2 * quarter, at + 3 * quarter);
    }
  }
  return 4 * quarter;
}

// Floating-point minimum and maximum run on integer keys that sort as the values do, with NaN at
// the winning end. That is exact for signed zeros, and where subnormals are flushed.
template <class T, class Op>
struct lanes {
  using value = T;
  static constexpr bool keyed = real<T> && extremum_operator<Op>;
  using lane = std::conditional_t<keyed, std::make_signed_t<bits_of<T>>,
                                  std::conditional_t<std::same_as<T, bool>, std::uint8_t, T>>;
  using tag_type = tag<lane>;
  using vector = hn::Vec<tag_type>;
  static constexpr std::int64_t count = lane_count<lane>;

  // Leaves every value's bits alone, which +0 would not.
  static T neutral() {
    if constexpr (real<T> && std::same_as<Op, plus>) return T{-0.0};
    return identity<Op, T>();
  }

  static T combine(T a, T b) { return Op{}(a, b); }

  static HWY_INLINE vector broadcast(T x) { return encode(hn::Set(tag_type(), bit_cast<lane>(x))); }

  static HWY_INLINE vector load(const T* from) {
    return encode(hn::LoadU(tag_type(), reinterpret_cast<const lane*>(from)));
  }

  static HWY_INLINE void store(vector v, T* to) {
    hn::StoreU(decode(v), tag_type(), reinterpret_cast<lane*>(to));
  }

  static HWY_INLINE void stream(vector v, T* aligned) {
    hn::Stream(decode(v), tag_type(), reinterpret_cast<lane*>(aligned));
  }

  static HWY_INLINE vector apply(vector a, vector b) {
    if constexpr (std::same_as<Op, plus>) {
      return hn::Add(a, b);
    } else if constexpr (std::same_as<Op, multiplies>) {
      return multiply(a, b);
    } else if constexpr (std::same_as<Op, minimum>) {
      return hn::Min(a, b);
    } else if constexpr (std::same_as<Op, maximum>) {
      return hn::Max(a, b);
    } else if constexpr (std::same_as<Op, bit_and>) {
      return hn::And(a, b);
    } else if constexpr (std::same_as<Op, bit_or>) {
      return hn::Or(a, b);
    } else {
      static_assert(std::same_as<Op, bit_xor>, "give the operator a vector form");
      return hn::Xor(a, b);
    }
  }

  static HWY_INLINE vector decode(vector v) {
    if constexpr (keyed) {
      return hn::Xor(v, hn::And(hn::BroadcastSignBit(v), hn::Set(tag_type(), highest<lane>)));
    } else {
      return v;
    }
  }

  static HWY_INLINE vector encode(vector v) {
    if constexpr (keyed) {
      const tag_type d;
      const auto nan = hn::RebindMask(d, hn::IsNaN(hn::BitCast(tag<T>(), v)));
      const lane winner = std::same_as<Op, maximum> ? highest<lane> : lowest<lane>;
      return hn::IfThenElse(nan, hn::Set(d, winner), decode(v));
    } else {
      return v;
    }
  }

 private:
  static HWY_INLINE vector multiply(vector a, vector b) {
    if constexpr (count == 1) {
      return hn::Set(tag_type(), multiplies{}(hn::GetLane(a), hn::GetLane(b)));
    } else if constexpr (sizeof(lane) == 1) {
      // Bytes multiply as the two halves of 16-bit lanes.
      const hn::Repartition<std::uint16_t, tag_type> pairs;
      const auto x = hn::BitCast(pairs, a);
      const auto y = hn::BitCast(pairs, b);
      const auto low = hn::Set(pairs, 0xFF);
      return hn::BitCast(tag_type(), hn::Or(hn::And(low, hn::Mul(x, y)),
                                            hn::Mul(hn::ShiftRight<8>(x), hn::AndNot(low, y))));
    } else {
      return hn::Mul(a, b);
    }
  }
};

// The `Kernels::kernels` for a type and operator that need no exponents kept apart. Those that
// give the same bits are shared.
template <template <class, class> class Kernels, class T, class Op>
constexpr auto shared_kernels() -> decltype(&Kernels<std::uint8_t, plus>::kernels) {
  if constexpr (!operator_applies<Op, T> || (real<T> && std::same_as<Op, multiplies>)) {
    return nullptr;
  } else if constexpr (std::same_as<T, bool>) {
    using twin = listed_operators::at<operator_on_bool(operator_index<Op>)>;
    // Only an identity of zero is the same in a byte.
    using lane = std::conditional_t<starts_from<twin, identity_kind::zero>, std::uint8_t, bool>;
    return &Kernels<lane, twin>::kernels;
  } else {
    return &Kernels<shared_accumulator<T, Op>, Op>::kernels;
  }
}

}  // namespace upsweep::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
