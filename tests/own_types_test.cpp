// What Upsweep assumes of types and operators that are not its own.

#include <gtest/gtest.h>

#include <Eigen/Core>
#include <complex>
#include <limits>
#include <upsweep/upsweep.hpp>
#include <variant>
#include <vector>

namespace {

using namespace upsweep;
using Eigen::Vector3d;

// Its `T{}` leaves the member unset, and it has no `Zero()`.
struct body {
  Vector3d momentum;

  body operator+(const body& other) const { return {momentum + other.momentum}; }
};

[[gnu::noinline]] void soil_the_stack() {
  std::array<volatile double, 512> junk;
  for (volatile double& each : junk) each = 7;
}

TEST(OwnTypes, AZeroIsNeverLeftUnset) {
  const std::vector<Vector3d> steps(2, Vector3d(1, 2, 3));
  std::vector<Vector3d> out(3, Vector3d(9, 9, 9));
  soil_the_stack();
  offsets(cpu{}, steps, out);
  EXPECT_TRUE(out[0] == Vector3d(0, 0, 0) && out[2] == Vector3d(2, 4, 6));
  soil_the_stack();
  EXPECT_TRUE(reduce(serial{}, std::vector<body>()).momentum == Vector3d(0, 0, 0));
  static_assert(!detail::has_identity<plus, Eigen::VectorXd>);
}

struct length {
  double metres;

  bool operator<(const length& other) const { return metres < other.metres; }
  bool operator==(const length&) const = default;
};

struct only_ordered {
  int rank;

  bool operator<(const only_ordered& other) const { return rank < other.rank; }
};

TEST(OwnTypes, ANaNInsideWinsOnAnyThreads) {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  std::vector<length> lengths(1 << 18, {1});
  lengths[1 << 17] = {nan};
  lengths[(1 << 17) + 1] = {9};
  for (const int threads : {1, 2}) EXPECT_EQ(argmax(cpu{threads}, lengths).index, 1 << 17);
  EXPECT_TRUE(std::isnan(reduce(serial{}, lengths, minimum{}).metres));
  const std::vector<std::tuple<int, double>> tuples{{1, 1}, {1, nan}, {1, 9}};
  EXPECT_EQ(argmax(serial{}, tuples).index, 1);
  const std::vector<std::pair<only_ordered, int>> pairs{{{1}, 0}, {{3}, 0}, {{2}, 0}};
  EXPECT_EQ(argmax(serial{}, pairs).index, 1);
  EXPECT_EQ(argmin(serial{}, std::vector<std::vector<only_ordered>>{{{2}}, {{1}}}).index, 1);
}

struct roughly {
  double value;

  bool operator<(const roughly& other) const { return value < other.value; }
  bool operator==(const roughly& other) const { return std::abs(value - other.value) < 1e-9; }
};

TEST(OwnTypes, WhatIsOrderedIsNoNaN) {
  EXPECT_EQ(argmin(serial{}, std::vector<roughly>{{3}, {HUGE_VAL}, {1}}).index, 2);
  EXPECT_EQ(argmax(serial{}, std::vector<std::variant<only_ordered, int>>{1, 2}).index, 1);
  using maybe = std::optional<std::pair<only_ordered, int>>;
  EXPECT_EQ(argmax(serial{}, std::vector<maybe>{{}, {{{1}, 1}}}).index, 1);
}

TEST(OwnTypes, KeysAreMappedInTheCallersMode) {
  std::vector<float> ones(2, 1);
  const auto rounded = mapped(std::array{0.25, 0.75},
                              [](double x) { return detail::opaque(detail::opaque(x) + 0x1p52); });
  std::fesetround(FE_UPWARD);
  inclusive_scan(cpu{}, ones, ones, by_keys(rounded));
  inclusive_scan(serial{}, ones, ones, by_keys(rounded));
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(ones[1], 3);
}

TEST(OwnTypes, ComplexNumbersTakeTheWidestParts) {
  using narrow = std::complex<float>;
  using wide = std::complex<double>;
  EXPECT_EQ(reduce(serial{}, std::vector<narrow>{1e8F, 1, -1e8F}, plus{}, wide()), wide(1));
  std::vector<narrow> out(2);
  inclusive_scan(cpu{}, std::vector<wide>{1e8 + 1, -1e8}, out);
  EXPECT_EQ(out[1], narrow(1));
  inclusive_scan(serial{}, std::vector{1e8 + 1, -1e8}, out);
  EXPECT_EQ(out[1], narrow(1));
}

template <class Accumulator, class Op>
constexpr bool is_narrow(Op /*op*/) {
  return detail::is_narrower_than<Op, Accumulator>();
}

using std::int16_t, std::int64_t;
static_assert(is_narrow<int64_t>([](int a, int64_t b) { return a + b; }));
static_assert(is_narrow<int64_t>([](auto a, const int& b) { return a + b; }));
static_assert(is_narrow<int64_t>([](double a, double b) { return a + b; }));
static_assert(is_narrow<double>([](double a, int b) { return a + b; }));
static_assert(!is_narrow<int16_t>([](auto a, auto b) { return a + b; }));
static_assert(!is_narrow<int>([](unsigned a, std::uint64_t b) { return a + b; }));
static_assert(!is_narrow<int>([](double a, double b) { return a + b; }));
static_assert(!is_narrow<int>([](bool a, bool b) { return a || b; }));

TEST(OwnTypes, AnInitOfTheOtherSignServesWhereOnlyBitsCount) {
  EXPECT_EQ(reduce(cpu{}, std::vector{6U, 3U}, bit_and{}, -1), 2U);
  EXPECT_THROW((void)reduce(cpu{}, std::vector{6U}, multiplies{}, -1), std::invalid_argument);
}

}  // namespace
