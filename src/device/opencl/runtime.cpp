#include "device/opencl/runtime.hpp"

#include <csignal>
#include <utility>

namespace upsweep::detail::cl {
namespace {

std::string name_of(cl_int status) {
#define UPSWEEP_NAME(code) \
  case code:               \
    return #code;
  switch (status) {
    UPSWEEP_NAME(CL_DEVICE_NOT_AVAILABLE)
    UPSWEEP_NAME(CL_COMPILER_NOT_AVAILABLE)
    UPSWEEP_NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE)
    UPSWEEP_NAME(CL_OUT_OF_RESOURCES)
    UPSWEEP_NAME(CL_OUT_OF_HOST_MEMORY)
    UPSWEEP_NAME(CL_MAP_FAILURE)
    UPSWEEP_NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
    UPSWEEP_NAME(CL_INVALID_VALUE)
    UPSWEEP_NAME(CL_INVALID_CONTEXT)
    UPSWEEP_NAME(CL_INVALID_COMMAND_QUEUE)
    UPSWEEP_NAME(CL_INVALID_MEM_OBJECT)
    UPSWEEP_NAME(CL_INVALID_ARG_SIZE)
    UPSWEEP_NAME(CL_INVALID_WORK_GROUP_SIZE)
    UPSWEEP_NAME(CL_INVALID_GLOBAL_WORK_SIZE)
    UPSWEEP_NAME(CL_INVALID_BUFFER_SIZE)
    default:
      return "error " + std::to_string(status);
  }
}

}  // namespace

ignored_signals::ignored_signals() {
  for (int number = 1; std::cmp_less(number, ignored_.size()); ++number) {
    struct sigaction now{};
    ignored_[static_cast<std::size_t>(number)] =
        sigaction(number, nullptr, &now) == 0 && now.sa_handler == SIG_IGN;
  }
  ignored_[SIGFPE] = false;  // PoCL needs its handler, for a kernel that divides by zero
}

ignored_signals::~ignored_signals() {
  for (int number = 1; std::cmp_less(number, ignored_.size()); ++number) {
    if (ignored_[static_cast<std::size_t>(number)]) std::signal(number, SIG_IGN);
  }
}

void fail(const std::string& why) { throw backend_error("upsweep::opencl: " + why); }

void check(cl_int status, const char* call) {
  if (status != CL_SUCCESS) fail(call + (" failed: " + name_of(status)));
}

}  // namespace upsweep::detail::cl
