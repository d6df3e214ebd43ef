// Builds kernels, keeps them for each context, and launches them.

#include <map>
#include <mutex>

#include "device/opencl/queue.hpp"
#include "device/program_cache.hpp"
#include "upsweep/backend/opencl/backend.hpp"

namespace upsweep::detail::cl {
namespace {

struct opencl_program : device::program {
  std::mutex guard;  // a kernel holds its arguments, so only one thread may use it at a time
  owned<cl_program> built;
  std::map<std::string, owned<cl_kernel>> kernels;

  cl_kernel kernel_called(const char* name) {
    owned<cl_kernel>& kernel = kernels[name];
    if (kernel == nullptr) kernel.reset(UPSWEEP_CL_MAKE(clCreateKernel, built.get(), name));
    return kernel.get();
  }
};

using program_key = std::tuple<cl_context, cl_device_id, device::kernel_family, std::string>;
using cache = device::program_cache<program_key, opencl_program>;

owned<cl_program> compile(const opencl_queue& on, const std::string& source,
                          const std::string& options) {
  const ignored_signals kept;
  const char* text = source.c_str();
  owned<cl_program> made(UPSWEEP_CL_MAKE(clCreateProgramWithSource, on.context, 1, &text, nullptr));
  const cl_int status = clBuildProgram(made.get(), 1, &on.id, options.c_str(), nullptr, nullptr);
  if (status == CL_BUILD_PROGRAM_FAILURE) {
    fail("the kernels do not build for " + on.name() + ":\n" +
         query<std::string>(clGetProgramBuildInfo, made.get(), on.id,
                            cl_uint{CL_PROGRAM_BUILD_LOG}));
  }
  check(status, "clBuildProgram");
  count_program_built();
  return made;
}

}  // namespace

std::shared_ptr<device::program> opencl_queue::build(const std::string& for_job,
                                                     device::kernel_family family) const {
  const std::string options = std::string("-cl-std=CL1.2 -w") +
                              (can.has_double ? " -DHAS_DOUBLE" : "") +
                              (can.has_subnormals ? "" : " -cl-denorms-are-zero") +
                              (divides_exactly_ ? " -cl-fp32-correctly-rounded-divide-sqrt" : "");
  return cache::get().find({context, id, family, options + for_job}, [&] {
    return compile(*this, whole_source(*this, for_job, family), options);
  });
}

std::int64_t opencl_queue::group_limit(device::program& built, const char* kernel) const {
  auto& ours = static_cast<opencl_program&>(built);
  const std::scoped_lock lock(ours.guard);
  const auto limit = query<std::size_t>(clGetKernelWorkGroupInfo, ours.kernel_called(kernel), id,
                                        cl_uint{CL_KERNEL_WORK_GROUP_SIZE});
  return std::min(can.group_size, static_cast<std::int64_t>(limit));
}

void opencl_queue::launch(device::program& built, const char* kernel, std::int64_t items,
                          std::int64_t group_size,
                          std::span<const device::argument> arguments) const {
  if (items == 0) return;
  const auto local = static_cast<std::size_t>(group_size);
  const std::size_t global = (static_cast<std::size_t>(items) + local - 1) / local * local;
  {
    auto& ours = static_cast<opencl_program&>(built);
    const std::scoped_lock lock(ours.guard);
    cl_kernel found = ours.kernel_called(kernel);
    for (cl_uint index = 0; const device::argument& each : arguments) {
      const bool is_buffer = each.kind == device::argument::buffer;
      UPSWEEP_CL_CALL(clSetKernelArg, found, index++,
                      is_buffer ? sizeof(void*) : static_cast<std::size_t>(each.bytes),
                      is_buffer ? &each.data : each.data);
    }
    UPSWEEP_CL_CALL(clEnqueueNDRangeKernel, handle, found, 1, nullptr, &global, &local, 0, nullptr,
                    nullptr);
  }
  keep_order();
}

}  // namespace upsweep::detail::cl

void upsweep::opencl::release_kernels() const {
  const detail::cl::opencl_queue on(queue);
  detail::cl::cache::get().drop_if([&](const auto& key) { return std::get<0>(key) == on.context; });
}
