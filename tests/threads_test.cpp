// `cpu` among other threads, inside parallel regions and after a fork.

#include <gtest/gtest.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_group.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cfenv>
#include <mutex>
#include <set>
#include <thread>
#include <upsweep/upsweep.hpp>
#include <vector>

namespace {

using upsweep::cpu;

class Threads : public testing::Test {
  tbb::global_control limit_{tbb::global_control::max_allowed_parallelism, 8};
};

template <class Op = upsweep::plus>
bool counts_to_a_million(cpu where, Op op = {}) {
  std::vector<int> data(1'000'000, 1);
  upsweep::inclusive_scan(where, data, data, op);
  return std::ranges::equal(data, std::views::iota(1, 1'000'001));
}

TEST_F(Threads, SevenReallyRunWhenAskedFor) {
  std::mutex guard;
  std::set<std::thread::id> seen;
  const auto give_up = std::chrono::steady_clock::now() + std::chrono::seconds(20);
  const auto threads_seen = [&] {
    const std::scoped_lock lock(guard);
    seen.insert(std::this_thread::get_id());
    return seen.size();
  };
  EXPECT_TRUE(counts_to_a_million(cpu{.threads = 7}, [&](int a, int b) {
    while (a == 1 && threads_seen() < 7 && std::chrono::steady_clock::now() < give_up) {
      std::this_thread::yield();
    }
    return a + b;
  }));
  EXPECT_EQ(seen.size(), 7U);
}

// The first thread waits at an early element, so the second must overtake it.
TEST_F(Threads, TheSecondOvertakesOneThatIsHeldUp) {
  std::vector<std::int64_t> in(1 << 18, 1);
  std::vector<std::int64_t> out(in.size());
  const std::int64_t last = std::ssize(in);
  std::atomic<bool> has_reached_the_end{false};
  std::atomic<bool> waited_in_vain{false};
  const auto add = [&, caller = std::this_thread::get_id()](std::int64_t a, std::int64_t b) {
    if (a + b == last) has_reached_the_end = true;
    if (a + b == 101 && std::this_thread::get_id() == caller) {
      for (int tries = 0; tries < 20'000 && !has_reached_the_end; ++tries) usleep(1000);
      waited_in_vain = !has_reached_the_end;
    }
    return a + b;
  };
  upsweep::inclusive_scan(cpu{.threads = 2}, in, out, add);
  EXPECT_FALSE(waited_in_vain);
  EXPECT_TRUE(std::ranges::equal(out, std::views::iota(std::int64_t{1}, last + 1)));
}

TEST_F(Threads, ManyCallersAtOnce) {
  std::atomic<int> right = 0;
  std::vector<std::thread> callers;
  callers.reserve(6);
  for (int i = 0; i < 6; ++i)
    callers.emplace_back([&, i] { right += counts_to_a_million(cpu{.threads = i}) ? 1 : 0; });
  for (std::thread& each : callers) each.join();
  EXPECT_EQ(right, 6);
}

TEST_F(Threads, InsideAParallelRegion) {
  std::atomic<int> right = 0;
  tbb::parallel_for(0, 12,
                    [&](int i) { right += counts_to_a_million(cpu{.threads = i % 4}) ? 1 : 0; });
  EXPECT_EQ(right, 12);
}

TEST_F(Threads, InsideACancelledRegion) {
  bool right = false;
  tbb::task_group group;
  group.run_and_wait([&] {
    group.cancel();
    right = counts_to_a_million(cpu{.threads = 3});
  });
  EXPECT_TRUE(right);
}

TEST_F(Threads, AnOperatorMayRunItsOwnParallelLoop) {
  EXPECT_TRUE(counts_to_a_million(cpu{.threads = 5}, [](int a, int b) {
    if (a % 1000 == 0) tbb::parallel_for(0, 8, [](int /*i*/) { std::this_thread::yield(); });
    return a + b;
  }));
}

TEST_F(Threads, UsersCodeRoundsAsTheCallerDoes) {
  const std::vector<float> in(4'000'000, 0.1F);
  const auto add = [](float a, float b) { return a + b; };
  const auto third = upsweep::mapped(in, [](float x) { return x / 3; });
  const float nearest = upsweep::reduce(cpu{.threads = 2}, in, add);
  std::fesetround(FE_DOWNWARD);
  const float alone = upsweep::reduce(cpu{.threads = 1}, in, add);
  const float shared = upsweep::reduce(cpu{.threads = 2}, in, add);
  const std::array mapped_totals{upsweep::reduce(upsweep::serial{}, third),
                                 upsweep::reduce(cpu{.threads = 2}, third)};
  const float mapped_down = upsweep::reduce(cpu{}, third, upsweep::maximum{});
  std::fesetround(FE_TONEAREST);
  EXPECT_NE(alone, nearest);
  EXPECT_EQ(shared, alone);
  EXPECT_LT(mapped_down, upsweep::reduce(cpu{}, third, upsweep::maximum{}));
  for (const float total : mapped_totals)
    EXPECT_EQ(total, upsweep::reduce(cpu{}, std::vector(in.size(), mapped_down)));
}

TEST_F(Threads, InAChildAfterFork) {
  for (int i = 0; i < 10; ++i) {
    ASSERT_TRUE(counts_to_a_million(cpu{}));
    const pid_t child = fork();
    ASSERT_GE(child, 0);
    if (child == 0) {
      alarm(60);
      _exit(counts_to_a_million(cpu{}) && cpu{}.max_threads() == 1 ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }
}

}  // namespace
