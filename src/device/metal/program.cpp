// Builds kernels, keeps them for each device, and launches them.

#include "device/metal/queue.hpp"
#include "device/program_cache.hpp"
#include "upsweep/core/piece.hpp"

namespace upsweep::detail::mtl {
namespace {

// macOS aborts a command buffer that runs for long. This also keeps a grid far under 2^32 threads,
// past which it does nothing.
constexpr std::int64_t most_elements_in_a_command_buffer = std::int64_t{1} << 30;

// As in kernels/metal.msl.
constexpr number first_item_index = 9;

struct metal_program : device::program {
  std::mutex guard;
  std::shared_ptr<void> built;
  std::map<std::string, std::shared_ptr<void>> pipelines;

  object pipeline_of(object device, const char* kernel) {
    const std::scoped_lock lock(guard);
    std::shared_ptr<void>& pipeline = pipelines[kernel];
    if (pipeline != nullptr) return pipeline.get();
    const auto function =
        owned(send<object>(built.get(), "newFunctionWithName:", string_of(kernel)));
    object error = nullptr;
    if (function != nullptr) {
      pipeline = owned(send<object>(
          device, "newComputePipelineStateWithFunction:error:", function.get(), &error));
    }
    if (pipeline == nullptr) fail(std::string(kernel) + " does not build: " + why(error));
    return pipeline.get();
  }
};

// By default Metal would regroup and fuse floating-point operations.
std::shared_ptr<void> exact_options() {
  const run_time& objc = run_time::get();
  auto options =
      owned(send<object>(send<object>(objc.class_named("MTLCompileOptions"), "alloc"), "init"));
  send(options.get(), "setLanguageVersion:", language_version_2_4);
  send(options.get(), "setFastMathEnabled:", false);
  if (send<bool>(options.get(), "respondsToSelector:", objc.selector("setMathMode:"))) {
    send(options.get(), "setMathMode:", math_mode_safe);
    send(options.get(), "setMathFloatingPointFunctions:", math_floating_point_functions_precise);
  }
  return options;
}

}  // namespace

std::shared_ptr<device::program> metal_queue::build(const std::string& for_job,
                                                    device::kernel_family family) const {
  using key = std::tuple<object, device::kernel_family, std::string>;
  return device::program_cache<key, metal_program>::get().find({device_, family, for_job}, [&] {
    object source = string_of(whole_source(*this, for_job, family).c_str());
    if (source == nullptr) fail("a source_op's text is not UTF-8");
    object error = nullptr;
    auto* const library = send<object>(device_, "newLibraryWithSource:options:error:", source,
                                       exact_options().get(), &error);
    if (library == nullptr) fail("the kernels do not build for " + name() + ":\n" + why(error));
    return owned(library);
  });
}

std::int64_t metal_queue::group_limit(device::program& built, const char* kernel) const {
  return static_cast<std::int64_t>(
      send<number>(static_cast<metal_program&>(built).pipeline_of(device_, kernel),
                   "maxTotalThreadsPerThreadgroup"));
}

void metal_queue::launch(device::program& built, const char* kernel, std::int64_t items,
                         std::int64_t group_size,
                         std::span<const device::argument> arguments) const {
  object pipeline = static_cast<metal_program&>(built).pipeline_of(device_, kernel);
  if (placeholder_ == nullptr) placeholder_ = make_buffer(1024);
  const bool is_tiled = arguments.back().kind == device::argument::local;
  const std::int64_t elements_an_item = is_tiled ? radix : device_block;
  const std::int64_t part =
      most_elements_in_a_command_buffer / elements_an_item / group_size * group_size;
  for (std::int64_t first = 0; first < items; first += part) {
    const std::int64_t count = std::min(part, items - first);
    // Waiting orders the next command buffer whether or not hazards are tracked.
    if (open_elements_ + count * elements_an_item > most_elements_in_a_command_buffer) commit(true);
    open_elements_ += count * elements_an_item;
    begin();
    if (encoder_ == nullptr)
      encoder_ = retained(send<object>(commands_.get(), "computeCommandEncoder"));
    object encoder = encoder_.get();
    if (encoder == nullptr) fail("the command buffer gives no encoder");

    send(encoder, "setComputePipelineState:", pipeline);
    number local_bytes = 16;
    for (number index = 0; const device::argument& each : arguments) {
      const auto bytes = static_cast<number>(each.bytes);
      if (each.kind == device::argument::value) {
        send(encoder, "setBytes:length:atIndex:", each.data, bytes, index++);
      } else if (each.kind == device::argument::buffer) {
        // Offsets have wrapped at 32 bits, so kernels add their own.
        send(encoder,
             "setBuffer:offset:atIndex:", each.data != nullptr ? each.data : placeholder_.get(),
             number{0}, index++);
      } else {
        local_bytes = (bytes + 15) / 16 * 16;
      }
    }
    send(encoder, "setBytes:length:atIndex:", &first, number{sizeof(first)}, first_item_index);
    send(encoder, "setThreadgroupMemoryLength:atIndex:", local_bytes, number{0});
    // With exactly two groups, some accesses of one byte are dropped. A third finds no work.
    const auto groups = static_cast<number>(divided_up(count, group_size));
    send(encoder, "dispatchThreadgroups:threadsPerThreadgroup:", size{groups == 2 ? 3 : groups},
         size{static_cast<number>(group_size)});
  }
}

}  // namespace upsweep::detail::mtl
