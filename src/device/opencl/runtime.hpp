// The OpenCL 1.2 API, with owned handles and exceptions. The C++ bindings would do that too, but
// their inline functions depend on macros, and would clash with a user's own copy.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#ifdef __APPLE__
#define CL_SILENCE_DEPRECATION
#include <OpenCL/opencl.h>
#else
#include <CL/cl.h>
#endif

#include <bitset>
#include <memory>
#include <string>

#include "upsweep/core/errors.hpp"

namespace upsweep::detail::cl {

[[noreturn]] void fail(const std::string& why);
void check(cl_int status, const char* call);

// Null stands for our own, on the best device, which lives as long as the process. Throws in a
// child of the process that first asked, where a driver would wait for threads that are gone.
cl_command_queue queue_or_best(void* given);

// Drivers that hold LLVM put its handlers in the place of ignored signals. This undoes that.
class ignored_signals {
 public:
  ignored_signals();
  ignored_signals(const ignored_signals&) = delete;
  ignored_signals& operator=(const ignored_signals&) = delete;
  ~ignored_signals();

 private:
  std::bitset<32> ignored_;
};

// Calls the run-time and throws if that fails.
#define UPSWEEP_CL_CALL(name, ...) ::upsweep::detail::cl::check(name(__VA_ARGS__), #name)

// The same for calls that return a handle, and their status in a last argument.
#define UPSWEEP_CL_MAKE(name, ...)                  \
  [&] {                                             \
    cl_int status = CL_SUCCESS;                     \
    const auto handed = name(__VA_ARGS__, &status); \
    ::upsweep::detail::cl::check(status, #name);    \
    return handed;                                  \
  }()

struct release {
  void operator()(cl_mem handle) const { clReleaseMemObject(handle); }
  void operator()(cl_event handle) const { clReleaseEvent(handle); }
  void operator()(cl_kernel handle) const { clReleaseKernel(handle); }
  void operator()(cl_program handle) const { clReleaseProgram(handle); }
  void operator()(cl_context handle) const { clReleaseContext(handle); }
};

template <class Handle>
using owned = std::unique_ptr<std::remove_pointer_t<Handle>, release>;

// `arguments` are those of a clGet...Info call, up to the name of what is asked.
template <class T, class Get, class... Arguments>
T query(Get get, Arguments... arguments) {
  T value{};
  if constexpr (std::same_as<T, std::string>) {
    std::size_t size = 0;
    check(get(arguments..., 0, nullptr, &size), "a query");
    value.resize(size + 1);
    check(get(arguments..., size, value.data(), nullptr), "a query");
    value.resize(value.find('\0'));
  } else {
    // NOLINTNEXTLINE(bugprone-sizeof-expression)
    check(get(arguments..., sizeof(T), &value, nullptr), "a query");
  }
  return value;
}

}  // namespace upsweep::detail::cl
