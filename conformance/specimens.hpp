// A specimen is a pair of element types and an operator, with data for them and a reference:
//
//   fill(array, seed)    init()    scan(span, optional init)    identity()    op    input(array)
#pragma once

#include "conformance/compare.hpp"
#include "conformance/fingerprint.hpp"
#include "conformance/shapes.hpp"

namespace upsweep::conformance {

template <class In, class Op, class Out = In, class Accumulator = Out>
struct built_in_specimen {
  using in_type = In;
  using out_type = Out;
  using accumulator = Accumulator;
  static constexpr bool has_identity = true;
  Op op;

  static std::string name() {
    return type_name<In>() + (std::same_as<In, Out> ? "" : " into " + type_name<Out>()) + " " +
           operator_name<Op>();
  }
  static void fill(const array<In>& data, std::int64_t seed) {
    if constexpr (detail::half_real<In>) {
      data.generate([&](std::int64_t i) { return unit_noise(i, seed) - 0.4; });
    } else {
      fill_lively<Op>(data, seed);
      // Lines take few of the elements, so more of these must matter.
      constexpr bool saturates = detail::one_of<Op, bit_and, bit_or> || std::same_as<In, bool>;
      for (std::int64_t i = 0; (saturates || detail::extremum_operator<Op>) && i < data.length();
           i += 23) {
        std::swap(data[i], data[noise_below(data.length(), i, seed)]);
        if constexpr (saturates)
          data[i] =
              plain_operation<bit_xor>(data[i], static_cast<In>(std::uint64_t{1} << noise(i) % 7));
      }
    }
  }
  static Accumulator init() { return Accumulator(3); }
  static Accumulator identity() { return plain_identity<Op, Accumulator>(); }
  static Accumulator lifted(In x) { return static_cast<Accumulator>(x); }
  static const auto& input(const auto& argument) { return argument; }
  static void scan(std::span<Accumulator> line, std::optional<Accumulator> init) {
    reference_scan<Op>(line, init);
  }
};

struct doubled {
  UPSWEEP_HOST_DEVICE float operator()(float x) const { return x + x; }
};

struct mapped_specimen : built_in_specimen<float, plus> {
  static std::string name() { return "mapped float plus"; }
  static float lifted(float x) { return x + x; }
  static auto input(const auto& argument) { return mapped(argument, doubled{}); }
};

// Any change of grouping or of operands shows in the result.
template <std::size_t Bytes>
struct fingerprint_specimen {
  using in_type = fingerprint<Bytes>;
  using out_type = in_type;
  using accumulator = in_type;
  static constexpr bool has_identity = false;
  mix_fingerprints op;

  static std::string name() { return std::to_string(Bytes) + "-byte values"; }
  static void fill(const array<in_type>& data, std::int64_t seed) {
    data.generate([&](std::int64_t i) { return in_type::drawn(i + seed); });
  }
  static in_type init() { return in_type::drawn(-1); }
  static in_type lifted(const in_type& x) { return x; }
  static const auto& input(const auto& argument) { return argument; }
  static void scan(std::span<in_type> line, std::optional<in_type> init) {
    if (init && !line.empty()) line[0] = mix_fingerprints{}(*init, line[0]);
    scan_in_order(line, mix_fingerprints{});
  }
};

// Two 16-bit halves are y -> a * y + b. An integer, so grouping is free, but it does not commute.
struct compose_packed_maps {
  UPSWEEP_HOST_DEVICE std::uint32_t operator()(std::uint32_t f, std::uint32_t g) const {
    return (g >> 16) * (f >> 16) << 16 | (((g >> 16) * f + g) & 0xFFFF);
  }
};

struct packed_map_specimen {
  using in_type = std::uint32_t;
  using out_type = in_type;
  using accumulator = in_type;
  static constexpr bool has_identity = false;
  compose_packed_maps op;

  static std::string name() { return "maps that do not commute"; }
  static void fill(const array<in_type>& data, std::int64_t seed) {
    data.generate([&](std::int64_t i) { return noise(i, seed) | 0x10000; });
  }
  static in_type init() { return 0x30005; }
  static in_type lifted(in_type x) { return x; }
  static const auto& input(const auto& argument) { return argument; }
  static void scan(std::span<in_type> line, std::optional<in_type> init) {
    for (in_type& x : line) init = x = init ? compose_packed_maps{}(*init, x) : x;
  }
};

// Elements `offsets[k]` to `offsets[k + 1]` of the list `places` are line k of a buffer.
struct line_list {
  numbers places;
  numbers offsets;

  [[nodiscard]] std::int64_t lines() const { return std::ssize(offsets) - 1; }
  [[nodiscard]] std::int64_t place(std::int64_t i) const {
    return places[static_cast<std::size_t>(i)];
  }
  [[nodiscard]] std::int64_t begin(std::int64_t k) const {
    return offsets[static_cast<std::size_t>(k)];
  }

  static line_list of(const axis_trial& trial, const arrangement& array) {
    line_list made{trial.places_in(array), {}};
    for (std::int64_t k = 0; k <= product_of(trial.totals.shape); ++k)
      made.offsets.push_back(k * trial.length());
    return made;
  }
};

// What each line gives alone.
template <class Specimen>
class line_results {
  using accumulator = typename Specimen::accumulator;
  using out_type = typename Specimen::out_type;

 public:
  line_results(const array<typename Specimen::in_type>& in, const line_list& lines, bool with_init)
      : lines_(lines), sums_(host(), std::ssize(lines.places)), first_(Specimen::init()) {
    if constexpr (Specimen::has_identity) first_ = with_init ? first_ : Specimen::identity();
    sums_.generate([&](std::int64_t i) { return Specimen::lifted(in[lines.place(i)]); });
    for (std::int64_t k = 0; k < lines.lines(); ++k) {
      Specimen::scan(sums_.part(lines.begin(k), lines.begin(k + 1) - lines.begin(k)),
                     with_init ? std::optional(first_) : std::nullopt);
    }
  }

  // `expected` holds what the output held before the call.
  void add_scans(const array<out_type>& expected, const numbers& places, bool exclusive) const {
    for (std::int64_t k = 0; k < lines_.lines(); ++k) {
      for (std::int64_t i = lines_.begin(k); i < lines_.begin(k + 1); ++i) {
        expected[places[static_cast<std::size_t>(i)]] = prefix(k, exclusive ? i : i + 1);
      }
    }
  }

  void add_totals(const array<out_type>& expected, const numbers& places) const {
    for (std::int64_t k = 0; k < lines_.lines(); ++k) {
      expected[places[static_cast<std::size_t>(k)]] = prefix(k, lines_.begin(k + 1));
    }
  }

 private:
  [[nodiscard]] out_type prefix(std::int64_t line, std::int64_t end) const {
    return static_cast<out_type>(end == lines_.begin(line) ? first_ : sums_[end - 1]);
  }

  const line_list& lines_;
  array<accumulator> sums_;
  accumulator first_;
};

// Runs `call`, then compares all of `out`, gaps too, with what `expect` makes of a copy of it.
template <class T>
void check_buffer(const array<T>& out, const std::string& what, const std::function<void()>& call,
                  const std::function<void(const array<T>&)>& expect) {
  const array<T> expected(host(), out.length());
  std::copy(out.begin(), out.end(), expected.begin());
  expect(expected);
  call();
  out.settle(what);
  // By reference: a gap's bytes need not be a value of T.
  for (std::int64_t i = 0; i < out.length(); ++i) {
    if (!same_bits(out[i], expected[i]))
      expect_value(out[i], expected[i], what + ": output " + std::to_string(i));
  }
}

// Few values, so that there are many ties; for floating point, with signed zeros and some NaNs.
template <class T>
void fill_for_search(const array<T>& data, std::int64_t seed) {
  const std::int64_t spread = seed % 3 == 0 ? 3 : seed % 3 == 1 ? 100 : 1'000'000'007;
  data.generate([&](std::int64_t i) {
    const std::int64_t value = noise_below(spread, i, seed) - (seed % 2 == 0 ? 0 : spread - 1);
    if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(std::same_as<T, bool> ? value % 2 : value);
    } else {
      if (seed % 4 >= 2 && noise_below(500, i) == 0) return static_cast<T>(i % 2 == 0 ? NAN : -NAN);
      return static_cast<T>(value == 0 && noise(i) % 2 == 0 ? -0.0F : static_cast<float>(value));
    }
  });
}

// NumPy's rule, line by line.
template <class Op, class T>
void add_indices(const array<std::int64_t>& expected, const numbers& places, const array<T>& in,
                 const line_list& lines) {
  for (std::int64_t k = 0; k < lines.lines(); ++k) {
    const auto at = [&](std::int64_t i) {
      return detail::promoted<T>(in[lines.place(lines.begin(k) + i)]);
    };
    const std::int64_t length = lines.begin(k + 1) - lines.begin(k);
    std::int64_t best = length > 0 ? 0 : -1;
    for (std::int64_t i = 1; i < length && !std::isnan(static_cast<double>(at(best))); ++i) {
      if (!(std::same_as<Op, maximum> ? at(i) <= at(best) : at(i) >= at(best))) best = i;
    }
    expected[places[static_cast<std::size_t>(k)]] = best;
  }
}

template <class Op>
void search_into(const auto& where, const auto& in, const auto& indices, const auto& lines) {
  if constexpr (std::same_as<Op, maximum>) {
    argmax_into(where, in, indices, lines);
  } else {
    argmin_into(where, in, indices, lines);
  }
}

}  // namespace upsweep::conformance
