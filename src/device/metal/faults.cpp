// Finds out how command buffers ended, for calls that did not wait for them.

#include <list>
#include <mutex>

#include "device/metal/queue.hpp"

namespace upsweep::detail::mtl {
namespace {

std::mutex guard;

// Never destroyed: by then Metal may be gone.
std::list<submission>& unreported() {
  static auto& all = *new std::list<submission>;
  return all;
}

// Null if it ended well.
std::exception_ptr fault_of(const submission& work) try {
  if (send<number>(work.commands.get(), "status") == command_buffer_status_error)
    fail("an earlier call on this queue failed: " +
         why(send<object>(work.commands.get(), "error")));
  for (const auto& [word, fault, type] : work.words) {
    if (*send<const std::int64_t*>(word.get(), "contents") != 0)
      report_late_fault("metal", fault, type);
  }
  return nullptr;
} catch (const backend_error&) {
  return std::current_exception();
}

}  // namespace

void remember(submission work) {
  const std::scoped_lock lock(guard);
  unreported().push_back(std::move(work));
}

// A queue holds only a few dozen command buffers that have not finished, so the list is short.
void report_faults(object caller_queue) {
  std::exception_ptr first;
  const std::scoped_lock lock(guard);
  unreported().remove_if([&](const submission& work) {
    if (send<number>(work.commands.get(), "status") < command_buffer_status_completed) return false;
    const std::exception_ptr fault = fault_of(work);
    if (work.caller_queue == caller_queue && first == nullptr) first = fault;
    return fault == nullptr || work.caller_queue == caller_queue;
  });
  if (first != nullptr) std::rethrow_exception(first);
}

void wait_and_report(object caller_queue) {
  std::vector<std::shared_ptr<void>> pending;
  {
    const std::scoped_lock lock(guard);
    for (const submission& work : unreported()) {
      if (work.caller_queue == caller_queue) pending.push_back(work.commands);
    }
  }
  for (const auto& commands : pending) send(commands.get(), "waitUntilCompleted");
  report_faults(caller_queue);
}

}  // namespace upsweep::detail::mtl
