#pragma once

#include <cstdint>
#include <cstdlib>
#include <functional>
#include <limits>

namespace upsweep::conformance {

// Memory that both the host and the back end can use.
struct environment {
  // Returns 256-byte aligned memory, or null.
  std::function<void*(std::size_t)> allocate = [](std::size_t bytes) {
    return std::aligned_alloc(256, (bytes + 255) / 256 * 256);
  };
  std::function<void(void*)> release = [](void* memory) { std::free(memory); };
  // Returns when all calls made so far have finished.
  std::function<void()> wait = [] {};
  // Sweeps stop here, and cases that need more are skipped.
  std::int64_t max_length = std::numeric_limits<std::int64_t>::max();
  std::int64_t max_bytes = std::numeric_limits<std::int64_t>::max();
  // Cases of many lines take one in so many of their shapes.
  int thinning = 1;
};

}  // namespace upsweep::conformance
