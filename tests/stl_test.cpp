// upsweep::stl beside the standard library, and the arguments of compaction that only hosts take.

#include "upsweep/stl.hpp"

#include <gtest/gtest.h>

#include <cfenv>
#include <complex>
#include <deque>
#include <memory>
#include <numeric>
#include <string>

#include "conformance/samples.hpp"
#include "upsweep/upsweep.hpp"

namespace {

namespace stl = upsweep::stl;
using upsweep::cpu, upsweep::serial;

std::vector<int> drawn(std::size_t n) {
  std::vector<int> x(n);
  for (std::int64_t i = 0; int& each : x)
    each = static_cast<int>(upsweep::conformance::noise_below(100, i++)) - 50;
  return x;
}

constexpr auto square = [](auto x) { return x * x; };
constexpr auto larger = [](auto a, auto b) { return std::max(a, b); };

TEST(stl, scans_agree_with_the_standard) {
  for (const std::size_t n : {0U, 1U, 1000U, 400'000U}) {
    const std::vector<int> x = drawn(n);
    std::vector<int> ours(n);
    std::vector<int> theirs(n);
    const auto a = x.begin();
    const auto z = x.end();
    const auto agree = [&](auto our_end, auto /*their_end*/) {
      return our_end == ours.end() && ours == theirs;
    };
    EXPECT_TRUE(agree(stl::inclusive_scan(cpu{}, a, z, ours.begin()),
                      std::inclusive_scan(a, z, theirs.begin())));
    EXPECT_TRUE(agree(stl::inclusive_scan(cpu{}, a, z, ours.begin(), larger, 7),
                      std::inclusive_scan(a, z, theirs.begin(), larger, 7)));
    EXPECT_TRUE(agree(stl::exclusive_scan(cpu{}, a, z, ours.begin(), 3),
                      std::exclusive_scan(a, z, theirs.begin(), 3)));
    EXPECT_TRUE(
        agree(stl::transform_inclusive_scan(cpu{}, a, z, ours.begin(), std::plus<>(), square),
              std::transform_inclusive_scan(a, z, theirs.begin(), std::plus<>(), square)));
    EXPECT_TRUE(
        agree(stl::transform_inclusive_scan(cpu{}, a, z, ours.begin(), std::plus<>(), square, 5),
              std::transform_inclusive_scan(a, z, theirs.begin(), std::plus<>(), square, 5)));
    EXPECT_TRUE(
        agree(stl::transform_exclusive_scan(cpu{}, a, z, ours.begin(), 5, std::plus<>(), square),
              std::transform_exclusive_scan(a, z, theirs.begin(), 5, std::plus<>(), square)));
  }
}

TEST(stl, takes_the_orders_of_thrust) {
  const std::vector<int> x{1, 2, 3};
  std::vector<int> y(3);
  const auto a = x.begin();
  const auto z = x.end();
  stl::exclusive_scan(serial{}, a, z, y.begin());
  EXPECT_EQ(y, (std::vector{0, 1, 3}));
  stl::inclusive_scan(serial{}, a, z, y.begin(), 2, larger);
  EXPECT_EQ(y, (std::vector{2, 2, 3}));
  stl::transform_inclusive_scan(serial{}, a, z, y.begin(), square, std::plus<>());
  EXPECT_EQ(y, (std::vector{1, 5, 14}));
  stl::transform_inclusive_scan(serial{}, a, z, y.begin(), square, 10, std::plus<>());
  EXPECT_EQ(y, (std::vector{11, 15, 24}));
  stl::transform_exclusive_scan(serial{}, a, z, y.begin(), square, 10, std::plus<>());
  EXPECT_EQ(y, (std::vector{10, 11, 15}));
  EXPECT_EQ(stl::transform_reduce(serial{}, a, z, square, 10, std::plus<>()), 24);
  const std::vector<int> stencil{0, 7, 7};
  EXPECT_EQ(stl::copy_if(serial{}, a, z, stencil.begin(), y.begin(), [](int s) { return s == 7; }),
            y.begin() + 2);
  EXPECT_EQ(y, (std::vector{2, 3, 15}));
}

TEST(stl, reductions_and_searches_agree_with_the_standard) {
  for (const std::size_t n : {0U, 1U, 400'000U}) {
    const std::vector<int> x = drawn(n);
    const std::deque<int> y(x.rbegin(), x.rend());
    const auto a = x.begin();
    const auto z = x.end();
    static_assert(std::same_as<decltype(stl::reduce(cpu{}, a, z)), int>);
    EXPECT_EQ(stl::reduce(cpu{}, a, z), std::reduce(a, z));
    EXPECT_EQ(stl::reduce(cpu{}, y.begin(), y.end(), 0.5), std::reduce(a, z, 0.5));
    EXPECT_EQ(stl::transform_reduce(cpu{}, a, z, 1L, std::plus<>(), square),
              std::transform_reduce(a, z, 1L, std::plus<>(), square));
    EXPECT_EQ(stl::transform_reduce(cpu{}, a, z, y.begin(), 0L),
              std::transform_reduce(a, z, y.begin(), 0L));
    const auto by_size = [](int p, int q) { return std::abs(p) < std::abs(q); };
    EXPECT_EQ(stl::min_element(cpu{}, a, z), std::min_element(a, z));
    EXPECT_EQ(stl::max_element(cpu{}, x.rbegin(), x.rend()),
              std::max_element(x.rbegin(), x.rend()));
    EXPECT_EQ(stl::min_element(cpu{}, a, z, by_size), std::min_element(a, z, by_size));
    EXPECT_EQ(stl::max_element(cpu{}, a, z, by_size), std::max_element(a, z, by_size));
  }
}

TEST(stl, copy_if_needs_room_only_for_what_it_keeps) {
  // The output lies just before the input.
  std::vector<int> both{0, 0, 1, 2, 3, 4, 5};
  const auto is_even = [](int x) { return x % 2 == 0; };
  EXPECT_EQ(stl::copy_if(cpu{}, both.data() + 2, both.data() + 7, both.data(), is_even),
            both.data() + 2);
  EXPECT_EQ(both, (std::vector{2, 4, 1, 2, 3, 4, 5}));
  std::deque<double> two(2);
  EXPECT_EQ(stl::copy_if(cpu{}, both.begin() + 2, both.end(), two.begin(), is_even), two.end());
  EXPECT_EQ(two, (std::deque{2.0, 4.0}));
  EXPECT_THROW((void)stl::reduce(cpu{}, both.end(), both.begin()), std::invalid_argument);
}

TEST(stl, takes_other_iterators_and_values) {
  std::vector<std::string> words{std::string(40, 'a'), "b"};
  std::vector<std::string> out(2);
  stl::copy_if(cpu{}, std::move_iterator(words.begin()), std::move_iterator(words.end()),
               out.begin(), [](const std::string& word) { return word.size() > 1; });
  EXPECT_EQ(out[0], std::string(40, 'a'));
  EXPECT_EQ(words[1], "b");
  stl::inclusive_scan(cpu{}, words.begin() + 1, words.end(), out.begin(), std::plus<>(), "x");
  EXPECT_EQ(out[0], "xb");

  const auto numbers = std::views::iota(std::size_t{0}, std::size_t{4});
  EXPECT_EQ(
      stl::transform_reduce(cpu{}, numbers.begin(), numbers.end(), 0.5, std::plus<>(), square),
      14.5);
  const std::vector<double> reals{1, 2};
  EXPECT_EQ(stl::reduce(cpu{}, reals.begin(), reals.end(), std::complex<double>(0, 1)),
            std::complex<double>(3, 1));
  const std::array owners{std::make_unique<int>(2), std::make_unique<int>(1)};
  EXPECT_EQ(stl::min_element(cpu{}, owners.begin(), owners.end(),
                             [](const auto& a, const auto& b) { return *a < *b; }),
            &owners[1]);
}

TEST(compaction, takes_strings_members_and_packed_flags) {
  struct sale {
    std::string shop;
    int cents;
    bool is_paid;
  };
  std::vector<sale> sales;
  sales.reserve(100'000);
  for (int i = 0; i < 100'000; ++i)
    sales.push_back({"a shop with a long name " + std::to_string(i / 10), i, i % 2 == 0});
  EXPECT_EQ(upsweep::select(cpu{}, sales, sales, &sale::is_paid), 50'000);
  sales.resize(50'000);
  std::vector<std::string> shops(10'000);
  std::vector<long> totals(shops.size());
  EXPECT_EQ(upsweep::reduce_by_key(cpu{}, upsweep::mapped(sales, &sale::shop),
                                   upsweep::mapped(sales, &sale::cents), shops, totals),
            10'000);
  EXPECT_EQ(shops.back(), "a shop with a long name 9999");
  EXPECT_EQ(totals.back(), 5 * 99'994);
  shops[1] = shops[0];
  EXPECT_EQ(upsweep::unique(cpu{}, shops, shops), 9999);
  EXPECT_EQ(shops[1], "a shop with a long name 2");

  std::vector<double> out(3);
  EXPECT_EQ(upsweep::partition(cpu{}, std::vector{1, 2, 3}, out, std::vector{false, false, true}),
            1);
  EXPECT_EQ(out, (std::vector{3.0, 1.0, 2.0}));
}

TEST(compaction, an_exception_reaches_the_caller) {
  std::vector<int> x(1'000'000);
  x[700'000] = 1;
  const auto checked = [](int value) { return value == 0 ? 0 : throw std::domain_error("one"); };
  std::vector<int> y(x.size());
  std::vector<int> z(x.size());
  EXPECT_THROW(upsweep::select(cpu{}, x, y, checked), std::domain_error);
  EXPECT_THROW(upsweep::run_lengths(cpu{}, upsweep::mapped(x, checked), y, z), std::domain_error);
}

TEST(functions, run_in_the_callers_rounding) {
  for (const std::size_t n : {5U, 500'000U}) {
    std::vector<int> modes(n);
    std::fesetround(FE_UPWARD);
    upsweep::inclusive_scan(
        cpu{},
        upsweep::generated(
            n, [](std::int64_t) { return std::fegetround() == FE_UPWARD ? 1.0F : 0.0F; }),
        upsweep::sink<float>(n, [&](std::int64_t i, float sum) {
          modes[static_cast<std::size_t>(i)] =
              sum == static_cast<float>(i + 1) ? std::fegetround() : -1;
        }));
    std::fesetround(FE_TONEAREST);
    EXPECT_EQ(modes, std::vector(n, FE_UPWARD));
  }
  EXPECT_THROW(upsweep::generated(-1, square), std::invalid_argument);
}

}  // namespace
