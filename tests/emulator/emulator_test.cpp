// The emulator must notice broken kernels; and what only the emulator can show of sound ones.

#include <gtest/gtest.h>

#include <set>

#include "conformance/cases/segments.hpp"
#include "tests/emulator/sparse_memory.hpp"
#include "tests/gpu/tuned.hpp"
#include "tests/gpu/vendor_halves.hpp"

namespace {

using namespace upsweep::conformance;
using upsweep::along, upsweep::view;
namespace emulator = upsweep::emulator;
using float_sums = built_in_specimen<float, upsweep::plus>;

class Emulator : public testing::Test {
 protected:
  ~Emulator() override { emulator::set_sabotage({}); }

  // What went wrong with an ordered scan and reduction under one schedule, if anything did.
  template <int TileBytes = 32768>
  std::string fault_under(std::uint64_t seed, std::int64_t n = 150'000) {
    emulator::seed_schedules(seed);
    const array<float> data(on, n);
    const array<float> expected(host(), n);
    fill_lively<upsweep::plus>(data, 1);
    std::copy(data.begin(), data.end(), expected.begin());
    reference_scan<upsweep::plus>(expected.part(0, n));
    try {
      const tuned<with_tile_bytes<TileBytes>> where{on.where};
      expect_value(upsweep::reduce(where, data), expected[n - 1], "reduce");
      upsweep::inclusive_scan(where, data, data);
      expect_each(data, [&](std::int64_t i) { return expected[i]; }, "inclusive");
    } catch (const std::runtime_error& fault) {
      return fault.what();
    }
    return "";
  }

  // The same for lines and segments. The last of the shapes and the cuts is `n` long.
  template <int TileBytes = 32768>
  std::string many_line_fault_under(std::uint64_t seed, std::int64_t n = 70'000) {
    emulator::seed_schedules(seed);
    dice roll(static_cast<std::int64_t>(seed));
    const subject place(tuned<with_tile_bytes<TileBytes>>{on.where}, on);
    try {
      check_segments<float_sums, true>(place, cut_by_flags(20'000, 30, roll));
      check_axis<float_sums>(place, axis_trial::plain({1700, 13}, {1}, roll));
      check_axis<float_sums>(place, axis_trial::plain({1300, 33}, {0}, roll));
      check_axis<float_sums>(place, axis_trial::plain({n, 3}, {0}, roll));
      check_segments<float_sums, true>(place, segment_trial(2 * n, 1000, true, roll));
    } catch (const std::runtime_error& fault) {
      return fault.what();
    }
    return "";
  }

  static segment_trial cut_by_flags(std::int64_t n, std::int64_t mean, dice& roll) {
    segment_trial trial(n, mean, false, roll);
    trial.marks = 1;
    return trial;
  }

  owned_stream stream;
  subject<upsweep::gpu> on = subject_on(stream);
};

// The smallest tiles reach the look-back's upper levels soonest.
TEST_F(Emulator, EveryScheduleAndTileSizeGivesTheSameBits) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    EXPECT_EQ(fault_under(seed), "");
    EXPECT_EQ(fault_under<16384>(seed), "");
    EXPECT_EQ(fault_under<8192>(seed), "");
    EXPECT_EQ(fault_under<4096>(seed, 1'100'000), "");
  }
}

TEST_F(Emulator, EveryScheduleGivesLinesAndSegmentsTheSameBits) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    EXPECT_EQ(many_line_fault_under(seed), "");
    EXPECT_EQ(many_line_fault_under<4096>(seed), "");
  }
}

// Past 2^20, one tile completes groups on two levels, and a segment's next block follows them both.
TEST_F(Emulator, LongLinesAndSegmentsReachTheThirdLevel) {
  EXPECT_EQ(many_line_fault_under(6, 1'090'000), "");
  EXPECT_EQ(many_line_fault_under<4096>(7, 1'090'000), "");
}

TEST_F(Emulator, NoticesTheRemovalOfAnyBarrier) {
  std::set<std::pair<std::string, int>> sites;
  emulator::set_sabotage({.skips_barrier =
                              [&](emulator::barrier_site site, int /*thread*/) {
                                sites.emplace(site.file, site.line);
                                return false;
                              },
                          .drops_store = {}});
  const auto is_sound = [&] { return fault_under(1).empty() && many_line_fault_under(1).empty(); };
  ASSERT_TRUE(is_sound());
  ASSERT_EQ(sites.size(), 22U);
  EXPECT_EXIT(std::_Exit(is_sound() ? 0 : 1), testing::ExitedWithCode(0), "");
  for (const auto& removed : sites) {
    emulator::set_sabotage({.skips_barrier =
                                [&](emulator::barrier_site site, int /*thread*/) {
                                  return site.line == removed.second && site.file == removed.first;
                                },
                            .drops_store = {}});
    // In a child, since threads that take garbage for a place leave the arrays.
    EXPECT_DEATH(if (!is_sound()) std::_Exit(1), "") << removed.first << ":" << removed.second;
  }
}

TEST_F(Emulator, NoticesABarrierThatOneThreadSkips) {
  // Not the ticket's, after which the thread would take garbage for its tile.
  emulator::set_sabotage({.skips_barrier =
                              [](emulator::barrier_site site, int thread) {
                                return thread == 5 && std::string(site.file).ends_with("tile.hpp");
                              },
                          .drops_store = {}});
  EXPECT_NE(fault_under(0).find("only some threads reach the barrier"), std::string::npos);
}

TEST_F(Emulator, NoticesTheRemovalOfAPublication) {
  for (const std::int64_t dropped : {0, 9, 40}) {
    emulator::set_sabotage(
        {.skips_barrier = {}, .drops_store = [=](std::int64_t store) { return store == dropped; }});
    EXPECT_NE(fault_under(0).find("deadlock"), std::string::npos) << dropped;
  }
}

// Elements so far apart that their offsets pass 2^32, even counted in elements.
class FarApart : public Emulator {
 protected:
  static constexpr std::int64_t reach = std::int64_t{9} << 29;

  void SetUp() override {
    if (!source.mapped() || !target.mapped()) GTEST_SKIP() << "too little address space";
  }

  // Runs `call(where, in, out)` on `gpu`, and on `serial` with a dense copy.
  template <class Call>
  void expect_as_serial(const arrangement& in, const arrangement& out, const Call& call) {
    std::vector<float> dense_in;
    for (const std::int64_t place : in.places()) {
      dense_in.push_back(source.floats()[place] = static_cast<float>(unit_noise(place)));
    }
    const numbers places = out.places();
    std::vector<float> expected(places.size());
    for (const std::int64_t place : places) target.floats()[place] = -1;
    call(upsweep::serial{}, view<float>(dense_in.data(), in.shape),
         view<float>(expected.data(), out.shape));
    call(on.where, view<float>(source.floats(), in.shape, in.strides),
         view<float>(target.floats(), out.shape, out.strides));
    on.wait();
    std::vector<float> got;
    for (const std::int64_t place : places) got.push_back(target.floats()[place]);
    EXPECT_EQ(got, expected) << in.text();
  }

  // Row-major, but for the first axis.
  static arrangement spread(const numbers& shape) {
    arrangement made = arrangement::row_major(shape);
    made.strides[0] = reach / (shape[0] - 1);
    return made;
  }

  emulator::sparse_memory source{(reach + (1 << 20)) * sizeof(float)};
  emulator::sparse_memory target{(reach + (1 << 20)) * sizeof(float)};
};

TEST_F(FarApart, LinesOfEverySchedule) {
  for (const numbers& shape :
       std::vector<numbers>{{300, 16}, {5, 3000}, {3, 20'000}, {200, 40}, {1300, 40}, {4200, 2}}) {
    for (const along lines : {along{0}, along{0, true}, along{1}}) {
      expect_as_serial(spread(shape), spread(shape), [&](auto where, auto in, auto out) {
        upsweep::inclusive_scan(where, in, out, lines);
      });
      const arrangement totals = spread({shape[lines.axis == 0 ? 1 : 0]});
      if (totals.shape[0] > 5000) continue;  // each would take a page
      expect_as_serial(spread(shape), totals, [&](auto where, auto in, auto out) {
        upsweep::reduce_into(where, in, out, lines);
      });
    }
  }
}

TEST_F(FarApart, AWholeArray) {
  expect_as_serial(spread({300, 77}), arrangement::row_major({1}),
                   [](auto where, auto in, auto out) {
                     *out.data() = upsweep::reduce(where, upsweep::mapped(in, doubled{}));
                   });
}

TEST_F(FarApart, SegmentsAndTheirMarks) {
  constexpr std::int64_t n = 7500;
  const array<std::int64_t> offsets(on, {0, 7, 7, 7300, n});
  expect_as_serial(spread({n}), spread({n}), [&](auto where, auto in, auto out) {
    upsweep::inclusive_scan(where, in, out, upsweep::by_offsets(offsets));
  });
  expect_as_serial(spread({n}), spread({4}), [&](auto where, auto in, auto out) {
    upsweep::reduce_into(where, in, out, upsweep::by_offsets(offsets));
  });
  expect_as_serial(spread({n}), spread({n}), [&](auto where, auto in, auto out) {
    const auto is_small = [](float x) { return x < 0.01F; };
    upsweep::inclusive_scan(where, in, out, upsweep::by_flags(upsweep::mapped(in, is_small)));
  });
}

TEST_F(FarApart, AGridThatCannotBeLaunchedIsRefused) {
  const view<float> in(source.floats(), {reach, 1}, {0, 0});
  const view<float> out(target.floats(), {reach, 1});
  expect_refusal([&] { upsweep::inclusive_scan(on.where, in, out); },
                 {"4831838208 lines", "thread blocks"});
  const array<std::int64_t> offsets(on, 2);
  expect_refusal(
      [&] {
        upsweep::reduce_into(on.where, view<float>(source.floats(), {std::int64_t{31} << 32}, {0}),
                             std::span(target.floats(), 1), upsweep::by_offsets(offsets));
      },
      {"in segments", "thread blocks"});
}

TEST_F(Emulator, TakesTheCompilersOwnHalves) {
#ifdef UPSWEEP_HAS_FLOAT16
  check_vendor_half<_Float16>(on);
#else
  GTEST_SKIP() << "this compiler has no _Float16";
#endif
}

// Whether the kernels' shared memory fits, for elements and accumulators of these sizes.
template <std::size_t Element, std::size_t... State>
constexpr bool fits = ([] {
  using namespace upsweep::detail;
  using pass = simt::typed_pass<simt::shipped_tuning, strided<const fingerprint<Element>>,
                                strided<fingerprint<Element>>,
                                plain_arithmetic<fingerprint<State>, mix_fingerprints, true>>;
  using lines = simt::lines_kernel<pass, simt::writes::scans>;
  using cuts = simt::segments_kernel<pass, simt::no_setup>;
  return std::max(sizeof(typename lines::shared_memory), sizeof(typename cuts::shared_memory)) <=
         emulator::max_shared_bytes;
}() && ...);

static_assert(fits<4, 16, 256> && fits<8, 32, 256> && fits<16, 64, 68, 72, 256>);

}  // namespace
