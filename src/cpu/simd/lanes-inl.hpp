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

// For kernels that gain from all of AVX-512's width.
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
inline constexpr std::size_t full_vector_bytes = 64;
#else
inline constexpr std::size_t full_vector_bytes = vector_bytes;
#endif

template <class Lane>
using full_tag = hn::CappedTag<Lane, full_vector_bytes / sizeof(Lane)>;

template <class Lane>
inline constexpr std::int64_t full_lane_count =
    HWY_TARGET == HWY_SCALAR ? 1 : static_cast<std::int64_t>(full_vector_bytes / sizeof(Lane));

template <class T>
inline constexpr auto width_of = static_cast<std::int64_t>(sizeof(T));

HWY_INLINE void prefetch_from(const void* now, std::int64_t bytes_ahead) {
  prefetch_address(reinterpret_cast<std::uintptr_t>(now) +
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

// Rounds to float16.
template <bool Stream, std::same_as<float16> Half>
HWY_INLINE void store_halves(hn::Vec<tag<float>> v, Half* to) {
  using bits = bits_of<Half>;
  const hn::Rebind<bits, tag<float>> d;
  const auto narrow = hn::BitCast(d, hn::DemoteTo(hn::Rebind<hwy::float16_t, decltype(d)>(), v));
  if constexpr (Stream) {
    hn::Stream(narrow, d, reinterpret_cast<bits*>(to));
  } else {
    hn::StoreU(narrow, d, reinterpret_cast<bits*>(to));
  }
}

// A core reads several streams of memory faster than one. Calls `take` with the next vector's
// address in each of four, and returns how many elements they cover.
template <std::int64_t Lanes, class T, class Take>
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
    for (std::int64_t j = 0; j < line; j += Lanes) {
      const T* at = in + i + j;
      take(at, at + quarter, at + 2 * quarter, at + 3 * quarter);
    }
  }
  return 4 * quarter;
}

// The next vector of numbers, as `Lane`s. Any byte but 0 is a true `bool`, as it is to NumPy.
template <class Lane, class In>
HWY_INLINE hn::Vec<tag<Lane>> load_as(const In* from) {
  const tag<Lane> d;
  if constexpr (std::same_as<In, Lane>) {
    return hn::LoadU(d, from);
  } else if constexpr (HWY_TARGET == HWY_SCALAR) {
    return hn::Set(d, convert<Lane>(element_at(from)));
  } else if constexpr (half_real<In>) {
    return widen_halves<In>(hn::LoadU(hn::Rebind<std::uint16_t, tag<Lane>>(),
                                      reinterpret_cast<const std::uint16_t*>(from)));
  } else {
    using given = std::conditional_t<std::same_as<In, bool>, std::uint8_t, In>;
    const hn::Rebind<given, tag<Lane>> narrow;
    auto v = hn::LoadU(narrow, reinterpret_cast<const given*>(from));
    if constexpr (std::same_as<In, bool>) v = hn::Min(v, hn::Set(narrow, 1));
    if constexpr (sizeof(In) == sizeof(Lane)) {
      return v;
    } else if constexpr (real<In>) {
      return hn::PromoteTo(d, v);
    } else {
      using half_way = std::conditional_t<std::is_signed_v<In>, std::int32_t, std::uint32_t>;
      using whole_way = std::conditional_t<std::is_signed_v<In>, std::make_signed_t<Lane>, Lane>;
      if constexpr (sizeof(In) < 4 && sizeof(Lane) == 8) {
        const auto wider = hn::PromoteTo(hn::Rebind<half_way, tag<Lane>>(), v);
        return hn::BitCast(d, hn::PromoteTo(tag<whole_way>(), wider));
      } else {
        return hn::BitCast(d, hn::PromoteTo(tag<whole_way>(), v));
      }
    }
  }
}

// A floating-point maximum runs as the minimum of negated values, which is cheaper to get right.
template <class T, class Op, bool Full = false>
struct lanes {
  using value = T;
  static constexpr bool negated = real<T> && std::same_as<Op, maximum>;
  // Whether its grouping shows.
  static constexpr bool ordered = real<T> && !extremum_operator<Op>;
  using lane = std::conditional_t<std::same_as<T, bool>, std::uint8_t, T>;
  using tag_type = std::conditional_t<Full, full_tag<lane>, tag<lane>>;
  using vector = hn::Vec<tag_type>;
  static constexpr std::int64_t count = Full ? full_lane_count<lane> : lane_count<lane>;

  // Leaves every value's bits alone, which +0 would not.
  static T neutral() {
    if constexpr (real<T> && std::same_as<Op, plus>) return T{-0.0};
    return identity<Op, T>();
  }

  static HWY_INLINE T combine(T a, T b) {
    if constexpr (real<T> && !ordered) return first_of(apply(broadcast(a), broadcast(b)));
    return Op{}(a, b);
  }

  static HWY_INLINE vector broadcast(T x) { return encode(hn::Set(tag_type(), bit_cast<lane>(x))); }

  static HWY_INLINE T first_of(vector v) { return bit_cast<T>(hn::GetLane(decode(v))); }

  template <class In>
  static HWY_INLINE vector load(const In* from) {
    if constexpr (std::same_as<In, lane>) {
      return encode(hn::LoadU(tag_type(), from));
    } else {
      return encode(load_as<lane>(from));
    }
  }

  template <class In>
  static HWY_INLINE T element(const In* at) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2 && !defined(HWY_DISABLE_F16C)
    if constexpr (std::same_as<In, float16>) return _cvtsh_ss(bit_cast<std::uint16_t>(*at));
#endif
    return convert<T>(element_at(at));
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
    } else if constexpr (real<T>) {
      // For two zeros or with a NaN, x86 returns the second operand. The OR of both answers is
      // then negative if either is, or a NaN.
      const vector least = hn::Or(hn::Min(a, b), hn::Min(b, a));
      if constexpr (HWY_ARCH_X86 && count > 1) return least;
      return hn::Or(least, hn::VecFromMask(tag_type(), hn::Or(hn::IsNaN(a), hn::IsNaN(b))));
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

  static HWY_INLINE vector encode(vector v) {
    if constexpr (negated) {
      return hn::Neg(v);
    } else {
      return v;
    }
  }

  static HWY_INLINE vector decode(vector v) { return encode(v); }

  // As a vector of the usual width, whose lanes have the same total.
  static HWY_INLINE hn::Vec<tag<lane>> narrowed(vector v) {
    if constexpr (count == lane_count<lane>) {
      return v;
#if HWY_TARGET != HWY_SCALAR
    } else {
      return lanes<T, Op>::apply(hn::LowerHalf(tag<lane>(), v), hn::UpperHalf(tag<lane>(), v));
#endif
    }
  }

  // All lanes combined, in every lane. Operands change places.
  template <int Bytes = static_cast<int>(count * sizeof(lane) / 2)>
  static HWY_INLINE vector spread_total(vector v) {
    if constexpr (Bytes < width_of<lane>) {
      return v;
#if HWY_TARGET != HWY_SCALAR
    } else if constexpr (Bytes == 16) {
      return spread_total<8>(apply(v, hn::ConcatLowerUpper(tag_type(), v, v)));
    } else {
      return spread_total<Bytes / 2>(apply(v, hn::CombineShiftRightBytes<Bytes>(tag_type(), v, v)));
#endif
    }
  }

 private:
  static HWY_INLINE vector multiply(vector a, vector b) {
    if constexpr (count == 1 && !real<T>) {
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

// The `Kernels::kernels` for a type and operator. Those that give the same bits are shared.
template <template <class, class> class Kernels, class T, class Op>
constexpr auto shared_kernels() -> decltype(&Kernels<std::uint8_t, plus>::kernels) {
  if constexpr (!operator_applies<Op, T>) {
    return nullptr;
  } else if constexpr (std::same_as<T, bool>) {
    return &Kernels<bool, listed_operators::at<operator_on_bool(operator_index<Op>)>>::kernels;
  } else {
    return &Kernels<shared_accumulator<T, Op>, Op>::kernels;
  }
}

// Whether a sum in `T` has kernels that widen `In` in registers.
template <class In, class T>
concept sum_widens =
    (integer<In> && one_of<T, std::uint32_t, std::uint64_t> && sizeof(In) < sizeof(T)) ||
    (widens_in_vectors<In> && std::same_as<T, float>) ||
    (HWY_TARGET != HWY_SCALAR && std::same_as<In, float> && std::same_as<T, double>);

// make<In, T>() by input and then by accumulator, or null where a sum does not widen.
template <class Entry, class Make>
constexpr by_widening<Entry> table_by_widening(const Make& make) {
  return listed_elements::table([&]<class In>() {
    return listed_numbers::table([&]<class T>() -> Entry {
      if constexpr (sum_widens<In, shared_accumulator<T, plus>>) {
        return make.template operator()<In, shared_accumulator<T, plus>>();
      } else {
        return nullptr;
      }
    });
  });
}

}  // namespace upsweep::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
