#include <thrust/copy.h>
#include <thrust/execution_policy.h>
#include <thrust/reduce.h>

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <cub/version.cuh>
#include <cuda/execution>
#include <cuda/memory_resource>

#include "bench/gpu/peers.hpp"

namespace bench::cub_peers {
namespace {

using upsweep::detail::platform::check;

constexpr std::size_t scratch_bytes = 64 << 20;

char* scratch() {
  static const region memory(scratch_bytes);
  return memory.as<char>();
}

// `work(scratch, bytes, start)` is the call.
template <class Work>
entrant with_scratch(Work work) {
  std::size_t bytes = 0;
  check(work(nullptr, bytes, 0), "CUB");
  if (bytes > scratch_bytes) throw std::length_error("CUB needs more scratch");
  return {"CUB", [=](std::int64_t start) mutable { check(work(scratch(), bytes, start), "CUB"); }};
}

}  // namespace

// The deterministic scan asks for its scratch on each call. This answers at no cost.
struct ready_scratch {
  void* allocate(cuda::stream_ref, std::size_t bytes, std::size_t alignment = 0) {
    return allocate_sync(bytes, alignment);
  }
  void* allocate_sync(std::size_t bytes, std::size_t = 0) {
    if (bytes > scratch_bytes) throw std::length_error("CUB needs more scratch");
    return scratch();
  }
  void deallocate(cuda::stream_ref, void*, std::size_t, std::size_t = 0) noexcept {}
  void deallocate_sync(void*, std::size_t, std::size_t = 0) noexcept {}
  bool operator==(const ready_scratch&) const = default;
  friend constexpr void get_property(const ready_scratch&, cuda::mr::device_accessible) noexcept {}
};

std::string version() {
  return std::to_string(CUB_MAJOR_VERSION) + "." + std::to_string(CUB_MINOR_VERSION);
}

// Counts are ints, for which CUB has its fastest kernels.
template <class In, class Out>
std::vector<entrant> scans(const In* in, Out* out, std::int64_t n) {
  const int count = static_cast<int>(n);
  std::vector<entrant> all{with_scratch([=](void* memory, std::size_t& bytes, std::int64_t start) {
    if constexpr (std::same_as<In, Out>) {
      return cub::DeviceScan::InclusiveSum(memory, bytes, in + start, out + start, count);
    } else {  // without an init, CUB would add in the input's type
      return cub::DeviceScan::InclusiveScanInit(memory, bytes, in + start, out + start,
                                                cuda::std::plus<>{}, Out{}, count);
    }
  })};
  if constexpr (std::is_floating_point_v<Out>) {
    all.push_back(
        {"look-ahead", [=](std::int64_t start) {
           const cuda::std::execution::env settings{
               cuda::execution::require(cuda::execution::determinism::run_to_run),
               cuda::std::execution::prop{cuda::mr::get_memory_resource, ready_scratch{}}};
           check(cub::DeviceScan::InclusiveSum(in + start, out + start, count, settings), "CUB");
         }});
  }
  return all;
}

template <class In, class Out>
entrant sum(const In* in, Out* out, std::int64_t n) {
  return with_scratch([=](void* memory, std::size_t& bytes, std::int64_t start) {
    return cub::DeviceReduce::Sum(memory, bytes, in + start, out, static_cast<int>(n));
  });
}

template <class T>
entrant argmax(const T* in, std::int64_t* index, std::int64_t n) {
  return with_scratch([=](void* memory, std::size_t& bytes, std::int64_t start) {
    return cub::DeviceReduce::ArgMax(memory, bytes, in + start, reinterpret_cast<T*>(index + 1),
                                     index, n);
  });
}

template <class T>
entrant scan_by_key(const std::int32_t* keys, const T* in, T* out, std::int64_t n) {
  return with_scratch([=](void* memory, std::size_t& bytes, std::int64_t /*start*/) {
    return cub::DeviceScan::InclusiveSumByKey(memory, bytes, keys, in, out, static_cast<int>(n));
  });
}

std::vector<entrant> selections(const std::int32_t* in, const std::uint8_t* flags,
                                std::int32_t* out, std::int64_t* count, std::int64_t n) {
  return {with_scratch([=](void* memory, std::size_t& bytes, std::int64_t /*start*/) {
            return cub::DeviceSelect::Flagged(memory, bytes, in, flags, out, count, n);
          }),
          {"Thrust", [=](std::int64_t /*start*/) {
             thrust::copy_if(thrust::device, in, in + n, flags, out, cuda::std::identity{});
           }}};
}

std::vector<entrant> sums_by_key(const std::int32_t* keys, const float* in, std::int32_t* keys_out,
                                 float* out, std::int64_t* count, std::int64_t n) {
  return {with_scratch([=](void* memory, std::size_t& bytes, std::int64_t /*start*/) {
            return cub::DeviceReduce::ReduceByKey(memory, bytes, keys, keys_out, in, out, count,
                                                  cuda::std::plus<>{}, static_cast<int>(n));
          }),
          {"Thrust", [=](std::int64_t /*start*/) {
             thrust::reduce_by_key(thrust::device, keys, keys + n, in, keys_out, out);
           }}};
}

using std::int32_t, std::int64_t, std::uint32_t, std::uint8_t;

template std::vector<entrant> scans(const float*, float*, int64_t);
template std::vector<entrant> scans(const double*, double*, int64_t);
template std::vector<entrant> scans(const int32_t*, int32_t*, int64_t);
template std::vector<entrant> scans(const int64_t*, int64_t*, int64_t);
template std::vector<entrant> scans(const int32_t*, int64_t*, int64_t);
template std::vector<entrant> scans(const uint8_t*, uint8_t*, int64_t);
template std::vector<entrant> scans(const uint8_t*, uint32_t*, int64_t);
template entrant sum(const float*, float*, int64_t);
template entrant sum(const double*, double*, int64_t);
template entrant sum(const int32_t*, int64_t*, int64_t);
template entrant sum(const uint8_t*, std::uint64_t*, int64_t);
template entrant argmax(const float*, int64_t*, int64_t);
template entrant argmax(const int32_t*, int64_t*, int64_t);
template entrant scan_by_key(const int32_t*, const float*, float*, int64_t);

}  // namespace bench::cub_peers
