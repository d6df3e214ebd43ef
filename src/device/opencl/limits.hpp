// Lets tests make a device seem less able than it is.
#pragma once

#include <cstdint>
#include <optional>

namespace upsweep::detail::cl {

struct forced_limits {
  std::optional<std::int64_t> buffer_bytes{};
  std::optional<std::int64_t> group_size{};
  std::optional<bool> is_processor{};  // else it gets the kernels for GPUs
  bool no_double = false;
  bool no_subnormals = false;
};

// Applies to calls that start afterwards, on any thread.
void force_limits(const forced_limits& limits);

struct usage {
  std::int64_t programs_built;
  std::int64_t bytes_allocated;
  std::int64_t largest_buffer;
};

// Since it was last asked.
usage take_usage();

}  // namespace upsweep::detail::cl
