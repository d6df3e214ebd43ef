// The recurrence: its pinned bits, its promises, and every way to lay out its lines.
#pragma once

#include "conformance/cases/float_mode.hpp"
#include "conformance/cases/functions.hpp"
#include "conformance/cases/order.hpp"
#include "conformance/cases/tables.hpp"
#include "upsweep/recurrence.hpp"

namespace upsweep::conformance {

// From an independent NumPy implementation. These never change.
inline constexpr std::array pinned_float_steps{
    pinned_sum{32, 0x1.0a2d94p+3, 0x80a56603b}, pinned_sum{100, 0x1.908a3ap+4, 0x196dc90d8f},
    pinned_sum{1025, 0x1.f903dap+7, 0x10b40fccad7},
    pinned_sum{33'000, 0x1.44e9dep+12, 0x22c992b0c398},
    pinned_sum{1'100'000, 0x1.ffe8c4p+12, 0x49647cbab15cd}};
inline constexpr std::array pinned_double_steps{
    pinned_sum{32, 0x1.0a2d94f889084p+3, 0x14acc0ceec18622},
    pinned_sum{100, 0x1.908a4212e54dbp+4, 0xdb921c5c69566a0},
    pinned_sum{1025, 0x1.f904383dfb53ep+7, 0xa01fa2c433f133fe},
    pinned_sum{33'000, 0x1.44f09bdc01a99p+12, 0xf27553e0f16368f1},
    pinned_sum{1'100'000, 0x1.000103073e083p+13, 0x1170976d26473dd0}};

// Replaces each term by its output.
template <class T>
void reference_recurrence(const std::vector<T>& gains, std::vector<T>& terms,
                          std::optional<T> init) {
  using step = std::pair<T, T>;
  const auto times = [](T gain, T x) -> T {
    return std::isinf(gain) && x == 0 ? 0 : detail::opaque(gain * x);
  };
  const auto compose = [&](step first, step then) {
    return step(
        std::isinf(first.first) ? times(first.first, then.first) : times(then.first, first.first),
        times(then.first, first.second) + then.second);
  };
  std::vector<step> steps;
  steps.reserve(terms.size());
  for (std::size_t i = 0; i < terms.size(); ++i) steps.emplace_back(gains[i], terms[i]);
  if (init && !steps.empty()) steps[0] = compose({1, *init}, steps[0]);
  scan_in_order(std::span(steps), compose);
  std::ranges::transform(steps, terms.begin(), &step::second);
}

template <class T, class Where>
void check_pinned_steps(const subject<Where>& on, const pinned_sum& pin) {
  const array<T> a(on, pin.n);
  const array<T> b(on, pin.n);
  a.generate(
      [&](std::int64_t i) { return 1 - (pinned_input<T>(pin.n - 1 - i) + T{0.25}) / 16384; });
  b.generate(pinned_input<T>);
  recurrence(on.where, a, b, b);
  b.settle("recurrence");
  std::uint64_t checksum = 0;
  for (const T y : b) checksum += detail::bit_cast<detail::bits_of<T>>(y);
  expect_value(b[pin.n - 1], static_cast<T>(pin.last), "the last output");
  expect_value(checksum, pin.checksum, "the checksum");
}

// Gains that stay near 1 in size, that decay through subnormals, or that overflow and meet zeros.
template <class Gain, class Term>
void fill_steps(const array<Gain>& a, const array<Term>& b, std::int64_t kind) {
  a.generate([&](std::int64_t i) {
    const double drawn = unit_noise(i, kind);
    if (kind % 3 == 0) return (noise(i) % 2 == 0 ? 1 : -1) * (1 + (drawn - 0.5) / 256);
    if (kind % 3 == 1) return drawn;
    return noise_below(150, i, 1) == 0 ? 0 : noise_below(4, i, 2) == 0 ? -6e4 : 6e4 * drawn;
  });
  b.generate([&](std::int64_t i) {
    const bool is_zero = kind % 3 == 2 && noise_below(3000, i, 3) != 0;
    return (unit_noise(i, kind + 1) - 0.4) * (is_zero ? 0 : 1);
  });
}

// Along an axis, or by its segments. Each form costs a compilation, so mixed types take only arrays
// along an axis.
template <class T, class Gain = T, class Term = T, class Out = T, class Where>
void check_steps(const subject<Where>& on, const table_trial& trial, bool by_segments, dice& roll) {
  const axis_trial& table = trial.table;
  constexpr bool is_plain = std::same_as<T, Gain> && std::same_as<T, Term>;
  const bool is_single = is_plain && roll.one_in(5);
  const arrangement gains =
      roll.one_in(2) ? table.in : arrangement::drawn(table.in.shape, roll, true);
  const array<Gain> a(on, gains.room, roll.below(5));
  const array<Term> b(on, table.in.room);
  const array<Out> out(on, table.out.room, table.misalignment);
  const std::int64_t kind = roll.below(30);
  fill_steps(a, b, kind);
  const double single = kind % 3 == 2 ? -1.5 : 0.999;
  const segment_marks marks(on, {numbers(static_cast<std::size_t>(table.length())), trial.offsets});
  view<Term> terms = table.in.over(b);
  if constexpr (std::same_as<Term, Out>) {
    if (table.in_place) std::ranges::copy(b, out.begin()), terms = table.out.over(out);
  }

  const auto call = [&](const auto& from, auto lines) {
    table.with_init ? recurrence(on.where, from, terms, table.out.over(out), lines, 0.7)
                    : recurrence(on.where, from, terms, table.out.over(out), lines);
  };
  const auto call_by_lines = [&](const auto& from) {
    if constexpr (is_plain) {
      if (by_segments && trial.marks == 0)
        return call(from, by_offsets(marks.offsets, table.lines));
      if (by_segments) return call(from, by_flags(marks.flags, table.lines));
    }
    call(from, table.lines);
  };
  const numbers offsets = by_segments ? trial.offsets : numbers{0, table.length()};
  check_buffer<Out>(
      out,
      "a " + (is_single ? "single" : gains.text()) + ", kind " + std::to_string(kind) + trial.text,
      [&] {
        if constexpr (is_plain) {
          if (is_single) return call_by_lines(single);
        }
        call_by_lines(gains.over(a));
      },
      [&](const auto& expected) {
        const line_list a_lines = trial.cut(gains, offsets);
        const line_list b_lines = trial.cut(table.in, offsets);
        const line_list out_lines = trial.cut(table.out, offsets);
        for (std::int64_t k = 0; k < b_lines.lines(); ++k) {
          std::vector<T> line_gains;
          std::vector<T> line;
          for (std::int64_t i = b_lines.begin(k); i < b_lines.begin(k + 1); ++i) {
            line_gains.push_back(is_single ? static_cast<T>(single)
                                           : static_cast<T>(a[a_lines.place(i)]));
            line.push_back(static_cast<T>(b[b_lines.place(i)]));
          }
          reference_recurrence(line_gains, line,
                               table.with_init ? std::optional(static_cast<T>(0.7)) : std::nullopt);
          for (std::int64_t i = out_lines.begin(k); const T y : line)
            expected[out_lines.place(i++)] = static_cast<Out>(y);
        }
      });
}

template <class T, class Where>
void check_steps_of_one_line(const subject<Where>& on, std::int64_t n, std::int64_t kind) {
  const array<T> a(on, n, n % 3);
  const array<T> b(on, n);
  const array<T> out(on, n, n % 17);
  fill_steps(a, b, kind);
  const bool with_init = kind % 2 == 0;
  with_init ? recurrence(on.where, a, b, out, T{-3}) : recurrence(on.where, a, b, out);
  std::vector<T> expected(b.begin(), b.end());
  reference_recurrence({a.begin(), a.end()}, expected,
                       with_init ? std::optional(T{-3}) : std::nullopt);
  expect_each(
      out, [&](std::int64_t i) { return detail::entry(expected, i); },
      at_length("kind " + std::to_string(kind), n));
}

template <class Where>
void recurrence_promise_cases(const subject<Where>& on, report& results) {
  const std::int64_t n = std::min<std::int64_t>(300'000, on.max_length);

  results.run("recurrence/up to 32 elements it is the plain loop", [&] {
    const array<float> a(on, {2, 3, 4, 5});
    const array<float> b(on, {1, 1, 1, 1});
    recurrence(on.where, a, b, b, 1);
    expect_all(b, {3, 10, 41, 206}, "four steps");
    const array<float> gains(on, 32);
    const array<float> terms(on, 32);
    const array<float> out(on, 32);
    fill_steps(gains, terms, 0);
    recurrence(on.where, gains, terms, out, 0.7);
    float y = 0.7F;
    expect_each(
        out, [&](std::int64_t i) { return y = detail::opaque(gains[i] * y) + terms[i]; },
        "32 steps");
  });

  results.run("recurrence/with a = 1 it is the sum", [&] {
    const array<float> b(on, n);
    const array<float> out(on, n);
    fill_lively<plus>(b, 1);
    recurrence(on.where, 1, b, out);
    out.settle("recurrence");
    reference_scan<plus>(b.part(0, n));
    expect_each(out, [&](std::int64_t i) { return b[i]; }, "recurrence");
  });

  results.run("recurrence/a = 0 starts afresh", [&] {
    const array<float> a(on, n);
    const array<float> b(on, n);
    const auto is_head = [](std::int64_t i) { return i % 1500 == 7 || i == 1024; };
    a.generate([&](std::int64_t i) { return is_head(i) ? 0 : 1; });
    b.fill(1);
    recurrence(on.where, a, b, b, 0x1p20);
    float y = 0x1p20;
    expect_each(b, [&](std::int64_t i) { return y = is_head(i) ? 1 : y + 1; }, "recurrence");
  });

  results.run("recurrence/an infinity or a NaN is never forgotten", [&] {
    const array<float> b(on, n);
    for (const float special : {INFINITY, NAN}) {
      b.fill(1);
      b[10] = special;
      recurrence(on.where, 0.5, b, b);
      b.settle("recurrence");
      for (std::int64_t i = 0; i < n; ++i)
        require(std::isfinite(b[i]) == (i < 10),
                "output " + std::to_string(i) + " is " + describe(b[i]));
    }
  });

  results.run("recurrence/growth over zeros stays zero", [&] {
    const array<float> b(on, 10'003);
    b.fill(0);
    b[10'000] = 1;
    recurrence(on.where, 1.5, b, b);
    expect_each(
        b, [](std::int64_t i) { return i < 10'000 ? 0 : std::pow(1.5, double(i - 10'000)); },
        "recurrence");
  });

  results.run("recurrence/the process's floating-point mode", [&] {
    const array<float> a(on, n);
    const array<float> b(on, n);
    fill_steps(a, b, 1);
    for (float& term : b) term *= 0x1p-126F;
    std::vector<float> expected(b.begin(), b.end());
    reference_recurrence<float>({a.begin(), a.end()}, expected, {});
    {
      const unusual_mode mode;
      recurrence(on.where, a, b, b);
      require(mode.still_holds(), "the caller's mode was lost");
    }
    expect_each(b, [&](std::int64_t i) { return detail::entry(expected, i); }, "subnormals");
  });
}

template <class Where>
void one_line_recurrence_cases(const subject<Where>& on, report& results) {
  for (const pinned_sum& pin : pinned_float_steps)
    results.run(at_length("pinned/float recurrence", pin.n),
                [&] { check_pinned_steps<float>(on, pin); });
  for (const pinned_sum& pin : pinned_double_steps)
    results.run(at_length("pinned/double recurrence", pin.n),
                [&] { check_pinned_steps<double>(on, pin); });
  recurrence_promise_cases(on, results);
  const auto sweep = [&]<class T>(int top_power) {
    std::int64_t kind = 0;
    for (const std::int64_t n : sweep_lengths(on, top_power, shared_length<T>)) {
      for (int k = 0; k < (n > 34 && n < 5000 ? 4 : 1); ++k)
        check_steps_of_one_line<T>(on, n, kind++);
    }
  };
  results.run("recurrence/float lines", [&] { sweep.template operator()<float>(15); });
  results.run("recurrence/double lines", [&] { sweep.template operator()<double>(11); });
}

template <class Where>
void recurrence_cases(const subject<Where>& on, report& results) {
  one_line_recurrence_cases(on, results);
  const std::int64_t most = std::min<std::int64_t>(40'000, on.max_length / 32);
  const auto drawn = [&](dice& roll) {
    const axis_trial table = axis_trial::drawn(roll, most);
    return table_trial(table.in.shape, table.lines.axis, roll.among({2, 30, 400}), roll);
  };

  results.run("recurrence/axes", [&] {
    dice roll(1);
    for (int i = 0; i * on.thinning < 120; ++i) check_steps<float>(on, drawn(roll), false, roll);
  });

  results.run("recurrence/axes that threads share", [&] {
    dice roll(2);
    for (const numbers& shape : {numbers{33'000, 21}, {1100, 1100}, {3, 200'000}}) {
      if (product_of(shape) > on.max_length / 32) throw cannot_run("needs longer arrays");
      for (const int axis : {0, 1}) {
        table_trial trial(shape, axis, 400, roll);
        trial.table.in = trial.table.out = arrangement::row_major(shape);
        check_steps<float>(on, trial, false, roll);
      }
    }
  });

  results.run("recurrence/segments", [&] {
    dice roll(3);
    for (int i = 0; i * on.thinning < 40; ++i) {
      const std::int64_t n =
          i % 10 == 9 ? shared_length<float> : roll.among({0, 1, 33, 2100, 40'000});
      check_steps<float>(
          on, table_trial({std::min(n, on.max_length / 32)}, 0, roll.among({2, 8, 40, 3000}), roll),
          true, roll);
      const std::int64_t length = std::min<std::int64_t>(roll.among({5, 100, 1100}), most / 32);
      const std::int64_t lines = roll.among({2, 3, 17});
      check_steps<float>(on,
                         i % 2 == 0 ? table_trial({length, lines}, 0, 100, roll)
                                    : table_trial({lines, length}, 1, 100, roll),
                         true, roll);
    }
  });

  results.run("recurrence/16-bit floats", [&] {
    dice roll(4);
    for (int i = 0; i * on.thinning < 12; ++i)
      check_steps<float, bfloat16, float16, float16>(on, drawn(roll), false, roll);
  });

  results.run("recurrence/double gains widen the accumulator", [&] {
    dice roll(5);
    for (int i = 0; i * on.thinning < 12; ++i)
      check_steps<double, double, float, float>(on, drawn(roll), false, roll);
  });

  results.run("refusal/recurrence", [&] {
    const array<float> data(on, 20);
    const auto refused = [&](auto a, auto b, auto out, std::initializer_list<const char*> words) {
      expect_refusal([&] { recurrence(on.where, a, b, out); }, words);
    };
    refused(data.part(0, 3), data.part(4, 4), data.part(8, 4),
            {"recurrence", "a has shape {3}", "{4}"});
    refused(data.part(0, 4), data.part(4, 4), data.part(8, 5), {"out has shape {5}", "{4}"});
    refused(data.part(0, 4), data.part(4, 4), data.part(0, 4), {"overlaps a"});
    refused(data.part(0, 4), data.part(4, 4), data.part(5, 4), {"overlaps b"});
    expect_refusal([&] { recurrence(on.where, 0.5, data.part(0, 4), data.part(4, 4), along{1}); },
                   {"axis is 1"});
    on.wait();
    require(data.untouched(), "a refused call wrote");
  });

  if constexpr (!takes_only_numbers<Where> && !detail::takes_only_arrays<Where>) {
    results.run("functions/recurrence", [&] {
      for (const std::int64_t n : allowed(on, {0, 33, 70'001, shared_length<float>})) {
        const array<float> a(on, n);
        const array<float> b(on, n);
        const array<float> out(on, n);
        const array<std::uint8_t> calls(on, n);
        fill_steps(a, b, 1);
        calls.fill(0);
        std::vector<float> gains(a.begin(), a.end());
        std::ranges::transform(gains, gains.begin(), doubled{});
        std::vector<float> expected(b.begin(), b.end());
        reference_recurrence<float>(gains, expected, {});
        recurrence(on.where, mapped(a, doubled{}), generated(n, read_at<float>{b.begin()}),
                   sink<float>(n, write_and_count<float>{out.begin(), calls.begin()}));
        expect_each(
            out, [&](std::int64_t i) { return detail::entry(expected, i); },
            at_length("the sink", n));
        expect_each(calls, [](std::int64_t /*i*/) { return 1; }, at_length("its calls", n));
      }
    });
  }
}

}  // namespace upsweep::conformance
