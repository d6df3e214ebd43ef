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

device::late_faults& faults() {
  static auto& all = *new device::late_faults;
  return all;
}

metal_queue::metal_queue(object caller_queue, object device)
    : caller_queue_(caller_queue),
      device_(device),
      queue_(caller_queue != nullptr ? caller_queue : own_queue(device)) {
  // Two inputs, the output and marks may each need a buffer.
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
  if (commands_ == nullptr) commands_ = retained(send<object>(queue_, "commandBuffer"));
  if (commands_ == nullptr) fail("the queue gives no command buffer");
}

void metal_queue::commit(bool waits) const {
  if (commands_ == nullptr && !waits) return;
  begin();
  if (encoder_ != nullptr) send(std::exchange(encoder_, nullptr).get(), "endEncoding");
  open_elements_ = 0;
  const auto commands = std::exchange(commands_, nullptr);
  const auto status = [=] { return send<number>(commands.get(), "status"); };
  const auto wait = [=] { send(commands.get(), "waitUntilCompleted"); };
  const auto check_status = [=](const char* whose) {
    if (status() != command_buffer_status_error) return;
    mtl::fail(whose + (" failed: " + why(send<object>(commands.get(), "error"))));
  };
  const auto check = [=, words = std::exchange(checks_, {})] {
    check_status("an earlier call on this queue");
    for (const auto& check_word : words) check_word();
  };
  const auto start = [&] {
    send(commands.get(), "commit");
    if (waits) wait(), check_status("a command buffer");
  };
  faults().watch(
      {caller_queue_, [=] { return status() >= command_buffer_status_completed; }, wait, check},
      start);
}

// Our buffers are shared with the host, so nothing needs a blit, which can fail in silence.
void metal_queue::visit(void* buffer, std::int64_t /*bytes*/, device::access /*how*/,
                        callback<std::byte*> use) const {
  if (commands_ != nullptr) commit(true);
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
  checks_.emplace_back([=, kept = retained(word)] {
    if (*send<const std::int64_t*>(kept.get(), "contents") != 0)
      report_late_fault("metal", fault, type);
  });
}

}  // namespace upsweep::detail::mtl
