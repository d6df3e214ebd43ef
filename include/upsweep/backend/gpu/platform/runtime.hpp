// What CUDA and HIP spell alike, but for a prefix. Included by cuda.hpp and hip.hpp.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include "upsweep/core/errors.hpp"

#define UPSWEEP_DEVICE __device__ __forceinline__
#define UPSWEEP_DEVICE_CALL __device__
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

// The last of `count` tickets leaves the counter at 0.
UPSWEEP_DEVICE std::uint32_t take_ticket(std::uint32_t* counter, std::uint32_t count) {
  const std::uint32_t ticket = atomicAdd(counter, 1U);
  if (ticket + 1 == count) atomicExch(counter, 0U);
  return ticket;
}

// Atomic, and unordered: a barrier or the end of the kernel comes before any reader.
UPSWEEP_DEVICE void set_bits(std::uint32_t* word, std::uint32_t bits) { atomicOr(word, bits); }

UPSWEEP_DEVICE void raise_to(std::uint32_t* word, std::uint32_t least) { atomicMax(word, least); }

UPSWEEP_DEVICE void raise_to(std::uint64_t* word, std::uint64_t least) {
  atomicMax(reinterpret_cast<unsigned long long*>(word), static_cast<unsigned long long>(least));
}

// Of a word that is not 0.
UPSWEEP_DEVICE int lowest_bit(std::uint32_t word) {
  return static_cast<int>(__ffs(static_cast<int>(word))) - 1;
}
UPSWEEP_DEVICE int highest_bit(std::uint32_t word) { return 31 - __clz(static_cast<int>(word)); }

UPSWEEP_DEVICE int count_bits(std::uint32_t word) { return static_cast<int>(__popc(word)); }

// More shared memory than this must be asked for at the launch. Only the sweep's tiles need it.
template <class Kernel>
inline constexpr std::size_t extra_shared_bytes =
    sizeof(typename Kernel::shared_memory) > 48 << 10 ? sizeof(typename Kernel::shared_memory) : 0;

template <class Kernel>
constexpr int resident_blocks() {
  if constexpr (requires { Kernel::resident_blocks; }) return Kernel::resident_blocks;
  return 0;
}

template <class Kernel, int Resident = resident_blocks<Kernel>()>
__global__ void UPSWEEP_LAUNCH_BOUNDS(Kernel::threads, Resident) run_kernel(const Kernel kernel) {
  using shared_memory = typename Kernel::shared_memory;
  if constexpr (extra_shared_bytes<Kernel> > 0) {
    extern __shared__ __attribute__((aligned(16))) char extra_bytes[];
    kernel(*reinterpret_cast<shared_memory*>(extra_bytes));
  } else {
    __shared__ __attribute__((aligned(alignof(shared_memory)))) char bytes[sizeof(shared_memory)];
    kernel(*reinterpret_cast<shared_memory*>(bytes));
  }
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

template <class Attribute>
int device_attribute(Attribute which) {
  int value = 0;
  UPSWEEP_GPU_CALL(DeviceGetAttribute, &value, which, current_device());
  return value;
}

inline std::int64_t cache_bytes() { return device_attribute(cache_attribute); }

// All zeros for memory that the run-time knows nothing of.
inline auto attributes_of(const void* address) {
#ifdef __HIP__
  hipPointerAttribute_t found{};
#else
  cudaPointerAttributes found{};
#endif
  const auto status = UPSWEEP_GPU_API(PointerGetAttributes)(&found, address);
  if (status == UPSWEEP_GPU_API(ErrorInvalidValue)) {  // how older run-times answer for host memory
    (void)UPSWEEP_GPU_API(GetLastError)();
    return decltype(found){};
  }
  check(status, "PointerGetAttributes");
  return found;
}

// Whether kernels on the current device may use the address.
inline bool reaches(const void* address) {
  const auto found = attributes_of(address);
  if (found.devicePointer == address) return true;
#ifndef __HIP__
  if (found.type == cudaMemoryTypeDevice) return found.device == current_device();
  if (found.type == cudaMemoryTypeManaged) return true;
#endif
  return device_attribute(pageable_access_attribute) != 0;
}

inline bool is_capturing(stream on) {
  auto status = UPSWEEP_GPU_API(StreamCaptureStatusNone);
  UPSWEEP_GPU_CALL(StreamIsCapturing, on, &status);
  return status != UPSWEEP_GPU_API(StreamCaptureStatusNone);
}

// Unlike a handle, it is never used again. HIP has one only from ROCm 7.1 on.
using stream_identity = std::pair<int, unsigned long long>;

template <class Stream>
std::optional<stream_identity> identity_of([[maybe_unused]] Stream on) {
  unsigned long long id = 0;
  if constexpr (requires { UPSWEEP_GPU_API(StreamGetId)(on, &id); }) {
    UPSWEEP_GPU_CALL(StreamGetId, on, &id);
    return stream_identity{current_device(), id};
  } else {
    return std::nullopt;
  }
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

#ifndef __HIP__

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

#endif

// Some virtual GPUs have no pools. There it is a plain allocation, whose release waits.
inline void* allocate([[maybe_unused]] stream on, std::size_t bytes) {
  const relaxed_capture relaxed;
  void* memory = nullptr;
  if (device_attribute(pools_attribute) == 0) {
    if (is_capturing(on))
      refuse("gpu", "this device has no memory pools, so a graph cannot capture the call");
    UPSWEEP_GPU_CALL(Malloc, &memory, bytes);
  } else {
#ifdef __HIP__
    UPSWEEP_GPU_CALL(MallocAsync, &memory, bytes, on);  // a reset would delete a pool of our own
#else
    UPSWEEP_GPU_CALL(MallocFromPoolAsync, &memory, bytes, scratch_pool(), on);
#endif
  }
  return memory;
}

inline void release(stream on, void* memory) {
  const relaxed_capture relaxed;
  if (device_attribute(pools_attribute) != 0) return UPSWEEP_GPU_CALL(FreeAsync, memory, on);
  UPSWEEP_GPU_CALL(StreamSynchronize, on);
  UPSWEEP_GPU_CALL(Free, memory);
}

inline void* keep(stream on, std::size_t bytes) { return allocate(on, bytes); }

// Pins the host's pages unless they are pinned, and gives their address on the device.
inline void* pin(void* pages, std::size_t bytes) {
  const relaxed_capture relaxed;
  void* on_device = attributes_of(pages).devicePointer;
  if (on_device != nullptr) return on_device;
  UPSWEEP_GPU_CALL(HostRegister, pages, bytes,
                   UPSWEEP_GPU_API(HostRegisterPortable) | UPSWEEP_GPU_API(HostRegisterMapped));
  UPSWEEP_GPU_CALL(HostGetDevicePointer, &on_device, pages, 0);
  return on_device;
}

inline void fill_with_zeros(stream on, void* memory, std::size_t bytes) {
  UPSWEEP_GPU_CALL(MemsetAsync, memory, 0, bytes, on);
}

template <class Kernel>
void launch(stream on, std::int64_t blocks, const Kernel& kernel) {
  void* argument = const_cast<Kernel*>(&kernel);
  const auto* const entry = reinterpret_cast<const void*>(&run_kernel<Kernel>);
  if constexpr (extra_shared_bytes<Kernel> > 0) {
    UPSWEEP_GPU_CALL(FuncSetAttribute, entry,
                     UPSWEEP_GPU_API(FuncAttributeMaxDynamicSharedMemorySize),
                     extra_shared_bytes<Kernel>);
  }
  UPSWEEP_GPU_CALL(LaunchKernel, entry, dim3(static_cast<unsigned>(blocks)), dim3(Kernel::threads),
                   &argument, extra_shared_bytes<Kernel>, on);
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
