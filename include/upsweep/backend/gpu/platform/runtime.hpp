// What CUDA and HIP spell alike, but for a prefix. Included by cuda.hpp and hip.hpp.
#pragma once

#include <map>
#include <mutex>

#include "upsweep/core/errors.hpp"

#define UPSWEEP_DEVICE __device__ __forceinline__
#define UPSWEEP_GPU_PRAGMA(text) _Pragma(#text)
#define UPSWEEP_UNROLL(count) UPSWEEP_GPU_PRAGMA(unroll count)

// Calls the run-time and throws if that fails.
#define UPSWEEP_GPU_CALL(name, ...) \
  ::upsweep::detail::platform::check(UPSWEEP_GPU_API(name)(__VA_ARGS__), #name)

namespace upsweep::detail::platform {

UPSWEEP_DEVICE int thread_index() { return static_cast<int>(threadIdx.x); }
UPSWEEP_DEVICE std::int64_t block_index() { return blockIdx.x; }

// On both platforms it also orders the block's accesses to shared and global memory.
UPSWEEP_DEVICE void barrier() { __syncthreads(); }

UPSWEEP_DEVICE std::int64_t take_ticket(std::uint64_t* counter) {
  return static_cast<std::int64_t>(atomicAdd(reinterpret_cast<unsigned long long*>(counter), 1ULL));
}

// Atomic, and unordered: a barrier or the end of the kernel comes before any reader.
UPSWEEP_DEVICE void set_bits(std::uint32_t* word, std::uint32_t bits) { atomicOr(word, bits); }

UPSWEEP_DEVICE void raise_to(std::uint64_t* word, std::uint64_t least) {
  atomicMax(reinterpret_cast<unsigned long long*>(word), static_cast<unsigned long long>(least));
}

// Of a word that is not 0.
UPSWEEP_DEVICE int lowest_bit(std::uint32_t word) {
  return static_cast<int>(__ffs(static_cast<int>(word))) - 1;
}
UPSWEEP_DEVICE int highest_bit(std::uint32_t word) { return 31 - __clz(static_cast<int>(word)); }

template <class Kernel>
__global__ void __launch_bounds__(Kernel::threads) run_kernel(const Kernel kernel) {
  using shared_memory = typename Kernel::shared_memory;
  __shared__ __attribute__((aligned(alignof(shared_memory)))) char bytes[sizeof(shared_memory)];
  kernel(*reinterpret_cast<shared_memory*>(bytes));
}

using stream = UPSWEEP_GPU_API(Stream_t);

inline void check(UPSWEEP_GPU_API(Error_t) status, const char* call) {
  if (status == UPSWEEP_GPU_API(Success)) return;
  (void)UPSWEEP_GPU_API(GetLastError)();  // reported here, so not again by the caller's next check
  throw backend_error(std::string("upsweep::gpu: ") + call +
                      " failed: " + UPSWEEP_GPU_API(GetErrorString)(status));
}

inline int current_device() {
  int device = 0;
  UPSWEEP_GPU_CALL(GetDevice, &device);
  return device;
}

// Whether kernels on the current device may use the address.
inline bool reaches(const void* address) {
  const int device = current_device();
#ifdef __HIP__
  hipPointerAttribute_t found{};
#else
  cudaPointerAttributes found{};
#endif
  const auto status = UPSWEEP_GPU_API(PointerGetAttributes)(&found, address);
  if (status == UPSWEEP_GPU_API(ErrorInvalidValue)) {  // how older run-times answer for host memory
    (void)UPSWEEP_GPU_API(GetLastError)();
  } else {
    check(status, "PointerGetAttributes");
    if (found.devicePointer == address) return true;
#ifndef __HIP__
    if (found.type == cudaMemoryTypeDevice) return found.device == device;
    if (found.type == cudaMemoryTypeManaged) return true;
#endif
  }
  int pageable = 0;
  UPSWEEP_GPU_CALL(DeviceGetAttribute, &pageable, pageable_access_attribute, device);
  return pageable != 0;
}

inline bool is_capturing(stream on) {
  auto status = UPSWEEP_GPU_API(StreamCaptureStatusNone);
  UPSWEEP_GPU_CALL(StreamIsCapturing, on, &status);
  return status != UPSWEEP_GPU_API(StreamCaptureStatusNone);
}

// While any thread captures a graph, pool calls are refused and spoil the capture, unless the
// calling thread is in relaxed mode.
class relaxed_capture {
 public:
  relaxed_capture() { UPSWEEP_GPU_CALL(ThreadExchangeStreamCaptureMode, &mode_); }
  relaxed_capture(const relaxed_capture&) = delete;
  relaxed_capture& operator=(const relaxed_capture&) = delete;
  ~relaxed_capture() { (void)UPSWEEP_GPU_API(ThreadExchangeStreamCaptureMode)(&mode_); }

 private:
  UPSWEEP_GPU_API(StreamCaptureMode) mode_ = UPSWEEP_GPU_API(StreamCaptureModeRelaxed);
};

// Our own, because the default pool gives its memory back at every wait and its settings are the
// application's. It lives as long as the process.
inline UPSWEEP_GPU_API(MemPool_t) scratch_pool() {
  static std::mutex guard;
  static auto& pools = *new std::map<int, UPSWEEP_GPU_API(MemPool_t)>;
  const int device = current_device();
  const std::lock_guard<std::mutex> lock(guard);
  auto& pool = pools[device];
  if (pool != nullptr) return pool;

  UPSWEEP_GPU_API(MemPoolProps) properties{};
  properties.allocType = UPSWEEP_GPU_API(MemAllocationTypePinned);
  properties.location.type = UPSWEEP_GPU_API(MemLocationTypeDevice);
  properties.location.id = device;
  UPSWEEP_GPU_API(MemPool_t) made = nullptr;
  UPSWEEP_GPU_CALL(MemPoolCreate, &made, &properties);
  std::uint64_t keep_everything = ~std::uint64_t{0};
  int never = 0;  // making one stream wait for another's scratch
  UPSWEEP_GPU_CALL(MemPoolSetAttribute, made, UPSWEEP_GPU_API(MemPoolAttrReleaseThreshold),
                   &keep_everything);
  UPSWEEP_GPU_CALL(MemPoolSetAttribute, made,
                   UPSWEEP_GPU_API(MemPoolReuseAllowInternalDependencies), &never);
  return pool = made;
}

inline void* allocate(stream on, std::size_t bytes) {
  const relaxed_capture relaxed;
  void* memory = nullptr;
  UPSWEEP_GPU_CALL(MallocFromPoolAsync, &memory, bytes, scratch_pool(), on);
  return memory;
}

inline void release(stream on, void* memory) {
  const relaxed_capture relaxed;
  UPSWEEP_GPU_CALL(FreeAsync, memory, on);
}

// Words that every device can write. They last as long as the process.
inline std::uint64_t* allocate_on_host(std::size_t words) {
  const relaxed_capture relaxed;
  void* memory = nullptr;
#ifdef __HIP__
  UPSWEEP_GPU_CALL(HostMalloc, &memory, words * 8, hipHostMallocPortable | hipHostMallocMapped);
#else
  UPSWEEP_GPU_CALL(HostAlloc, &memory, words * 8, cudaHostAllocPortable | cudaHostAllocMapped);
#endif
  return static_cast<std::uint64_t*>(memory);
}

inline void fill_with_zeros(stream on, void* memory, std::size_t bytes) {
  UPSWEEP_GPU_CALL(MemsetAsync, memory, 0, bytes, on);
}

template <class Kernel>
void launch(stream on, std::int64_t blocks, const Kernel& kernel) {
  void* argument = const_cast<Kernel*>(&kernel);
  UPSWEEP_GPU_CALL(LaunchKernel, reinterpret_cast<const void*>(&run_kernel<Kernel>),
                   dim3(static_cast<unsigned>(blocks)), dim3(Kernel::threads), &argument, 0, on);
}

inline void wait(stream on) {
  const relaxed_capture relaxed;
  UPSWEEP_GPU_CALL(StreamSynchronize, on);
}

inline void copy_to_device_and_wait(stream on, void* to, const void* from, std::size_t bytes) {
  const relaxed_capture relaxed;
  UPSWEEP_GPU_CALL(MemcpyAsync, to, from, bytes, UPSWEEP_GPU_API(MemcpyHostToDevice), on);
  UPSWEEP_GPU_CALL(StreamSynchronize, on);
}

inline void copy_to_host_and_wait(stream on, void* to, const void* from, std::size_t bytes) {
  const relaxed_capture relaxed;
  // A copy to pageable memory that is left pending can hold up other threads' launches.
  UPSWEEP_GPU_CALL(StreamSynchronize, on);
  UPSWEEP_GPU_CALL(MemcpyAsync, to, from, bytes, UPSWEEP_GPU_API(MemcpyDeviceToHost), on);
  UPSWEEP_GPU_CALL(StreamSynchronize, on);
}

}  // namespace upsweep::detail::platform
