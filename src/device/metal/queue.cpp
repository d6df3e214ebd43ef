#include "device/metal/queue.hpp"

#include <cstring>
#include <map>
#include <mutex>

namespace upsweep::detail::mtl {
namespace {

// Queues of our own last as long as the process.
object own_queue(object device) {
  static std::mutex guard;
  static auto& queues = *new std::map<object, object>;
  const std::scoped_lock lock(guard);
  object& queue = queues[device];
  if (queue == nullptr) queue = send<object>(device, "newCommandQueue");
  if (queue == nullptr) fail("the device gives no command queue");
  return queue;
}

std::int64_t counted(number value) { return static_cast<std::int64_t>(value); }

}  // namespace

metal_queue::metal_queue(object caller_queue, object device)
    : caller_queue_(caller_queue),
      device_(device),
      queue_(caller_queue != nullptr ? caller_queue : own_queue(device)) {
  // Input, output and marks may each need a buffer.
  can = {
      .language = device::dialect::metal,
      .is_processor = false,
      .has_double = false,
      .has_subnormals = false,
      .buffer_bytes = std::min({counted(send<number>(device, "maxBufferLength")),
                                counted(send<number>(device, "recommendedMaxWorkingSetSize") / 4),
                                device::most_buffer_bytes}),
      .local_bytes = std::min(counted(send<number>(device, "maxThreadgroupMemoryLength")),
                              device::most_local_bytes),
      .group_size = highest<std::int64_t>};
}

// Metal aborts if an open encoder is released.
metal_queue::~metal_queue() {
  if (encoder_ != nullptr) send(encoder_.get(), "endEncoding");
}

device::owned_buffer metal_queue::make_buffer(std::int64_t bytes) const {
  device::owned_buffer made =
      owned(send<object>(device_, "newBufferWithLength:options:", static_cast<number>(bytes),
                         resource_storage_mode_shared));
  if (made == nullptr) throw std::bad_alloc();
  return made;
}

void metal_queue::begin() const {
  if (open_.commands != nullptr) return;
  open_ = {caller_queue_, retained(send<object>(queue_, "commandBuffer")), {}};
  if (open_.commands == nullptr) fail("the queue gives no command buffer");
}

void metal_queue::commit(bool waits) const {
  if (open_.commands == nullptr && !waits) return;
  begin();
  if (encoder_ != nullptr) send(std::exchange(encoder_, nullptr).get(), "endEncoding");
  submission work = std::exchange(open_, {});
  open_elements_ = 0;
  object commands = work.commands.get();
  send(commands, "commit");
  if (waits) {
    send(commands, "waitUntilCompleted");
    if (send<number>(commands, "status") != command_buffer_status_completed)
      fail("a command buffer failed: " + why(send<object>(commands, "error")));
  }
  remember(std::move(work));
}

// Our buffers are shared with the host, so nothing needs a blit, which can fail in silence.
void metal_queue::visit(void* buffer, std::int64_t /*bytes*/, device::access /*how*/,
                        callback<std::byte*> use) const {
  if (open_.commands != nullptr) commit(true);
  use(send<std::byte*>(buffer, "contents"));
}

void metal_queue::copy_to_front(void* buffer, std::int64_t from, std::int64_t bytes) const {
  visit(buffer, from + bytes, device::access::write, [&](std::byte* first) {
    std::memmove(first, first + from, static_cast<std::size_t>(bytes));
  });
}

device::owned_buffer metal_queue::make_fault_word() const {
  device::owned_buffer word = make_buffer(sizeof(std::int64_t));
  *send<std::int64_t*>(word.get(), "contents") = 0;
  return word;
}

void metal_queue::watch(void* word, late_fault fault, element_type type) const {
  begin();
  open_.words.push_back({retained(word), fault, type});
}

}  // namespace upsweep::detail::mtl
