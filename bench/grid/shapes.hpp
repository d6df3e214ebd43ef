// The shapes of the grid.
#pragma once

#include <cmath>
#include <deque>

#include "bench/grid/work.hpp"
#include "conformance/samples.hpp"

namespace bench::grid {

struct shape {
  std::string name;
  work lines;
  bool for_every_kind;

  [[nodiscard]] bool has(algorithm what) const {
    const form layout = lines.layout;
    if (layout == form::whole || layout == form::whole_turned) return what == algorithm::reduce;
    // A reduction of a transposed matrix is one down its columns.
    if (layout == form::turned || layout == form::flags || layout == form::keys)
      return what == algorithm::scan;
    return true;
  }
};

// Lengths are geometric. With `skewed`, one segment holds half of the data.
inline marks marks_of(std::int64_t count, double mean, bool skewed) {
  const auto size = static_cast<std::size_t>(count);
  marks made{{0}, std::vector<std::uint8_t>(size), std::vector<std::int32_t>(size)};
  for (std::int64_t k = 0, at = 0; at < count; ++k) {
    const double draw =
        std::log(1 - upsweep::conformance::unit_noise(k, 5)) / std::log(1 - 1 / mean);
    const bool is_giant = skewed && at >= count / 4 && at < count / 2;
    const std::int64_t end =
        std::min(count, at + (is_giant ? count / 2 : static_cast<std::int64_t>(draw) + 1));
    made.flags[static_cast<std::size_t>(at)] = 1;
    std::fill(made.keys.begin() + at, made.keys.begin() + end, static_cast<std::int32_t>(k));
    made.offsets.push_back(at = end);
  }
  return made;
}

inline constexpr std::int64_t most_elements = std::int64_t{1} << 27;

// They point into `kept`.
inline std::vector<shape> all_shapes(std::deque<marks>& kept) {
  using std::int64_t, std::to_string;
  std::vector<shape> all;
  const auto add = [&](const std::string& name, bool for_every_kind, form layout, int64_t outer,
                       int64_t length, int64_t inner, int64_t pitch, const marks* cut = nullptr) {
    all.push_back({name, {{}, layout, outer, length, inner, pitch, cut}, for_every_kind});
  };
  for (const int64_t n :
       {16, 100, 1000, 1 << 14, 1 << 17, 1 << 18, 1 << 19, 1 << 20, 1 << 22, 1 << 24, 1 << 27}) {
    add("flat " + to_string(n), n <= 1 << 14 || n == 1 << 20 || n == 1 << 24, form::flat, 1, n, 1,
        1);
  }
  for (const int64_t n : {1200, 30'000, 1'000'000, 12'000'000}) {
    const bool every = n == 30'000 || n == 1'000'000;
    const auto by = [](int64_t a, int64_t b) { return to_string(a) + "x" + to_string(b); };
    const auto side = static_cast<int64_t>(std::sqrt(static_cast<double>(n)));
    add("reversed " + to_string(n), every, form::reversed, 1, n, 1, 1);
    add("stride-3 " + to_string(n), every, form::strided, 1, n, 1, 3);
    for (const int64_t w : {2, 3, 4, 10, 30, 100, 1000, 10'000}) {
      if (3 * w > n) continue;
      const bool some = every && (w == 3 || w == 10 || w == 100 || w == 1000);
      if (w > 2) add("rows " + by(n / w, w), some, form::rows, n / w, w, 1, w);
      add("down " + by(n / w, w), some, form::columns, 1, n / w, w, w);
    }
    const int64_t m = n < 10'000 ? 8 : n < 100'000 ? 16 : n < 10'000'000 ? 64 : 128;
    const int64_t w = n < 10'000 ? 16 : 4 * m;
    add("middle " + by(n / m / w, m) + "x" + to_string(w), every, form::columns, n / m / w, m, w,
        w);
    add("middle " + by(n / 30, 10) + "x3", false, form::columns, n / 30, 10, 3, 3);
    const std::string square = by(side, side);
    add("transposed " + square, every, form::turned, side, side, 1, side);
    add("cropped-rows " + square, false, form::rows, side, side, 1, side + 20);
    add("cropped-down " + square, false, form::columns, 1, side, side, side + 20);
    add("whole-cropped " + square, every, form::whole, side, side, 1, side + 20);
    add("whole-transposed " + square, every, form::whole_turned, side, side, 1, 1);
    for (const auto& [name, mean, skewed] :
         {std::tuple{"8", 8.0, false}, {"500", 500.0, false}, {"skewed", 4.0, true}}) {
      const marks* const cut = &kept.emplace_back(marks_of(n, mean, skewed));
      const std::string rest = std::string(name) + " " + to_string(n);
      add("offsets-" + rest, every && !skewed, form::offsets, 1, n, 1, 1, cut);
      if (skewed) continue;
      add("flags-" + rest, false, form::flags, 1, n, 1, 1, cut);
      add("keys-" + rest, false, form::keys, 1, n, 1, 1, cut);
    }
  }
  return all;
}

}  // namespace bench::grid
