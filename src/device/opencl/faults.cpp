// Brings the faults that kernels find back to the host, without waiting for them.

#include <list>
#include <mutex>

#include "device/opencl/queue.hpp"

namespace upsweep::detail::cl {
namespace {

struct watched_word {
  cl_command_queue queue;
  late_fault fault;
  element_type type;
  cl_long value = 0;
  owned<cl_event> read{};

  [[nodiscard]] bool has_arrived() const {
    return query<cl_int>(clGetEventInfo, read.get(), cl_uint{CL_EVENT_COMMAND_EXECUTION_STATUS}) <=
           CL_COMPLETE;
  }
};

std::mutex guard;

// Never destroyed: a read may still be on its way.
std::list<watched_word>& watched() {
  static auto& all = *new std::list<watched_word>;
  return all;
}

}  // namespace

device::owned_buffer opencl_queue::make_fault_word() const {
  cl_long zero = 0;
  return owned<cl_mem>(
      UPSWEEP_CL_MAKE(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, sizeof(zero), &zero));
}

void opencl_queue::watch(void* word, late_fault fault, element_type type) const {
  std::list<watched_word> one;
  watched_word& added = one.emplace_back(watched_word{handle, fault, type});
  cl_event read = nullptr;
  UPSWEEP_CL_CALL(clEnqueueReadBuffer, handle, static_cast<cl_mem>(word), CL_FALSE, 0,
                  sizeof(added.value), &added.value, 0, nullptr, &read);
  added.read.reset(read);
  {
    const std::scoped_lock lock(guard);
    watched().splice(watched().end(), one);
  }
  keep_order();
}

void report_faults(cl_command_queue queue) {
  late_fault first = late_fault::none;
  element_type type;
  const std::scoped_lock lock(guard);
  watched().remove_if([&](const watched_word& word) {
    if (!word.has_arrived()) return false;
    if (word.value != 0 && word.queue == queue && first == late_fault::none)
      first = word.fault, type = word.type;
    return word.value == 0 || word.queue == queue;
  });
  if (first != late_fault::none) report_late_fault("opencl", first, type);
}

}  // namespace upsweep::detail::cl
