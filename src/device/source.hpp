// Writes the source of a job's kernels.
#pragma once

#include "upsweep/core/job.hpp"

namespace upsweep::detail::device {

class queue;

enum class kernel_family : std::uint8_t { lines, tiled, segments, selections };

// Of what the kernels combine.
inline std::int64_t state_bytes(const job& call) {
  if (call.recurs) return std::int64_t{2} * call.accumulator.width;
  if (call.is_search() && call.accumulator.width > 8) return 24;
  return call.is_search() || call.is_real_product() ? 16 : call.accumulator.width;
}

// Whether kernels read gains or a mask beside their input, which is then the terms.
inline bool reads_gains(const job& call) {
  return call.steps != nullptr && !call.steps->single_gain;
}

// A host's array is packed on its way to the device.
inline bool is_flat_buffer(const operand& in) {
  return in.shape != nullptr && in.place == memory_kind::handle;
}

// All that depends on the job; a family's kernels follow it. Refuses `double` where there is none.
std::string job_source(const queue& on, const job& call);

std::string whole_source(const queue& on, const std::string& for_job, kernel_family family);

}  // namespace upsweep::detail::device
