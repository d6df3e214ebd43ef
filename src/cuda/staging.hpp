// Takes the host's arrays to the device and back.
#pragma once

#include <deque>
#include <memory>

#include "cuda/host_side.hpp"
#include "engine/host_memory.hpp"
#include "upsweep/backend/gpu/scratch.hpp"

namespace upsweep::detail {

struct placed_array {
  element_type type;
  std::byte* first;
  layout axes;

  [[nodiscard]] std::int64_t width() const { return type.width; }
  [[nodiscard]] std::size_t packed_bytes() const {
    return static_cast<std::size_t>(axes.count() * width());
  }
  [[nodiscard]] bool is_on_host() const { return axes.count() > 0 && is_pageable(first); }
};

// The same shape with no gaps. Keeping the order of memory lets most arrays move in one copy.
inline layout packed(const layout& array) {
  axis_list<int> order;
  for (int k = 0; k < array.rank; ++k) {
    order.insert(k, [&](int a, int b) {
      return magnitude(array.axes[a].stride) > magnitude(array.axes[b].stride);
    });
  }
  layout dense = array;
  std::int64_t stride = 1;
  for (int k = array.rank - 1; k >= 0; --k) {
    dense.axes[order.axes[k]].stride = stride;
    stride *= std::max<std::int64_t>(dense.axes[order.axes[k]].extent, 1);
  }
  return dense;
}

// The elements of `from`, each with the one at its index in `to`.
struct pairing {
  line_offsets origin;
  line_batch elements;
  const std::byte* from;
  std::byte* to;

  pairing(const placed_array& source, const placed_array& target)
      : elements(batch_of(source.axes, target.axes, origin)),
        from(source.first + origin.in * source.width()),
        to(target.first + origin.out * target.width()) {}
};

inline void copy_on_host(const placed_array& from, const placed_array& to) {
  pairing pairs(from, to);
  line_batch& rows = pairs.elements;
  const batch_axis row = rows.rank > 0 ? rows.axes[--rows.rank] : batch_axis{1, 1, 1};
  for (std::int64_t k = 0; k < rows.count(); ++k) {
    const line_offsets at = rows.offsets_of(k);
    copy_strided(pairs.from + at.in * from.width(), row.in_stride, pairs.to + at.out * to.width(),
                 row.out_stride, row.extent, to.width());
  }
}

// Holds a call's scratch, which is ordered with its stream.
class staging {
 public:
  explicit staging(platform::stream on) : on_(on) {}

  placed_array allocate(element_type type, const layout& like) {
    if (like.count() > highest<std::int64_t> / type.width) throw std::bad_alloc();
    placed_array made{type, nullptr, packed(like)};
    made.first = held_.emplace_back(on_, made.packed_bytes()).as<std::byte>();
    return made;
  }

  placed_array on_device(const placed_array& given) {
    if (!given.is_on_host()) return given;
    const placed_array moved = allocate(given.type, given.axes);
    const host_twin twin(given, moved);
    if (twin.spare) copy_on_host(given, twin.array);
    platform::copy_to_device_and_wait(on_, moved.first, twin.array.first, moved.packed_bytes());
    return moved;
  }

  // `moved` is what `allocate` made in the likeness of `given`.
  void download(const placed_array& moved, const placed_array& given) const {
    const host_twin twin(given, moved);
    platform::copy_to_host_and_wait(on_, twin.array.first, moved.first, moved.packed_bytes());
    if (twin.spare) copy_on_host(twin.array, given);
  }

  // Call it after the last launch, so that a failure is reported.
  void release() {
    for (simt::scratch& each : held_) each.release();
  }

 private:
  // Host memory laid out as `moved` is: the given array itself, if that will do.
  struct host_twin {
    std::unique_ptr<std::byte[]> spare;
    placed_array array;

    host_twin(const placed_array& given, const placed_array& moved)
        : array{given.type, given.first, moved.axes} {
      if (std::ranges::equal(given.axes, moved.axes, [](dimension a, dimension b) {
            return a.extent == 1 || a.stride == b.stride;
          })) {
        return;
      }
      spare.reset(new std::byte[moved.packed_bytes()]);
      array.first = spare.get();
    }
  };

  platform::stream on_;
  std::deque<simt::scratch> held_;
};

}  // namespace upsweep::detail
