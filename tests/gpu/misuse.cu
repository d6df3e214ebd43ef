// Calls that nvcc must reject. Each is chosen by a macro and followed by words of its error.

#include <deque>
#include <span>
#include <upsweep/compaction.hpp>
#include <upsweep/functions.hpp>
#include <upsweep/gpu.hpp>

struct host_only {
  int value;
  host_only operator+(const host_only& other) const { return {value + other.value}; }
  bool operator==(const host_only& other) const { return value == other.value; }
  explicit operator bool() const { return value != 0; }
  int operator()(int x) const { return x + value; }
  void operator()(std::int64_t /*i*/, int /*x*/) const {}
};

struct made_on_host {
  int value;
  explicit made_on_host(int given) : value(given) {}
  __device__ made_on_host operator+(const made_on_host& other) const { return other; }
};

__host__ __device__ int add(int a, int b) { return a + b; }

void misuse(std::span<int> ints, std::span<host_only> structs, std::span<made_on_host> made) {
  using upsweep::gpu;
#if defined(HOST_LAMBDA)  // closure type for a lambda
  upsweep::inclusive_scan(gpu{}, ints, ints, [](int a, int b) { return a + b; });
#elif defined(HOST_OPERATOR)      // __host__ function
  upsweep::inclusive_scan(gpu{}, structs, structs);
#elif defined(UNTYPED_LAMBDA)     // trailing return type
  (void)upsweep::reduce(gpu{}, upsweep::mapped(ints, [] __device__(int x) { return x * 0.5; }));
#elif defined(DEQUE)              // contiguous ranges
  upsweep::inclusive_scan(gpu{}, std::deque<int>{}, ints);
#elif defined(FUNCTION_POINTER)   // wrap it in a lambda
  upsweep::inclusive_scan(gpu{}, ints, ints, add);
#elif defined(HOST_CONVERSION)    // __host__ function
  upsweep::inclusive_scan(gpu{}, ints, made);
#elif defined(HOST_SEGMENT_SUM)   // __host__ function
  upsweep::inclusive_scan(gpu{}, structs, structs, upsweep::by_flags(ints));
#elif defined(HOST_KEYS)          // __host__ function
  upsweep::inclusive_scan(gpu{}, ints, ints, upsweep::by_keys(structs));
#elif defined(HOST_FLAGS)         // __host__ function
  upsweep::inclusive_scan(gpu{}, ints, ints, upsweep::by_flags(structs));
#elif defined(HOST_GENERATOR)     // __host__ function
  upsweep::inclusive_scan(gpu{}, upsweep::generated(ints.size(), host_only{}), ints);
#elif defined(HOST_SINK)          // __host__ function
  upsweep::inclusive_scan(gpu{}, ints, upsweep::sink<int>(ints.size(), host_only{}));
#elif defined(HOST_PREDICATE)     // __host__ function
  upsweep::select(gpu{}, ints, ints, host_only{});
#elif defined(HOST_MAPPED_MARKS)  // __host__ function
  upsweep::inclusive_scan(gpu{}, ints, ints,
                          upsweep::by_offsets(upsweep::mapped(ints, host_only{})));
#endif
}
