// Brings the faults that kernels find back to the host, without waiting for them.

#include "device/opencl/queue.hpp"

namespace upsweep::detail::cl {

device::late_faults& faults() {
  static auto& all = *new device::late_faults;
  return all;
}

device::owned_buffer opencl_queue::make_fault_word() const {
  cl_long zero = 0;
  return owned<cl_mem>(
      UPSWEEP_CL_MAKE(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, sizeof(zero), &zero));
}

void opencl_queue::watch(void* word, late_fault fault, element_type type) const {
  struct reading {
    cl_long value = 0;
    owned<cl_event> event;
  };
  const auto read = std::make_shared<reading>();
  const auto has_arrived = [read] {
    return query<cl_int>(clGetEventInfo, read->event.get(),
                         cl_uint{CL_EVENT_COMMAND_EXECUTION_STATUS}) <= CL_COMPLETE;
  };
  const auto report = [=] {
    if (read->value != 0) report_late_fault("opencl", fault, type);
  };
  const auto start = [&] {
    cl_event event = nullptr;
    UPSWEEP_CL_CALL(clEnqueueReadBuffer, handle, static_cast<cl_mem>(word), CL_FALSE, 0,
                    sizeof(read->value), &read->value, 0, nullptr, &event);
    read->event.reset(event);
  };
  // The driver waits for a whole queue by itself.
  faults().watch({handle, has_arrived, {}, report}, start);
  keep_order();
}

}  // namespace upsweep::detail::cl
