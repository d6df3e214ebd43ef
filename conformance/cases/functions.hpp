// `generated` and `sink` give the bits that arrays would, and a sink runs once for each element.
#pragma once

#include "conformance/cases/compaction.hpp"
#include "upsweep/functions.hpp"

namespace upsweep::conformance {

template <class T>
struct read_at {
  const T* data;
  UPSWEEP_HOST_DEVICE T operator()(std::int64_t i) const { return data[i]; }
};

template <class T>
struct write_and_count {
  T* data;
  std::uint8_t* calls;
  UPSWEEP_HOST_DEVICE void operator()(std::int64_t i, T value) const {
    data[i] = value, ++calls[i];
  }
};

// `call(in, out)` is made with arrays and then with functions. It writes `written` elements.
template <class T, class Where>
void check_functions(const subject<Where>& on, const std::string& what, const array<T>& in,
                     std::int64_t room, std::int64_t written, const auto& call) {
  const array<T> expected(on, room);
  const array<T> out(on, room);
  const array<std::uint8_t> calls(on, room);
  calls.fill(0);
  call(in, expected);
  call(generated(in.length(), read_at<T>{in.begin()}),
       sink<T>(room, write_and_count<T>{out.begin(), calls.begin()}));
  on.wait();
  expect_each(out, [&](std::int64_t i) { return expected[i]; }, at_length(what, in.length()));
  expect_each(
      calls, [&](std::int64_t i) { return i < written ? 1 : 0; },
      at_length("the calls of " + what, in.length()));
}

template <class Where>
void function_cases(const subject<Where>& on, report& results) {
  using std::int32_t, std::int64_t;
  const numbers lengths =
      allowed(on, {0, 1, 33, 128, 1025, 8193, 32'768, 70'001, 2 * shared_length<float>});

  results.run("functions/scans", [&] {
    for (const int64_t n : lengths) {
      const array<float> in(on, n);
      const array<std::uint8_t> flags(on, n);
      fill_lively<plus>(in, n);
      flags.generate([&](int64_t i) { return noise_below(i < n / 2 ? 9 : 5000, i) == 0; });
      const auto check = [&](const char* what, const auto& call) {
        check_functions(on, what, in, n, n, call);
      };
      check("exclusive_scan",
            [&](const auto& from, const auto& to) { exclusive_scan(on.where, from, to); });
      check("a reverse scan", [&](const auto& from, const auto& to) {
        inclusive_scan(on.where, from, to, along{.reverse = true});
      });
      check("a scan by flags", [&](const auto& from, const auto& to) {
        exclusive_scan(on.where, from, to,
                       by_flags(generated(n, read_at<std::uint8_t>{flags.begin()})));
      });
      expect_value(reduce(on.where, generated(n, read_at<float>{in.begin()})), reduce(on.where, in),
                   at_length("reduce", n));
    }
  });

  results.run("functions/offsets and compaction", [&] {
    for (const int64_t n : lengths) {
      const array<int32_t> in(on, n);
      in.generate([](int64_t i) { return noise_below(100, i); });
      check_functions(on, "offsets", in, n + 1, n + 1,
                      [&](const auto& from, const auto& to) { offsets(on.where, from, to); });
      const int64_t odd = std::ranges::count_if(in, is_odd{});
      check_functions(on, "select", in, n, odd, [&](const auto& from, const auto& to) {
        expect_value(select(on.where, from, to, is_odd{}), odd, at_length("the count", n));
      });
    }
  });

  results.run("functions/totals of rows", [&] {
    for (const int64_t length : {3, 40, 700}) {
      const array<float> table(on, 77 * length);
      const array<float> nothing(on, 0);
      fill_lively<plus>(table, length);
      for (const int axis : {0, 1}) {
        const int64_t lines = axis == 0 ? length : 77;
        check_functions(
            on, "reduce_into", nothing, lines, lines, [&](const auto& /*from*/, const auto& to) {
              reduce_into(on.where, view<float>(table.begin(), {77, length}), to, along{axis});
            });
      }
    }
  });

  results.run("fault/offsets that wrap on their way to a sink", [&] {
    const array<int32_t> counts(on, {1, detail::highest<int32_t>, -5});
    const array<int32_t> out(on, 4);
    const array<std::uint8_t> calls(on, 4);
    expect_fault(on,
                 [&] {
                   offsets(on.where, generated(3, read_at<int32_t>{counts.begin()}),
                           sink<int32_t>(4, write_and_count<int32_t>{out.begin(), calls.begin()}));
                 },
                 {"int32"});
  });
}

}  // namespace upsweep::conformance
