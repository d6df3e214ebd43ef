// How much `cpu` allocates. It replaces the global allocator, so it is a program of its own.

#include <gtest/gtest.h>

#include <climits>
#include <upsweep/compaction.hpp>
#include <upsweep/upsweep.hpp>
#include <vector>

#include "tests/allocator.hpp"

namespace {

using namespace allocator;
using upsweep::cpu;

// The most that any one kind of call allocates.
template <class T>
std::size_t scratch_for(std::size_t n, cpu where) {
  std::vector<T> data(n);
  (void)upsweep::cpu_isa();  // the first call in a process lists the instruction sets
  std::size_t most = 0;
  const auto measure = [&](const auto& call) {
    const std::size_t before = allocated;
    call();
    most = std::max(most, allocated - before);
  };
  measure([&] { upsweep::exclusive_scan(where, data, data); });
  measure([&] { upsweep::inclusive_scan(where, data, data, [](T a, T b) { return a + b; }); });
  measure([&] { upsweep::inclusive_scan(where, upsweep::mapped(data, std::negate<>{}), data); });
  measure([&] { (void)upsweep::reduce(where, data); });
  measure([&] { (void)upsweep::argmax(where, data); });
  return most;
}

TEST(Scratch, SmallInputsAllocateNothing) {
  for (const std::size_t n : {1U, 1000U, 100'000U}) {
    EXPECT_EQ(scratch_for<int>(n, cpu{}), 0U);
    EXPECT_EQ(scratch_for<double>(n, cpu{}), 0U);
  }
}

TEST(Scratch, StaysUnderOneMebibyteAThread) {
  EXPECT_LT(scratch_for<double>(1 << 23, cpu{.threads = 1}), 1U << 20);
  const std::size_t bytes = scratch_for<double>(1 << 23, cpu{.threads = 2});
  EXPECT_GT(bytes, 0U);
  EXPECT_LT(bytes, 2U << 20);
}

TEST(Scratch, CompactionTakesNoMoreForMoreElements) {
  const auto bytes_for = [](std::size_t n) {
    const std::vector<int> keys(n);
    std::vector<int> firsts(n);
    std::vector<int> totals(1);
    const cpu two{.threads = 2};
    const std::size_t before = allocated;
    upsweep::partition(two, keys, firsts, keys);
    upsweep::reduce_by_key(two, keys, keys, firsts, totals);
    return allocated - before;
  };
  (void)bytes_for(1 << 20);  // the threads start
  // The totals of a long run's tiles have a bound of their own.
  EXPECT_LT(bytes_for(1 << 24), bytes_for(1 << 20) + (16 << 10));
}

TEST(Scratch, ManyLinesTakeUnderFivePercentOfTheInput) {
  constexpr std::size_t n = 1 << 24;
  std::vector<float> data(n);
  std::vector<float> totals(n / 2);
  const std::vector<std::uint8_t> flags(n, 1);
  const auto expect_little = [&](const auto& call) {
    const std::size_t before = allocated;
    call();
    EXPECT_LT(allocated - before, n * sizeof(float) / 20);  // all told, so at any one time too
  };
  for (const std::size_t columns : {2U, 16U, 4096U, 1U << 20}) {
    const upsweep::view matrix(data.data(), {n / columns, columns});
    for (const int axis : {0, 1}) {
      const upsweep::along lines{.axis = axis};
      expect_little([&] { upsweep::inclusive_scan(cpu{.threads = 2}, matrix, matrix, lines); });
      expect_little([&] {
        upsweep::reduce_into(cpu{.threads = 2}, matrix,
                             upsweep::view(totals.data(), {matrix.extent(1 - axis)}), lines);
      });
    }
  }
  expect_little(
      [&] { upsweep::inclusive_scan(cpu{.threads = 2}, data, data, upsweep::by_flags(flags)); });
}

// Whether the scan ran, with only so many allocations allowed.
bool scans_down(std::vector<float>& data, std::size_t columns, int allocations) {
  const upsweep::view matrix(data.data(), {data.size() / columns, columns});
  allocations_left = allocations;
  bool ran = true;
  try {
    upsweep::inclusive_scan(cpu{.threads = 2}, matrix, matrix, upsweep::along{.axis = 0});
  } catch (const std::bad_alloc&) {
    ran = false;
  }
  allocations_left = INT_MAX;
  return ran;
}

TEST(Scratch, AlongAnAxisAllIsAllocatedBeforeAnythingIsWritten) {
  for (const std::size_t columns : {2U, 8U, 9000U}) {
    std::vector<float> data(1 << 20, 1);
    for (int allocations = 0; !scans_down(data, columns, allocations); ++allocations) {
      ASSERT_EQ(std::ranges::count(data, 1), 1 << 20) << columns << " columns";
      ASSERT_LT(allocations, 30);
    }
  }
}

TEST(Scratch, RunningOutLeavesTheOutputUntouched) {
  std::vector<double> data(1 << 23, 1);
  fail_from = 100'000;
  EXPECT_THROW(upsweep::inclusive_scan(cpu{}, data, data, upsweep::plus{}, 1), std::bad_alloc);
  fail_from = SIZE_MAX;
  EXPECT_EQ(std::ranges::count(data, 1), 1 << 23);
}

}  // namespace
