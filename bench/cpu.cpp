// Usage: bench_cpu [GROUP...]

#include <oneapi/tbb/global_control.h>

#include <numeric>

#include "bench/cpu_cliffs.hpp"
#include "bench/cpu_field.hpp"
#include "bench/cpu_lines.hpp"
#include "bench/cpu_openmp.hpp"
#include "bench/processor.hpp"
#include "conformance/console.hpp"

namespace bench {
namespace {

using upsweep::conformance::type_name;

constexpr std::size_t large = std::size_t{1} << 27;

double best_from(const std::vector<double>& seconds, std::ptrdiff_t first) {
  return *std::min_element(seconds.begin() + first, seconds.end());
}

template <class Visit>
void for_each_type(Visit visit) {
  upsweep::detail::type_list<std::int32_t, std::int64_t, float, double>::for_each(visit);
}

void sums(scorecard& card) {
  for_each_type([&]<class T>() {
    const std::vector<T> in = random_values<T>(large);
    std::vector<T> out(large);
    for (const bool exclusive : {false, true}) {
      const std::string title =
          type_name<T>() + (exclusive ? " exclusive" : " inclusive") + ", 2^27";
      scan_field<T> scans{in, out, exclusive};
      scans.add_upsweep("upsweep", 0);
      scans.add_copy();
      for (const scan_peer<T>& peer : scan_peers<T>(exclusive)) scans.add_peer(peer);
      const std::vector<double> seconds = run(title, scans.field, large);
      constexpr bool whole = std::is_integral_v<T>;
      card.at_least(title + ": speed / copy's", seconds[1] / seconds[0], whole ? 0.95 : 0.88);
      const double lead = best_from(seconds, 2) / seconds[0];
      if (sizeof(T) == 4) {
        card.at_least(title + ": speed / best peer's", lead, whole ? 2 : 1.7);
      } else {
        card.note(title + ": speed / best peer's", lead);
      }
    }
  });
}

void cache(scorecard& card) {
  upsweep::detail::type_list<std::int32_t, float>::for_each([&]<class T>() {
    const std::string title = type_name<T>() + ", 2^15, one thread";
    const std::vector<T> in = random_values<T>(1 << 15);
    std::vector<T> out(in.size());
    scan_field<T> scans{in, out};
    scans.add_upsweep("upsweep", 1);
    for (const scan_peer<T>& peer : scan_peers<T>(false)) {
      if (!peer.threaded) scans.add_peer(peer);
    }
    const std::vector<double> seconds = run(title, scans.field, in.size());
    card.at_least(title + ": speed / best peer's", best_from(seconds, 1) / seconds[0],
                  std::is_integral_v<T> ? 1.8 : 1.3);
  });
}

void sizes(scorecard& card) {
  for_each_type([&]<class T>() {
    std::size_t top = std::size_t{1} << 30;
    while (2 * top * sizeof(T) >
           static_cast<std::size_t>(upsweep::conformance::spare_host_bytes())) {
      top /= 2;
    }
    const std::vector<T> in = random_values<T>(top);
    std::vector<T> out(top);
    double worst = 0;
    const auto measure = [&](std::size_t n) {
      scan_field<T> scans{std::span(in).first(n), std::span(out).first(n)};
      scans.add_upsweep("upsweep", 0);
      scans.add_peer(scan_peers<T>(false).front());
      const auto seconds = run(type_name<T>() + ", n = " + std::to_string(n), scans.field, n);
      worst = std::max(worst, seconds[0] / (1.1 * seconds[1] + 20e-9));
    };
    for (std::size_t n = 16; n <= top; n *= 2) {
      measure(n);
      if (n < top && n < 1 << 20) measure(n + n / 2 + 7);
    }
    card.at_most(type_name<T>() + ", 16 to 2^" + std::to_string(std::countr_zero(top)) +
                     ": worst time / (1.1 x loop's + 20 ns)",
                 worst, 1);
  });
}

void reduce(scorecard& card) {
  for_each_type([&]<class T>() {
    const std::vector<T> in = random_values<T>(large);
    using total_type = decltype(upsweep::reduce(upsweep::cpu{}, in));
    const double exact = std::accumulate(in.begin(), in.end(), 0.0);
    const std::size_t greatest = plain_argmax(in.data(), large);
    const std::uint64_t folded = threaded_read(in.data(), large * sizeof(T));
    total_type total{};
    std::uint64_t word = 0;
    const auto near = [&] {
      return std::abs(static_cast<double>(std::exchange(total, 0)) - exact) <
             (sizeof(total) == 4 ? 3 : 1e-3);
    };
    const auto found = [&] { return std::exchange(word, 0) == greatest; };
    const std::string title = type_name<T>() + ", 2^27";
    const std::vector<double> seconds = run(
        title,
        {on_the_clock(
             "read", [&] { word = threaded_read(in.data(), large * sizeof(T)); },
             [&] { return word == folded; }),
         on_the_clock(
             "reduce", [&] { total = upsweep::reduce(upsweep::cpu{}, in); }, near),
         on_the_clock(
             "argmax",
             [&] { word = static_cast<std::uint64_t>(upsweep::argmax(upsweep::cpu{}, in).index); },
             found),
         on_the_clock(
             "std::accumulate", [&] { total = plain_sum<T, total_type>(in.data(), large); }, near),
         on_the_clock(
             "std::max_element", [&] { word = plain_argmax(in.data(), large); }, found)},
        large);
    card.at_least("reduce " + title + ": speed / read's", seconds[0] / seconds[1], 0.9);
    card.at_least("argmax " + title + ": speed / read's", seconds[0] / seconds[2], 0.9);
  });
}

void user(scorecard& card) {
  const std::vector<affine> in = random_values<affine>(1 << 24);
  std::vector<affine> out(in.size());
  const auto compose = [](const affine& first, const affine& then) { return first + then; };
  scan_field<affine> scans{in, out};
  scans.add("any_order",
            [&] { inclusive_scan(upsweep::cpu{}, in, out, upsweep::any_order(compose)); });
  scans.add("in order", [&] { inclusive_scan(upsweep::cpu{}, in, out, compose); });
  scans.add_copy();
  for (const scan_peer<affine>& peer : scan_peers<affine>(false)) scans.add_peer(peer);
  const std::vector<double> seconds = run("affine maps, 2^24", scans.field, in.size());
  card.at_least("affine maps, any_order: speed / best peer's", best_from(seconds, 3) / seconds[0],
                1);
  card.note("affine maps, in order: speed / best peer's", best_from(seconds, 3) / seconds[1]);
  card.note("affine maps: time in order / time with any_order", seconds[1] / seconds[0]);
}

void threads(scorecard& card) {
  const int cores = static_cast<int>(std::thread::hardware_concurrency());
  // Without this, oneTBB would run no more threads than there are cores.
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism,
                                  static_cast<std::size_t>(4 * cores));
  const std::vector<float> in = random_values<float>(large);
  std::vector<float> out(large);
  scan_field<float> scans{in, out};
  for (const int count : {4 * cores, cores, 1}) {
    scans.add_upsweep("threads=" + std::to_string(count), count);
  }
  const std::vector<double> seconds = run("float, 2^27", scans.field, large);
  card.at_most("float, 2^27: time with 4 threads a core / with 1", seconds[0] / seconds[1], 1.5);
}

void scanner(scorecard& card) {
  constexpr std::size_t chunk = 1'000'003;
  const std::vector<float> in = random_values<float>(large);
  std::vector<float> out(large);
  const auto for_each_chunk = [&](const auto& visit) {
    for (std::size_t at = 0; at < large; at += chunk) {
      const std::size_t count = std::min(chunk, large - at);
      visit(std::span(in).subspan(at, count), std::span(out).subspan(at, count));
    }
  };
  scan_field<float> scans{in, out};
  scans.add("scanner", [&] {
    upsweep::scanner<float> line;
    for_each_chunk([&](auto from, auto to) { line.inclusive(upsweep::cpu{}, from, to); });
  });
  scans.field.push_back(on_the_clock(
      "separate calls",
      [&] { for_each_chunk([](auto from, auto to) { inclusive_scan(upsweep::cpu{}, from, to); }); },
      [&] {
        bool right = true;
        for_each_chunk(
            [&](auto from, auto to) { right &= is_scan_of<float, float>(from, to, false); });
        return right;
      }));
  scans.add_copy();
  const std::vector<double> seconds = run("float, 2^27 in chunks", scans.field, large);
  card.at_least("scanner, chunks of 1,000,003: speed / separate calls'", seconds[1] / seconds[0],
                0.85);
  card.note("scanner, chunks of 1,000,003: speed / copy's", seconds[2] / seconds[0]);
}

template <class In, class Out>
void widening_in_cache(scorecard& card) {
  const std::string title = type_name<In>() + " -> " + type_name<Out>();
  double worst = HUGE_VAL;
  for (int power = 15; power <= 20; ++power) {
    const std::vector<In> in = random_values<In>(std::size_t{1} << power);
    std::vector<Out> out(in.size());
    const auto right = [&] {
      const bool is_right = is_scan_of<In, Out>(in, out, false);
      std::ranges::fill(out, 0);
      return is_right;
    };
    const std::vector<double> seconds =
        run(title + ", 2^" + std::to_string(power),
            {on_the_clock(
                 "upsweep", [&] { inclusive_scan(upsweep::cpu{}, in, out); }, right),
             on_the_clock(
                 "loop", [&] { plain_widening_scan(in.data(), out.data(), in.size()); }, right)},
            in.size());
    worst = std::min(worst, seconds[1] / seconds[0]);
  }
  card.at_least(title + ", 2^15 to 2^20: worst speed / loop's", worst, 1.4);
}

void widening(scorecard& card) {
  widening_in_cache<std::uint8_t, std::uint64_t>(card);
  widening_in_cache<std::int32_t, std::int64_t>(card);
  const std::vector<std::uint8_t> in = random_values<std::uint8_t>(large);
  std::vector<std::uint64_t> out(large);
  const auto is_newline = [](std::uint8_t c) -> std::uint8_t { return c == '\n' ? 1 : 0; };
  const auto sums_of = [&](auto term) {
    return [&, term] {
      std::uint64_t sum = 0;
      return std::ranges::equal(in, out, [&](auto x, auto y) { return (sum += term(x)) == y; });
    };
  };
  const std::vector<double> seconds = run(
      "uint8 -> uint64, 2^27",
      {on_the_clock(
           "upsweep", [&] { inclusive_scan(upsweep::cpu{}, in, out); }, sums_of(std::identity{})),
       on_the_clock(
           "mapped", [&] { inclusive_scan(upsweep::cpu{}, upsweep::mapped(in, is_newline), out); },
           sums_of(is_newline)),
       on_the_clock(
           "std", [&] { plain_widening_scan(in.data(), out.data(), large); },
           sums_of(std::identity{}))},
      large);
  card.note("uint8 -> uint64, 2^27: speed / std's", seconds[2] / seconds[0]);
  card.note("uint8 -> uint64, mapped: speed / std's", seconds[2] / seconds[1]);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  using namespace bench;
  const std::vector<std::pair<std::string, void (*)(scorecard&)>> groups{
      {"sums", sums},         {"cache", cache},
      {"sizes", sizes},       {"reduce", reduce},
      {"user", user},         {"widening", widening},
      {"threads", threads},   {"openmp", openmp},
      {"axes", axes},         {"axis-totals", axis_totals},
      {"segments", segments}, {"scanner", scanner},
      {"cliffs", cliffs},     {"thresholds", thresholds}};
  const std::vector<std::string> wanted(argv + 1, argv + argc);
  for (const std::string& name : wanted) {
    if (std::ranges::none_of(groups, [&](const auto& group) { return group.first == name; })) {
      std::string message = "no group '" + name + "'; choose from:";
      for (const auto& group : groups) message += " " + group.first;
      throw std::invalid_argument(message);
    }
  }
  print_processor();
  scorecard card;
  for (const auto& [name, group] : groups) {
    if (wanted.empty() || std::ranges::count(wanted, name) > 0) group(card);
  }
  card.print();
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench_cpu: %s\n", error.what());
  return 1;
}
