// Usage: bench_grid [PATTERN [LEAST MOST]]. Races everyday calls against the plain loop, and prints
// the worst ratios first. The arguments pick rows by title and by number of elements.

#include <chrono>
#include <regex>
#include <thread>

#include "bench/grid/kinds.hpp"
#include "bench/grid/shapes.hpp"
#include "bench/processor.hpp"
#include "bench/race.hpp"
#include "conformance/compare.hpp"
#include "upsweep/upsweep.hpp"

namespace bench::grid {
namespace {

using upsweep::conformance::type_name;

struct result {
  std::string title;
  std::int64_t elements;
  double speed;
  double over_loop;
  double over_one_thread;  // 0 where the work is too small for a second
};

// Whole lines of the cache, so that every contestant's arrays lie alike.
struct alignas(64) cache_line {
  std::array<std::byte, 64> bytes;
};

struct arrays {
  static constexpr std::size_t lines = most_elements / 8;

  std::vector<cache_line> in = std::vector<cache_line>(lines);
  // As an allocator would give it: 16 bytes into a line, and at another place in its page.
  std::vector<cache_line> out_space = std::vector<cache_line>(lines + 64);
  std::vector<cache_line> expected = std::vector<cache_line>(lines);
  std::byte* out = out_space[17].bytes.data() + 16;
};

template <class Kind>
void fill(typename Kind::input* in, std::int64_t begin, std::int64_t end) {
  using T = typename Kind::input;
  using Op = typename Kind::operation;
  for (std::int64_t i = begin; i < end; ++i) {
    const std::uint64_t bits = upsweep::conformance::noise(i);
    const double centred = upsweep::conformance::unit_noise(i) - 0.5;
    if constexpr (std::same_as<T, bool>) {
      in[i] = centred > 0;
    } else if constexpr (!std::is_integral_v<T>) {
      in[i] = T(std::same_as<Op, multiplies> ? 1 + centred * 1e-3 : centred);
    } else if constexpr (std::same_as<Op, capped_sum>) {
      in[i] = static_cast<T>(bits % 4);
    } else if constexpr (upsweep::detail::extremum_operator<Op>) {
      // Never an end of the type's range, at which a search could stop.
      in[i] = std::clamp<T>(static_cast<T>(bits), std::numeric_limits<T>::min() + 1,
                            std::numeric_limits<T>::max() - 1);
    } else {
      in[i] = static_cast<T>(bits | 1);
    }
  }
}

// The loop rounds in its own way, so floating point is checked to a tolerance.
template <class T>
bool agree(const void* ours, const void* loops, std::int64_t count, std::int64_t terms) {
  const auto* const a = static_cast<const T*>(ours);
  const auto* const b = static_cast<const T*>(loops);
  const double noise = sizeof(T) == 8 ? 1e-9 : 1e-3 + 2e-7 * static_cast<double>(terms);
  return std::equal(a, a + count, b, [&](T x, T y) {
    if constexpr (std::is_integral_v<T>) {
      return x == y;
    } else {
      return std::abs(double{x} - double{y}) <= noise * (1 + 2 * std::abs(double{y}));
    }
  });
}

double seconds_of(routine run, const work& row, arrays& data, int repeats) {
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < repeats; ++i) run(row, data.in.data(), data.out);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

template <class Kind>
result measure(const std::string& title, const work& row, arrays& data) {
  constexpr int kind = kinds::index_of<Kind>;
  using Out = typename Kind::output;
  const std::int64_t n = row.elements();
  const bool searches = row.what == algorithm::search;
  plain_loop(kind)(row, data.in.data(), data.expected.data());
  std::vector<routine> routines{upsweep_call(kind, false), plain_loop(kind)};
  if (n >= 1 << 16) routines.push_back(upsweep_call(kind, true));

  std::vector<contestant> field;
  for (const routine run : routines) {
    const auto time = [&, run](int repeats) {
      seconds_of(run, row, data, n < 1 << 23 ? repeats / 4 + 1 : 0);
      return seconds_of(run, row, data, repeats);
    };
    const auto check = [&, run] {
      if (run == plain_loop(kind)) return true;
      std::memset(data.out, 0x55,
                  static_cast<std::size_t>(row.results()) * (searches ? 8 : sizeof(Out)));
      run(row, data.in.data(), data.out);
      return (searches ? agree<std::int64_t> : agree<Out>)(data.out, data.expected.data(),
                                                           row.results(), n);
    };
    field.push_back({title, time, check});
  }
  const auto repeats = static_cast<int>((1 << 20) / (n + 200) + 1);
  const std::vector<double> seconds = race(field, n < 1 << 23 ? 9 : 3, repeats);
  return {title, n, static_cast<double>(n) / seconds[0] / 1e9, seconds[1] / seconds[0],
          seconds.size() > 2 ? seconds[2] / seconds[0] : 0};
}

template <class Kind>
void measure_kind(const std::vector<shape>& shapes, const std::regex& wanted, arrays& data,
                  std::vector<result>& results) {
  using In = typename Kind::input;
  using Out = typename Kind::output;
  using Op = typename Kind::operation;
  std::int64_t filled = 0;
  for (const shape& each : shapes) {
    for (const auto& [what, verb] : {std::pair{algorithm::scan, "scan "},
                                     {algorithm::reduce, "reduce "},
                                     {algorithm::search, "search "}}) {
      const std::string title = verb + type_name<In>() +
                                (std::same_as<In, Out> ? "" : ">" + type_name<Out>()) + " " +
                                Op::facts.name + " " + each.name;
      if (!each.has(what) || !(Kind::is_main || each.for_every_kind) ||
          (what == algorithm::search && !upsweep::detail::extremum_operator<Op>) ||
          !std::regex_search(title, wanted))
        continue;
      work row = each.lines;
      row.what = what;
      const std::int64_t reach = std::min(3 * row.elements(), most_elements);
      fill<Kind>(reinterpret_cast<In*>(data.in.data()), filled, reach);
      filled = std::max(filled, reach);
      results.push_back(measure<Kind>(title, row, data));
    }
  }
}

void print(std::vector<result> results) {
  std::ranges::sort(results, {}, &result::over_loop);
  std::printf("%-58s %8s %10s %12s\n", "", "G/s", "over loop", "over 1 thread");
  for (const result& each : results) {
    std::printf("%-58s %8.2f %10.2f", each.title.c_str(), each.speed, each.over_loop);
    each.over_one_thread > 0 ? std::printf(" %12.2f\n", each.over_one_thread) : std::puts("");
  }
  std::erase_if(results, [](const result& each) { return each.elements < 1000; });
  if (results.empty()) return;
  const auto under = [&](double result::* ratio) {
    return std::ranges::count_if(
        results, [&](const result& each) { return each.*ratio > 0 && each.*ratio < 0.9; });
  };
  std::printf(
      "\n%zu rows of 1,000 elements or more. Over the loop: worst %.2f, median %.2f, %td under "
      "0.9. Over one thread: %td under 0.9.\n",
      results.size(), results[0].over_loop, results[results.size() / 2].over_loop,
      under(&result::over_loop), under(&result::over_one_thread));
}

}  // namespace
}  // namespace bench::grid

int main(int argc, char** argv) try {
  using namespace bench::grid;
  const std::regex wanted(argc > 1 ? argv[1] : "");
  bench::print_processor();
  std::deque<marks> kept;
  std::vector<shape> shapes = all_shapes(kept);
  std::erase_if(shapes, [&](const shape& each) {
    const std::int64_t n = each.lines.elements();
    return argc > 3 && (n < std::stoll(argv[2]) || n > std::stoll(argv[3]));
  });
  arrays data;
  std::vector<result> results;
  kinds::for_each([&]<class Kind>() { measure_kind<Kind>(shapes, wanted, data, results); });
  print(results);
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench_grid: %s\n", error.what());
  return 1;
}
