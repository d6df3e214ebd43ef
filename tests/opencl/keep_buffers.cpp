// With UPSWEEP_TEST_KEEP_BUFFERS set, no buffer is ever released. Oclgrind 21.10 gives a released
// buffer's address to the next, and then takes all of that past the old size for uninitialised.

#include <dlfcn.h>

#include <cstdlib>

#include "src/device/opencl/runtime.hpp"

extern "C" cl_int clReleaseMemObject(cl_mem memobj) {
  static const bool keep =
      std::getenv("UPSWEEP_TEST_KEEP_BUFFERS") != nullptr;  // NOLINT(concurrency-mt-unsafe)
  static const auto real =
      reinterpret_cast<cl_int (*)(cl_mem)>(dlsym(RTLD_NEXT, "clReleaseMemObject"));
  return keep ? CL_SUCCESS : real(memobj);
}
