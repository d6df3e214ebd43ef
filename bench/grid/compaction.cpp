// Usage: bench_compaction [PATTERN [MOST]]. Races compaction and functions against plain loops, the
// standard library and Thrust. The arguments pick rows by title and by number of elements.

#include "upsweep/compaction.hpp"

#include <execution>
#include <regex>

#include "bench/cpu_field.hpp"
#include "bench/processor.hpp"
#include "upsweep/functions.hpp"

#ifdef UPSWEEP_BENCH_THRUST
#include <thrust/copy.h>
#include <thrust/partition.h>
#include <thrust/reduce.h>
#include <thrust/system/omp/execution_policy.h>
#include <thrust/unique.h>
#endif

namespace bench {
namespace {

using std::int32_t, std::int64_t, std::size_t, std::uint8_t;
using upsweep::cpu;
using upsweep::conformance::noise_below, upsweep::conformance::type_name;

// Each contestant returns how many results it has stored, which must be those of the first.
template <class T>
class row {
 public:
  row(const std::string& what, size_t count, std::vector<T>& out)
      : title_(what + ", 2^" + std::to_string(std::bit_width(count) - 1)),
        count_(count),
        out_(out) {}

  template <class Work>
  void add(const std::string& name, Work work) {
    const auto is_right = [this, work] {
      std::ranges::fill(out_, T{});
      const std::span results(out_.data(), static_cast<size_t>(work()));
      if (!expected_) expected_.emplace(results.begin(), results.end());
      return std::ranges::equal(results, *expected_, [](T a, T b) {
        return std::is_integral_v<T>
                   ? a == b
                   : std::abs(double(a) - double(b)) <= 1e-3 * (1 + std::abs(double(b)));
      });
    };
    contestant& added = field_.emplace_back(on_the_clock(name, work, is_right));
    // OpenMP's threads spin for longer than the clock waits before a short call.
    added.time = [time = added.time, waits = count_ > 1 << 16](int repeats) {
      if (waits && repeats > 1) std::this_thread::sleep_for(std::chrono::milliseconds(20));
      return time(repeats);
    };
  }

  // Upsweep was added second.
  void run(const std::regex& wanted, scorecard& card, double target) {
    if (!std::regex_search(title_, wanted)) return;
    const std::vector<double> seconds =
        race(field_, count_ >> 24 != 0 ? 5 : 15, repeats_for(count_));
    print_speeds(title_, field_, seconds, count_);
    card.at_least(title_ + ": over the " + field_[0].name, seconds[0] / seconds[1], target);
  }

 private:
  std::string title_;
  size_t count_;
  std::vector<T>& out_;
  std::optional<std::vector<T>> expected_;
  std::vector<contestant> field_;
};

template <class T>
void selections(size_t n, int64_t percent, const std::regex& wanted, scorecard& card) {
  std::vector<T> values(n);
  std::vector<uint8_t> flags(n);
  std::vector<T> results(n + 1);
  for (size_t i = 0; i < n; ++i) {
    values[i] = static_cast<T>(noise_below(100, static_cast<int64_t>(i)));
    flags[i] = noise_below(100, static_cast<int64_t>(i), 1) < percent ? 1 : 0;
  }
  const T* const in = values.data();
  const uint8_t* const keep = flags.data();
  T* const out = results.data();
  const auto is_low = [limit = static_cast<T>(percent)](T x) { return x < limit; };
  const auto branch_free = [=](auto kept) {
    return [=] {
      size_t k = 0;
      for (size_t i = 0; i < n; ++i) out[k] = in[i], k += kept(i) ? 1U : 0U;
      return k;
    };
  };
  const std::string what = " " + type_name<T>() + " " + std::to_string(percent) + "%";
  const double target = std::same_as<T, int32_t> && percent == 50 ? 2 : 1;

  row<T> by_flags("select" + what + " by flags", n, results);
  by_flags.add("loop", branch_free([=](size_t i) { return keep[i] != 0; }));
  by_flags.add("upsweep", [&] { return select(cpu{}, values, results, flags); });
  row<T> by_test("select" + what + " by predicate", n, results);
  by_test.add("loop", branch_free([=](size_t i) { return is_low(in[i]); }));
  by_test.add("upsweep", [&] { return select(cpu{}, values, results, is_low); });
  by_test.add("std par",
              [=] { return std::copy_if(std::execution::par, in, in + n, out, is_low) - out; });
  row<T> parted("partition" + what, n, results);
  parted.add("std", [=] {
    return std::partition_copy(in, in + n, out, out + std::count_if(in, in + n, is_low), is_low)
               .second -
           out;
  });
  parted.add("upsweep", [&] { return partition(cpu{}, values, results, is_low), n; });
#ifdef UPSWEEP_BENCH_THRUST
  by_flags.add("thrust", [=] {
    return thrust::copy_if(thrust::omp::par, in, in + n, keep, out,
                           [](uint8_t flag) { return flag != 0; }) -
           out;
  });
  by_test.add("thrust",
              [=] { return thrust::copy_if(thrust::omp::par, in, in + n, out, is_low) - out; });
#endif
  by_flags.run(wanted, card, target);
  by_test.run(wanted, card, target);
  parted.run(wanted, card, 1);
}

void runs(size_t n, int64_t mean, const std::regex& wanted, scorecard& card) {
  const std::vector<float> values = random_values<float>(n);
  std::vector<int32_t> all_keys(n);
  for (size_t i = 1; i < n; ++i)
    all_keys[i] = all_keys[i - 1] + (noise_below(mean, static_cast<int64_t>(i)) == 0 ? 1 : 0);
  std::vector<int32_t> firsts(n);
  std::vector<int32_t> lengths(n);
  std::vector<float> sums(n);
  const int32_t* const keys = all_keys.data();
  const float* const in = values.data();
  int32_t* const keys_out = firsts.data();
  const auto loop_into = [=](auto* out, auto value_at) {
    return [=] {
      size_t k = 0;
      auto total = value_at(0);
      for (size_t i = 1; i < n; ++i) {
        if (keys[i] == keys[i - 1]) {
          total += value_at(i);
        } else {
          keys_out[k] = keys[i - 1], out[k++] = std::exchange(total, value_at(i));
        }
      }
      keys_out[k] = keys[n - 1], out[k] = total;
      return k + 1;
    };
  };
  const std::string what = ", runs of " + std::to_string(mean);

  row<float> totals("reduce_by_key" + what, n, sums);
  totals.add("loop", loop_into(sums.data(), [=](size_t i) { return in[i]; }));
  totals.add("upsweep", [&] { return reduce_by_key(cpu{}, all_keys, values, firsts, sums); });
  row<int32_t> counted("run_lengths" + what, n, lengths);
  counted.add("loop", loop_into(lengths.data(), [](size_t) { return 1; }));
  counted.add("upsweep", [&] { return run_lengths(cpu{}, all_keys, firsts, lengths); });
  row<int32_t> distinct("unique" + what, n, firsts);
  distinct.add("std", [=] { return std::unique_copy(keys, keys + n, keys_out) - keys_out; });
  distinct.add("upsweep", [&] { return unique(cpu{}, all_keys, firsts); });
#ifdef UPSWEEP_BENCH_THRUST
  totals.add("thrust", [&] {
    return thrust::reduce_by_key(thrust::omp::par, keys, keys + n, in, keys_out, sums.data())
               .first -
           keys_out;
  });
  distinct.add("thrust", [=] {
    return thrust::unique_copy(thrust::omp::par, keys, keys + n, keys_out) - keys_out;
  });
#endif
  totals.run(wanted, card, 1.5);
  counted.run(wanted, card, 1);
  distinct.run(wanted, card, 1);
}

// The offsets of rows whose sizes are computed, each stored with a bias.
template <class T>
void functions(size_t n, const std::regex& wanted, scorecard& card) {
  const std::vector<T> values = random_values<T>(n);
  std::vector<T> between(n);
  std::vector<T> results(n);
  const auto size_of = [in = values.data()](int64_t i) -> T { return in[i] > 0 ? 1 : 0; };
  const auto store = [out = results.data()](int64_t i, T offset) { out[i] = offset + 7; };
  const auto count = static_cast<int64_t>(n);
  row<T> fused("generated into a sink, " + type_name<T>(), n, results);
  fused.add("arrays", [&, middle = between.data()] {
#pragma omp parallel for if (count >= 1 << 18)
    for (int64_t i = 0; i < count; ++i) middle[i] = size_of(i);
    exclusive_scan(cpu{}, between, between);
#pragma omp parallel for if (count >= 1 << 18)
    for (int64_t i = 0; i < count; ++i) store(i, middle[i]);
    return n;
  });
  fused.add("upsweep", [&] {
    exclusive_scan(cpu{}, upsweep::generated(n, size_of), upsweep::sink<T>(n, store));
    return n;
  });
  fused.run(wanted, card, 1);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  using namespace bench;
  const std::regex wanted(argc > 1 ? argv[1] : "");
  print_processor();
  scorecard card;
  for (const size_t n : {size_t{1} << 16, size_t{1} << 20, size_t{1} << 26}) {
    if (argc > 2 && n > std::stoull(argv[2])) break;
    for (const int64_t percent : {50, 2, 98}) selections<int32_t>(n, percent, wanted, card);
    selections<uint8_t>(n, 50, wanted, card);
    selections<double>(n, 50, wanted, card);
    for (const int64_t mean : {10, 1000}) runs(n, mean, wanted, card);
    functions<int32_t>(n, wanted, card);
    functions<float>(n, wanted, card);
  }
  card.print();
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench_compaction: %s\n", error.what());
  return 1;
}
