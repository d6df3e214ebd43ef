// Lets one offset, a *code*, stand for a place in each of the recurrence's two inputs.
//
// Each axis has a field of bits in the code. A field has room for more than its extent, so whatever
// merges the axes of codes never merges two fields. Any line or batch of codes is therefore evenly
// spaced in both inputs.
#pragma once

#include <bit>

#include "upsweep/core/layout.hpp"

namespace upsweep::detail {

struct joint_places {
  std::int64_t gain = 0;
  std::int64_t term = 0;
};

struct joint_axis {
  int bits;
  joint_places stride;
};

struct joint_layout : axis_list<joint_axis> {
  [[nodiscard]] UPSWEEP_HOST_DEVICE joint_places places_of(std::int64_t code) const {
    joint_places found;
    UPSWEEP_ROLLED
    for (int k = rank - 1; k > 0; --k) {
      const std::int64_t index = code & ((std::int64_t{1} << axes[k].bits) - 1);
      found.gain += index * axes[k].stride.gain;
      found.term += index * axes[k].stride.term;
      code >>= axes[k].bits;
    }
    return {found.gain + code * axes[0].stride.gain, found.term + code * axes[0].stride.term};
  }

  // Of an axis of codes that starts at `first`.
  [[nodiscard]] joint_places strides_of(std::int64_t first, dimension axis) const {
    if (axis.extent < 2) return {1, 1};
    const joint_places from = places_of(first);
    const joint_places to = places_of(first + axis.stride);
    return {to.gain - from.gain, to.term - from.term};
  }
};

// From layouts of one shape. Returns that of the codes, which lie in the order that `out` does. An
// output that fits in memory leaves a spare bit for each axis.
inline layout join_layouts(const layout& gains, const layout& terms, const layout& out,
                           joint_layout& joint) {
  layout codes;
  axis_list<int> inner_first;
  for (int k = 0; k < out.rank; ++k) {
    codes.append({out.axes[k].extent, 1});
    if (out.axes[k].extent < 2 || out.count() == 0) continue;
    inner_first.insert(k, [&](int a, int b) {
      return magnitude(out.axes[a].stride) < magnitude(out.axes[b].stride);
    });
  }
  joint.rank = 0;
  std::int64_t unit = 1;  // of the last field
  std::int64_t extent = 1;
  for (const int k : inner_first) {
    const joint_places stride{gains.axes[k].stride, terms.axes[k].stride};
    const joint_axis* const last = joint.rank > 0 ? &joint.axes[joint.rank - 1] : nullptr;
    if (last == nullptr || !continues(stride.gain, extent, last->stride.gain) ||
        !continues(stride.term, extent, last->stride.term)) {
      if (last != nullptr) unit <<= last->bits;
      extent = 1;
      joint.append({0, stride});
    }
    codes.axes[k].stride = unit * extent;
    extent *= out.axes[k].extent;
    joint.axes[joint.rank - 1].bits =
        static_cast<int>(std::bit_width(static_cast<std::uint64_t>(extent)));
  }
  if (joint.rank == 0) joint.append({});
  std::reverse(joint.axes, joint.axes + joint.rank);
  return codes;
}

}  // namespace upsweep::detail
