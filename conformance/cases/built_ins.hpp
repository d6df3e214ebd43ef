// Every built-in operator on every number type, across lengths and alignments.
#pragma once

#include "conformance/compare.hpp"
#include "conformance/samples.hpp"

namespace upsweep::conformance {

struct placement {
  std::int64_t in_misalignment = 0;
  std::int64_t out_misalignment = 0;
  bool in_place = false;
  bool with_init = false;

  static placement drawn(std::int64_t seed) {
    return {noise_below(17, 0, seed), noise_below(67, 1, seed), noise_below(3, 2, seed) == 0,
            noise_below(2, 3, seed) == 0};
  }

  [[nodiscard]] std::string text() const {
    return (in_place ? ", in place" : ", in +" + std::to_string(in_misalignment)) + ", out +" +
           std::to_string(out_misalignment) + (with_init ? ", with init" : "");
  }
};

// Both scans and the reduction of one input.
template <class T, class Op, class Where>
void check_line(const subject<Where>& on, std::int64_t n, placement place) {
  const std::string what = at_length("", n) + place.text();
  const array<T> in(on, n, place.in_misalignment);
  const array<T> out(on, n, place.out_misalignment);
  const array<T> expected(host(), n);
  fill_lively<Op>(in, n);
  // Not neutral, yet no value that would swamp the data.
  const T init = n == 0 || detail::one_of<Op, plus, multiplies, bit_xor> ? T(3) : in[n / 8];
  std::copy(in.begin(), in.end(), expected.begin());
  reference_scan<Op>(expected.part(0, n), place.with_init ? std::optional(init) : std::nullopt);
  const T first = place.with_init ? init : plain_identity<Op, T>();

  const auto run = [&](const auto&... start) {
    const array<T>& source = place.in_place ? out : in;
    if (place.in_place) std::copy(in.begin(), in.end(), out.begin());
    inclusive_scan(on.where, source, out, Op{}, start...);
    expect_each(out, [&](std::int64_t i) { return expected[i]; }, "inclusive" + what);
    if (place.in_place) std::copy(in.begin(), in.end(), out.begin());
    exclusive_scan(on.where, source, out, Op{}, start...);
    expect_each(
        out, [&](std::int64_t i) { return i == 0 ? first : expected[i - 1]; }, "exclusive" + what);
    expect_value(reduce<T>(on.where, in, Op{}, start...), n == 0 ? first : expected[n - 1],
                 "reduce" + what);
  };
  if (place.with_init) {
    run(init);
  } else {
    run();
  }
}

template <class T, class Op, class Where>
void check_search(const subject<Where>& on, const array<T>& in, const std::string& what) {
  const indexed<T> found = std::same_as<Op, maximum> ? argmax(on.where, in) : argmin(on.where, in);
  const std::int64_t index = reference_search<Op>(in);
  expect_value(found.index, index, at_length(what + " index", in.length()));
  expect_value(found.value, in[index], at_length(what + " value", in.length()));
}

template <class T, class Op, class Where>
void check_searches(const subject<Where>& on) {
  for (const std::int64_t n : sweep_lengths(on, 16, long_length<T>)) {
    if (n == 0) continue;
    const array<T> in(on, n, n % 5);
    fill_lively<Op>(in, n);
    const T extreme = in[reference_search<Op>(in)];
    for (int tie = 0; tie < 3; ++tie) in[noise_below(n, tie, n)] = extreme;
    check_search<T, Op>(on, in, "with ties,");
    if constexpr (std::is_floating_point_v<T>) {
      in.fill(std::same_as<Op, maximum> ? -1 : 1);
      for (int zero = 0; zero < 4; ++zero) in[noise_below(n, zero)] = zero % 2 == 0 ? 0.0F : -0.0F;
      check_search<T, Op>(on, in, "with signed zeros,");
      in[noise_below(n, 5)] = std::numeric_limits<T>::quiet_NaN();
      in[noise_below(n, 6)] = -std::numeric_limits<T>::quiet_NaN();
      check_search<T, Op>(on, in, "with NaNs,");
    }
  }
}

// Zeros of both signs, subnormals, infinities and NaNs, each met in the middle of a line.
template <class T, class Op, class Where>
void check_special_values(const subject<Where>& on) {
  using limits = std::numeric_limits<T>;
  const std::array<T, 9> special{0,
                                 T{-0.0},
                                 limits::denorm_min(),
                                 -limits::min(),
                                 limits::max(),
                                 limits::infinity(),
                                 -limits::infinity(),
                                 limits::quiet_NaN(),
                                 -limits::quiet_NaN()};
  for (const std::int64_t n : allowed(on, {5, 70, 2100, 300'000})) {
    const array<T> in(on, n);
    const array<T> out(on, n);
    const array<T> expected(host(), n);
    for (std::int64_t seed = 0; seed < (n > 10'000 ? 4 : 40); ++seed) {
      const auto pick = [&](std::int64_t k, std::int64_t among) {
        return special[static_cast<std::size_t>(noise_below(among, k, seed))];
      };
      in.fill(std::same_as<Op, multiplies> ? T{1} : seed % 2 == 0 ? T{-0.0} : pick(0, 4));
      for (int k = 1; k < 5; ++k) in[noise_below(n, k, seed + n)] = pick(k, seed % 3 == 0 ? 9 : 5);
      std::copy(in.begin(), in.end(), expected.begin());
      reference_scan<Op>(expected.part(0, n));
      const std::string what = at_length("seed " + std::to_string(seed), n);
      inclusive_scan(on.where, in, out, Op{});
      expect_each(out, [&](std::int64_t i) { return expected[i]; }, what);
      exclusive_scan(on.where, in, out, Op{});
      expect_each(
          out, [&](std::int64_t i) { return i == 0 ? plain_identity<Op, T>() : expected[i - 1]; },
          "exclusive, " + what);
      expect_value(reduce(on.where, in, Op{}), expected[n - 1], "reduce, " + what);
    }
  }
}

template <class T, class Op, class Where>
void built_in_cases_of(const subject<Where>& on, report& results) {
  const std::string name = type_name<T>() + " " + operator_name<Op>();
  results.run("built-ins/" + name, [&] {
    const int top_power = std::same_as<Op, plus> && sizeof(T) >= 4 ? 20 : 16;
    for (const std::int64_t n : sweep_lengths(on, top_power, long_length<T>)) {
      check_line<T, Op>(on, n, placement::drawn(n + detail::operator_index<Op>));
    }
  });
  if constexpr (std::is_floating_point_v<T>) {
    results.run("special values/" + name, [&] { check_special_values<T, Op>(on); });
  }
  if constexpr (detail::extremum_operator<Op>) {
    results.run("search/" + name, [&] { check_searches<T, Op>(on); });
  }
}

template <class T, class Where>
void placement_cases_of(const subject<Where>& on, report& results) {
  results.run("placement/" + type_name<T>(), [&] {
    constexpr std::int64_t per_line = 64 / sizeof(T);
    for (const std::int64_t n :
         allowed(on, {300, 5000, (std::int64_t{1} << 20) / int{sizeof(T)} + 9})) {
      for (std::int64_t shift = 0; shift < per_line; shift += per_line > 16 ? 7 : 1) {
        check_line<T, plus>(on, n, {shift * 3 % per_line, shift, shift % 4 == 3, shift % 3 == 2});
      }
    }
  });
  // Past any cache, where stores take another route.
  results.run("large/sums of " + type_name<T>(), [&] {
    const std::int64_t n = sizeof(T) == 4 ? 1 << 25 : (std::int64_t{33} << 20) / int{sizeof(T)};
    check_line<T, plus>(on, n - 1, {0, 0, false, false});
    check_line<T, plus>(on, n, {1, 0, true, true});
    check_line<T, plus>(on, n + 1, {2, 5, false, true});
  });
}

template <class Where>
void built_in_cases(const subject<Where>& on, report& results) {
  detail::listed_numbers::for_each([&]<class T>() {
    detail::listed_operators::for_each([&]<class Op>() {
      if constexpr (detail::operator_applies<Op, T>) built_in_cases_of<T, Op>(on, results);
    });
  });
  detail::type_list<std::uint8_t, std::int16_t, std::int32_t, std::int64_t, float,
                    double>::for_each([&]<class T>() { placement_cases_of<T>(on, results); });
}

}  // namespace upsweep::conformance
