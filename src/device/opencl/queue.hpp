#pragma once

#include "device/late_faults.hpp"
#include "device/opencl/runtime.hpp"
#include "device/queue.hpp"

namespace upsweep::detail::cl {

class opencl_queue final : public device::queue {
 public:
  // A null queue stands for our own, on the best device.
  explicit opencl_queue(void* given);

  cl_command_queue handle;
  cl_context context;
  cl_device_id id;

  [[nodiscard]] std::string name() const override;
  [[nodiscard]] std::string description() const;
  [[noreturn]] void fail(const std::string& why) const override { cl::fail(why); }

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

  // Keeps later commands behind earlier ones.
  void keep_order() const;

 private:
  [[nodiscard]] device::owned_buffer make_buffer(std::int64_t bytes) const override;

  bool out_of_order_;
  bool divides_exactly_;
};

device::late_faults& faults();

void count_program_built();

}  // namespace upsweep::detail::cl
