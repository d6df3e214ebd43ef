// Usage: bench_recurrence [PATTERN]. Races the recurrence against the plain loop, and against
// adding its two inputs on every thread, which moves the same bytes. The pattern picks rows by
// title.

#include "upsweep/recurrence.hpp"

#include <regex>

#include "bench/cpu_field.hpp"
#include "bench/processor.hpp"

namespace bench {
namespace {

using std::int64_t, std::size_t;

// A row-major table, whose lines run down it or across.
struct shape {
  int64_t rows;
  int64_t columns;
  bool is_down = false;
  bool reverse = false;
  bool has_single_gain = false;
  int threads = 0;

  [[nodiscard]] std::string title() const {
    return std::to_string(rows) + " x " + std::to_string(columns) +
           (is_down ? " down" : " across") + (reverse ? ", reverse" : "") +
           (has_single_gain ? ", one a" : "") + (threads == 1 ? ", one thread" : "");
  }
};

constexpr double single_gain = 0.9;

template <class T>
void plain_loop(const shape& table, const auto& gain_at, const T* b, T* __restrict out) {
  const int64_t columns = table.columns;
  for (int64_t row = 0, i = 0; row < table.rows; ++row, i += columns) {
    T y = 0;
    if (table.is_down && row == 0) {
      std::copy_n(b, columns, out);
    } else if (table.is_down) {
      for (int64_t k = i; k < i + columns; ++k) out[k] = gain_at(k) * out[k - columns] + b[k];
    } else if (table.reverse) {
      for (int64_t k = i + columns - 1; k >= i; --k) out[k] = y = gain_at(k) * y + b[k];
    } else {
      for (int64_t k = i; k < i + columns; ++k) out[k] = y = gain_at(k) * y + b[k];
    }
  }
}

template <class T>
void measure(const shape& table, const std::regex& wanted, scorecard& card) {
  const std::string title = upsweep::conformance::type_name<T>() + " " + table.title();
  if (!std::regex_search(title, wanted)) return;
  const int64_t n = table.rows * table.columns;
  const auto size = static_cast<size_t>(n);
  const std::vector<T> terms = random_values<T>(size);
  std::vector<T> gains(size);
  for (size_t i = 0; i < size; ++i)
    gains[i] = static_cast<T>(upsweep::conformance::unit_noise(static_cast<int64_t>(i), 1));
  std::vector<T> results(size);
  const T* const a = gains.data();
  const T* const b = terms.data();
  T* const out = results.data();

  const auto loop = [=] {
    table.has_single_gain ? plain_loop(
                                table, [](int64_t) { return T(single_gain); }, b, out)
                          : plain_loop(table, [=](int64_t i) { return a[i]; }, b, out);
  };
  const auto ours = [=] {
    const auto over = [&](auto* data) { return upsweep::view(data, {table.rows, table.columns}); };
    const upsweep::cpu where{table.threads};
    const upsweep::along lines{table.is_down ? 0 : 1, table.reverse};
    table.has_single_gain ? recurrence(where, single_gain, over(b), over(out), lines)
                          : recurrence(where, over(a), over(b), over(out), lines);
  };
  const auto add = [=] {
#pragma omp parallel for simd if (parallel : n >= 1 << 18)
    for (int64_t i = 0; i < n; ++i) out[i] = a[i] + b[i];
  };
  loop();
  const std::vector<T> expected = results;
  const auto agrees = [&] {
    std::ranges::fill(results, T{});
    ours();
    return std::ranges::equal(results, expected,
                              [](T x, T y) { return std::abs(x - y) <= T(1e-4); });
  };
  const auto adds = [&] { return add(), out[n - 1] == a[n - 1] + b[n - 1]; };
  const std::vector<contestant> field{
      on_the_clock("upsweep", ours, agrees),
      on_the_clock("loop", loop, [&] { return loop(), results == expected; }),
      on_the_clock("a + b", add, adds)};
  const std::vector<double> seconds = race(field, n >> 24 != 0 ? 7 : 15, repeats_for(size));
  print_speeds(title, field, seconds, size);
  card.at_least(title + ": over the loop", seconds[1] / seconds[0], table.threads == 1 ? 2 : 0.9);
  if (n >> 24 != 0) card.at_least(title + ": of a + b", seconds[2] / seconds[0], 0.65);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  using namespace bench;
  const std::regex wanted(argc > 1 ? argv[1] : "");
  print_processor();
  scorecard card;
  const shape in_cache{.rows = 1, .columns = 1 << 14, .threads = 1};
  measure<float>(in_cache, wanted, card);
  measure<double>(in_cache, wanted, card);
  measure<float>({1, 1000}, wanted, card);
  for (const int64_t n : {1 << 16, 1 << 26}) {
    measure<float>({1, n}, wanted, card);
    measure<double>({1, n}, wanted, card);
    measure<float>({.rows = 1, .columns = n, .reverse = true}, wanted, card);
    measure<float>({.rows = 1, .columns = n, .has_single_gain = true}, wanted, card);
    for (const int64_t columns : {3, 16, 100, 256, 8192}) {
      for (const bool is_down : {true, false})
        measure<float>({(n + columns - 1) / columns, columns, is_down}, wanted, card);
    }
  }
  card.print();
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench_recurrence: %s\n", error.what());
  return 1;
}
