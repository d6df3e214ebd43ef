// float16 and bfloat16: stored in 16 bits, accumulated in float and rounded once.
#pragma once

#include "conformance/cases/axes.hpp"

namespace upsweep::conformance {

// From the formats' definitions. Past the last finite value it gives the next power of two.
template <class Half>
double half_magnitude(int bits) {
  constexpr int fraction_width = std::same_as<Half, float16> ? 10 : 7;
  constexpr int bias = std::same_as<Half, float16> ? 15 : 127;
  const int exponent = bits >> fraction_width;
  const int fraction = bits % (1 << fraction_width) + (exponent > 0 ? 1 << fraction_width : 0);
  return std::ldexp(fraction, std::max(exponent, 1) - bias - fraction_width);
}

// Lines of one element pass each value through the back end's conversions.
template <class From, class To, class Where>
void convert_on(const subject<Where>& on, const array<From>& in, const array<To>& out) {
  inclusive_scan(on.where, view<From>(in.begin(), {in.length(), 1}),
                 view<To>(out.begin(), {in.length(), 1}));
}

template <class Half, class Where>
void check_half_conversions(const subject<Where>& on) {
  constexpr int infinity = std::same_as<Half, float16> ? 0x7C00 : 0x7F80;
  const auto half_of = [](std::int64_t bits) {
    return detail::bit_cast<Half>(static_cast<std::uint16_t>(bits));
  };
  const array<Half> every(on, 1 << 16);
  const array<float> wide(on, 1 << 16);
  every.generate(half_of);
  convert_on(on, every, wide);
  expect_each(
      wide,
      [&](std::int64_t i) {
        const int bits = static_cast<int>(i & 0x7FFF);
        const double size = bits < infinity    ? half_magnitude<Half>(bits)
                            : bits == infinity ? INFINITY
                                               : NAN;
        return i < 0x8000 ? size : -size;
      },
      "widening");

  // Just below, at and just above the middle of each pair of neighbours.
  for (const int side : {-1, 0, 1}) {
    const array<float> middles(on, infinity);
    const array<Half> rounded(on, infinity);
    middles.generate([&](std::int64_t i) {
      const int bits = static_cast<int>(i);
      const auto middle =
          static_cast<float>((half_magnitude<Half>(bits) + half_magnitude<Half>(bits + 1)) / 2);
      const float nudged =
          side == 0 ? middle : std::nextafter(middle, static_cast<float>(side) * INFINITY);
      return i % 3 == 0 ? -nudged : nudged;
    });
    convert_on(on, middles, rounded);
    expect_each(
        rounded,
        [&](std::int64_t i) {
          return half_of(i + (side == 0 ? i % 2 : side > 0 ? 1 : 0) + (i % 3 == 0 ? 0x8000 : 0));
        },
        "rounding, side " + std::to_string(side));
  }
  const array<float> special(
      on, {INFINITY, -0x1.fffffep127F, detail::bit_cast<float>(0x7F800001U), -0.0F, 0x1p-149F});
  const array<Half> rounded(on, 5);
  convert_on(on, special, rounded);
  expect_all(
      rounded,
      {half_of(infinity), half_of(infinity + 0x8000), half_of(0x7FFF), half_of(0x8000), half_of(0)},
      "special values");
}

template <class Where>
void half_cases(const subject<Where>& on, report& results) {
  results.run("halves/every float16 conversion", [&] { check_half_conversions<float16>(on); });
  results.run("halves/every bfloat16 conversion", [&] { check_half_conversions<bfloat16>(on); });

  results.run("fault/float16 stalls at 2,048", [&] {
    const array<float16> data(on, 4096);
    data.fill(float16(1));
    expect_value(reduce(on.where, data), 4096.0F, "reduce");
    inclusive_scan(on.where, data, data);
    expect_each(data, [](std::int64_t i) { return i + 1; }, "inclusive");
    expect_value(float{data[4095]}, 4096.0F, "the last output");
  });

  results.run("halves/a double accumulator is rounded once", [&] {
    // Rounding to float first would make a tie of it, and the tie would go down.
    const array<double> in(on, {1, 0x1p-11, 0x1p-40});
    const array<float16> out(on, 3);
    inclusive_scan(on.where, in, out);
    expect_all(out, {float16(1), float16(1), float16(1 + 0x1p-10F)}, "inclusive");
  });

  results.run("halves/argmin", [&] {
    for (const std::int64_t n : allowed(on, {1, 100, 5000, shared_length<bfloat16>})) {
      const array<bfloat16> in(on, n);
      const array<std::int64_t> expected(host(), 1);
      for (std::int64_t seed = 0; seed < 4; ++seed) {
        fill_for_search(in, seed);
        add_indices<minimum>(expected, {0}, in, {arrangement::row_major({n}).places(), {0, n}});
        const indexed<bfloat16> found = argmin(on.where, in);
        expect_value(found.index, expected[0], at_length("the index", n));
        expect_value(found.value, in[expected[0]], at_length("the value", n));
      }
    }
  });
}

}  // namespace upsweep::conformance
