// How many threads this process may use, whichever pool they come from.

#include "upsweep/backend/cpu/threads.hpp"

#include <pthread.h>

#include <atomic>
#include <charconv>
#include <cstdlib>

#include "cpu/control_groups.hpp"
#include "upsweep/core/errors.hpp"

namespace upsweep::detail {
namespace {

// A pool's workers do not survive a fork and its locks may be left held, so a child stays on its
// calling thread. Registered at load time, because the parent may use the pool without us.
std::atomic<bool> forked{false};
[[maybe_unused]] const int fork_handler = pthread_atfork(nullptr, nullptr, [] { forked = true; });

int cap_from_environment() {
  const char* const given = std::getenv("UPSWEEP_THREADS");  // NOLINT(concurrency-mt-unsafe)
  const std::string_view text = given != nullptr ? given : "";
  int cap = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), cap);
  if (!text.empty() && (error != std::errc{} || end != text.end() || cap < 0))
    refuse("cpu", "UPSWEEP_THREADS is \"", text, "\"; set it to a number of threads, or 0 for all");
  return cap > 0 ? cap : INT32_MAX;
}

}  // namespace

int default_thread_cap() {
  static const auto cap =
      static_cast<int>(std::min<std::int64_t>(cap_from_environment(), quota_of_cores()));
  return cap;
}

team usable_threads(team wanted, std::int64_t useful) {
  const std::int64_t most =
      std::min<std::int64_t>(useful, forked             ? 1
                                     : wanted.count > 0 ? wanted.count
                                                        : default_thread_cap());
  if (most <= 1) return {};
  return {wanted.pool,
          std::clamp(wanted.pool->usable(std::max(wanted.count, 0)), 1, static_cast<int>(most))};
}

}  // namespace upsweep::detail
