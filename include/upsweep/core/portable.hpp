// What differs between compilers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#if defined(__CUDACC__) || defined(__HIP__)
#define UPSWEEP_HOST_DEVICE __attribute__((host)) __attribute__((device))
#else
#define UPSWEEP_HOST_DEVICE
#endif

// Goes before a shared function that runs users' code, which on `cpu` may be for hosts only.
#if defined(__NVCC__) && defined(__CUDACC__)
#define UPSWEEP_RUNS_USER_CODE _Pragma("nv_exec_check_disable")
#else
#define UPSWEEP_RUNS_USER_CODE
#endif

// Goes before a shared loop that a device's compiler would unroll for nothing.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define UPSWEEP_DEVICE_PASS
#define UPSWEEP_ROLLED _Pragma("unroll 1")
#else
#define UPSWEEP_ROLLED
#endif

// For the way from a public call to a short line's loop, where each call would show in the time.
#ifndef UPSWEEP_INLINE  // the suite compiles a quarter faster without
#define UPSWEEP_INLINE [[gnu::always_inline]] inline
#endif
#define UPSWEEP_INLINE_LAMBDA __attribute__((always_inline))

namespace upsweep::detail {

// Whether comparisons of floating-point values can be trusted, whatever the user's flags. No nvcc
// flag assumes that there is no NaN.
#if defined(__CUDA_ARCH__)
constexpr bool honours_nan = true;
#else
constexpr bool honours_nan = false;
#endif

template <class To, class From>
UPSWEEP_HOST_DEVICE To bit_cast(const From& from) {
  return __builtin_bit_cast(To, from);
}

// By an integer, since the address may lie outside any array. The second level of cache can wait
// on more reads of memory at once than the first.
template <int CacheLevel = 2>
UPSWEEP_INLINE void prefetch_address(std::uintptr_t address) {
  // NOLINTNEXTLINE(*-int-to-ptr)
  __builtin_prefetch(reinterpret_cast<const void*>(address), 0, 4 - CacheLevel);
  asm volatile("");  // or GCC drops a loop of these as having no effect
}

// Hides a value's origin from the optimiser, so that -ffast-math can neither regroup the
// operation that made it nor fuse it with the next. It costs no instruction.
template <class Real>
UPSWEEP_HOST_DEVICE Real opaque(Real value) {
#if defined(__HIP_DEVICE_COMPILE__)
  asm("" : "+v"(value));
#elif !defined(__CUDA_ARCH__)
#if defined(__SSE2_MATH__) || defined(__aarch64__)
  if constexpr (sizeof(Real) <= sizeof(double)) {
#if defined(__aarch64__)
    asm("" : "+w"(value));
#else
    asm("" : "+x"(value));
#endif
    return value;
  }
#endif
  asm("" : "+m"(value));
#endif
  return value;
}

// nvcc neither fuses these nor, under -ftz, flushes their subnormals.
template <class Real>
UPSWEEP_HOST_DEVICE Real rounded_sum(Real a, Real b) {
#if defined(__CUDA_ARCH__)
  if constexpr (sizeof(Real) == sizeof(float)) {
    asm("add.rn.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
  } else {
    return __dadd_rn(a, b);
  }
#else
  return opaque(opaque(a) + opaque(b));
#endif
}

template <class Real>
UPSWEEP_HOST_DEVICE Real rounded_product(Real a, Real b) {
#if defined(__CUDA_ARCH__)
  if constexpr (sizeof(Real) == sizeof(float)) {
    asm("mul.rn.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
  } else {
    return __dmul_rn(a, b);
  }
#else
  return opaque(opaque(a) * opaque(b));
#endif
}

template <class To, class From>
UPSWEEP_HOST_DEVICE To rounded_cast(From from) {
  To to = static_cast<To>(from);
#if defined(__CUDA_ARCH__)
  if constexpr (std::is_same_v<From, float> && std::is_same_v<To, double>)
    asm("cvt.f64.f32 %0, %1;" : "=d"(to) : "f"(from));
  if constexpr (std::is_same_v<From, double> && std::is_same_v<To, float>)
    asm("cvt.rn.f32.f64 %0, %1;" : "=f"(to) : "d"(from));
#endif
  return to;
}

// `a >= b`, where NaN is honoured.
template <class Real>
UPSWEEP_HOST_DEVICE bool is_at_least(Real a, Real b) {
#if defined(__CUDA_ARCH__)
  if constexpr (sizeof(Real) == sizeof(float)) {
    int holds = 0;
    asm("{ .reg .pred p; setp.ge.f32 p, %1, %2; selp.s32 %0, 1, 0, p; }"
        : "=r"(holds)
        : "f"(a), "f"(b));
    return holds != 0;
  } else
#endif
    return a >= b;
}

}  // namespace upsweep::detail
