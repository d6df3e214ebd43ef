#include "device/opencl/queue.hpp"

#include <mutex>
#include <vector>

#include "device/opencl/limits.hpp"

namespace upsweep::detail::cl {
namespace {

std::mutex guard;
forced_limits forced;
usage used{};

template <class T>
T ask(cl_device_id id, cl_device_info what) {
  return query<T>(clGetDeviceInfo, id, what);
}

bool has_long(cl_device_id id) {
  return ask<std::string>(id, CL_DEVICE_PROFILE) == "FULL_PROFILE" ||
         ask<std::string>(id, CL_DEVICE_EXTENSIONS).find("cles_khr_int64") != std::string::npos;
}

std::vector<cl_device_id> usable_devices() {
  cl_uint count = 0;
  if (clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS || count == 0) {
    throw unavailable(
        "upsweep::opencl: there is no OpenCL platform; install your device's OpenCL driver, or "
        "PoCL for the CPU");
  }
  std::vector<cl_platform_id> platforms(count);
  UPSWEEP_CL_CALL(clGetPlatformIDs, count, platforms.data(), nullptr);
  std::vector<cl_device_id> all;
  for (cl_platform_id platform : platforms) {
    // One platform's failure should not hide the devices of the others.
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS ||
        count == 0)
      continue;
    all.resize(all.size() + count);
    UPSWEEP_CL_CALL(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL, count, &all[all.size() - count],
                    nullptr);
  }
  std::erase_if(all, [](cl_device_id id) {
    return ask<cl_bool>(id, CL_DEVICE_AVAILABLE) == CL_FALSE ||
           ask<cl_bool>(id, CL_DEVICE_COMPILER_AVAILABLE) == CL_FALSE ||
           ask<std::string>(id, CL_DEVICE_VERSION) < "OpenCL 1.2" || !has_long(id);
  });
  if (all.empty())
    throw unavailable(
        "upsweep::opencl: no platform has a device with OpenCL 1.2, a compiler and 64-bit "
        "integers");
  return all;
}

cl_command_queue best_queue() {
  static const cl_command_queue queue = [] {
    const ignored_signals kept;
    cl_device_id best = std::ranges::max(usable_devices(), {}, [](cl_device_id id) {
      return std::tuple((ask<cl_device_type>(id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0,
                        ask<cl_bool>(id, CL_DEVICE_HOST_UNIFIED_MEMORY) == CL_FALSE,
                        std::uint64_t{ask<cl_uint>(id, CL_DEVICE_MAX_COMPUTE_UNITS)} *
                            ask<cl_uint>(id, CL_DEVICE_MAX_CLOCK_FREQUENCY));
    });
    owned<cl_context> context(
        UPSWEEP_CL_MAKE(clCreateContext, nullptr, 1, &best, nullptr, nullptr));
    cl_command_queue made = UPSWEEP_CL_MAKE(clCreateCommandQueue, context.get(), best, 0);
    std::ignore = context.release();
    return made;
  }();
  return queue;
}

}  // namespace

cl_command_queue queue_or_best(void* given) {
  device::refuse_after_fork<opencl_queue>("opencl");
  return given != nullptr ? static_cast<cl_command_queue>(given) : best_queue();
}

opencl_queue::opencl_queue(void* given)
    : handle(queue_or_best(given)),
      context(query<cl_context>(clGetCommandQueueInfo, handle, cl_uint{CL_QUEUE_CONTEXT})),
      id(query<cl_device_id>(clGetCommandQueueInfo, handle, cl_uint{CL_QUEUE_DEVICE})),
      out_of_order_((query<cl_command_queue_properties>(clGetCommandQueueInfo, handle,
                                                        cl_uint{CL_QUEUE_PROPERTIES}) &
                     CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
  const forced_limits limits = [] {
    const std::scoped_lock lock(guard);
    return forced;
  }();
  const auto size = [&](cl_device_info what) {
    return static_cast<std::int64_t>(ask<cl_ulong>(id, what));
  };
  can.is_processor = limits.is_processor.value_or(
      (ask<cl_device_type>(id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0);
  can.has_double =
      !limits.no_double &&
      ask<std::string>(id, CL_DEVICE_EXTENSIONS).find("cl_khr_fp64") != std::string::npos;
  const auto floats = ask<cl_device_fp_config>(id, CL_DEVICE_SINGLE_FP_CONFIG);
  if ((floats & CL_FP_ROUND_TO_NEAREST) == 0 || (floats & CL_FP_INF_NAN) == 0) {
    cl::fail(ask<std::string>(id, CL_DEVICE_NAME) +
             " lacks rounding to nearest, or infinities and NaN, so its bits would differ");
  }
  can.has_subnormals = !limits.no_subnormals && (floats & CL_FP_DENORM) != 0;
  divides_exactly_ = (floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
  // Input, output and marks may each need one.
  can.buffer_bytes =
      std::min({size(CL_DEVICE_MAX_MEM_ALLOC_SIZE), size(CL_DEVICE_GLOBAL_MEM_SIZE) / 4,
                limits.buffer_bytes.value_or(device::most_buffer_bytes)});
  can.local_bytes = std::min(size(CL_DEVICE_LOCAL_MEM_SIZE), device::most_local_bytes);
  can.group_size =
      std::min(static_cast<std::int64_t>(ask<std::size_t>(id, CL_DEVICE_MAX_WORK_GROUP_SIZE)),
               limits.group_size.value_or(highest<std::int64_t>));
}

std::string opencl_queue::name() const { return ask<std::string>(id, CL_DEVICE_NAME); }

std::string opencl_queue::description() const {
  return name() + ", " + ask<std::string>(id, CL_DEVICE_VERSION) + ", " +
         std::to_string(ask<cl_uint>(id, CL_DEVICE_MAX_COMPUTE_UNITS)) +
         " compute units; host arrays move in pieces of up to " + std::to_string(can.buffer_bytes) +
         " bytes" + (can.has_double ? "" : "; no double") +
         (can.has_subnormals ? "" : "; flushes float subnormals, so source texts may differ");
}

device::owned_buffer opencl_queue::make_buffer(std::int64_t bytes) const {
  owned<cl_mem> memory(UPSWEEP_CL_MAKE(clCreateBuffer, context, CL_MEM_READ_WRITE,
                                       static_cast<std::size_t>(bytes), nullptr));
  const std::scoped_lock lock(guard);
  used.bytes_allocated += bytes;
  used.largest_buffer = std::max(used.largest_buffer, bytes);
  return memory;
}

void opencl_queue::visit(void* buffer, std::int64_t bytes, device::access how,
                         callback<std::byte*> use) const {
  auto* const memory = static_cast<cl_mem>(buffer);
  void* const mapped =
      UPSWEEP_CL_MAKE(clEnqueueMapBuffer, handle, memory, CL_TRUE,
                      how == device::access::read ? CL_MAP_READ : CL_MAP_WRITE_INVALIDATE_REGION, 0,
                      static_cast<std::size_t>(bytes), 0, nullptr, nullptr);
  const auto unmap = [&] {
    return clEnqueueUnmapMemObject(handle, memory, mapped, 0, nullptr, nullptr);
  };
  try {
    use(static_cast<std::byte*>(mapped));
  } catch (...) {
    unmap();  // a range of the user's may throw
    throw;
  }
  check(unmap(), "clEnqueueUnmapMemObject");
  keep_order();
}

void opencl_queue::copy_to_front(void* buffer, std::int64_t from, std::int64_t bytes) const {
  auto* const memory = static_cast<cl_mem>(buffer);
  UPSWEEP_CL_CALL(clEnqueueCopyBuffer, handle, memory, memory, static_cast<std::size_t>(from), 0,
                  static_cast<std::size_t>(bytes), 0, nullptr, nullptr);
  keep_order();
}

void opencl_queue::keep_order() const {
  if (out_of_order_) UPSWEEP_CL_CALL(clEnqueueBarrierWithWaitList, handle, 0, nullptr, nullptr);
}

void count_program_built() {
  const std::scoped_lock lock(guard);
  ++used.programs_built;
}

void force_limits(const forced_limits& limits) {
  const std::scoped_lock lock(guard);
  forced = limits;
}

usage take_usage() {
  const std::scoped_lock lock(guard);
  return std::exchange(used, {});
}

}  // namespace upsweep::detail::cl
