// Takes the place of src/cpu/threads.cpp under ThreadSanitizer, which cannot see inside a packaged
// oneTBB. It also orders nothing but starts and joins, so the relay must order the rest.

#include <algorithm>
#include <thread>
#include <vector>

#include "src/cpu/threads.hpp"

namespace upsweep::detail {

int usable_threads(int requested, std::int64_t useful) {
  return static_cast<int>(std::clamp<std::int64_t>(useful, 1, requested > 0 ? requested : 4));
}

void run_in_parallel(int threads, callback<int> work) {
  std::vector<std::jthread> others;
  others.reserve(static_cast<std::size_t>(threads));
  for (int number = 1; number < threads; ++number) others.emplace_back(work, number);
  work(0);
}

}  // namespace upsweep::detail
