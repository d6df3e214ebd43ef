// What the Metal tests need of their own: a queue, and buffers that the host cannot touch.
#pragma once

#include <cstring>
#include <span>
#include <vector>

#include "conformance/report.hpp"
#include "src/device/metal/api.hpp"
#include "upsweep/metal.hpp"

namespace upsweep::conformance {

namespace mtl = detail::mtl;

class metal_rig {
 public:
  static constexpr mtl::number private_storage = 2 << 4;
  static constexpr mtl::number untracked = 1 << 8;

  explicit metal_rig(mtl::number device_index = 0) {
    const mtl::autorelease_pool pool;
    const auto all = mtl::owned(mtl::run_time::get().copy_all_devices());
    device_ = mtl::retained(mtl::send<mtl::object>(all.get(), "objectAtIndex:", device_index));
    queue_ = mtl::owned(mtl::send<mtl::object>(device(), "newCommandQueue"));
  }

  [[nodiscard]] mtl::object device() const { return device_.get(); }
  [[nodiscard]] metal where() const { return {queue_.get()}; }

  [[nodiscard]] std::shared_ptr<void> allocate(std::size_t bytes, mtl::number options) const {
    auto made = mtl::owned(mtl::send<mtl::object>(
        device(), "newBufferWithLength:options:", mtl::number{bytes}, options));
    if (made == nullptr)
      throw cannot_run("needs a buffer of " + std::to_string(bytes >> 20) + " MiB");
    return made;
  }

  [[nodiscard]] std::shared_ptr<void> upload(std::span<std::byte> memory,
                                             mtl::number options = private_storage) const {
    auto buffer = allocate(memory.size(), options);
    transfer(buffer.get(), memory, true);
    return buffer;
  }

  void download(void* buffer, std::span<std::byte> memory) const {
    transfer(buffer, memory, false);
  }

 private:
  // In pieces, since a blit of 4 GiB does nothing.
  void transfer(void* buffer, std::span<std::byte> memory, bool to_device) const {
    constexpr std::size_t piece = 256 << 20;
    const mtl::autorelease_pool pool;
    const auto shared = allocate(std::min(piece, memory.size()), mtl::resource_storage_mode_shared);
    auto* const contents = mtl::send<std::byte*>(shared.get(), "contents");
    for (mtl::number done = 0; done < memory.size(); done += piece) {
      const mtl::number bytes = std::min<mtl::number>(piece, memory.size() - done);
      if (to_device) std::memcpy(contents, &memory[done], bytes);
      auto* const commands = mtl::send<mtl::object>(queue_.get(), "commandBuffer");
      auto* const blit = mtl::send<mtl::object>(commands, "blitCommandEncoder");
      mtl::send(blit, "copyFromBuffer:sourceOffset:toBuffer:destinationOffset:size:",
                to_device ? shared.get() : buffer, to_device ? 0 : done,
                to_device ? buffer : shared.get(), to_device ? done : 0, bytes);
      mtl::send(blit, "endEncoding");
      mtl::send(commands, "commit");
      mtl::send(commands, "waitUntilCompleted");
      require(mtl::send<mtl::number>(commands, "status") == mtl::command_buffer_status_completed,
              "the test's own blit failed");
      if (!to_device) std::memcpy(&memory[done], contents, bytes);
    }
  }

  std::shared_ptr<void> device_;
  std::shared_ptr<void> queue_;
};

}  // namespace upsweep::conformance
