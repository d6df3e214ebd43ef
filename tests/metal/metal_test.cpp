// What the suite cannot ask of `metal`, on a real device or the stand-in.

#include <complex>
#include <future>

#include "conformance/compare.hpp"
#include "conformance/samples.hpp"
#include "tests/metal/fixture.hpp"

namespace {

using namespace upsweep;
using conformance::metal_rig, conformance::noise;
using ints = std::vector<int>;

TEST_F(Metal, TakesStridedPartsOfABufferWithOrWithoutAQueue) {
  for (const metal place : {where, metal{}}) {
    const handle data = upload(ints{1, 2, 3, 4, 5, 6, 7});
    const metal_buffer<int> backwards(data.get(), {3}, {-2}, 5);
    inclusive_scan(place, backwards, backwards);
    place.wait();
    EXPECT_EQ(download<int>(data, 7), (ints{1, 12, 3, 10, 5, 6, 7}));
    EXPECT_EQ(argmax(place, metal_buffer<const int>(data.get(), {7})).index, 1);
  }
}

TEST_F(Metal, RefusesAnArrayThatLeavesItsBuffer) {
  const handle data = upload(ints(4));
  expect_error<std::invalid_argument>("the MTLBuffer holds 4",
                                      [&] { metal_buffer<int>(data.get(), {5}); });
  expect_error<std::invalid_argument>("a null MTLBuffer", [] { metal_buffer<int>(nullptr, {1}); });
  expect_error<std::invalid_argument>("overlap", [&] {
    inclusive_scan(where, metal_buffer<int>(data.get(), {3}),
                   metal_buffer<int>(data.get(), {3}, {1}, 1));
  });
  EXPECT_EQ(reduce(where, metal_buffer<int>(nullptr, {0})), 0);
}

TEST_F(Metal, RefusesDoubleWithTheReason) {
  expect_error<backend_error>("has no double (Metal has none)",
                              [&] { (void)reduce(where, std::vector{1.0}); });
}

TEST_F(Metal, AFailedBuildCarriesTheLog) {
  ints data{1, 2};
  expect_error<backend_error>("no_such_name", [&] {
    inclusive_scan(where, data, data, source_op<int>{"T op(T a, T b) { return no_such_name; }"});
  });
}

TEST_F(Metal, RefusesATextThatIsNotUtf8) {
  const source_op<int> latin{"T op(T a, T b) { return a; }  // \xFF"};
  expect_error<backend_error>("not UTF-8", [&] { (void)reduce(where, ints{1, 2}, latin); });
}

TEST_F(Metal, ReadsTheHostsArraysAfterTheQueuesEarlierWork) {
  const handle data = upload(ints(4, 1), detail::mtl::resource_storage_mode_shared);
  const std::span contents(detail::mtl::send<int*>(data.get(), "contents"), 4);
  const metal_buffer<int> line(data.get(), {4});
  inclusive_scan(where, line, line);
  EXPECT_EQ(reduce(where, contents), 10);
}

TEST_F(Metal, ComplexProductsKeepSubnormals) {
  // Pairs, whose products run from zero through the subnormals to normal numbers.
  std::vector<std::complex<float>> in(40'000);
  for (std::int64_t i = 0; std::complex<float> & z : in) {
    const auto part = [&](int which) {
      const auto bits = static_cast<std::uint32_t>(noise(i, which));
      const std::uint32_t exponent = i % 16 < 2 ? bits % 2 * 120 : 46 + bits % 24;
      return std::bit_cast<float>((bits & (i % 3 == 0 ? 0x80780000 : 0x807FFFFF)) | exponent << 23);
    };
    z = {part(0), part(1)};
    ++i;
  }
  auto got = in;
  auto expected = in;
  inclusive_scan(where, view(in.data(), {20'000, 2}), view(got.data(), {20'000, 2}), multiplies{});
  inclusive_scan(serial{}, view(in.data(), {20'000, 2}), view(expected.data(), {20'000, 2}),
                 multiplies{});
  EXPECT_TRUE(std::ranges::equal(got, expected, conformance::same_bits<std::complex<float>>));
  EXPECT_GT(
      std::ranges::count(expected, FP_SUBNORMAL, [](auto z) { return std::fpclassify(z.real()); }),
      5000);
}

TEST_F(Metal, OrdersCallsOnBuffersWhoseHazardsAreNotTracked) {
  const handle data = upload(ints(4, 1), metal_rig::private_storage | metal_rig::untracked);
  const metal_buffer<int> line(data.get(), {4});
  inclusive_scan(where, line, line);
  exclusive_scan(where, line, line, multiplies{});
  EXPECT_EQ(download<int>(data, 4), (ints{1, 1, 2, 6}));
}

TEST_F(Metal, ThreadsShareOurOwnQueue) {
  std::vector<std::future<std::int64_t>> sums;
  sums.reserve(6);
  for (int k = 0; k < 6; ++k)
    sums.push_back(std::async(std::launch::async, [k] { return reduce(metal{}, ints(5000, k)); }));
  for (int k = 0; auto& sum : sums) EXPECT_EQ(sum.get(), 5000 * k++);
}

}  // namespace
