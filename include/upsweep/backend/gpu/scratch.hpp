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

// A call's scratch memory as 64-bit words, zeroed at once and handed out in parts.
class zeroed_words {
 public:
  zeroed_words(platform::stream on, std::int64_t count)
      : memory_(on, bytes_for(count)), next_(memory_.as<std::uint64_t>()) {
    if (count > 0) platform::fill_with_zeros(on, next_, bytes_for(count));
  }

  // Null if there is no memory at all.
  std::uint64_t* take(std::int64_t count) {
    std::uint64_t* const part = next_;
    if (next_ != nullptr) next_ += count;
    return part;
  }

  void release() { memory_.release(); }

 private:
  static std::size_t bytes_for(std::int64_t count) {
    return static_cast<std::size_t>(count) * sizeof(std::uint64_t);
  }

  scratch memory_;
  std::uint64_t* next_;
};

}  // namespace upsweep::detail::simt
