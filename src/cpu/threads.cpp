#include "cpu/threads.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <algorithm>
#include <atomic>

#if __has_include(<pthread.h>)
#include <pthread.h>
#endif

namespace upsweep::detail {
namespace {

// oneTBB's workers do not survive a fork and its locks may be left held, so a child stays on its
// calling thread. Registered at load time, because the parent may use oneTBB without us.
std::atomic<bool> forked{false};
#if __has_include(<pthread.h>)
[[maybe_unused]] const int fork_handler = pthread_atfork(nullptr, nullptr, [] { forked = true; });
#endif

void run_in_this_arena(int threads, callback<int> work) {
  // Isolated from the caller's cancellation, and with the caller's rounding and flush modes.
  tbb::task_group_context context(tbb::task_group_context::isolated,
                                  tbb::task_group_context::fp_settings);
  tbb::task_group group(context);
  // An operator may itself wait in oneTBB. Without the inner isolation that wait could pick up
  // another of our workers, which would then wait for the tile that its own thread holds.
  const auto isolated = [&](int number) { tbb::this_task_arena::isolate([&] { work(number); }); };
  tbb::this_task_arena::isolate([&] {
    for (int number = 1; number < threads; ++number) group.run([&, number] { isolated(number); });
    group.run_and_wait([&] { isolated(0); });
  });
}

}  // namespace

int usable_threads(int requested, std::int64_t useful) {
  if (forked) return 1;
  const auto allowed = static_cast<std::int64_t>(
      tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
  const std::int64_t wanted = requested > 0 ? requested : tbb::this_task_arena::max_concurrency();
  return static_cast<int>(std::max<std::int64_t>(1, std::min({wanted, allowed, useful})));
}

void run_in_parallel(int threads, callback<int> work) {
  if (threads <= tbb::this_task_arena::max_concurrency()) return run_in_this_arena(threads, work);
  tbb::task_arena(threads).execute([&] { run_in_this_arena(threads, work); });
}

}  // namespace upsweep::detail
