// The driver of `metal`: which device a call runs on, and the checks of the caller's buffers.

#include <map>
#include <mutex>

#include "device/metal/queue.hpp"
#include "upsweep/backend/metal/backend.hpp"

namespace upsweep::detail {
namespace {

using mtl::number, mtl::object, mtl::send;

bool is_on_device(const operand& line) { return line.place == memory_kind::handle; }
bool has_buffer(const operand& line) { return is_on_device(line) && line.memory != nullptr; }

bool reads_host(const job& call) {
  return device::is_on_host(call.in) ||
         (call.segments != nullptr && !is_on_device(call.segments->marks));
}

// Of a buffer or a queue.
object device_of(object made) { return send<object>(made, "device"); }

bool are_same(object device, object other) {
  return send<number>(device, "registryID") == send<number>(other, "registryID");
}

// The system's default device can be nil in a program with no window.
object best_device() {
  static object best = [] {
    const auto all = mtl::owned(mtl::run_time::get().copy_all_devices());
    object found = nullptr;
    for (number k = 0; k < send<number>(all.get(), "count"); ++k) {
      auto* const device = send<object>(all.get(), "objectAtIndex:", k);
      if (found == nullptr || send<bool>(found, "isLowPower")) found = device;
    }
    if (found == nullptr) throw unavailable("upsweep::metal: this machine has no Metal device");
    return send<object>(found, "retain");
  }();
  return best;
}

// The specification allows arithmetic that would give other bits, so each device is tried once.
object proven(object device) {
  static std::mutex guard;
  static auto& faults = *new std::map<object, std::string>;
  const std::scoped_lock lock(guard);
  if (!faults.contains(device)) {
    faults.emplace(device, device::arithmetic_fault(mtl::metal_queue(nullptr, device)));
    send<object>(device, "retain");  // so that no other takes its address
  }
  if (!faults[device].empty()) throw unavailable("upsweep::metal: " + faults[device]);
  return device;
}

// Every entry starts with one.
struct entry_scope {
  entry_scope() { device::refuse_after_fork<metal>("metal"); }

  mtl::autorelease_pool pool;
};

void run_on_metal(const job& call) {
  const entry_scope scope;
  object queue = call.where.queue;
  object device = queue != nullptr ? device_of(queue) : nullptr;
  bool is_untracked = false;
  for (const operand* line :
       {&call.in, &call.out, call.segments != nullptr ? &call.segments->marks : nullptr, call.count,
        call.keys_out}) {
    if (line == nullptr || !has_buffer(*line)) continue;
    if (device == nullptr) device = device_of(line->memory);
    if (!are_same(device, device_of(line->memory)))
      refuse("metal", "the call's buffers and its queue must all be of one device");
    is_untracked |=
        send<number>(line->memory, "hazardTrackingMode") == mtl::hazard_tracking_mode_untracked;
  }
  const mtl::metal_queue on(queue, proven(device != nullptr ? device : best_device()));
  mtl::faults().report(queue);
  // Command buffers may overlap where Metal does not track a buffer, so the host orders them.
  if (is_untracked) on.commit(true), mtl::faults().wait_and_report(queue);
  // The host's arrays may be the contents of shared buffers, which earlier work still writes.
  if (queue != nullptr && !is_untracked && reads_host(call)) on.commit(true);
  run_job(on, call);
  on.commit(is_untracked);
  if (is_untracked || device::writes_to_host(call)) mtl::faults().report(queue);
}

void open(void* queue) {
  const entry_scope scope;
  if (queue == nullptr) best_device();
}

std::string describe(void* queue) {
  const entry_scope scope;
  const mtl::metal_queue on(queue, proven(queue != nullptr ? device_of(queue) : best_device()));
  return on.name() + "; host arrays move in pieces of up to " +
         std::to_string(on.can.buffer_bytes) +
         " bytes; no double; flushes float subnormals, so source texts may differ";
}

void wait(const char* /*name*/, void* queue) {
  const entry_scope scope;
  if (queue != nullptr) mtl::metal_queue(queue, device_of(queue)).commit(true);
  mtl::faults().wait_and_report(queue);
}

// A buffer has no access flags, and its device is checked beside the others'.
void check(const char* /*name*/, void* /*queue*/, const char* /*argument*/,
           const operand& /*line*/) {}

buffer_identity find_buffer(const operand& first, const layout& array) {
  const entry_scope scope;
  const number bytes = first.memory != nullptr ? send<number>(first.memory, "length") : 0;
  device::check_inside(first, array, static_cast<std::int64_t>(bytes), "MTLBuffer");
  return {first.memory, 0};
}

}  // namespace

const driver metal_driver{&run_on_metal, &describe,     &open,       &wait,
                          &check,        &is_on_device, &find_buffer};

}  // namespace upsweep::detail
