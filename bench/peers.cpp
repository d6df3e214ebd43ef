#include "bench/peers.hpp"

#include <omp.h>
#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/parallel_scan.h>

#include <algorithm>
#include <cstring>
#include <execution>
#include <numeric>

#ifdef UPSWEEP_BENCH_THRUST
#include <thrust/scan.h>
#include <thrust/system/omp/execution_policy.h>
#endif

namespace bench {
namespace {

template <class T, bool Exclusive, const auto&... Policy>
void standard_scan(const T* in, T* out, std::size_t count) {
  if constexpr (Exclusive) {
    std::exclusive_scan(Policy..., in, in + count, out, T{});
  } else {
    std::inclusive_scan(Policy..., in, in + count, out);
  }
}

template <class T, bool Exclusive>
void openmp_simd_scan(const T* in, T* out, std::size_t count) {
  T sum{};
  if constexpr (Exclusive) {
#pragma omp simd reduction(inscan, + : sum)
    for (std::size_t i = 0; i < count; ++i) {
      out[i] = sum;
#pragma omp scan exclusive(sum)
      sum += in[i];
    }
  } else {
#pragma omp simd reduction(inscan, + : sum)
    for (std::size_t i = 0; i < count; ++i) {
      sum += in[i];
#pragma omp scan inclusive(sum)
      out[i] = sum;
    }
  }
}

template <class T, bool Exclusive>
void tbb_scan(const T* in, T* out, std::size_t count) {
  const auto body = [=](const tbb::blocked_range<std::size_t>& range, T sum, bool is_final) {
    if (!is_final) return std::accumulate(in + range.begin(), in + range.end(), sum);
    for (std::size_t i = range.begin(); i < range.end(); ++i) {
      const T next = sum + in[i];
      out[i] = Exclusive ? sum : next;
      sum = next;
    }
    return sum;
  };
  tbb::parallel_scan(tbb::blocked_range<std::size_t>(0, count, 16384), T{}, body, std::plus<>{});
}

template <class T, bool Exclusive>
std::vector<scan_peer<T>> peers_of_kind() {
  std::vector<scan_peer<T>> peers{
      {"std", false, standard_scan<T, Exclusive>},
      {"par_unseq", true, standard_scan<T, Exclusive, std::execution::par_unseq>},
      {"tbb", true, tbb_scan<T, Exclusive>}};
  if constexpr (std::is_arithmetic_v<T>) {
    peers.push_back({"omp simd", false, openmp_simd_scan<T, Exclusive>});
  }
#ifdef UPSWEEP_BENCH_THRUST
  peers.push_back({"thrust omp", true, [](const T* in, T* out, std::size_t count) {
                     if constexpr (Exclusive) {
                       thrust::exclusive_scan(thrust::omp::par, in, in + count, out, T{});
                     } else {
                       thrust::inclusive_scan(thrust::omp::par, in, in + count, out);
                     }
                   }});
#endif
  return peers;
}

}  // namespace

template <class T>
std::vector<scan_peer<T>> scan_peers(bool exclusive) {
  return exclusive ? peers_of_kind<T, true>() : peers_of_kind<T, false>();
}

template <class T, class Total>
Total plain_sum(const T* in, std::size_t count) {
  return std::accumulate(in, in + count, Total{});
}

template <class T>
std::size_t plain_argmax(const T* in, std::size_t count) {
  return static_cast<std::size_t>(std::max_element(in, in + count) - in);
}

void plain_widening_scan(const std::int32_t* in, std::int64_t* out, std::size_t count) {
  std::inclusive_scan(in, in + count, out, std::plus<>{}, std::int64_t{0});
}

void plain_widening_scan(const std::uint8_t* in, std::uint64_t* out, std::size_t count) {
  std::inclusive_scan(in, in + count, out, std::plus<>{}, std::uint64_t{0});
}

template <class T>
void add_to_each(T* data, std::size_t count, T offset) {
  for (std::size_t i = 0; i < count; ++i) data[i] += offset;
}

void threaded_copy(const void* in, void* out, std::size_t bytes) {
#pragma omp parallel
  {
    const auto threads = static_cast<std::size_t>(omp_get_num_threads());
    const auto thread = static_cast<std::size_t>(omp_get_thread_num());
    const std::size_t begin = bytes * thread / threads;
    std::memcpy(static_cast<char*>(out) + begin, static_cast<const char*>(in) + begin,
                bytes * (thread + 1) / threads - begin);
  }
}

std::uint64_t threaded_read(const void* in, std::size_t bytes) {
  const auto* words = static_cast<const std::uint64_t*>(in);
  std::uint64_t folded = 0;
  // A core reads four streams faster than one, unless they lie a large power of two apart.
  const std::size_t count = bytes / sizeof(std::uint64_t);
  const std::size_t quarter = count / 4 - count / 4096 - 136;
#pragma omp parallel for simd reduction(^ : folded)
  for (std::size_t i = 0; i < quarter; ++i) {
    folded ^= words[i] ^ words[i + quarter] ^ words[i + 2 * quarter] ^ words[i + 3 * quarter];
  }
  for (std::size_t i = 4 * quarter; i < count; ++i) folded ^= words[i];
  return folded;
}

template std::vector<scan_peer<affine>> scan_peers(bool);

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define UPSWEEP_INSTANTIATE(T, Total)                  \
  template std::vector<scan_peer<T>> scan_peers(bool); \
  template void add_to_each(T*, std::size_t, T);       \
  template Total plain_sum(const T*, std::size_t);     \
  template std::size_t plain_argmax(const T*, std::size_t);
// NOLINTEND(bugprone-macro-parentheses)
UPSWEEP_INSTANTIATE(std::int32_t, std::int64_t)
UPSWEEP_INSTANTIATE(std::int64_t, std::int64_t)
UPSWEEP_INSTANTIATE(float, float)
UPSWEEP_INSTANTIATE(double, double)

}  // namespace bench
