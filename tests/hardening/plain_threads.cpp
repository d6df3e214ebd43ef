// Takes the place of src/cpu/own_pool.cpp under ThreadSanitizer, which cannot see inside a packaged
// oneTBB. It also orders nothing but starts and joins, so the relay must order the rest.

#include <thread>
#include <vector>

#include "upsweep/backend/cpu/threads.hpp"

namespace upsweep::detail {
namespace {

int usable(int wanted) { return wanted > 0 ? wanted : 4; }

void run(int threads, callback<int> work) {
  std::vector<std::jthread> others;
  others.reserve(static_cast<std::size_t>(threads));
  for (int number = 1; number < threads; ++number) others.emplace_back(work, number);
  work(0);
}

}  // namespace

const thread_pool own_pool{"cpu", &usable, &run};

}  // namespace upsweep::detail
