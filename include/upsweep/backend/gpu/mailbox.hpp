// A little of the host's memory that kernels can write, for a result or a fault.
#pragma once

#include <array>
#include <cstddef>
#include <mutex>
#include <vector>

#include "upsweep/backend/gpu/platform/select.hpp"

namespace upsweep::detail::simt {

class mailbox {
 public:
  static constexpr std::size_t bytes = 512;

  mailbox() {
    const std::scoped_lock lock(spare().guard);
    std::vector<slot>& slots = spare().slots;
    if (slots.empty()) {
      slots.reserve(slots.capacity() + sizeof(page) / bytes);  // so that returning one cannot fail
      auto* const made = new page;
      for (std::size_t at = 0; at < sizeof(page); at += bytes) slots.push_back({made, at});
    }
    mine_ = slots.back();
    slots.pop_back();
  }
  mailbox(const mailbox&) = delete;
  mailbox& operator=(const mailbox&) = delete;

  ~mailbox() {
    const std::scoped_lock lock(spare().guard);
    spare().slots.push_back(mine_);
  }

  template <class T>
  [[nodiscard]] T* on_host() const {
    return reinterpret_cast<T*>(mine_.whole->memory.data() + mine_.at);
  }

  // Asked for on each use, since a reset of the device undoes the pinning.
  template <class T>
  [[nodiscard]] T* on_device() const {
    static_assert(sizeof(T) <= bytes);
    const std::scoped_lock lock(spare().guard);
    return reinterpret_cast<T*>(static_cast<std::byte*>(platform::pin(mine_.whole, sizeof(page))) +
                                mine_.at);
  }

 private:
  // Whole pages on any system. They last as long as the process, since kernels may outlive statics.
  struct alignas(65536) page {
    std::array<std::byte, 65536> memory;
  };

  struct slot {
    page* whole;
    std::size_t at;
  };

  struct spare_slots {
    std::mutex guard;
    std::vector<slot> slots;
  };

  static spare_slots& spare() {
    static auto& all = *new spare_slots;
    return all;
  }

  slot mine_{};
};

}  // namespace upsweep::detail::simt
