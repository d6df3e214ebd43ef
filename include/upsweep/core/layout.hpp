// Where the elements of an array of any rank lie, and how it falls into lines.
#pragma once

#include <algorithm>
#include <string>
#include <utility>

#include "upsweep/core/portable.hpp"

namespace upsweep::detail {

inline constexpr int max_rank = 16;

// Strides count elements. An axis of one element has stride 1, as has every axis of an empty array.
struct dimension {
  std::int64_t extent;
  std::int64_t stride;
};

// Outermost first.
template <class Axis>
struct axis_list {
  int rank = 0;
  Axis axes[max_rank];  // NOLINT(*-avoid-c-arrays): std::array is for hosts

  [[nodiscard]] const Axis* begin() const { return axes; }
  [[nodiscard]] const Axis* end() const { return axes + rank; }
  void append(const Axis& axis) { axes[rank++] = axis; }

  // After every axis that it does not go `before`.
  template <class Before>
  void insert(const Axis& axis, const Before& before) {
    int at = rank++;
    for (; at > 0 && before(axis, axes[at - 1]); --at) axes[at] = axes[at - 1];
    axes[at] = axis;
  }

  [[nodiscard]] std::int64_t count() const {
    std::int64_t product = 1;
    for (const Axis& axis : *this) product *= axis.extent;
    return product;
  }
};

using layout = axis_list<dimension>;

inline std::int64_t magnitude(std::int64_t stride) { return stride < 0 ? -stride : stride; }

inline layout line_layout(std::int64_t size, std::int64_t stride) {
  layout line;
  line.append({size, stride});
  return line;
}

// Where the element with this row-major index lies.
UPSWEEP_HOST_DEVICE inline std::int64_t place_of(const layout& array, std::int64_t i) {
  std::int64_t place = 0;
  UPSWEEP_ROLLED
  for (int k = array.rank - 1; k > 0; --k) {
    place += i % array.axes[k].extent * array.axes[k].stride;
    i /= array.axes[k].extent;
  }
  return place + i * array.axes[0].stride;
}

// Calls visit(place, stride, length) for each row that `count` elements from `begin` on touch.
template <class Visit>
void for_each_row(const layout& array, std::int64_t begin, std::int64_t count, const Visit& visit) {
  const dimension row = array.axes[array.rank - 1];
  for (const std::int64_t end = begin + count; begin < end;) {
    const std::int64_t length = std::min(end - begin, row.extent - begin % row.extent);
    visit(place_of(array, begin), row.stride, length);
    begin += length;
  }
}

// Whether neighbouring lines lie closer than a line's own elements.
inline bool lies_across(std::int64_t line_stride, std::int64_t neighbour_stride) {
  return neighbour_stride != 0 && magnitude(neighbour_stride) < magnitude(line_stride);
}

inline layout row_major_like(layout array) {
  std::int64_t stride = 1;
  for (int k = array.rank - 1; k >= 0; --k) {
    array.axes[k].stride = stride;
    stride *= std::max<std::int64_t>(array.axes[k].extent, 1);
  }
  return array;
}

inline layout with_no_strides(layout array) {
  for (int k = 0; k < array.rank; ++k) array.axes[k].stride = 0;
  return array;
}

inline layout without_axis(const layout& whole, int axis) {
  layout rest;
  for (int k = 0; k < whole.rank; ++k) {
    if (k != axis) rest.append(whole.axes[k]);
  }
  return rest;
}

inline bool same_shape(const layout& a, const layout& b) {
  return std::ranges::equal(a, b, {}, &dimension::extent, &dimension::extent);
}

inline std::string shape_text(const layout& array) {
  std::string text;
  for (const dimension& axis : array)
    text += (text.empty() ? "" : ", ") + std::to_string(axis.extent);
  return "{" + text + "}";
}

// Whether one step of `outer_stride` goes just past an inner axis.
inline bool continues(std::int64_t outer_stride, std::int64_t extent, std::int64_t stride) {
  std::int64_t reach = 0;
  return !__builtin_mul_overflow(extent, stride, &reach) && reach == outer_stride;
}

// The same elements in the same row-major order, in the fewest dimensions; at least one.
inline layout merged(const layout& array) {
  layout fewest;
  if (array.count() <= 1) {
    fewest.append({array.count(), 1});
    return fewest;
  }
  for (const dimension& axis : array) {
    if (axis.extent == 1) continue;
    dimension* outer = fewest.rank > 0 ? &fewest.axes[fewest.rank - 1] : nullptr;
    if (outer != nullptr && continues(outer->stride, axis.extent, axis.stride)) {
      *outer = {outer->extent * axis.extent, axis.stride};
    } else {
      fewest.append(axis);
    }
  }
  return fewest;
}

// The same elements with the smallest stride innermost.
inline layout in_memory_order(const layout& array) {
  layout sorted;
  for (const dimension& axis : array) {
    sorted.insert(axis, [](const dimension& a, const dimension& b) {
      return magnitude(a.stride) > magnitude(b.stride);
    });
  }
  return sorted;
}

// An axis that leads from one line to the next, in the input and in the output.
struct batch_axis {
  std::int64_t extent;
  std::int64_t in_stride;
  std::int64_t out_stride;
};

// How far a line lies from the first, in elements.
struct line_offsets {
  std::int64_t in = 0;
  std::int64_t out = 0;
};

// Lines of equal length. Axes are merged, have two lines or more and no negative input stride,
// and the innermost steps least.
struct line_batch : axis_list<batch_axis> {
  [[nodiscard]] UPSWEEP_HOST_DEVICE line_offsets offsets_of(std::int64_t line) const {
    line_offsets found;
    UPSWEEP_ROLLED
    for (int k = rank - 1; k >= 0; --k) {
      const std::int64_t index = k == 0 ? line : line % axes[k].extent;
      if (k > 0) line /= axes[k].extent;
      found.in += index * axes[k].in_stride;
      found.out += index * axes[k].out_stride;
    }
    return found;
  }
};

// From layouts of one shape, with the lines' own axis left out. Lines may be visited in any order,
// so `first` moves to the one that lies lowest in the input.
inline line_batch batch_of(const layout& in, const layout& out, line_offsets& first) {
  line_batch sorted;
  for (int k = 0; k < in.rank; ++k) {
    batch_axis axis{in.axes[k].extent, in.axes[k].stride, out.axes[k].stride};
    if (axis.extent == 1) continue;
    if (axis.in_stride < 0 || (axis.in_stride == 0 && axis.out_stride < 0)) {
      first.in += (axis.extent - 1) * axis.in_stride;
      first.out += (axis.extent - 1) * axis.out_stride;
      axis = {axis.extent, -axis.in_stride, -axis.out_stride};
    }
    sorted.insert(axis, [](const batch_axis& a, const batch_axis& b) {
      const auto step = [](const batch_axis& x) {
        return x.in_stride != 0 ? x.in_stride : x.out_stride;
      };
      return step(a) != step(b) ? step(a) > step(b)
                                : magnitude(a.out_stride) > magnitude(b.out_stride);
    });
  }
  for (int k = 1, given = std::exchange(sorted.rank, std::min(sorted.rank, 1)); k < given; ++k) {
    const batch_axis axis = sorted.axes[k];
    batch_axis& outer = sorted.axes[sorted.rank - 1];
    if (continues(outer.in_stride, axis.extent, axis.in_stride) &&
        continues(outer.out_stride, axis.extent, axis.out_stride)) {
      outer = {outer.extent * axis.extent, axis.in_stride, axis.out_stride};
    } else {
      sorted.append(axis);
    }
  }
  return sorted;
}

}  // namespace upsweep::detail
