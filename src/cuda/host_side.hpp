// What the C library asks of a GPU run-time beyond backend/gpu/platform/.
#pragma once

#include "upsweep/backend/gpu/platform/select.hpp"
#include "upsweep/core/errors.hpp"
#include "upsweep/core/job.hpp"

namespace upsweep::detail {

#ifdef UPSWEEP_GPU_PLATFORM_HEADER

struct on_device_of {
  explicit on_device_of(platform::stream /*on*/) {}
};

inline void require_gpu() {}
inline std::string describe_gpu() { return "the emulator"; }
inline bool is_pageable(const void* address) { return !platform::reaches(address); }

#else

#ifdef __HIP__
using device_properties = hipDeviceProp_t;
#else
using device_properties = cudaDeviceProp;
#endif

// Makes a stream's device the current one for a while. A library such as JAX names a stream and
// selects no device.
class on_device_of {
 public:
  explicit on_device_of([[maybe_unused]] platform::stream on) {
#if CUDART_VERSION >= 12080
    if (on == nullptr || platform::is_capturing(on)) return;
    int wanted = 0;
    UPSWEEP_GPU_CALL(StreamGetDevice, on, &wanted);
    if (const int current = platform::current_device(); current != wanted) {
      UPSWEEP_GPU_CALL(SetDevice, wanted);
      callers_ = current;
    }
#endif
  }
  on_device_of(const on_device_of&) = delete;
  on_device_of& operator=(const on_device_of&) = delete;

  ~on_device_of() {
    if (callers_ >= 0) (void)UPSWEEP_GPU_API(SetDevice)(callers_);
  }

 private:
  int callers_ = -1;
};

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
  int driver = 0;
  int run_time = 0;
  UPSWEEP_GPU_CALL(DriverGetVersion, &driver);
  UPSWEEP_GPU_CALL(RuntimeGetVersion, &run_time);
  return std::string(found.name) + ", compute capability " + std::to_string(found.major) + "." +
         std::to_string(found.minor) + ", " + std::to_string(found.multiProcessorCount) +
         " multiprocessors, driver version " + std::to_string(driver) + ", run-time version " +
         std::to_string(run_time) + "; host arrays must fit in its " +
         std::to_string(found.totalGlobalMem >> 20) + " MiB";
}

// Whether the run-time knows nothing of it. Some systems let kernels reach such memory too, but
// its owner would not know to wait for them.
inline bool is_pageable(const void* address) {
  const auto found = platform::attributes_of(address);
#ifdef __HIP__
  return found.devicePointer == nullptr;
#else
  return found.type == cudaMemoryTypeUnregistered;
#endif
}

#endif

}  // namespace upsweep::detail
