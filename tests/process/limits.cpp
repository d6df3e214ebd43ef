// Caps on threads, and a small stack. Usage: UPSWEEP_THREADS=1 process_limits SCRATCH_DIRECTORY

#include <oneapi/tbb/global_control.h>
#include <pthread.h>

#include <cstdio>
#include <filesystem>
#include <upsweep/upsweep.hpp>
#include <vector>

#include "conformance/report.hpp"
#include "src/cpu/control_groups.hpp"

namespace {

using namespace upsweep;
using conformance::require;

void check_quotas(const std::filesystem::path& root) {
  const auto write = [&](const char* path, const char* text) {
    std::filesystem::create_directories((root / path).parent_path());
    std::ofstream(root / path) << text;
  };
  write("proc/self/cgroup", "0::/jobs/mine\n");
  write("sys/fs/cgroup/jobs/mine/cpu.max", "max 100000\n");
  write("sys/fs/cgroup/jobs/cpu.max", "250000 100000\n");
  require(detail::quota_of_cores(root) == 3, "a quota above the group, in version 2");
  write("proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:/docker/abc\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
  require(detail::quota_of_cores(root) == 1, "half a core, in version 1");
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  require(detail::quota_of_cores(root) == INT64_MAX, "no quota");
}

// Each schedule that holds much: panels, bundles, segments, and a line that must be staged.
template <class In, class Out, class Op>
void run_schedules(cpu where, Op op) {
  const std::vector<In> ones(1 << 20, 1);
  std::vector<Out> out(ones.size());
  std::vector<std::int64_t> indices(ones.size());
  for (const int width : {2, 512}) {
    const int length = (1 << 20) / width;
    const view matrix(ones.data(), {length, width});
    for (const int axis : {0, 1}) {
      inclusive_scan(where, matrix, view(out.data(), {length, width}), along{axis}, op);
      require(out.back() == static_cast<Out>(std::same_as<Op, plus> ? matrix.extent(axis) : 1),
              "a scan");
      reduce_into(where, matrix, view(out.data(), {matrix.extent(1 - axis)}), along{axis}, op);
      argmax_into(where, matrix, view(indices.data(), {matrix.extent(1 - axis)}), along{axis});
    }
  }
  exclusive_scan(where, ones, out, along{.reverse = true}, op);
  inclusive_scan(where, ones, out, by_keys(ones), op);
  reduce_into(where, ones, view(out.data(), {2}), by_offsets(std::array{0, 9, 1 << 20}), op);
}

void* on_a_small_stack(void* /*unused*/) {
  for (const cpu where : {cpu{1}, cpu{2}}) {
    run_schedules<double, double>(where, plus{});
    run_schedules<double, double>(where, multiplies{});
    run_schedules<std::int8_t, double>(where, plus{});
    run_schedules<std::int8_t, std::int8_t>(where, maximum{});
  }
  return nullptr;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) return 2;
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, 4);
  require(cpu{}.max_threads() == 1, "UPSWEEP_THREADS caps the default");
  require(cpu{.threads = 3}.max_threads() == 3, "UPSWEEP_THREADS caps only the default");
  check_quotas(argv[1]);

  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 64 << 10);
  pthread_attr_setguardsize(&attributes, 1 << 20);
  pthread_t thread{};
  require(pthread_create(&thread, &attributes, on_a_small_stack, nullptr) == 0, "a thread");
  pthread_join(thread, nullptr);
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
