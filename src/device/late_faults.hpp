// Finds out how work ended, for calls that did not wait for it.
#pragma once

#include <functional>
#include <list>
#include <mutex>

#include "upsweep/core/callback.hpp"

namespace upsweep::detail::device {

struct pending_work {
  const void* queue;  // null stands for any of the vendor's own
  std::function<bool()> has_finished;
  std::function<void()> wait;
  std::function<void()> check;  // throws `backend_error` if it went wrong
};

// Each vendor has one, which is never destroyed: work may still be on its way.
class late_faults {
 public:
  // Calls `start`, after which nothing can fail. It keeps `work` until its end has been seen.
  void watch(pending_work work, callback<> start);

  // Throws for the first fault of the queue's finished work, and forgets them all.
  void report(const void* queue);
  void wait_and_report(const void* queue);

 private:
  std::mutex guard_;
  std::list<pending_work> watched_;
};

}  // namespace upsweep::detail::device
