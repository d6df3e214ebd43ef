// Arguments that only nvcc knows: __device__ lambdas, thrust::device_vector and 16-bit floats.

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <thrust/device_vector.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>

#include <complex>
#include <string>

#include "tests/gpu/vendor_halves.hpp"
#include "upsweep/stl.hpp"

namespace {

using namespace upsweep::conformance;
using upsweep::gpu;

struct device_only_product {
  __device__ int operator()(int a, int b) const { return a * b; }
};

void device_lambdas_and_vectors() {
  const thrust::device_vector<int> twos(100'000, 2);
  thrust::device_vector<long> out(twos.size());
  const int factor = 3;
  const auto scaled =
      upsweep::mapped(twos, [factor] __device__(int x) -> int { return factor * x; });
  upsweep::exclusive_scan(gpu{}, scaled, out, [] __device__(long a, long b) { return a + b; }, 1);
  expect_value<long>(out.back(), 599'995, "the last output");
  expect_value(upsweep::argmax(gpu{}, out).index, std::int64_t{99'999}, "argmax");
  const std::span first(twos.data().get(), 10);
  expect_value(upsweep::reduce(gpu{}, first, device_only_product{}), 1024, "a product");
}

struct product_of_both {
  __host__ __device__ int operator()(const thrust::tuple<int, int>& pair) const {
    return thrust::get<0>(pair) * thrust::get<1>(pair);
  }
};

void iterators_and_functions() {
  namespace stl = upsweep::stl;
  static_assert(upsweep::detail::has_addresses<thrust::device_vector<int>::iterator>);
  const thrust::counting_iterator<int> zero(0);
  thrust::device_vector<int> x(10'000);
  thrust::device_vector<int> y(x.size());
  stl::inclusive_scan(gpu{}, zero, zero + 10'000, x.rbegin(), thrust::maximum<int>());
  expect_value<int>(x[0], 9999, "a scan into a reversed vector");
  expect_value<long>(stl::max_element(gpu{}, x.begin(), x.end()) - x.begin(), 0, "max_element");
  expect_value<long>(
      stl::max_element(gpu{}, x.begin(), x.end(), thrust::greater<int>()) - x.begin(), 9999,
      "by >");
  const auto is_even = [] __device__(int value) -> bool { return value % 2 == 0; };
  expect_value<long>(stl::copy_if(gpu{}, x.begin(), x.end(), y.begin(), is_even) - y.begin(), 5000,
                     "copy_if");
  expect_value<int>(y[1], 9996, "its output");
  const auto nowhere = thrust::make_discard_iterator();
  expect_value<long>(stl::copy_if(gpu{}, zero, zero + 7, nowhere, is_even) - nowhere, 4, "a count");
  const auto pairs =
      thrust::make_zip_iterator(zero, thrust::make_permutation_iterator(x.begin(), x.begin()));
  const auto squares = thrust::make_transform_iterator(pairs, product_of_both{});
  expect_value(stl::reduce(gpu{}, squares, squares + 4), 14, "squares");
  expect_value(stl::transform_reduce(gpu{}, zero, zero + 4, zero, 0), 14, "a dot product");
  const auto doubled = [] __device__(int value) -> int { return 2 * value; };
  expect_value(stl::transform_reduce(gpu{}, zero, zero + 4, doubled, 0, thrust::plus<int>()), 12,
               "Thrust's order");
  stl::transform_exclusive_scan(gpu{}, zero, zero + 4, y.begin(), 1, thrust::plus<int>(), doubled);
  expect_value<int>(y[3], 7, "the standard's order");

  int* const out = y.data().get();
  upsweep::offsets(
      gpu{}, upsweep::generated(9999, [] __device__(std::int64_t i) -> int { return i % 2; }),
      upsweep::sink<int>(10'000,
                         [out] __device__(std::int64_t i, int offset) { out[9999 - i] = offset; }));
  expect_value<int>(y[0], 4999, "offsets into a sink");
}

void device_code_in_lines_and_segments() {
  const thrust::device_vector<int> twos(12, 2);
  thrust::device_vector<int> out(twos.size());
  upsweep::inclusive_scan(gpu{}, upsweep::view(twos.data().get(), {3, 4}),
                          upsweep::view(out.data().get(), {3, 4}), device_only_product{});
  expect_value<int>(out.back(), 16, "the last row's product");
  const auto corner = upsweep::mapped(upsweep::view(out.data().get(), {2, 2}, {4, 1}),
                                      [] __device__(int x) -> int { return x + 1; });
  expect_value(upsweep::reduce(gpu{}, corner, device_only_product{}), 225, "a corner's product");
  const auto starts = upsweep::mapped(out, [] __device__(int x) -> bool { return x == 8; });
  thrust::device_vector<int> again(twos.size());
  upsweep::inclusive_scan(gpu{}, twos, again, upsweep::by_flags(starts), device_only_product{});
  expect_value<int>(again.back(), 4, "the last segment's product");
}

void memory_of_a_graph() {
  const owned_stream stream;
  const subject<gpu> on = subject_on(stream);
  const array<int> data(on, {1, 2, 3});
  const auto replay = stream.capture([&] {
    int* between = nullptr;
    UPSWEEP_GPU_CALL(MallocAsync, &between, 3 * sizeof(int), stream.get());
    upsweep::inclusive_scan(on.where, data, std::span(between, 3));
    upsweep::inclusive_scan(on.where, std::span(between, 3), data);
    UPSWEEP_GPU_CALL(FreeAsync, between, stream.get());
  });
  replay();
  expect_all(data, {1, 4, 10}, "two scans");
}

// What streams keep, and the pinned page for results and faults, must survive it or be made anew.
void reset_of_the_device() {
  for (int round = 0; round < 3; ++round) {
    UPSWEEP_GPU_CALL(DeviceReset);
    thrust::device_vector<int> data(100'000, 1);
    const thrust::device_vector<int> offsets{0, 10, 100'000};
    upsweep::inclusive_scan(gpu{}, data, data, upsweep::by_offsets(offsets));
    upsweep::inclusive_scan(gpu{}, data, data, upsweep::maximum{});
    expect_value(upsweep::reduce(gpu{}, data, upsweep::maximum{}), 99'990, "after a reset");
  }
}

void host_code_in_a_cuda_file() {
  std::vector<std::string> words{"a", "b"};
  upsweep::inclusive_scan(upsweep::serial{}, words, words);
  require(words[1] == "ab", "concatenation");
  const auto size = [](const std::string& word) { return word.size(); };
  require(upsweep::argmax(upsweep::serial{}, upsweep::mapped(words, size)).index == 1, "argmax");
}

void no_gpu_is_an_error() {
  if (!device_name().empty()) throw cannot_run("there is a GPU");
  std::vector<int> data(3);
  try {
    upsweep::inclusive_scan(gpu{}, data, data);
  } catch (const upsweep::backend_error& error) {
    return require(std::string(error.what()).starts_with("upsweep::gpu: "), error.what());
  }
  throw wrong_result("no backend_error");
}

}  // namespace

int main() {
  console screen;
  report results = screen.begin("CUDA arguments", {});
  results.run("cuda/host code in a CUDA file", host_code_in_a_cuda_file);
  results.run("cuda/no GPU is an error", no_gpu_is_an_error);
  vendor_half_cases<__half>(results, "__half");
  vendor_half_cases<__nv_bfloat16>(results, "__nv_bfloat16");
  for (const auto& [name, body] :
       {std::pair{"cuda/device lambdas and vectors", &device_lambdas_and_vectors},
        std::pair{"cuda/device code in lines and segments", &device_code_in_lines_and_segments},
        std::pair{"cuda/iterators and functions", &iterators_and_functions},
        std::pair{"cuda/memory that a graph allocates", &memory_of_a_graph},
        std::pair{"cuda/a reset of the device", &reset_of_the_device}}) {
    results.run(name, [run = body] {
      if (device_name().empty()) throw cannot_run("there is no GPU");
      run();
    });
  }
  return screen.finish();
}
