// Every schedule of `cpu`, under all that a process can do to it at once. It must neither hang nor
// give a bit that `serial` would not.
// Usage: stress_test [ROUNDS]

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <functional>
#include <span>
#include <thread>
#include <upsweep/upsweep.hpp>
#include <vector>

#include "conformance/samples.hpp"
#include "tests/allocator.hpp"

namespace {

using namespace upsweep;
using conformance::noise_below;
using floats = std::vector<float>;

constexpr std::int64_t count = 1'200'000;  // enough for 9 threads
constexpr int most_threads = 9;

struct job {
  const char* name;
  std::function<void(cpu, floats&)> run;
  floats expected;

  [[nodiscard]] bool gave(const floats& out) const {
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the bits are the point
    return std::memcmp(out.data(), expected.data(), out.size() * sizeof(float)) == 0;
  }
};

class trial {
 public:
  trial() : in_(count), flags_(count) {
    for (std::int64_t i = 0; float& x : in_)
      x = static_cast<float>(1 + (conformance::unit_noise(i++) - 0.5) / 64);
    // Short segments, then one that the threads share.
    for (std::int64_t i = 0; std::uint8_t& flag : std::span(flags_).first(count / 4))
      flag = noise_below(9, i++) == 0 ? 1 : 0;
    const auto own_sum = [](float a, float b) { return a + b; };
    add("sum", [&](auto where, floats& out) { inclusive_scan(where, in_, out); });
    add("maximum", [&](auto where, floats& out) { exclusive_scan(where, in_, out, maximum{}); });
    add("product", [&](auto where, floats& out) { inclusive_scan(where, in_, out, multiplies{}); });
    add("own operator",
        [&, own_sum](auto where, floats& out) { inclusive_scan(where, in_, out, own_sum); });
    add("segments",
        [&](auto where, floats& out) { inclusive_scan(where, in_, out, by_flags(flags_)); });
    for (const std::int64_t columns : {2, 40, 6000}) {
      add("columns", [&, columns](auto where, floats& out) {
        inclusive_scan(where, view(in_.data(), {count / columns, columns}),
                       view(out.data(), {count / columns, columns}), along{.axis = 0});
      });
    }
    add("totals", [&](auto where, floats& out) {
      out[0] = reduce(where, in_);
      out[1] = static_cast<float>(argmax(where, in_).index);
    });
  }

  // A job and a thread count, drawn by `seed`. One in five has an operator that throws.
  void call(std::int64_t seed) {
    const cpu where{.threads = static_cast<int>(noise_below(most_threads + 1, seed, 1))};
    floats out(count);
    if (noise_below(5, seed, 2) == 0) return call_and_throw(where, out, seed);
    const job& drawn = jobs_.begin()[noise_below(std::ssize(jobs_), seed, 3)];
    drawn.run(where, out);
    expect(drawn.gave(out), drawn.name, seed);
  }

  // Fails each of a call's allocations in turn, on whichever thread makes it.
  void starve() {
    floats out(count);
    int refusals = 0;
    for (const job& each : jobs_) {
      for (int allowed = 0;; ++allowed) {
        std::ranges::fill(out, 0.0F);
        allocator::allocations_left = allowed;
        try {
          each.run(cpu{.threads = 3}, out);
        } catch (const std::bad_alloc&) {
          ++refusals;
          continue;
        }
        allocator::allocations_left = INT_MAX;
        expect(each.gave(out), each.name, allowed);
        break;
      }
    }
    expect(refusals >= std::ssize(jobs_), "failed allocations", refusals);
  }

  void expect(bool right, const char* what, std::int64_t seed) {
    if (right) return;
    ++failures_;
    std::printf("FAILED: %s, at %lld\n", what, static_cast<long long>(seed));
  }

  [[nodiscard]] int status() const { return failures_ == 0 ? 0 : 1; }

 private:
  template <class Run>
  void add(const char* name, Run run) {
    floats expected(count);
    run(serial{}, expected);
    jobs_.push_back({name, run, std::move(expected)});
  }

  // The operator gives up once a sum passes a limit: within a tile, or as the carry moves on.
  void call_and_throw(cpu where, floats& out, std::int64_t seed) {
    const auto limit = static_cast<float>(noise_below(count / 2, seed, 4) >> (seed % 2 * 8));
    bool caught = false;
    try {
      inclusive_scan(where, in_, out, [limit](float a, float b) {
        if (a + b > limit) throw std::range_error("too great");
        return a + b;
      });
    } catch (const std::range_error&) {
      caught = true;
    }
    expect(caught, "a throwing operator", seed);
  }

  floats in_;
  std::vector<std::uint8_t> flags_;
  std::vector<job> jobs_;
  std::atomic<int> failures_ = 0;
};

#ifdef UPSWEEP_TEST_PLAIN_THREADS
void nest_and_fork(trial& /*calls*/, std::int64_t /*seed*/) {}
#else
void nest_and_fork(trial& calls, std::int64_t seed) {
  tbb::parallel_for(
      0, 2, [&](int i) { tbb::parallel_for(0, 2, [&](int j) { calls.call(seed + 2 * i + j); }); });
#ifndef __SANITIZE_ADDRESS__  // whose allocator's locks do not survive a fork
  const pid_t child = fork();
  if (child == 0) {
    alarm(120);
    calls.call(seed + 4);
    _exit(calls.status());
  }
  int status = -1;
  calls.expect(child > 0 && waitpid(child, &status, 0) == child && status == 0, "a child", seed);
#endif
}
#endif

}  // namespace

int main(int argc, char** argv) try {
  const int rounds = argc > 1 ? std::stoi(argv[1]) : 20;
  alarm(static_cast<unsigned>(300 + 10 * rounds));
#ifndef UPSWEEP_TEST_PLAIN_THREADS
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, most_threads);
#endif
  trial calls;
  {
    constexpr int caller_count = 6;
    std::vector<std::thread> callers;
    callers.reserve(caller_count);
    for (int caller = 0; caller < caller_count; ++caller) {
      callers.emplace_back([&, caller] {
        for (std::int64_t round = 0; round < rounds; ++round) {
          const std::int64_t seed = 7 * (round * caller_count + caller);
          calls.call(seed);
          if (caller < 2) nest_and_fork(calls, seed + 1);
        }
      });
    }
    for (std::thread& each : callers) each.join();
  }
  calls.starve();
  return calls.status();
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
