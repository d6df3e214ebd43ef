// The benchmark's arrays. They are filled and checked on the device, which takes no time to speak
// of.
#pragma once

#include <span>

#include "upsweep/gpu.hpp"

namespace bench {

inline constexpr std::int64_t large = std::int64_t{1} << 28;

// Memory that lasts as long as the program, with room to start off a boundary.
class region {
 public:
  explicit region(std::int64_t bytes) {
    UPSWEEP_GPU_CALL(Malloc, &memory_, static_cast<std::size_t>(bytes) + 256);
  }

  template <class T>
  [[nodiscard]] T* as() const {
    return static_cast<T*>(memory_);
  }

 private:
  void* memory_ = nullptr;
};

// Allocated once, for all rows.
struct arrays {
  region in{large * 8};
  region out{large * 8};
  region marks{large * 4};

  static const arrays& all() {
    static const arrays made;
    return made;
  }
};

template <class Visit>
__global__ void visit_each(std::int64_t n, Visit visit) {
  const std::int64_t step = std::int64_t{gridDim.x} * blockDim.x;
  for (std::int64_t i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x; i < n; i += step)
    visit(i);
}

template <class Visit>
void for_each_index(std::int64_t n, Visit visit) {
  visit_each<<<4096, 256>>>(n, visit);
  upsweep::detail::platform::check(cudaGetLastError(), "a launch");
}

template <class T>
T value_at(const T* on_device) {
  T value{};
  UPSWEEP_GPU_CALL(Memcpy, &value, on_device, sizeof(T), cudaMemcpyDeviceToHost);
  return value;
}

template <class Predicate>
bool holds_for_all(std::int64_t n, Predicate holds) {
  static const region verdict(sizeof(int));
  int* const failed = verdict.as<int>();
  UPSWEEP_GPU_CALL(Memset, failed, 0, sizeof(int));
  for_each_index(n, [=] __device__(std::int64_t i) {
    if (!holds(i)) *failed = 1;
  });
  return value_at(failed) == 0;
}

__host__ __device__ inline std::uint64_t noise(std::int64_t index) {
  std::uint64_t x = (static_cast<std::uint64_t>(index) + 1) * 0x9E3779B97F4A7C15U;
  x = (x ^ (x >> 32)) * 0xD6E8FEB86659FD93U;
  return x ^ (x >> 29);
}

// Every bit is random. Integers are centred on zero, so that peers' signed sums do not overflow.
template <class T>
void fill_at_random(T* x, std::int64_t n) {
  for_each_index(n, [=] __device__(std::int64_t i) {
    const double centred = static_cast<double>(noise(i) >> 11) * 0x1p-53 - 0.5;
    x[i] = std::is_unsigned_v<T> ? static_cast<T>(noise(i))
                                 : static_cast<T>(std::is_integral_v<T> ? centred * 2000 : centred);
  });
}

// Peers round in their own ways, and a tolerance would hide a lost tile. Any stretch of these,
// `stride` apart, has a small whole sum, so every grouping must give the exact answer.
template <class T>
void fill_for_checking(T* x, std::int64_t n, std::int64_t stride) {
  if (std::is_integral_v<T>) return fill_at_random(x, n);
  for_each_index(n, [=] __device__(std::int64_t i) {
    x[i] = static_cast<T>(static_cast<int>(noise(i) % 2000) -
                          static_cast<int>(noise(i - stride) % 2000));
  });
}

// A row-major table, and the lines along one of its axes.
struct table {
  std::int64_t rows;
  std::int64_t columns;
  upsweep::along lines;

  [[nodiscard]] __host__ __device__ std::int64_t count() const { return rows * columns; }
  [[nodiscard]] __host__ __device__ std::int64_t stride() const { return down() ? columns : 1; }
  [[nodiscard]] __host__ __device__ std::int64_t length() const { return down() ? rows : columns; }
  [[nodiscard]] __host__ __device__ std::int64_t line_of(std::int64_t i) const {
    return down() ? i % columns : i / columns;
  }
  [[nodiscard]] __host__ __device__ std::int64_t position_of(std::int64_t i) const {
    return down() ? i / columns : i % columns;
  }
  // The element that a scan meets just before, or -1.
  __device__ std::int64_t operator()(std::int64_t i) const {
    if (lines.reverse) return position_of(i) + 1 < length() ? i + stride() : -1;
    return position_of(i) > 0 ? i - stride() : -1;
  }

  template <class T>
  [[nodiscard]] upsweep::view<T> over(T* data) const {
    return {data, {rows, columns}};
  }

 private:
  [[nodiscard]] __host__ __device__ bool down() const { return lines.axis == 0; }
};

inline table one_line(std::int64_t n, bool reverse = false) { return {1, n, {1, reverse}}; }

template <class In, class Out, class Previous>
bool is_scan(const In* in, const Out* out, std::int64_t n, Previous previous) {
  return holds_for_all(n, [=] __device__(std::int64_t i) {
    using sum = upsweep::detail::promoted<Out>;
    const std::int64_t before = previous(i);
    return sum(out[i]) == static_cast<sum>((before < 0 ? sum{} : sum(out[before])) + sum(in[i]));
  });
}

// Uses the marks' memory.
template <class In, class Out>
bool are_totals(const In* in, const Out* out, table shape) {
  auto* const sums = arrays::all().marks.as<unsigned long long>();
  const std::int64_t lines = shape.count() / shape.length();
  const std::int64_t parts = std::min<std::int64_t>(shape.length(), 1 + (1 << 20) / lines);
  UPSWEEP_GPU_CALL(Memset, sums, 0, static_cast<std::size_t>(lines) * sizeof(*sums));
  for_each_index(lines * parts, [=] __device__(std::int64_t job) {
    const std::int64_t line = job % lines;
    const In* const first = in + (shape.stride() == 1 ? line * shape.length() : line);
    std::int64_t sum = 0;
    for (std::int64_t k = job / lines; k < shape.length(); k += parts)
      sum += static_cast<std::int64_t>(upsweep::detail::promoted<In>(first[k * shape.stride()]));
    atomicAdd(sums + line, static_cast<unsigned long long>(sum));
  });
  return holds_for_all(lines, [=] __device__(std::int64_t line) {
    return out[line] == static_cast<Out>(static_cast<std::int64_t>(sums[line]));
  });
}

template <class T>
bool are_first_maxima(const T* in, const std::int64_t* found, table shape) {
  return holds_for_all(shape.count(), [=] __device__(std::int64_t i) {
    const std::int64_t best = found[shape.line_of(i)];
    const std::int64_t ahead = best - shape.position_of(i);
    if (best < 0 || best >= shape.length()) return false;
    return ahead > 0 ? in[i] < in[i + ahead * shape.stride()]
                     : in[i] <= in[i + ahead * shape.stride()];
  });
}

}  // namespace bench
