// The front door: argument forms, types and helpers that no back end has a part in.

#include <gtest/gtest.h>

#include <bitset>
#include <cfenv>
#include <cmath>
#include <span>
#include <upsweep/upsweep.hpp>
#include <vector>

namespace {

using std::int64_t, std::uint64_t, std::uint8_t;
using upsweep::cpu, upsweep::view;

template <class In, class Out, class Init = upsweep::detail::no_init>
using rule = upsweep::detail::accumulator_for<upsweep::detail::deduced, In, Out, Init>;

static_assert(std::same_as<rule<uint8_t, uint64_t>, uint64_t>);
static_assert(std::same_as<rule<int64_t, float>, float>);
static_assert(std::same_as<rule<int, unsigned>, unsigned>);
static_assert(std::same_as<rule<int, short, unsigned>, int>);
static_assert(std::same_as<rule<uint8_t, uint8_t, int>, int>);
static_assert(std::same_as<rule<uint8_t, bool>, uint8_t>);
static_assert(std::same_as<rule<float, float, double>, double>);
static_assert(std::same_as<rule<const char*, std::string, char>, std::string>);

TEST(Arguments, ArraysSpansAndTemporaries) {
  int plain[] = {1, 2, 3};  // NOLINT(*-avoid-c-arrays)
  std::array<long long, 3> out{};
  upsweep::inclusive_scan(cpu{}, plain, std::span(out));
  EXPECT_EQ(out, (std::array<long long, 3>{1, 3, 6}));
  upsweep::inclusive_scan(cpu{}, plain | std::views::reverse, out | std::views::reverse);
  EXPECT_EQ(out, (std::array<long long, 3>{6, 5, 3}));
  const auto squares = upsweep::mapped(std::vector{1, 2, 3}, [](int x) { return x * x; });
  EXPECT_EQ(upsweep::reduce(cpu{}, squares), 14);
}

TEST(Arguments, MappedTakesMemberPointers) {
  const std::vector<std::pair<int, double>> rows{{1, 0.5}, {2, 0.25}};
  EXPECT_EQ(upsweep::reduce(cpu{}, upsweep::mapped(rows, &std::pair<int, double>::second)), 0.75);
}

TEST(Arguments, BadViewsAndThreadCountsAreRefused) {
  int x = 0;
  EXPECT_THROW(view(&x, {-1}), std::invalid_argument);
  EXPECT_THROW(view(&x, {~uint64_t{0}}), std::invalid_argument);
  EXPECT_THROW(view(&x, {int64_t{1} << 62}), std::invalid_argument);
  EXPECT_THROW(view(&x, {3}, {std::numeric_limits<int64_t>::min()}), std::invalid_argument);
  EXPECT_THROW(view(static_cast<int*>(nullptr), {1}), std::invalid_argument);
  EXPECT_THROW((void)upsweep::reduce(cpu{.threads = -1}, view(&x, {1})), std::invalid_argument);
}

TEST(Types, ValuesNeedNoDefaultConstructor) {
  struct count {
    explicit count(int given) : n(given) {}
    int n;
  };
  std::vector<count> data(400'000, count(1));
  upsweep::inclusive_scan(cpu{}, data, data, [](count a, count b) { return count(a.n + b.n); });
  EXPECT_EQ(data.back().n, 400'000);
}

template <std::size_t Bins>
int last_of_counted_histograms() {
  using histogram = std::array<int, Bins>;
  std::vector<histogram> data(2100, histogram{1});
  upsweep::inclusive_scan(cpu{.threads = 2}, data, data, [](histogram a, const histogram& b) {
    a[0] += b[0];
    return a;
  });
  return data.back()[0];
}

TEST(Types, VeryLargeValuesOverflowNoStack) {
  EXPECT_EQ(last_of_counted_histograms<2048>(), 2100);  // the largest that threads share
  EXPECT_EQ(last_of_counted_histograms<32768>(), 2100);
}

TEST(Arguments, InitMayBeBraced) {
  EXPECT_EQ(upsweep::reduce(cpu{}, std::vector{-3, -2}, upsweep::maximum{}, {}), 0);
  std::vector<std::string> words{"b", "c"};
  upsweep::exclusive_scan(cpu{}, words, words, upsweep::plus{}, {'a'});
  EXPECT_EQ(words.back(), "ab");
}

TEST(Types, LongDoubleProductsDoNotOverflowOnTheWay) {
  const long double large = std::ldexp(1.0L, std::numeric_limits<long double>::max_exponent - 2);
  const std::vector<long double> in{large, large, 1 / large, 1 / large, 3};
  EXPECT_EQ(upsweep::reduce(cpu{}, in, upsweep::multiplies{}), 3);
}

TEST(Types, ProductsComeBackIntoRangeWhateverTheFlagsSay) {
  std::vector<float> data(1500, 1);
  data[0] = data[1] = 0x1p100F, data[2] = data[3] = 0x1p-100F;
  const auto lowers_flags = [](float x) { return std::feclearexcept(FE_ALL_EXCEPT), x; };
  EXPECT_EQ(upsweep::reduce(cpu{}, upsweep::mapped(data, lowers_flags), upsweep::multiplies{}), 1);
  std::feraiseexcept(FE_UNDERFLOW);
  EXPECT_EQ(upsweep::reduce(cpu{}, data, upsweep::multiplies{}), 1);
  EXPECT_NE(std::fetestexcept(FE_UNDERFLOW), 0);
}

TEST(Types, BitwiseOperatorsTakeBitsets) {
  std::vector<std::bitset<3>> data{0b110, 0b011};
  upsweep::exclusive_scan(cpu{}, data, data, std::bit_and<>{});
  EXPECT_EQ(data, (std::vector<std::bitset<3>>{0b111, 0b110}));
}

TEST(Types, AnInitIsHeldOnlyIfItIsExact) {
  using upsweep::detail::holds;
  EXPECT_TRUE(holds<int>(-3.0));
  EXPECT_FALSE(holds<int>(0.5));
  EXPECT_FALSE(holds<int>(0x1p31F));
  EXPECT_FALSE(holds<int>(std::nan("")));
  EXPECT_FALSE(holds<int>(~0U));
  EXPECT_FALSE(holds<uint64_t>(-1));
  EXPECT_FALSE(holds<bool>(2));
}

TEST(FindNonAssociative, ReturnsATripleThatBreaksTheLaw) {
  const auto found = upsweep::find_non_associative(std::minus<>{}, std::vector{0, 0, 1});
  EXPECT_EQ(found, (std::array{0, 0, 1}));
  EXPECT_TRUE(upsweep::find_non_associative(upsweep::plus{}, std::vector{0.1, 0.2, 0.3}));
  EXPECT_TRUE(upsweep::find_non_associative(std::minus<>{}, std::views::iota(0, 1'000'000)));
}

TEST(FindNonAssociative, AcceptsLawfulOperators) {
  EXPECT_FALSE(upsweep::find_non_associative(std::plus<>{}, {INT32_MAX, 1, -5}));
  EXPECT_FALSE(upsweep::find_non_associative(upsweep::maximum{}, std::vector{1.0, std::nan("")}));
  EXPECT_FALSE(upsweep::find_non_associative(std::plus<>{}, std::vector<std::string>{"a", "b"}));
  EXPECT_FALSE(upsweep::find_non_associative(std::minus<>{}, std::vector<int>{}));
}

}  // namespace
