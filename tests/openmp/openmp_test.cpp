// What is particular to `openmp`. It runs with three bound threads.

#include <gtest/gtest.h>

#include <atomic>
#include <cfenv>
#include <upsweep/openmp.hpp>
#include <vector>

namespace {

using upsweep::openmp;

template <class Op = upsweep::plus>
bool counts_to_a_million(openmp where, Op op = {}) {
  std::vector<int> data(1'000'000, 1);
  upsweep::inclusive_scan(where, data, data, op);
  return std::ranges::equal(data, std::views::iota(1, 1'000'001));
}

TEST(OpenMP, TakesTheProgramsThreadsThoughTheyAreBound) {
  EXPECT_EQ(openmp{}.max_threads(), std::min(3, upsweep::detail::default_thread_cap()));
  std::atomic<unsigned> seen = 0;
  const double give_up = omp_get_wtime() + 20;
  EXPECT_TRUE(counts_to_a_million(openmp{.threads = 3}, [&](int a, int b) {
    seen |= 1U << omp_get_thread_num();
    while (omp_in_parallel() != 0 && seen != 7 && omp_get_wtime() < give_up) sched_yield();
    return a + b;
  }));
  EXPECT_EQ(seen, 7U);
}

TEST(OpenMP, InsideAParallelRegion) {
  std::atomic<int> right = 0;
#pragma omp parallel for
  for (int i = 0; i < 6; ++i) right += counts_to_a_million(openmp{.threads = i}) ? 1 : 0;
  EXPECT_EQ(right, 6);
}

TEST(OpenMP, AnExceptionLeavesTheRegion) {
  const auto throws = [](int a, int b) { return a > 9999 ? throw std::range_error("far") : a + b; };
  EXPECT_THROW(counts_to_a_million(openmp{}, throws), std::range_error);
  EXPECT_THROW(counts_to_a_million(openmp{.threads = -1}), std::invalid_argument);
}

TEST(OpenMP, ItsThreadsKeepTheirOwnModeAndLendItToNoCall) {
  const std::vector<float> in(4'000'000, 0.1F);
  const float expected = upsweep::reduce(openmp{.threads = 1}, in);
#pragma omp parallel
  std::fesetround(FE_UPWARD);
  const float total = upsweep::reduce(openmp{}, in);
  std::atomic<int> kept = 0;
#pragma omp parallel
  {
    kept += std::fegetround() == FE_UPWARD ? 1 : 0;
    std::fesetround(FE_TONEAREST);
  }
  EXPECT_EQ(total, expected);
  EXPECT_EQ(kept, 3);
}

}  // namespace
