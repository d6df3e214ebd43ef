// A line fed to a scanner in pieces has the bits of the whole.
#pragma once

#include "conformance/specimens.hpp"

namespace upsweep::conformance {

// Lengths about the edges of runs, blocks and tiles, and any other up to `most`.
inline std::int64_t piece_length(std::int64_t most, std::int64_t k, std::int64_t seed) {
  constexpr std::array<std::int64_t, 10> edges{0, 1, 1, 31, 32, 33, 1023, 1024, 2049, 32'768};
  const auto pick = static_cast<std::size_t>(noise_below(2 * std::ssize(edges), k, seed));
  return std::min(most, pick < edges.size() ? edges[pick] : noise_below(most + 1, k, seed + 1));
}

// A place may have a scanner of its own.
template <class Accumulator, detail::execution_place Where>
auto scanner_for(const Where& /*where*/, const auto&... op_and_init) {
  return make_scanner<Accumulator>(op_and_init...);
}

// Each piece is inclusive or exclusive, in place or not, and on the subject or on `serial`.
template <class Specimen, class Where>
void check_pieces(const subject<Where>& on, std::int64_t n, std::int64_t seed) {
  using accumulator = typename Specimen::accumulator;
  using in_type = typename Specimen::in_type;
  using out_type = typename Specimen::out_type;
  const array<in_type> in(on, n, seed % 3);
  const array<out_type> out(on, n);
  const array<accumulator> sums(host(), n);
  const array<out_type> expected(host(), n);
  const bool with_init = !Specimen::has_identity || seed % 2 == 0;
  Specimen::fill(in, seed);
  sums.generate([&](std::int64_t i) { return Specimen::lifted(in[i]); });
  Specimen::scan(sums.part(0, n), with_init ? std::optional(Specimen::init()) : std::nullopt);
  const auto total_of_first = [&](std::int64_t count) {
    if constexpr (Specimen::has_identity) {
      if (count == 0 && !with_init) return Specimen::identity();
    }
    return count == 0 ? Specimen::init() : sums[count - 1];
  };

  auto line = with_init ? scanner_for<accumulator>(on.where, Specimen().op, Specimen::init())
                        : scanner_for<accumulator>(on.where, Specimen().op);
  const std::string what = at_length("seed " + std::to_string(seed), n);
  for (std::int64_t at = 0, k = 0; at < n; ++k) {
    const std::int64_t count = piece_length(std::min(n - at, n / 2 + 1), k, seed);
    const std::int64_t shift = noise_below(2, k, seed + 2);
    std::span<in_type> from = in.part(at, count);
    if constexpr (std::same_as<in_type, out_type>) {
      if (noise_below(3, k, seed + 3) == 0) {
        std::copy(from.begin(), from.end(), &out[at]);
        from = out.part(at, count);
      }
    }
    const auto feed = [&](const auto& where) {
      if (shift == 1) return line.exclusive(where, Specimen::input(from), out.part(at, count));
      line.inclusive(where, Specimen::input(from), out.part(at, count));
    };
    noise_below(5, k, seed + 4) == 0 ? feed(serial{}) : feed(on.where);
    for (const std::int64_t end = at + count; at < end; ++at)
      expected[at] = static_cast<out_type>(total_of_first(at + 1 - shift));
    if constexpr (requires { line.position(); })
      expect_value(line.position(), at, what + ": the position");
    expect_value(line.total(), total_of_first(at), what + ": the total of " + std::to_string(at));
  }
  expect_each(out, [&](std::int64_t i) { return expected[i]; }, what);
}

// No test can feed so many elements, so the carry is made from totals.
template <class Where>
void check_far_pieces(const subject<Where>& on) {
  using value = fingerprint<24>;
  const auto op = detail::make_arithmetic<value>(mix_fingerprints{});
  const std::int64_t n = std::min<std::int64_t>(9000, on.max_length);
  const array<value> in(on, n);
  const array<value> out(on, n);
  const array<value> expected(host(), n);
  in.generate(value::drawn);
  for (const int power : {32, 40, 60, 62}) {
    const std::int64_t position = (std::int64_t{1} << power) - n / 3;
    detail::carry_for<decltype(op)> before;
    while (before.position() < position) {
      before.append(value::drawn(before.position()),
                    detail::largest_block(before.position(), position), op);
    }
    const auto scan = [&](const auto& where, const array<value>& to) {
      auto after = before;
      detail::continue_scan("scanner", where, detail::input_sequence(in),
                            detail::output_sequence<false>(to), detail::scan_kind::inclusive, op,
                            after);
      return after.prefix(op);
    };
    const std::string what = "across 2^" + std::to_string(power);
    expect_value(scan(on.where, out), scan(serial{}, expected), what + ": the total");
    expect_each(out, [&](std::int64_t i) { return expected[i]; }, what);
  }
}

template <class Where>
void piece_cases(const subject<Where>& on, report& results) {
  const auto piece_case = [&]<class Specimen>(std::int64_t longest) {
    results.run("pieces/" + Specimen::name(), [&] {
      for (const std::int64_t n : allowed(on, {1, 40, 3000, 70'000, longest})) {
        for (std::int64_t seed = n; seed < n + (n < longest ? 6 : 2); seed += on.thinning)
          check_pieces<Specimen>(on, n, seed);
      }
    });
  };
  piece_case.template operator()<built_in_specimen<float, plus>>(1'200'000);
  piece_case.template operator()<built_in_specimen<double, multiplies>>(400'000);
  piece_case.template operator()<built_in_specimen<std::uint8_t, plus, std::uint64_t>>(400'000);
  if constexpr (!takes_only_numbers<Where>) {
    piece_case.template operator()<mapped_specimen>(100'000);
    piece_case.template operator()<fingerprint_specimen<24>>(150'000);
    piece_case.template operator()<packed_map_specimen>(700'000);
    results.run("pieces/far along a line", [&] { check_far_pieces(on); });
  }

  results.run("pieces/a refused piece changes nothing", [&] {
    const array<float> data(on, {1, 2, 3, 4});
    auto line = scanner_for<float>(on.where, plus{});
    line.inclusive(on.where, data.part(0, 2), data.part(0, 2));
    expect_refusal([&] { line.inclusive(on.where, data.part(2, 2), data.part(2, 1)); },
                   {"scanner::inclusive", "2", "1"});
    expect_refusal([&] { line.exclusive(on.where, data.part(2, 2), data.part(1, 2)); },
                   {"scanner::exclusive", "overlaps"});
    line.inclusive(on.where, data.part(2, 2), data.part(2, 2));
    expect_all(data, {1, 3, 6, 10}, "inclusive");
  });
}

}  // namespace upsweep::conformance
