#pragma once

#include <cuda_runtime.h>

#include <cstdint>

#define UPSWEEP_GPU_API(name) cuda##name
#define UPSWEEP_UNROLL_FOLD(count) UPSWEEP_UNROLL(count)
#define UPSWEEP_LAUNCH_BOUNDS(threads, resident_blocks) __launch_bounds__(threads, resident_blocks)

namespace upsweep::detail::platform {

constexpr std::int64_t most_blocks(int /*threads*/) { return INT32_MAX; }

inline constexpr auto pageable_access_attribute = cudaDevAttrPageableMemoryAccess;
inline constexpr auto pools_attribute = cudaDevAttrMemoryPoolsSupported;
inline constexpr auto cache_attribute = cudaDevAttrL2CacheSize;

// nvcc tells host code that a __device__ lambda returns int, unless its type is written out.
template <class Function>
inline constexpr bool returns_unknown_type =
#if defined(__NVCC__) && defined(__CUDACC_EXTENDED_LAMBDA__)
    __nv_is_extended_device_lambda_closure_type(Function) &&
    !__nv_is_extended_device_lambda_with_preserved_return_type(Function);
#else
    false;
#endif

// In the PTX memory model, relaxed accesses of one size to one address at gpu scope are morally
// strong towards each other, so they are single-copy atomic and do not race. See look_back.hpp
// for why nothing needs ordering beyond that.
__device__ __forceinline__ void store_word(std::uint64_t* address, std::uint64_t word) {
  asm volatile("st.relaxed.gpu.u64 [%0], %1;" ::"l"(address), "l"(word) : "memory");
}

__device__ __forceinline__ std::uint64_t load_word(const std::uint64_t* address) {
  std::uint64_t word = 0;
  asm volatile("ld.relaxed.gpu.u64 %0, [%1];" : "=l"(word) : "l"(address) : "memory");
  return word;
}

template <int Nanoseconds>
__device__ __forceinline__ void pause() {
  if constexpr (Nanoseconds > 0) __nanosleep(Nanoseconds);
}

__device__ __forceinline__ void prefetch(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(__cvta_generic_to_global(address)));
}

__device__ __forceinline__ void start_copy(void* shared, const void* global) {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(
                   static_cast<unsigned>(__cvta_generic_to_shared(shared))),
               "l"(__cvta_generic_to_global(global))
               : "memory");
#else
  *static_cast<uint4*>(shared) = *static_cast<const uint4*>(global);
#endif
}

__device__ __forceinline__ void finish_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

}  // namespace upsweep::detail::platform

#include "upsweep/backend/gpu/platform/runtime.hpp"
