// The suite for devices that build their kernels from source. It is compiled once for them all.
#pragma once

#include <memory>
#include <span>

#include "conformance/environment.hpp"
#include "conformance/report.hpp"
#include "upsweep/core/job.hpp"

namespace upsweep::conformance {

struct source_device {
  detail::placement place;
  // A buffer with these contents.
  std::function<std::shared_ptr<void>(std::span<std::byte> memory)> lend;
  // Waits for the device, and makes the memory hold what the buffer does.
  std::function<void(void* buffer, std::span<std::byte> memory)> bring_back;
};

void run_on_source_device(const source_device& device, bool in_buffers, const environment& limits,
                          report& results);

}  // namespace upsweep::conformance
