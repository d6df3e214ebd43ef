// `openmp` beside `cpu`, and between a program's own OpenMP loops.

#include "bench/cpu_openmp.hpp"

#include "bench/cpu_field.hpp"
#include "upsweep/openmp.hpp"

namespace bench {
namespace {

template <class T>
void large_sums(scorecard& card, const std::string& name) {
  const std::size_t count = std::size_t{1} << 27;
  const std::vector<T> in = random_values<T>(count);
  std::vector<T> out(count);
  scan_field<T> scans{in, out};
  scans.add("openmp", [&] { inclusive_scan(upsweep::openmp{}, in, out); });
  scans.add_upsweep("cpu", 0);
  scans.add_copy();
  const std::vector<double> seconds = run(name + ", 2^27", scans.field, count);
  card.at_least(name + ", 2^27: openmp's speed / cpu's", seconds[1] / seconds[0], 0.95);
  card.note(name + ", 2^27: openmp's speed / a copy's", seconds[2] / seconds[0]);
}

void between_loops(scorecard& card, int power) {
  const std::size_t count = std::size_t{1} << power;
  const std::vector<float> given = random_values<float>(count);
  std::vector<float> in = given;
  std::vector<float> out(count);
  scan_field<float> steps{given, out};
  const auto add = [&](const char* name, auto where) {
    steps.add(name, [&, where] {
#pragma omp parallel for simd
      for (std::size_t i = 0; i < count; ++i) in[i] = given[i];
      inclusive_scan(where, in, out);
    });
  };
  add("openmp", upsweep::openmp{});
  add("one thread", upsweep::cpu{.threads = 1});
  add("cpu", upsweep::cpu{});
  const std::string title = "a loop and a scan, 2^" + std::to_string(power);
  const std::vector<double> seconds = race(steps.field, 21, 16);
  print_speeds(title, steps.field, seconds, count);
  card.at_least(title + ": openmp's speed / one thread's", seconds[1] / seconds[0], 1);
}

}  // namespace

void openmp(scorecard& card) {
  large_sums<float>(card, "float");
  large_sums<std::int32_t>(card, "int32");
  for (const int power : {19, 20, 21}) between_loops(card, power);
}

}  // namespace bench
