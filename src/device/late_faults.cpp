#include "device/late_faults.hpp"

#include <set>
#include <vector>

#include "upsweep/core/errors.hpp"

namespace upsweep::detail::device {

void late_faults::watch(pending_work work, callback<> start) {
  std::list<pending_work> one;
  one.push_back(std::move(work));
  start();
  const std::scoped_lock lock(guard_);
  watched_.splice(watched_.end(), one);
}

void late_faults::report(const void* queue) {
  std::exception_ptr first;
  std::set<const void*> busy;  // what follows unfinished work on a queue is not asked after
  const std::scoped_lock lock(guard_);
  watched_.remove_if([&](const pending_work& work) {
    if (work.queue != nullptr && busy.contains(work.queue)) return false;
    if (!work.has_finished()) return busy.insert(work.queue), false;
    try {
      work.check();
      return true;
    } catch (const backend_error&) {
      if (work.queue == queue && first == nullptr) first = std::current_exception();
      return work.queue == queue;
    }
  });
  if (first != nullptr) std::rethrow_exception(first);
}

void late_faults::wait_and_report(const void* queue) {
  std::vector<std::function<void()>> waits;
  {
    const std::scoped_lock lock(guard_);
    for (const pending_work& work : watched_) {
      if (work.queue == queue) waits.push_back(work.wait);
    }
  }
  for (const auto& wait : waits) wait();
  report(queue);
}

}  // namespace upsweep::detail::device
