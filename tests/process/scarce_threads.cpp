// Scans in a process that may start only so many threads. Usage: scarce_threads ALLOWED

#include <dlfcn.h>
#include <oneapi/tbb/global_control.h>
#include <pthread.h>

#include <atomic>
#include <cerrno>
#include <upsweep/upsweep.hpp>
#include <vector>

namespace {

std::atomic<int> allowed{0};

}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                              void* (*start)(void*), void* argument) {
  if (allowed-- <= 0) return EAGAIN;
  const auto real = reinterpret_cast<decltype(&pthread_create)>(dlsym(RTLD_NEXT, "pthread_create"));
  return real(thread, attributes, start, argument);
}

int main(int argc, char** argv) try {
  if (argc != 2) return 2;
  allowed = std::stoi(argv[1]);
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, 8);
  for (int round = 0; round < 3; ++round) {
    std::vector<int> ones(1 << 23, 1);
    upsweep::inclusive_scan(upsweep::cpu{.threads = 8}, ones, ones);
    if (!std::ranges::equal(ones, std::views::iota(1, (1 << 23) + 1))) return 1;
  }
} catch (const std::exception&) {
  return 1;
}
