// The accumulator rule, conversions at the edges, `offsets` and `mapped`.
#pragma once

#include <numeric>

#include "conformance/compare.hpp"
#include "conformance/samples.hpp"

namespace upsweep::conformance {

template <class Out, class In>
bool has_offsets_in([[maybe_unused]] const array<In>& counts) {
  if constexpr (detail::integer<In> && detail::integer<Out>) {
    __extension__ __int128 sum = 0;
    for (const In count : counts) {
      sum += count;
      if (sum < detail::lowest<Out> || sum > detail::highest<Out>) return false;
    }
  }
  return true;
}

// Sums `In` into `Out` and expects the rule to have chosen `Accumulator`.
template <class In, class Out, class Accumulator, class Where>
void check_converting_sum(const subject<Where>& on, std::vector<std::int64_t> lengths) {
  for (const std::int64_t n : allowed(on, std::move(lengths))) {
    const array<In> in(on, n, 1);
    const array<Out> out(on, n, 3);
    const array<Out> starts(on, n + 1, 2);
    const array<Accumulator> sums(host(), n);
    if constexpr (detail::half_real<In>) {
      in.generate([&](std::int64_t i) { return unit_noise(i, n) - 0.4; });
    } else {
      fill_lively<std::conditional_t<std::same_as<In, bool>, bit_xor, plus>>(in, n);
    }
    sums.generate([&](std::int64_t i) { return in[i]; });
    reference_scan<plus>(sums.part(0, n));
    inclusive_scan(on.where, in, out);
    expect_each(out, [&](std::int64_t i) { return sums[i]; }, at_length("inclusive", n));
    if (has_offsets_in<Out>(in)) {
      offsets(on.where, in, starts);
      expect_each(
          starts, [&](std::int64_t i) { return i == 0 ? Accumulator{} : sums[i - 1]; },
          at_length("offsets", n));
    } else {
      expect_fault(on, [&] { offsets(on.where, in, starts); }, {"does not fit"});
    }
    expect_value(reduce<Accumulator>(on.where, in), sums[n - 1], at_length("reduce", n));
  }
}

template <class In, class Out, class Accumulator, class Where>
void converting_case(const subject<Where>& on, report& results) {
  const std::string name = type_name<In>() + " into " + type_name<Out>();
  results.run("accumulator/" + name, [&] {
    check_converting_sum<In, Out, Accumulator>(
        on, {1, 33, 260, 1025, 40'000, long_length<Accumulator>});
  });
  // Past any cache, where widened outputs take another route.
  if constexpr (sizeof(In) < sizeof(Out)) {
    results.run("large/" + name, [&] {
      check_converting_sum<In, Out, Accumulator>(on, {5 * long_length<Accumulator>});
    });
  }
}

struct is_newline {
  UPSWEEP_HOST_DEVICE bool operator()(char c) const { return c == '\n'; }
};

struct halved {
  UPSWEEP_HOST_DEVICE float operator()(float x) const { return x / 2; }
};

template <class Where>
void mapped_cases(const subject<Where>& on, report& results) {
  results.run("mapped/counting newlines", [&] {
    for (const std::int64_t n : allowed(on, {1, 65, 5000, long_length<std::uint64_t>})) {
      const array<char> text(on, n, 1);
      const array<std::uint64_t> lines(on, n);
      text.generate([](std::int64_t i) { return noise_below(20, i + 1) == 0 ? '\n' : 'x'; });
      exclusive_scan(on.where, mapped(text, is_newline{}), lines);
      std::int64_t seen = 0;
      expect_each(
          lines, [&](std::int64_t i) { return text[i] == '\n' ? seen++ : seen; },
          at_length("exclusive", n));
      expect_value(reduce(on.where, mapped(text, is_newline{})), seen, at_length("reduce", n));
      expect_value(
          argmax(on.where, mapped(text, is_newline{})).index,
          std::int64_t{seen == 0 ? 0 : std::find(text.begin(), text.end(), '\n') - text.begin()},
          at_length("argmax", n));
    }
  });

  results.run("mapped/nested, in place and in the order", [&] {
    const std::int64_t n = std::min(long_length<float>, on.max_length);
    const array<float> data(on, n);
    const array<float> expected(host(), n);
    fill_lively<plus>(data, 1);
    expected.generate([&](std::int64_t i) { return data[i] / 4; });
    reference_scan<plus>(expected.part(0, n));
    inclusive_scan(on.where, mapped(mapped(data, halved{}), halved{}), data);
    expect_each(data, [&](std::int64_t i) { return expected[i]; }, "inclusive");
  });
}

template <class Where>
void accumulator_cases(const subject<Where>& on, report& results) {
  using std::int16_t, std::int32_t, std::int64_t, std::int8_t;
  using std::uint16_t, std::uint32_t, std::uint64_t, std::uint8_t;
  converting_case<uint8_t, uint64_t, uint64_t>(on, results);
  converting_case<uint8_t, uint32_t, uint32_t>(on, results);
  converting_case<bool, int32_t, int32_t>(on, results);
  converting_case<int8_t, uint16_t, uint16_t>(on, results);
  converting_case<int16_t, int32_t, int32_t>(on, results);
  converting_case<int32_t, int64_t, int64_t>(on, results);
  converting_case<uint32_t, int64_t, int64_t>(on, results);
  converting_case<int64_t, int16_t, int64_t>(on, results);
  converting_case<int64_t, float, float>(on, results);
  converting_case<float, double, double>(on, results);
  converting_case<double, float, double>(on, results);
  converting_case<float16, float, float>(on, results);
  converting_case<bfloat16, float, float>(on, results);

  results.run("accumulator/a named type wins", [&] {
    const array<uint8_t> in(on, {200, 100, 7});
    const array<uint64_t> out(on, 3);
    inclusive_scan<uint8_t>(on.where, in, out);
    expect_all(out, {200, 44, 51}, "inclusive");
  });

  results.run("accumulator/init widens but never narrows", [&] {
    const array<double> halves(on, {0.5, 0.25});
    expect_value(reduce(on.where, halves, plus{}, 0), 0.75, "doubles from an int");
    const array<float> small(on, {0x1p-30F, 0x1p-30F});
    expect_value(reduce(on.where, small, plus{}, 1.0), 1 + 0x1p-29, "floats from a double");
  });

  results.run("accumulator/the type that reduce returns", [&] {
    const array<uint8_t> bytes(on, {200, 100});
    const array<int8_t> signed_bytes(on, {-100, -100});
    const array<bool> flags(on, {true, true, false});
    expect_value(reduce(on.where, bytes), uint64_t{300}, "an unsigned sum");
    expect_value(reduce(on.where, signed_bytes, multiplies{}), int64_t{10'000}, "a signed product");
    expect_value(reduce(on.where, flags), int64_t{2}, "a sum of bool");
    expect_value(reduce<bool>(on.where, flags), true, "a sum in bool");
    expect_value(reduce(on.where, bytes, maximum{}), uint8_t{200}, "a maximum");
  });

  results.run("accumulator/float to integer truncates and saturates", [&] {
    using limits = std::numeric_limits<int32_t>;
    const array<float> in(on, {-1.75F, 4.5F, 0x1p31F, -0x1p40F, std::nanf("")});
    const array<int32_t> out(on, 5);
    inclusive_scan<float>(on.where, in, out);
    expect_all(out, {-1, 2, limits::max(), limits::min(), 0}, "at the output");
    inclusive_scan<int32_t>(on.where, in, out);
    expect_all(out, {-1, 3, limits::min() + 2, 2, 2}, "at the input");
  });

  results.run("into/results stay where the back end is", [&] {
    const array<uint32_t> total(on, 1);
    const array<double> real_total(on, 1);
    const array<int64_t> index(on, 1);
    for (const int64_t n : allowed(on, {0, 1, 1000, 8193, 1'100'000})) {
      const array<uint8_t> bytes(on, n);
      const array<float> reals(on, n);
      fill_lively<plus>(bytes, 1);
      fill_lively<plus>(reals, 1);
      reduce_into(on.where, bytes, total, plus{}, 7);
      expect_all(total, {std::accumulate(bytes.begin(), bytes.end(), 7U)}, at_length("bytes", n));
      reduce_into<float>(on.where, reals, real_total);
      expect_all(real_total, {reduce(on.where, reals)}, at_length("floats", n));
      if (n == 0) continue;
      argmax_into(on.where, reals, index);
      expect_all(index, {reference_search<maximum>(reals)}, at_length("argmax", n));
      argmin_into(on.where, bytes, index);
      expect_all(index, {reference_search<minimum>(bytes)}, at_length("argmin", n));
    }
  });

  results.run("offsets/with the counts in its output", [&] {
    for (const int64_t n : sweep_lengths(on, 15, long_length<int32_t>)) {
      const array<int32_t> data(on, n + 1, n % 3);
      data.generate([](int64_t i) { return noise_below(100, i); });
      offsets(on.where, data.part(0, n), data);
      int64_t sum = 0;
      expect_each(
          data, [&](int64_t i) { return std::exchange(sum, sum + noise_below(100, i)); },
          at_length("offsets", n));
    }
  });
}

}  // namespace upsweep::conformance
