// The device memory that a call takes and gives back, in order with its stream.
#pragma once

#include <cstddef>
#include <cstdint>

#include "upsweep/backend/gpu/platform/select.hpp"

namespace upsweep::detail::simt {

class scratch {
 public:
  scratch(platform::stream on, std::size_t bytes)
      : on_(on), memory_(bytes > 0 ? platform::allocate(on, bytes) : nullptr) {}
  scratch(const scratch&) = delete;
  scratch& operator=(const scratch&) = delete;

  ~scratch() {
    try {
      release();
    } catch (...) {  // NOLINT(bugprone-empty-catch): an earlier error is on its way to the caller
    }
  }

  template <class T>
  [[nodiscard]] T* as() const {
    return static_cast<T*>(memory_);
  }

  // Call it after the last launch, so that a failure is reported.
  void release() {
    void* const memory = memory_;
    memory_ = nullptr;
    if (memory != nullptr) platform::release(on_, memory);
  }

 private:
  platform::stream on_;
  void* memory_;
};

}  // namespace upsweep::detail::simt
