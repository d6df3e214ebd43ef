// Seeded shapes, strides and segments, and plain ways to walk them.
#pragma once

#include <numeric>

#include "conformance/samples.hpp"

namespace upsweep::conformance {

using numbers = std::vector<std::int64_t>;

inline std::string list_text(const numbers& values) {
  std::string text;
  for (const std::int64_t value : values)
    text += (text.empty() ? "" : ", ") + std::to_string(value);
  return "{" + text + "}";
}

inline std::int64_t product_of(const numbers& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies<>{});
}

// A stream of seeded choices.
class dice {
 public:
  explicit dice(std::int64_t seed) : seed_(seed) {}

  std::int64_t below(std::int64_t limit) { return noise_below(limit, rolls_++, seed_); }
  bool one_in(std::int64_t odds) { return below(odds) == 0; }
  std::int64_t among(const numbers& choices) {
    return choices[static_cast<std::size_t>(below(std::ssize(choices)))];
  }

 private:
  std::int64_t seed_;
  std::int64_t rolls_ = 0;
};

// An array within a buffer of `room` elements.
struct arrangement {
  numbers shape;
  numbers strides;
  std::int64_t origin = 0;
  std::int64_t room = 1;

  static arrangement row_major(const numbers& shape) {
    arrangement made{shape, shape};
    for (std::size_t k = shape.size(); k-- > 0; made.room *= std::max<std::int64_t>(shape[k], 1)) {
      made.strides[k] = made.room;
    }
    return made;
  }

  static arrangement column_major(const numbers& shape) {
    arrangement made = row_major(numbers(shape.rbegin(), shape.rend()));
    made.shape = shape;
    std::reverse(made.strides.begin(), made.strides.end());
    return made;
  }

  // Axes in any order, some padded, some reversed and, if `may_repeat`, some with stride 0.
  static arrangement drawn(const numbers& shape, dice& roll, bool may_repeat) {
    if (roll.one_in(4)) return roll.one_in(3) ? column_major(shape) : row_major(shape);
    std::vector<std::size_t> order(shape.size());
    for (std::size_t k = 0; k < order.size(); ++k) {
      order[k] = k;
      std::swap(order[k],
                order[static_cast<std::size_t>(roll.below(static_cast<std::int64_t>(k) + 1))]);
    }
    arrangement made{shape, shape, 0, roll.one_in(6) ? roll.among({2, 3, 5}) : 1};
    for (const std::size_t k : order) {
      made.strides[k] = may_repeat && roll.one_in(10) ? 0 : made.room;
      if (made.strides[k] == 0 || shape[k] == 0) continue;
      if (roll.one_in(5)) {
        made.origin += (shape[k] - 1) * made.room;
        made.strides[k] = -made.room;
      }
      made.room = made.room * shape[k] + (roll.one_in(4) ? roll.among({1, 3, 16}) : 0);
    }
    return made;
  }

  // Where each element lies in the buffer, in row-major order, but with `axis` last.
  [[nodiscard]] numbers places(std::size_t axis) const {
    numbers all{origin};
    const auto spread = [&](std::size_t k) {
      numbers more;
      more.reserve(all.size() * static_cast<std::size_t>(shape[k]));
      for (const std::int64_t place : all) {
        for (std::int64_t i = 0; i < shape[k]; ++i) more.push_back(place + i * strides[k]);
      }
      all = std::move(more);
    };
    for (std::size_t k = 0; k < shape.size(); ++k) {
      if (k != axis) spread(k);
    }
    if (axis < shape.size()) spread(axis);
    return all;
  }

  [[nodiscard]] numbers places() const { return places(shape.size()); }

  template <class T>
  [[nodiscard]] view<T> over(const array<T>& buffer) const {
    return view<T>(buffer.begin() + origin, shape, strides);
  }

  [[nodiscard]] std::string text() const { return list_text(shape) + " by " + list_text(strides); }
};

// One call along an axis.
struct axis_trial {
  arrangement in;
  arrangement out;
  arrangement totals;
  along lines;
  bool in_place = false;
  bool with_init = false;
  std::int64_t misalignment = 0;

  [[nodiscard]] std::size_t axis() const {
    return static_cast<std::size_t>(lines.axis + (lines.axis < 0 ? std::ssize(in.shape) : 0));
  }
  [[nodiscard]] std::int64_t length() const { return in.shape[axis()]; }

  static numbers without(numbers shape, int axis) {
    shape.erase(shape.begin() + (axis < 0 ? axis + std::ssize(shape) : axis));
    return shape;
  }

  // Both arrays row-major.
  static axis_trial plain(const numbers& shape, along lines, dice& roll) {
    const arrangement array = arrangement::row_major(shape);
    return {array,         array,          arrangement::row_major(without(shape, lines.axis)),
            lines,         roll.one_in(4), roll.one_in(2),
            roll.below(17)};
  }

  static axis_trial drawn(const numbers& shape, int axis, dice& roll) {
    axis_trial trial = plain(shape, {axis, roll.one_in(4)}, roll);
    const bool alike = trial.in_place || roll.one_in(2);
    trial.in = arrangement::drawn(shape, roll, !alike);
    trial.out = alike ? trial.in : arrangement::drawn(shape, roll, false);
    trial.totals = arrangement::drawn(trial.totals.shape, roll, false);
    return trial;
  }

  // Up to five dimensions and about `most` elements, with lengths about the order's edges.
  static axis_trial drawn(dice& roll, std::int64_t most) {
    numbers shape(static_cast<std::size_t>(roll.among({1, 2, 2, 2, 2, 3, 3, 3, 4, 5})));
    for (std::int64_t& extent : shape) {
      extent = roll.one_in(30)  ? 0
               : roll.one_in(2) ? 1 + roll.below(9)
                                : roll.among({16, 32, 64, 100, 256, 1024, 2048, 4200, 33'000}) +
                                      roll.below(3) - 1;
    }
    const auto times = [](double room, std::int64_t extent) {
      return room * std::max(1.0, double(extent));
    };
    while (std::accumulate(shape.begin(), shape.end(), 1.0, times) > double(most)) {
      std::int64_t& extent = shape[static_cast<std::size_t>(roll.below(std::ssize(shape)))];
      extent = (extent + 2) / 3;
    }
    const auto rank = static_cast<int>(shape.size());
    return drawn(shape, static_cast<int>(roll.below(2 * rank)) - rank, roll);
  }

  // Where the elements of each line lie, line after line, each in the order that it is read.
  [[nodiscard]] numbers places_in(const arrangement& array) const {
    numbers all = array.places(axis());
    for (auto line = all.begin(); lines.reverse && line != all.end(); line += length()) {
      std::reverse(line, line + length());
    }
    return all;
  }

  [[nodiscard]] std::string text() const {
    return in.text() + (in_place ? " in place" : " into " + out.text()) + " and " + totals.text() +
           ", axis " + std::to_string(lines.axis) + (lines.reverse ? " reversed" : "") +
           (with_init ? ", with init" : "") + ", +" + std::to_string(misalignment);
  }
};

// Offsets that cut `n` elements into segments of about `mean`, some of them empty. With `skewed`,
// one holds half of the elements.
inline numbers drawn_offsets(std::int64_t n, std::int64_t mean, bool skewed, dice& roll) {
  numbers offsets{0};
  std::int64_t giant_at = skewed ? roll.below(n / 2 + 1) : n;
  while (offsets.back() < n || roll.one_in(3)) {
    std::int64_t length = roll.one_in(8) ? 0 : 1 + roll.below(2 * mean - 1);
    if (roll.one_in(100)) length = roll.among({32, 64, 96, 1024}) + roll.below(3) - 1;
    if (offsets.back() >= giant_at) length = n / 2, giant_at = n + 1;
    offsets.push_back(std::min(n, offsets.back() + length));
  }
  return offsets;
}

}  // namespace upsweep::conformance
