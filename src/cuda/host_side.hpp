// What the C library asks of a GPU run-time beyond backend/gpu/platform/.
#pragma once

#include "upsweep/backend/gpu/platform/select.hpp"
#include "upsweep/core/errors.hpp"
#include "upsweep/core/job.hpp"

namespace upsweep::detail {

// For an accumulator of 32 or 64 bits. Every array is on the device and holds accumulators, but
// for a search's indices and offsets, which are int64; flags, which are bytes; and keys, which are
// int64 or double.
void launch_kernels(const job& call);

#ifdef UPSWEEP_GPU_PLATFORM_HEADER

inline void require_gpu() {}
inline std::string describe_gpu() { return "the emulator"; }
inline bool is_pageable(const void* address) { return !platform::reaches(address); }

#else

#ifdef __HIP__
using device_properties = hipDeviceProp_t;
using pointer_attributes = hipPointerAttribute_t;
#else
using device_properties = cudaDeviceProp;
using pointer_attributes = cudaPointerAttributes;
#endif

inline void require_gpu() {
  int count = 0;
  const auto status = UPSWEEP_GPU_API(GetDeviceCount)(&count);
  if (status == UPSWEEP_GPU_API(Success) && count > 0) return;
  (void)UPSWEEP_GPU_API(GetLastError)();
  throw unavailable(std::string("upsweep::gpu: there is no device with a driver: ") +
                    UPSWEEP_GPU_API(GetErrorString)(status));
}

inline std::string describe_gpu() {
  device_properties found{};
  UPSWEEP_GPU_CALL(GetDeviceProperties, &found, platform::current_device());
  return std::string(found.name) + ", compute capability " + std::to_string(found.major) + "." +
         std::to_string(found.minor) + ", " + std::to_string(found.multiProcessorCount) +
         " multiprocessors; host arrays must fit in its " +
         std::to_string(found.totalGlobalMem >> 20) + " MiB";
}

// Whether the run-time knows nothing of it. Some systems let kernels reach such memory too, but
// its owner would not know to wait for them.
inline bool is_pageable(const void* address) {
  pointer_attributes found{};
  const auto status = UPSWEEP_GPU_API(PointerGetAttributes)(&found, address);
  if (status == UPSWEEP_GPU_API(ErrorInvalidValue)) {
    (void)UPSWEEP_GPU_API(GetLastError)();
    return true;
  }
  platform::check(status, "PointerGetAttributes");
#ifdef __HIP__
  return found.devicePointer == nullptr;
#else
  return found.type == cudaMemoryTypeUnregistered;
#endif
}

#endif

}  // namespace upsweep::detail
