#include "bench/gpu/row.hpp"

#include "bench/gpu/peers.hpp"

namespace bench {
namespace {

std::vector<std::string> wanted_titles;
int failures = 0;

__global__ void idle_for(std::int64_t cycles) {
  for (const std::int64_t start = clock64(); clock64() - start < cycles;) {
  }
}

// The calls queue up behind an idle kernel, so the time is the device's alone.
double seconds_on_device(const row& work, const call& once, int repeats) {
  static const auto events = [] {
    std::array<cudaEvent_t, 2> made{};
    for (cudaEvent_t& each : made) UPSWEEP_GPU_CALL(EventCreate, &each);
    return made;
  }();
  static std::int64_t next = 0;
  const auto start = [&]() -> std::int64_t {
    if (work.stays_in_cache || work.count >= large / 2) return 0;
    return next++ % (large / work.count) * work.count;
  };
  idle_for<<<1, 1>>>(std::int64_t{40'000} * repeats);
  once(start());  // leaves the cache as this contestant's own calls would
  UPSWEEP_GPU_CALL(EventRecord, events[0]);
  for (int i = 0; i < repeats; ++i) once(start());
  UPSWEEP_GPU_CALL(EventRecord, events[1]);
  UPSWEEP_GPU_CALL(EventSynchronize, events[1]);
  float milliseconds = 0;
  UPSWEEP_GPU_CALL(EventElapsedTime, &milliseconds, events[0], events[1]);
  return milliseconds / 1e3;
}

// A kernel's fault leaves the device unusable, and then this throws.
void count_failure(const std::string& why) {
  std::printf(" FAILED: %s.", why.c_str());
  ++failures;
  UPSWEEP_GPU_CALL(StreamSynchronize, nullptr);
}

bool passes(const row& work, const entrant& each) {
  try {
    // So that nobody passes on another's output.
    UPSWEEP_GPU_CALL(Memset, arrays::all().out.as<char>(), 0xA5,
                     static_cast<std::size_t>(std::min(work.count, large)) * 8);
    each.run(0);
    if (!work.is_right()) throw std::runtime_error("a wrong result");
    return true;
  } catch (const std::exception& error) {
    count_failure(each.name + ": " + error.what());
    return false;
  }
}

void measure(const row& work) {
  work.fill(true);
  if (!passes(work, work.entrants.front())) return;
  std::vector<entrant> entrants{work.entrants.front()};
  for (const entrant& each : std::span(work.entrants).subspan(1)) {
    if (passes(work, each)) entrants.push_back(each);
  }
  work.fill(false);
  if (work.bytes_moved > 0) {
    entrants.push_back({"copy", [&](std::int64_t start) {
                          const std::int64_t first = start * (work.bytes_moved / work.count / 2);
                          UPSWEEP_GPU_CALL(MemcpyAsync, arrays::all().out.as<char>() + first,
                                           arrays::all().in.as<char>() + first,
                                           static_cast<std::size_t>(work.bytes_moved / 2),
                                           cudaMemcpyDeviceToDevice);
                        }});
  }
  std::vector<contestant> field;
  for (const entrant& each : entrants) {
    field.push_back(
        {each.name, [&](int repeats) { return seconds_on_device(work, each.run, repeats); }, {}});
  }
  print_times(field, median_seconds(field, 7, work.count > large / 16 ? 3 : 30));
}

}  // namespace

int run_rows(int argc, char** argv, void (*rows)()) try {
  wanted_titles = {argv + 1, argv + argc};
  cudaDeviceProp device{};
  std::size_t spare = 0;
  std::size_t total = 0;
  if (cudaGetDeviceProperties(&device, 0) != cudaSuccess) {
    std::puts("skipped the gpu benchmarks: there is no GPU");
    return 77;
  }
  UPSWEEP_GPU_CALL(MemGetInfo, &spare, &total);
  if (spare < std::size_t{large} * 21) {
    std::puts("skipped the gpu benchmarks: they need 5.3 GiB of device memory");
    return 77;
  }
  std::printf(
      "%s, CUB %s. Medians in microseconds, Upsweep's first. In brackets is the other's time over "
      "Upsweep's.\n",
      device.name, cub_peers::version().c_str());
  rows();
  return failures > 0 ? 1 : 0;
} catch (const std::exception& error) {
  std::printf("FAILED: %s\n", error.what());
  return 1;
}

void print_times(const std::vector<contestant>& field, const std::vector<double>& seconds) {
  std::printf(" %8.1f", seconds[0] * 1e6);
  for (std::size_t i = 1; i < field.size(); ++i) {
    std::printf("  %s %.1f (%.2f)", field[i].name.c_str(), seconds[i] * 1e6,
                seconds[i] / seconds[0]);
  }
}

bool is_wanted(const std::string& title) {
  return wanted_titles.empty() || std::ranges::any_of(wanted_titles, [&](const std::string& words) {
           return title.find(words) != std::string::npos;
         });
}

void run(const row& work) {
  if (!is_wanted(work.title)) return;
  std::printf("%-50s", work.title.c_str());
  std::fflush(stdout);
  try {
    measure(work);
  } catch (const std::exception& error) {
    count_failure(error.what());
  }
  std::printf("\n");
  std::fflush(stdout);
}

}  // namespace bench
