// An ordinary program, to be compiled with optimisation and every warning, which is when compilers
// find fault with headers. It also has the words that <windows.h> takes.

#include <algorithm>
#include <array>
#include <vector>

#define far
#define near
#define small char

#include <upsweep/metal.hpp>
#include <upsweep/opencl.hpp>
#include <upsweep/openmp.hpp>
#include <upsweep/recurrence.hpp>
#include <upsweep/stl.hpp>

int main(int argc, char** /*argv*/) try {
  using namespace upsweep;
  const std::vector<double> halves(static_cast<std::size_t>(argc) * 100, 0.5);
  const std::vector<int> counts(halves.size(), 2);
  std::vector<float> sums(halves.size());
  std::vector<int> starts(counts.size() + 1);
  const double total = reduce(cpu{}, halves, [](double a, double b) { return a + b; }, 1.0);
  inclusive_scan(openmp{}, halves, sums, by_keys(counts));
  offsets(serial{}, counts, starts);
  scanner<float> line;
  line.inclusive(cpu{}, mapped(counts, [](int count) { return float16(count); }), sums);
  const bool is_right = total == 51 && starts.back() == 200 && line.total() == 200 &&
                        argmax(openmp{}, sums).index == 99 &&
                        select(cpu{}, counts, starts, halves) == 100;
  return is_right ? 0 : 1;
} catch (const std::exception&) {
  return 1;
}
