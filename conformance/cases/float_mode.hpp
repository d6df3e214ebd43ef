// The caller's rounding and flushing must not show in built-in arithmetic, nor be lost.
#pragma once

#include <cfenv>

#include "conformance/compare.hpp"
#include "conformance/samples.hpp"

namespace upsweep::conformance {

// Rounds upwards, and flushes subnormals as a library linked with -ffast-math does.
class unusual_mode {
 public:
  unusual_mode() {
    std::fesetround(FE_UPWARD);
    detail::float_mode mode = detail::float_mode::current();
#if defined(__x86_64__)
    mode.departures |= 0x8040;
#elif defined(__aarch64__)
    mode.departures |= 1U << 24;
#endif
    mode.set();
    set_ = mode;
  }
  unusual_mode(const unusual_mode&) = delete;
  unusual_mode& operator=(const unusual_mode&) = delete;
  ~unusual_mode() { detail::float_mode{}.set(); }

  [[nodiscard]] bool still_holds() const {
    return detail::float_mode::current().departures == set_.departures;
  }

 private:
  detail::float_mode set_;
};

template <class Where>
void float_mode_cases(const subject<Where>& on, report& results) {
  results.run("fault/the process's floating-point mode", [&] {
    for (const std::int64_t n : allowed(on, {4, 5000, long_length<float>})) {
      const array<float> tiny(on, n);
      const array<float> rounded(on, n);
      const array<float> tiny_sums(on, n);
      const array<float> sums(on, n);
      const array<float> expected(host(), n);
      const auto times_least = [](std::int64_t k) {
        return detail::bit_cast<float>(static_cast<std::uint32_t>(k));
      };
      tiny.fill(times_least(1));
      rounded.generate([](std::int64_t i) { return unit_noise(i, 7); });
      std::ranges::copy(rounded, expected.begin());
      reference_scan<plus>(expected.part(0, n));
      float total = 0;
      {
        const unusual_mode mode;
        inclusive_scan(on.where, tiny, tiny_sums);
        inclusive_scan(on.where, rounded, sums);
        total = reduce(on.where, rounded);
        require(mode.still_holds(), "the caller's mode was lost");
      }
      expect_each(
          tiny_sums, [&](std::int64_t i) { return times_least(i + 1); },
          at_length("subnormals", n));
      expect_each(sums, [&](std::int64_t i) { return expected[i]; }, at_length("rounding", n));
      expect_value(total, expected[n - 1], at_length("reduce", n));
      const unusual_mode mode;
      expect_value(argmax(on.where, tiny_sums).index, n - 1, at_length("argmax", n));
    }
  });
}

}  // namespace upsweep::conformance
