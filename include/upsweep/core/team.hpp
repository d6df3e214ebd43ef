// Whose threads a call runs on.
#pragma once

#include "upsweep/core/callback.hpp"

namespace upsweep::detail {

// All that a source of threads supplies.
struct thread_pool {
  const char* place;  // the `where` that uses it
  // What it can give a call that asks for `wanted`, or for its default if that is 0.
  int (*usable)(int wanted);
  // Calls `work`, which does not throw, with each number below `threads`, in the caller's
  // floating-point mode. Any call finishes whatever the others have not begun, so they may run in
  // parallel, one after another, or again once all have returned.
  void (*run)(int threads, callback<int> work);
};

// At most `count` threads of a pool; 0 is its default. One thread is the caller, and needs no pool.
struct team {
  const thread_pool* pool = nullptr;
  int count = 1;

  [[nodiscard]] bool is_alone() const { return count == 1; }
};

}  // namespace upsweep::detail
