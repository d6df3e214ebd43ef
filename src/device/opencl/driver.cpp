// The driver of `opencl`, and its checks of the caller's buffers.

#include "device/opencl/queue.hpp"
#include "upsweep/backend/opencl/backend.hpp"

namespace upsweep::detail {
namespace {

template <class T>
T ask(const operand& buffer, cl_mem_info what) {
  return cl::query<T>(clGetMemObjectInfo, static_cast<cl_mem>(buffer.memory), what);
}

bool is_on_device(const operand& line) { return line.place == memory_kind::handle; }

void run_on_opencl(const job& call) {
  const cl::opencl_queue on(call.where.queue);
  cl::faults().report(on.handle);
  on.keep_order();
  run_job(on, call);
  UPSWEEP_CL_CALL(clFlush, on.handle);
  if (device::writes_to_host(call)) cl::faults().report(on.handle);
}

void open(void* queue) try { cl::queue_or_best(queue); } catch (const backend_error& error) {
  throw unavailable(error.what());
}

std::string describe(void* queue) {
  open(queue);
  return cl::opencl_queue(queue).description();
}

void wait(const char* /*name*/, void* queue) {
  cl_command_queue handle = cl::queue_or_best(queue);
  UPSWEEP_CL_CALL(clFinish, handle);
  cl::faults().report(handle);
}

// Refuses a buffer of another context, or one that a kernel may not use in this way.
void check(const char* name, void* queue, const char* argument, const operand& line) {
  if (!is_on_device(line) || line.memory == nullptr) return;
  if (queue == nullptr ||
      ask<cl_context>(line, CL_MEM_CONTEXT) !=
          cl::query<cl_context>(clGetCommandQueueInfo, static_cast<cl_command_queue>(queue),
                                cl_uint{CL_QUEUE_CONTEXT})) {
    refuse(name, argument,
           " is a buffer of another context; pass opencl{queue} with a queue of that context");
  }
  const std::string_view role = argument;
  const bool written = role != "in" && role != "a" && role != "b" && role != "keys" &&
                       role != "keep" && role != "marks" && !role.starts_with("by_");
  if ((ask<cl_mem_flags>(line, CL_MEM_FLAGS) & (written ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY)) !=
      0) {
    refuse(name, argument, " is a buffer made with ",
           written ? "CL_MEM_READ_ONLY" : "CL_MEM_WRITE_ONLY");
  }
}

buffer_identity find_buffer(const operand& first, const layout& array) {
  // OpenCL has no buffer of size 0.
  if (first.memory == nullptr)
    return device::check_inside(first, array, 0, "cl_mem"), buffer_identity{};
  if (ask<cl_mem_object_type>(first, CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER)
    refuse("buffer", "the cl_mem is an image");
  device::check_inside(first, array,
                       static_cast<std::int64_t>(ask<std::size_t>(first, CL_MEM_SIZE)), "cl_mem");
  void* const parent = ask<cl_mem>(first, CL_MEM_ASSOCIATED_MEMOBJECT);
  return {parent != nullptr ? parent : first.memory,
          static_cast<std::int64_t>(ask<std::size_t>(first, CL_MEM_OFFSET))};
}

}  // namespace

const driver opencl_driver{&run_on_opencl, &describe,     &open,       &wait,
                           &check,         &is_on_device, &find_buffer};

}  // namespace upsweep::detail
