// The 16-bit floating-point formats. They are only stored: arithmetic is done in float.
#pragma once

#include <concepts>

#include "upsweep/core/portable.hpp"

// CUDA's and HIP's, known here without their headers
// NOLINTBEGIN(bugprone-reserved-identifier)
struct __half;
struct __nv_bfloat16;
struct __hip_bfloat16;
// NOLINTEND(bugprone-reserved-identifier)
struct hip_bfloat16;

namespace upsweep {
namespace detail {

// The float next to `value` whose last bit is set if anything was lost. Rounding that to 16 bits
// gives what rounding `value` would, which going through the nearest float does not.
template <class Number>
UPSWEEP_HOST_DEVICE float rounded_to_odd(Number value) {
  if constexpr (std::same_as<Number, float> || sizeof(Number) <= 2) {
    return static_cast<float>(value);
  } else if constexpr (std::is_integral_v<Number>) {
    auto magnitude = static_cast<std::make_unsigned_t<Number>>(value);
    const bool negative = value < Number{1} && value != 0;
    if (negative) magnitude = 0 - magnitude;
    float scale = negative ? -1.0F : 1.0F;
    for (; magnitude >> 24 != 0; scale *= 2) magnitude = magnitude >> 1 | (magnitude & 1);
    return static_cast<float>(magnitude) * scale;
  } else {
    const float nearest = opaque(static_cast<float>(value));
    const auto bits = bit_cast<std::uint32_t>(nearest);
    if ((bits & 0x7FFFFFFF) > 0x7F800000 || static_cast<Number>(nearest) == value) return nearest;
    const bool went_outwards = (static_cast<Number>(nearest) > value) == (bits >> 31 == 0);
    return bit_cast<float>((bits - (went_outwards ? 1U : 0U)) | 1U);
  }
}

// Apart from the rest of `detail`, whose functions a user's call with a float16 would otherwise
// find.
namespace half_formats {

// Both formats work on bits, so that no compiler flag or flush mode changes a result.
struct binary16_format {
  static constexpr std::uint32_t infinity = 0x7C00;

  UPSWEEP_HOST_DEVICE static float widened(std::uint16_t bits) {
#ifdef __CUDA_ARCH__
    float value = 0;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
#else
    const std::int32_t magnitude = bits & 0x7FFF;
    const auto subnormal = bit_cast<std::int32_t>(static_cast<float>(magnitude) * 0x1p-24F);
    const std::int32_t normal = (magnitude << 13) + ((magnitude >= 0x7C00 ? 224 : 112) << 23);
    const std::int32_t is_subnormal = magnitude < 0x400 ? -1 : 0;  // a mask vectorises
    return bit_cast<float>((subnormal & is_subnormal) | (normal & ~is_subnormal) |
                           (bits & 0x8000) << 16);
#endif
  }

  UPSWEEP_HOST_DEVICE static std::uint16_t rounded(float value) {
#ifdef __CUDA_ARCH__
    std::uint16_t bits = 0;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
#else
    const auto bits = bit_cast<std::uint32_t>(value);
    const std::uint32_t magnitude = bits & 0x7FFFFFFF;
    const std::uint32_t exponent = magnitude >> 23;
    const std::uint32_t kept =
        exponent > 112 ? magnitude - (112 << 23) : (magnitude & 0x7FFFFF) | 0x800000;
    const std::uint32_t shift = 126 - (exponent > 113 ? 113 : exponent < 101 ? 101 : exponent);
    const std::uint32_t nearest =
        (kept + (0x7FFFFFFFU >> (32 - shift)) + (kept >> shift & 1)) >> shift;
    const std::uint32_t finite = nearest < infinity ? nearest : infinity;
    return static_cast<std::uint16_t>((bits >> 16 & 0x8000) |
                                      (magnitude > 0x7F800000 ? 0x7E00 : finite));
#endif
  }
};

struct brain16_format {
  static constexpr std::uint32_t infinity = 0x7F80;

  UPSWEEP_HOST_DEVICE static float widened(std::uint16_t bits) {
    return bit_cast<float>(std::uint32_t{bits} << 16);
  }

  UPSWEEP_HOST_DEVICE static std::uint16_t rounded(float value) {
    const auto bits = bit_cast<std::uint32_t>(value);
    const bool is_nan = (bits & 0x7FFFFFFF) > 0x7F800000;
    return static_cast<std::uint16_t>(
        (is_nan ? bits | 0x400000 : bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
  }
};

template <class Format>
class half_float {
 public:
  half_float() = default;

  template <class Number>
    requires std::is_arithmetic_v<Number>
  UPSWEEP_HOST_DEVICE explicit half_float(Number value)
      : bits_(Format::rounded(detail::rounded_to_odd(value))) {}

  template <class Number>
    requires std::is_arithmetic_v<Number>
  UPSWEEP_HOST_DEVICE half_float& operator=(Number value) {
    bits_ = half_float(value).bits_;
    return *this;
  }

  UPSWEEP_HOST_DEVICE operator float() const {  // NOLINT(*-explicit-*): it is exact
    return Format::widened(bits_);
  }

 private:
  std::uint16_t bits_;
};

}  // namespace half_formats

using half_formats::binary16_format, half_formats::brain16_format, half_formats::half_float;

}  // namespace detail

/// IEEE 754 binary16, for arrays. `float16(x)` rounds to nearest, once, and it converts to float.
using float16 = detail::half_float<detail::binary16_format>;

/// The top 16 bits of a float, for arrays. It converts as `float16` does.
using bfloat16 = detail::half_float<detail::brain16_format>;

namespace detail {

// Our type with the same format as T.
template <class T>
struct half_twin;

// clang-format off
template <class Format> struct half_twin<half_float<Format>> { using type = half_float<Format>; };
template <> struct half_twin<::__half> { using type = float16; };
template <> struct half_twin<::__nv_bfloat16> { using type = bfloat16; };
template <> struct half_twin<::__hip_bfloat16> { using type = bfloat16; };
template <> struct half_twin<::hip_bfloat16> { using type = bfloat16; };
// Before GCC 13, C++ has _Float16 only on x86, and not under nvcc.
#if defined(__FLT16_MANT_DIG__) && \
    (defined(__clang__) ? !defined(__NVCC__) : __GNUC__ >= 13 || (defined(__SSE2__) && !defined(__NVCC__)))
#define UPSWEEP_HAS_FLOAT16
template <> struct half_twin<_Float16> { using type = float16; };
#endif
#if defined(__BFLT16_MANT_DIG__)
template <> struct half_twin<__bf16> { using type = bfloat16; };
#endif
// clang-format on

template <class T>
concept half_real = requires { typename half_twin<T>::type; };

template <half_real T>
using half_twin_of = typename half_twin<T>::type;

// The type that T counts as wherever values are combined or compared.
template <class T>
using promoted = std::conditional_t<half_real<T>, float, T>;

template <half_real T>
UPSWEEP_HOST_DEVICE float widened(const T& value) {
  return detail::bit_cast<half_twin_of<T>>(value);
}

}  // namespace detail
}  // namespace upsweep
