#pragma once

#include "upsweep/backend/compiled/adapter.hpp"
#include "upsweep/backend/compiled/buffer.hpp"

namespace upsweep {
namespace detail {

extern const driver metal_driver;

}  // namespace detail

/// Runs on an Apple GPU, after the command buffers already committed to `queue` and before later
/// ones. A call whose arguments are all buffers returns at once, unless it returns a value. Host
/// ranges are moved to the device and back, and the call waits for that.
struct metal {
  /// An `MTLCommandQueue`. Null stands for one of Upsweep's own, on the device of the call's
  /// buffers, or else on the best device.
  void* queue = nullptr;

  /// The device and its limits.
  [[nodiscard]] std::string description() const { return detail::metal_driver.describe(queue); }

  /// Waits for the queue, and throws if a call on it failed, or met offsets that were wrong.
  void wait() const { detail::metal_driver.wait("metal::wait", queue); }
};

template <>
struct detail::backend<metal> : job_adapter<metal, true> {
  static constexpr bool on_device = true;
  static constexpr bool takes_device_arrays = true;
  using handle = void*;

  static placement place(metal where) { return {&metal_driver, where.queue}; }
};

/// An array in an `MTLBuffer`: `metal_buffer<T>(buffer, {shape}, {strides}, offset)`. The shape and
/// strides are as for `view`, and the offset of the first element counts elements. It does not own
/// the buffer.
template <class T>
using metal_buffer = detail::buffer_array<T, metal>;

}  // namespace upsweep
