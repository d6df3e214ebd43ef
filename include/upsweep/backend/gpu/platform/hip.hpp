#pragma once

#include <hip/hip_runtime.h>

#include <cstdint>

#define UPSWEEP_GPU_API(name) hip##name
// Clang warns that it cannot unroll a loop of unknown length that holds the `asm` of `opaque`.
#define UPSWEEP_UNROLL_FOLD(count)
#define UPSWEEP_LAUNCH_BOUNDS(threads, resident_blocks) __launch_bounds__(threads)

namespace upsweep::detail::platform {

// A launch's threads are counted in 32 bits.
constexpr std::int64_t most_blocks(int threads) { return std::int64_t{UINT32_MAX} / threads; }

inline constexpr auto pageable_access_attribute = hipDeviceAttributePageableMemoryAccess;
inline constexpr auto pools_attribute = hipDeviceAttributeMemoryPoolsSupported;
inline constexpr auto cache_attribute = hipDeviceAttributeL2CacheSize;

template <class Function>
inline constexpr bool returns_unknown_type = false;

// Relaxed atomics at agent scope are indivisible and coherent across the device: the compiler
// routes them past each compute unit's own cache. See look_back.hpp for why nothing needs
// ordering beyond that.
__device__ __forceinline__ void store_word(std::uint64_t* address, std::uint64_t word) {
  __hip_atomic_store(address, word, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

__device__ __forceinline__ std::uint64_t load_word(const std::uint64_t* address) {
  return __hip_atomic_load(address, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

template <int Nanoseconds>
__device__ __forceinline__ void pause() {
  __builtin_amdgcn_s_sleep(Nanoseconds / 50);  // in units of 64 cycles
}

// There is no such instruction.
__device__ __forceinline__ void prefetch(const void* /*address*/) {}

__device__ __forceinline__ void start_copy(void* shared, const void* global) {
  *static_cast<uint4*>(shared) = *static_cast<const uint4*>(global);
}

__device__ __forceinline__ void finish_copies() {}

}  // namespace upsweep::detail::platform

#include "upsweep/backend/gpu/platform/runtime.hpp"
