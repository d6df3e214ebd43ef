// Cases in plain device memory, at sizes that fill a GPU many times over. Only there do tiles race
// as they do for users.
#pragma once

#include "conformance/cases/known_faults.hpp"
#include "conformance/runners/gpu_rig.hpp"
#include "conformance/shapes.hpp"

namespace upsweep::conformance {

class full_size_cases {
  using int64_t = std::int64_t;

 public:
  full_size_cases(const subject<gpu>& on, report& results) : on_(on), results_(results) {}

  // The faults that this project exists for.
  void five_faults() const {
    run("five faults/a scan goes wrong at a tile's edge", [&] {
      for (const int64_t n : {int64_t{1'000'000}, large + 12'345}) {
        const auto ones = made<std::int32_t>(n, [](int64_t /*i*/) { return 1; });
        const auto data = on_device(ones);
        exclusive_scan(on_.where, data, data);
        expect_on_device(data, std::identity{}, at_length("exclusive", n));
      }
    });

    run("five faults/each back end picks its own accumulator", [&] {
      const auto bytes = on_device(made<std::uint8_t>(large, [](int64_t /*i*/) { return 255; }));
      const device_array<std::uint64_t> sums(on_.where.stream, large);
      inclusive_scan(on_.where, bytes, sums);
      expect_on_device(sums, [](int64_t i) { return 255 * (i + 1); }, "inclusive");
    });

    run("five faults/an offset wraps at 4 GiB", [&] { search_past_four_gibibytes(); });

    run("five faults/floats change from run to run", [&] {
      const auto values = on_device(random<float>(large));
      const device_array<float> sums(on_.where.stream, large);
      std::optional<std::pair<float, std::uint32_t>> first;
      for (int repeat = 0; repeat < full_size_repeats; ++repeat) {
        inclusive_scan(on_.where, values, sums);
        const std::span bits(reinterpret_cast<const std::uint32_t*>(sums.begin()), sums.size());
        const std::pair now{reduce(on_.where, values), reduce(on_.where, bits, bit_xor{})};
        require(now == first.value_or(now), "run " + std::to_string(repeat) + " differs");
        first = now;
      }
    });

    run("five faults/operands are swapped", [&] {
      expect_as_serial(
          made<word_pair>(large / 8,
                          [](int64_t i) { return word_pair{noise(i) | 1, noise(i, 1)}; }),
          [](auto where, auto x) { inclusive_scan(where, x, x, compose_maps{}); });
    });
  }

  void bits() const {
    for (int64_t n = large; n >= 1 << 10; n >>= 3) {
      run(at_length("bits/float", n), [&] {
        const std::vector<float> values = random<float>(n);
        expect_value(reduce(on_.where, on_device(values)), reduce(serial{}, values), "reduce");
        expect_as_serial(values, [](auto where, auto x) { inclusive_scan(where, x, x); });
      });
    }
    constexpr int64_t n = large / 8 + 77;
    run("bits/double", [&] {
      expect_as_serial(random<double>(n), [](auto where, auto x) { exclusive_scan(where, x, x); });
    });
    run("bits/float16", [&] {
      expect_as_serial(random<float16>(n), [](auto where, auto x) { inclusive_scan(where, x, x); });
    });
    run("bits/misaligned and reversed", [&] {
      expect_as_serial(random<float>(n), [](auto where, auto x) {
        inclusive_scan(where, x.subspan(1), x.subspan(1), along{.reverse = true});
      });
    });
    for (const int64_t columns : {3, 1000, 5000, 40'001}) {
      run("bits/a table of " + std::to_string(columns) + " columns", [&] {
        for (const int axis : {0, 1}) {
          expect_as_serial(random<float>(n), [&](auto where, auto x) {
            const view<float> table(x.data(), {n / columns, columns});
            inclusive_scan(where, table, table, along{axis});
          });
        }
      });
    }
    for (const int64_t mean : {8, 3000}) {
      run("bits/segments of about " + std::to_string(mean), [&] {
        dice roll(mean);
        const numbers offsets = drawn_offsets(n, mean, true, roll);
        const auto moved = on_device(offsets);
        expect_as_serial(random<float>(n), [&](auto where, auto x) {
          const int64_t* first =
              detail::on_device<decltype(where)> ? moved.begin() : offsets.data();
          inclusive_scan(where, x, x, by_offsets(std::span(first, offsets.size())));
        });
      });
    }
  }

 private:
  static constexpr int64_t large = (int64_t{1} << 28) / full_size_divisor;
  static constexpr int full_size_repeats = full_size_divisor == 1 ? 200 : 3;

  void run(const std::string& name, const std::function<void()>& body) const {
    results_.run("huge/" + name, [&] {
      if (on_.max_length < 5 * large || on_.max_bytes < 16 * large)
        throw cannot_run("needs " + std::to_string(16 * large >> 20) + " MiB");
      body();
    });
  }

  template <class T, class Generate>
  static std::vector<T> made(int64_t n, const Generate& value_at) {
    std::vector<T> values(static_cast<std::size_t>(n));
    T* const first = values.data();
    for (int64_t i = 0; i < n; ++i) first[i] = static_cast<T>(value_at(i));
    return values;
  }

  template <class T>
  static std::vector<T> random(int64_t n) {
    return made<T>(n, [](int64_t i) { return static_cast<float>(unit_noise(i) - 0.5); });
  }

  template <class T>
  [[nodiscard]] device_array<T> on_device(const std::vector<T>& values) const {
    return device_array<T>(on_.where.stream, std::span(values));
  }

  template <class T, class Expected>
  static void expect_on_device(const device_array<T>& got, const Expected& expected_at,
                               const std::string& what) {
    const std::vector<T> values = got.on_host();
    for (int64_t i = 0; const T& value : values) {
      const T expected = static_cast<T>(expected_at(i++));
      if (!same_bits(value, expected))
        expect_value(value, expected, what + ": output " + std::to_string(i - 1));
    }
  }

  // `call(where, span)` works in place.
  template <class T, class Call>
  void expect_as_serial(std::vector<T> values, const Call& call) const {
    const device_array<T> data = on_device(values);
    call(on_.where, std::span(data.begin(), data.size()));
    call(serial{}, std::span(values));
    expect_on_device(data, [&](int64_t i) { return values.data()[i]; }, "beside serial");
  }

  // Column-major 100 x 108 x 100 x 1000 floats, along the last axis. The slices are one, moved on
  // by a line each time, so the answer is known and the host need not hold them all.
  void search_past_four_gibibytes() const {
    constexpr int64_t length = 1000;
    constexpr int64_t depth = full_size_divisor == 1 ? 100 : 1;
    constexpr int64_t lines = 100 * 108 * depth;
    const auto peak_at = [](int64_t i) { return i % length == 0 ? 2 : unit_noise(i); };
    const std::vector<float> slices = made<float>(lines + length, peak_at);
    const device_array<float> data(on_.where.stream, lines * length);
    for (int64_t i = 0; i < length; ++i) {
      platform::copy_to_device_and_wait(on_.where.stream, data.begin() + i * lines,
                                        slices.data() + i, lines * sizeof(float));
    }
    const device_array<int64_t> indices(on_.where.stream, lines);
    argmax_into(on_.where, view(data.begin(), {100, 108, depth, length}, {1, 100, 10'800, lines}),
                view(indices.begin(), {100, 108, depth}, {1, 100, 10'800}));
    expect_on_device(
        indices, [](int64_t line) { return (length - line % length) % length; }, "argmax");
  }

  const subject<gpu>& on_;
  report& results_;
};

}  // namespace upsweep::conformance
