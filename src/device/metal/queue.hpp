#pragma once

#include <vector>

#include "device/late_faults.hpp"
#include "device/metal/api.hpp"
#include "device/queue.hpp"

namespace upsweep::detail::mtl {

device::late_faults& faults();

// One call's commands. They share a serial encoder, which orders them with no hazard tracking.
class metal_queue final : public device::queue {
 public:
  // With no queue of the caller's, it takes our own on `device`.
  metal_queue(object caller_queue, object device);
  metal_queue(const metal_queue&) = delete;
  metal_queue& operator=(const metal_queue&) = delete;
  ~metal_queue();

  [[nodiscard]] std::string name() const override { return text_of(send<object>(device_, "name")); }
  [[noreturn]] void fail(const std::string& why) const override { mtl::fail(why); }

  void visit(void* buffer, std::int64_t bytes, device::access how,
             callback<std::byte*> use) const override;
  void copy_to_front(void* buffer, std::int64_t from, std::int64_t bytes) const override;

  [[nodiscard]] device::owned_buffer make_fault_word() const override;
  void watch(void* word, late_fault fault, element_type type) const override;

  [[nodiscard]] std::shared_ptr<device::program> build(const std::string& for_job,
                                                       device::kernel_family family) const override;
  std::int64_t group_limit(device::program& built, const char* kernel) const override;
  void launch(device::program& built, const char* kernel, std::int64_t items,
              std::int64_t group_size, std::span<const device::argument> arguments) const override;

  // Commits the commands so far. With `waits`, it returns once they and the queue's earlier ones
  // have finished.
  void commit(bool waits) const;

 private:
  [[nodiscard]] device::owned_buffer make_buffer(std::int64_t bytes) const override;
  void begin() const;

  object caller_queue_;
  object device_;
  object queue_;
  mutable std::shared_ptr<void> commands_;
  mutable std::vector<std::function<void()>>
      checks_;  // of the words in which kernels tell of faults
  mutable std::shared_ptr<void> encoder_;
  mutable std::int64_t open_elements_ = 0;
  mutable device::owned_buffer placeholder_;  // for a kernel's arguments that a job does not use
};

}  // namespace upsweep::detail::mtl
