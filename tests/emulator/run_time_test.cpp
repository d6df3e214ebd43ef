// What calls ask of the run-time: launches, scratch, and the memory that a stream keeps.

#include <gtest/gtest.h>

#include "conformance/compare.hpp"
#include "conformance/runners/gpu_rig.hpp"
#include "upsweep/compaction.hpp"

namespace {

using namespace upsweep::conformance;
using upsweep::along, upsweep::view;
namespace emulator = upsweep::emulator;
namespace simt = upsweep::detail::simt;

class RunTime : public testing::Test {
 protected:
  ~RunTime() override { emulator::fail_allocation(-1); }

  // Launches, allocations, fills, copies, waits and questions.
  std::array<int, 6> counted(const std::function<void()>& call) {
    emulator::calls = {};
    call();
    const auto [launches, allocations, fills, copies, waits, questions] = emulator::calls;
    on.wait();
    return {launches, allocations, fills, copies, waits, questions};
  }

  // In a graph, a call takes all that it needs for itself.
  std::size_t scratch_bytes(const std::function<void()>& calls) {
    (void)emulator::take_scratch_peak();
    stream.capture(calls)();
    on.wait();
    return emulator::take_scratch_peak();
  }

  template <class In, class Out>
  double scratch_share(std::int64_t n) {
    const array<In> in(on, n);
    const array<Out> out(on, n);
    const array<std::int64_t> index(on, 1);
    const std::size_t bytes = scratch_bytes([&] {
      upsweep::inclusive_scan(on.where, in, out);
      upsweep::reduce_into(on.where, in, out.part(0, 1));
      upsweep::argmax_into(on.where, in, index);
    });
    return static_cast<double>(bytes) / static_cast<double>(n) / sizeof(In);
  }

  // The greatest share of the input's bytes, over both axes and each kind of call.
  template <class T>
  double line_scratch_share(std::int64_t rows, std::int64_t columns) {
    const array<T> data(on, rows * columns);
    const array<T> totals(on, std::max(rows, columns));
    const array<std::int64_t> indices(on, totals.length());
    const view<T> matrix(data.begin(), {rows, columns});
    const std::size_t bytes = scratch_bytes([&] {
      for (const int axis : {0, 1}) {
        const std::int64_t lines = axis == 0 ? columns : rows;
        upsweep::inclusive_scan(on.where, matrix, matrix, along{axis});
        upsweep::reduce_into(on.where, matrix, totals.part(0, lines), along{axis});
        upsweep::argmax_into(on.where, matrix, indices.part(0, lines), along{axis});
      }
    });
    return static_cast<double>(bytes) / static_cast<double>(data.length()) / sizeof(T);
  }

  static void expect_a_right_scan(const subject<upsweep::gpu>& place, int value) {
    const array<float> data(place, 40'000);
    data.fill(static_cast<float>(value));
    upsweep::inclusive_scan(place.where, data, data);
    expect_each(data, [&](std::int64_t i) { return (i + 1) * value; }, "inclusive");
  }

  owned_stream stream;
  subject<upsweep::gpu> on = subject_on(stream);
};

TEST_F(RunTime, ACallIsOneLaunchAfterAStreamsFirst) {
  const array<float> in(on, 300'000);
  const array<float> out(on, in.length());
  const array<std::int64_t> index(on, 1);
  const auto scan = [&] { upsweep::inclusive_scan(on.where, in, out); };
  EXPECT_EQ(counted([&] { upsweep::inclusive_scan(on.where, in.part(0, 99), out.part(0, 99)); }),
            (std::array{1, 0, 0, 0, 0, 2}));
  EXPECT_EQ(counted(scan), (std::array{1, 1, 1, 0, 0, 4}));

  constexpr std::array one_launch{1, 0, 0, 0, 0, 4};
  EXPECT_EQ(counted(scan), one_launch);
  EXPECT_EQ(counted([&] { upsweep::reduce_into(on.where, in, out.part(0, 1)); }), one_launch);
  EXPECT_EQ(counted([&] { upsweep::argmax_into(on.where, in, index); }), one_launch);
  for (const int axis : {0, 1}) {
    const view<float> table(out.begin(), {100, 3000});
    const view<float> tall(out.begin(), {3000, 100});
    const view<float> lines = axis == 0 ? tall : table;
    EXPECT_EQ(counted([&] { upsweep::inclusive_scan(on.where, lines, lines, along{axis}); }),
              one_launch);
  }
  EXPECT_EQ(counted([&] { (void)upsweep::reduce(on.where, in); }), (std::array{1, 0, 0, 0, 1, 5}));
  EXPECT_EQ(counted([&] { (void)upsweep::argmax(on.where, in); }), (std::array{1, 0, 0, 0, 1, 5}));
}

TEST_F(RunTime, SegmentsTakeThreeLaunches) {
  const array<float> data(on, 60'000);
  const array<std::uint8_t> flags(on, data.length());
  const array<std::int64_t> offsets(on, {0, 7, data.length()});
  expect_a_right_scan(on, 1);
  EXPECT_EQ(
      counted([&] { upsweep::inclusive_scan(on.where, data, data, upsweep::by_flags(flags)); }),
      (std::array{3, 1, 0, 0, 0, 5}));
  EXPECT_EQ(
      counted([&] { upsweep::inclusive_scan(on.where, data, data, upsweep::by_offsets(offsets)); }),
      (std::array{3, 1, 1, 0, 0, 6}));
}

// The words of epoch 1 are still there when it comes round again.
TEST_F(RunTime, AnEpochThatComesRoundMeetsNoOldTotals) {
  expect_a_right_scan(on, 1);
  for (int value = 2; value < 12; ++value) {
    simt::kept_workspace::of(stream.get())->calls = UINT32_MAX;
    expect_a_right_scan(on, value);
  }
}

// In a child, since it uses up the streams that may keep memory.
TEST_F(RunTime, KeptMemoryIsBounded) {
  const auto use_many_streams = [] {
    std::size_t keeping = 0;
    for (int value = 1; value < 50; ++value) {
      const owned_stream another;
      expect_a_right_scan(subject_on(another), value);
      keeping += emulator::take_scratch_peak() == 0 ? 1U : 0U;
    }
    std::_Exit(keeping > 0 && keeping <= 32 ? 0 : 1);
  };
  (void)emulator::take_scratch_peak();
  EXPECT_EXIT(use_many_streams(), testing::ExitedWithCode(0), "");
}

TEST_F(RunTime, ScratchStaysUnderOnePercent) {
  EXPECT_EQ((scratch_share<float, float>(2048)), 0);
  for (const double share :
       {scratch_share<float, float>(1 << 20), scratch_share<double, double>(1 << 20),
        scratch_share<std::int32_t, std::int32_t>(1 << 20),
        scratch_share<std::uint8_t, std::uint32_t>(1 << 20)}) {
    EXPECT_GT(share, 0);
    EXPECT_LT(share, 0.01);
  }
}

TEST_F(RunTime, ScratchForLinesStaysUnderFivePercent) {
  EXPECT_EQ(line_scratch_share<float>(256, 1000), 0);
  for (const auto& [rows, columns] : {std::pair{257, 300}, {8193, 32}, {33'000, 3}}) {
    for (const double share : {line_scratch_share<float>(rows, columns),
                               line_scratch_share<std::uint8_t>(4 * rows + 1, columns)}) {
      EXPECT_GT(share, 0);
      EXPECT_LT(share, 0.05) << rows << " x " << columns;
    }
  }
}

TEST_F(RunTime, ScratchForSegmentsIsABitAnElementAndUnderOnePercent) {
  constexpr std::int64_t n = 300'000;
  const array<float> data(on, n);
  const array<std::uint8_t> flags(on, n);
  const array<std::int64_t> offsets(on, n + 1);
  const array<std::int64_t> indices(on, n);
  offsets.generate(std::identity{});
  const std::size_t bytes = scratch_bytes([&] {
    upsweep::inclusive_scan(on.where, data, data, upsweep::by_flags(flags));
    upsweep::argmax_into(on.where, data, indices, upsweep::by_offsets(offsets));
  });
  const auto beside_bits = static_cast<std::int64_t>(bytes) - n / 8;
  EXPECT_GT(beside_bits, 0);
  EXPECT_LT(beside_bits, n * 4 / 100);
}

TEST_F(RunTime, AFailedAllocationWritesNothingAndLeaksNothing) {
  const array<float> in(on, 60'000);
  const array<float> out(on, in.length());
  const array<std::uint8_t> flags(on, in.length());
  const array<std::int64_t> offsets(on, {0, 0, in.length()});
  const view<float> from(in.begin(), {30'000, 2});
  const view<float> to(out.begin(), {30'000, 2});
  // With how many allocations each makes, while the stream has yet to keep any memory.
  const std::vector<std::pair<int, std::function<void()>>> calls{
      {1, [&] { upsweep::inclusive_scan(on.where, in, out); }},
      {1, [&] { upsweep::reduce_into(on.where, in, out.part(0, 1)); }},
      {1, [&] { upsweep::inclusive_scan(on.where, from, to, along{0}); }},
      {1, [&] { upsweep::reduce_into(on.where, from, out.part(0, 2), along{0}); }},
      {2, [&] { upsweep::inclusive_scan(on.where, in, out, upsweep::by_flags(flags)); }},
      {2,
       [&] { upsweep::reduce_into(on.where, in, out.part(0, 2), upsweep::by_offsets(offsets)); }}};
  for (const auto& [allocations, call] : calls) {
    for (int nth = 0; nth < allocations; ++nth) {
      emulator::fail_allocation(nth);
      EXPECT_THROW(call(), upsweep::backend_error);
    }
  }
  on.wait();
  EXPECT_TRUE(out.untouched());
  EXPECT_NO_THROW((void)emulator::take_scratch_peak());
  expect_a_right_scan(on, 1);
}

TEST_F(RunTime, CompactionIsOneLaunchWithUnderOnePercentOfScratch) {
  constexpr std::int64_t n = 400'000;
  const array<std::int32_t> keys(on, n);
  const array<std::int32_t> out(on, n);
  const array<std::int32_t> totals(on, n);
  const array<std::int64_t> count(on, 1);
  keys.generate([](std::int64_t i) { return i / 10; });
  for (const std::function<void()>& call : std::initializer_list<std::function<void()>>{
           [&] { upsweep::select_into(on.where, keys, out, count, keys); },
           [&] { upsweep::reduce_by_key_into(on.where, keys, keys, out, totals, count); }}) {
    EXPECT_LT(scratch_bytes(call), n * sizeof(std::int32_t) / 100);
    call();
    const auto [launches, allocations, fills, copies, waits, questions] = counted(call);
    EXPECT_EQ(launches, 1);
    EXPECT_EQ(allocations + fills + copies + waits, 0);
  }
  EXPECT_EQ(count[0], n / 10);
}

}  // namespace
