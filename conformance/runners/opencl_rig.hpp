// What the OpenCL tests and benchmarks need of their own: a context, queues and buffers.
#pragma once

#include <vector>

#include "src/device/opencl/limits.hpp"
#include "src/device/opencl/runtime.hpp"
#include "upsweep/opencl.hpp"

namespace upsweep::conformance {

namespace cl = detail::cl;

// A context and a queue on the device that `opencl{}` picks.
class own_queue {
 public:
  explicit own_queue(bool out_of_order = false) {
    auto* device = cl::query<cl_device_id>(clGetCommandQueueInfo, cl::queue_or_best(nullptr),
                                           cl_uint{CL_QUEUE_DEVICE});
    const auto offered = cl::query<cl_command_queue_properties>(
        clGetDeviceInfo, device, cl_uint{CL_DEVICE_QUEUE_PROPERTIES});
    context_.reset(UPSWEEP_CL_MAKE(clCreateContext, nullptr, 1, &device, nullptr, nullptr));
    queue_ = UPSWEEP_CL_MAKE(clCreateCommandQueue, context(), device,
                             out_of_order ? offered & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0);
  }
  own_queue(const own_queue&) = delete;
  own_queue& operator=(const own_queue&) = delete;
  ~own_queue() {
    clFinish(queue_);
    clReleaseCommandQueue(queue_);
  }

  [[nodiscard]] cl_context context() const { return context_.get(); }
  [[nodiscard]] opencl where() const { return {queue_}; }

  template <class T>
  [[nodiscard]] cl::owned<cl_mem> upload(std::vector<T> values,
                                         cl_mem_flags flags = CL_MEM_READ_WRITE) const {
    return cl::owned<cl_mem>(UPSWEEP_CL_MAKE(clCreateBuffer, context(),
                                             flags | CL_MEM_COPY_HOST_PTR,
                                             values.size() * sizeof(T), values.data()));
  }

  template <class T>
  [[nodiscard]] std::vector<T> download(const cl::owned<cl_mem>& memory) const {
    std::vector<T> values(
        cl::query<std::size_t>(clGetMemObjectInfo, memory.get(), cl_uint{CL_MEM_SIZE}) / sizeof(T));
    UPSWEEP_CL_CALL(clEnqueueReadBuffer, queue_, memory.get(), CL_TRUE, 0,
                    values.size() * sizeof(T), values.data(), 0, nullptr, nullptr);
    return values;
  }

 private:
  cl::owned<cl_context> context_;
  cl_command_queue queue_;
};

}  // namespace upsweep::conformance
