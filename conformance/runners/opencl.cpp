#include "conformance/runners.hpp"
#include "conformance/runners/opencl_rig.hpp"
#include "conformance/runners/source_device.hpp"

void upsweep::conformance::run_on_opencl(bool in_buffers, const environment& limits,
                                         report& results) {
  const own_queue own(true);
  cl_command_queue queue = own.where().queue;
  const auto visit = [queue](void* buffer, std::size_t bytes, cl_map_flags flags) {
    auto* const memory = static_cast<cl_mem>(buffer);
    void* mapped = UPSWEEP_CL_MAKE(clEnqueueMapBuffer, queue, memory, CL_TRUE, flags, 0, bytes, 0,
                                   nullptr, nullptr);
    UPSWEEP_CL_CALL(clEnqueueUnmapMemObject, queue, memory, mapped, 0, nullptr, nullptr);
    UPSWEEP_CL_CALL(clFinish, queue);
  };
  const auto lend = [&](std::span<std::byte> memory) -> std::shared_ptr<void> {
    cl::owned<cl_mem> buffer(UPSWEEP_CL_MAKE(clCreateBuffer, own.context(), CL_MEM_USE_HOST_PTR,
                                             memory.size(), memory.data()));
    visit(buffer.get(), memory.size(), CL_MAP_WRITE);  // or Oclgrind takes it for uninitialised
    return buffer;
  };
  const auto bring_back = [&](void* buffer, std::span<std::byte> memory) {
    visit(buffer, memory.size(), CL_MAP_READ);
  };
  run_on_source_device({{&detail::opencl_driver, queue}, lend, bring_back}, in_buffers, limits,
                       results);
}
