// One pass of a radix sort, on a digit of four bits: count, scan, and scatter.

#include <iostream>
#include <random>
#include <upsweep/functions.hpp>
#include <upsweep/upsweep.hpp>
#include <vector>

namespace {

constexpr std::size_t digits = 16;

// How many keys have each digit.
struct histogram {
  std::array<std::uint32_t, digits> counts{};

  friend histogram operator+(histogram a, const histogram& b) {
    for (std::size_t d = 0; d < digits; ++d) a.counts[d] += b.counts[d];
    return a;
  }
};

}  // namespace

int main() try {
  std::mt19937_64 random(1);  // NOLINT(*-random-generator-seed, cert-*): so that runs agree
  std::vector<std::uint64_t> keys(1'000'000);
  for (std::uint64_t& key : keys) key = random();
  const auto digit_of = [](std::uint64_t key) { return key >> 8 & (digits - 1); };

  const auto one_each = upsweep::generated(keys.size(), [&](std::int64_t i) {
    histogram one;
    one.counts[digit_of(keys[static_cast<std::size_t>(i)])] = 1;
    return one;
  });
  const auto add = upsweep::any_order(upsweep::plus{});
  histogram starts = upsweep::reduce(upsweep::cpu{}, one_each, add);
  upsweep::exclusive_scan(upsweep::serial{}, starts.counts, starts.counts);

  // Each key goes after the smaller digits, and after the earlier keys with its own.
  std::vector<std::uint64_t> sorted(keys.size());
  const auto scatter =
      upsweep::sink<histogram>(keys.size(), [&](std::int64_t i, const histogram& places) {
        const std::uint64_t key = keys[static_cast<std::size_t>(i)];
        sorted[places.counts[digit_of(key)]] = key;
      });
  upsweep::exclusive_scan(upsweep::cpu{}, one_each, scatter, add, starts);

  std::vector<std::uint64_t> by_loop;
  for (std::size_t digit = 0; digit < digits; ++digit) {
    for (const std::uint64_t key : keys) {
      if (digit_of(key) == digit) by_loop.push_back(key);
    }
  }
  std::cout << keys.size() << " keys " << (sorted == by_loop ? "agree" : "DISAGREE")
            << " with the loop\n";
  return sorted == by_loop ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
