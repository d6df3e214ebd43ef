#pragma once

#include "upsweep/backend/compiled/adapter.hpp"
#include "upsweep/backend/compiled/buffer.hpp"

// OpenCL's handles, as its headers declare them. That leaves the choice of headers, and of their
// version macros, to the user.
using cl_command_queue = struct _cl_command_queue*;
using cl_mem = struct _cl_mem*;

namespace upsweep {
namespace detail {

extern const driver opencl_driver;

}  // namespace detail

/// Runs on an OpenCL device, after the commands already on `queue` and before later ones, whether
/// it is in order or not. A call whose arguments are all buffers returns at once, unless it
/// returns a value. Host ranges are moved to the device and back, and the call waits for that.
struct opencl {
  /// Null stands for a queue of Upsweep's own, on the best device.
  cl_command_queue queue = nullptr;

  /// The device, its limits, and where its results may differ.
  [[nodiscard]] std::string description() const { return detail::opencl_driver.describe(queue); }

  /// Waits for the queue, and throws if a call on it met offsets that were wrong or did not fit.
  void wait() const { detail::opencl_driver.wait("opencl::wait", queue); }

  /// Kernels are built once for each context, and keep it alive. This drops those of the queue's.
  void release_kernels() const;
};

template <>
struct detail::backend<opencl> : job_adapter<opencl, true> {
  static constexpr bool on_device = true;
  static constexpr bool takes_device_arrays = true;
  using handle = cl_mem;

  static placement place(opencl where) { return {&opencl_driver, where.queue}; }
};

/// An array in an OpenCL buffer: `buffer<T>(mem, {shape}, {strides}, offset)`. The shape and
/// strides are as for `view`, and the offset of the first element counts elements. It does not own
/// `mem`.
template <class T>
using buffer = detail::buffer_array<T, opencl>;

}  // namespace upsweep
