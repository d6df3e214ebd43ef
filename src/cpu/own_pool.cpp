// The threads of `cpu`, which are oneTBB's.

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>
#include <vector>

#include "upsweep/backend/cpu/threads.hpp"
#include "upsweep/core/module.hpp"

namespace upsweep::detail {
namespace {

// Once oneTBB has failed to start a thread, it waits for that thread in later calls.
std::atomic<bool> is_spoiled{false};

// Whether this many threads can run beside those that there are.
bool can_start(int threads) {
  std::mutex gate;
  std::vector<std::thread> started;
  std::unique_lock closed(gate);
  try {
    while (std::ssize(started) < threads)
      started.emplace_back([&] { const std::scoped_lock passed(gate); });
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the count tells
  }
  closed.unlock();
  for (std::thread& each : started) each.join();
  return std::ssize(started) == threads;
}

// oneTBB's workers start one another, and one that fails to ends the process. So threads are tried
// before oneTBB is asked for them.
bool has_room_for(int threads) {
  using clock = std::chrono::steady_clock;
  static std::atomic<int> proven{1};
  static std::mutex guard;
  static clock::time_point next_try;
  if (threads <= proven) return true;
  const std::scoped_lock lock(guard);
  if (threads <= proven) return true;
  if (clock::now() < next_try) return false;
  if (!can_start(threads - proven)) {
    next_try = clock::now() + std::chrono::seconds(1);
    return false;
  }
  keep_loaded(&own_pool);
  proven = threads;
  return true;
}

// An arena wakes all of its threads, however few tasks there are.
int default_arena_size() {
  return std::min(tbb::this_task_arena::max_concurrency(), default_thread_cap());
}

int usable(int wanted) {
  if (is_spoiled) return 1;
  const auto allowed = static_cast<int>(std::min<std::size_t>(
      tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism), INT32_MAX));
  const int arena = default_arena_size();
  if (!has_room_for(std::min(std::max(wanted, arena), allowed))) return 1;
  return std::min(wanted > 0 ? wanted : arena, allowed);
}

void run_in_this_arena(int threads, callback<int> work, tbb::task_group_context& context) {
  // An operator may itself wait in oneTBB. Without the inner isolation that wait could pick up
  // another of our workers, which would then wait for the tile that its own thread holds.
  const auto isolated = [&](int number) { tbb::this_task_arena::isolate([&] { work(number); }); };
  tbb::this_task_arena::isolate(
      [&] { tbb::parallel_for(0, threads, isolated, tbb::simple_partitioner(), context); });
}

void run(int threads, callback<int> work) try {
  if (is_spoiled) return work(0);
  // Isolated from the caller's cancellation, and with the caller's rounding and flush modes.
  tbb::task_group_context context(tbb::task_group_context::isolated,
                                  tbb::task_group_context::fp_settings);
  const auto share = [&] { run_in_this_arena(threads, work, context); };
  const int arena = default_arena_size();
  if (threads > arena) return tbb::task_arena(threads).execute(share);
  if (arena == tbb::this_task_arena::max_concurrency()) return share();
  static auto& capped = *new tbb::task_arena(default_thread_cap());  // its threads outlive statics
  capped.execute(share);
} catch (const std::exception&) {
  is_spoiled = true;
  work(0);
}

}  // namespace

const thread_pool own_pool{"cpu", &usable, &run};

}  // namespace upsweep::detail
