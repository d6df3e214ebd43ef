// Stands in for libOpenCL, which it opens on first use, so that the library loads without it.

#include <dlfcn.h>

#include <tuple>

#include "device/opencl/runtime.hpp"

namespace {

void* find_function(const char* name) {
  static void* const library = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL);
  void* const found = library != nullptr ? dlsym(library, name) : nullptr;
  if (found != nullptr) return found;
  throw upsweep::detail::unavailable(
      std::string("upsweep::opencl: libOpenCL.so.1 ") +
      (library == nullptr ? "cannot be loaded" : std::string("has no ") + name) +
      "; install an OpenCL loader and your device's driver");
}

template <class Function>
struct signature;

template <class Result, class... Parameters>
struct signature<Result(Parameters...)> {
  using result = Result;
  template <std::size_t Index>
  using parameter = std::tuple_element_t<Index, std::tuple<Parameters...>>;
};

}  // namespace

#define UPSWEEP_PARAMETER(name, index) signature<decltype(name)>::parameter<index> argument##index
#define UPSWEEP_ARGUMENT(name, index) argument##index
#define UPSWEEP_LIST_1(EACH, name) EACH(name, 0)
#define UPSWEEP_LIST_2(EACH, name) UPSWEEP_LIST_1(EACH, name), EACH(name, 1)
#define UPSWEEP_LIST_3(EACH, name) UPSWEEP_LIST_2(EACH, name), EACH(name, 2)
#define UPSWEEP_LIST_4(EACH, name) UPSWEEP_LIST_3(EACH, name), EACH(name, 3)
#define UPSWEEP_LIST_5(EACH, name) UPSWEEP_LIST_4(EACH, name), EACH(name, 4)
#define UPSWEEP_LIST_6(EACH, name) UPSWEEP_LIST_5(EACH, name), EACH(name, 5)
#define UPSWEEP_LIST_7(EACH, name) UPSWEEP_LIST_6(EACH, name), EACH(name, 6)
#define UPSWEEP_LIST_8(EACH, name) UPSWEEP_LIST_7(EACH, name), EACH(name, 7)
#define UPSWEEP_LIST_9(EACH, name) UPSWEEP_LIST_8(EACH, name), EACH(name, 8)
#define UPSWEEP_LIST_10(EACH, name) UPSWEEP_LIST_9(EACH, name), EACH(name, 9)

#define UPSWEEP_FORWARD(name, count)                                                      \
  signature<decltype(name)>::result name(UPSWEEP_LIST_##count(UPSWEEP_PARAMETER, name)) { \
    static const auto real = reinterpret_cast<decltype(&(name))>(find_function(#name));   \
    return real(UPSWEEP_LIST_##count(UPSWEEP_ARGUMENT, name));                            \
  }

// The link fails if the back end calls one that is missing here.
extern "C" {
UPSWEEP_FORWARD(clBuildProgram, 6)
UPSWEEP_FORWARD(clCreateBuffer, 5)
UPSWEEP_FORWARD(clCreateCommandQueue, 4)
UPSWEEP_FORWARD(clCreateContext, 6)
UPSWEEP_FORWARD(clCreateKernel, 3)
UPSWEEP_FORWARD(clCreateProgramWithSource, 5)
UPSWEEP_FORWARD(clEnqueueBarrierWithWaitList, 4)
UPSWEEP_FORWARD(clEnqueueCopyBuffer, 9)
UPSWEEP_FORWARD(clEnqueueMapBuffer, 10)
UPSWEEP_FORWARD(clEnqueueNDRangeKernel, 9)
UPSWEEP_FORWARD(clEnqueueReadBuffer, 9)
UPSWEEP_FORWARD(clEnqueueUnmapMemObject, 6)
UPSWEEP_FORWARD(clFinish, 1)
UPSWEEP_FORWARD(clFlush, 1)
UPSWEEP_FORWARD(clGetCommandQueueInfo, 5)
UPSWEEP_FORWARD(clGetDeviceIDs, 5)
UPSWEEP_FORWARD(clGetDeviceInfo, 5)
UPSWEEP_FORWARD(clGetEventInfo, 5)
UPSWEEP_FORWARD(clGetKernelWorkGroupInfo, 6)
UPSWEEP_FORWARD(clGetMemObjectInfo, 5)
UPSWEEP_FORWARD(clGetPlatformIDs, 3)
UPSWEEP_FORWARD(clGetProgramBuildInfo, 6)
UPSWEEP_FORWARD(clReleaseCommandQueue, 1)
UPSWEEP_FORWARD(clReleaseContext, 1)
UPSWEEP_FORWARD(clReleaseEvent, 1)
UPSWEEP_FORWARD(clReleaseKernel, 1)
UPSWEEP_FORWARD(clReleaseMemObject, 1)
UPSWEEP_FORWARD(clReleaseProgram, 1)
UPSWEEP_FORWARD(clSetKernelArg, 4)
}
