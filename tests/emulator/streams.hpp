// Emulated streams, graphs and memory. Work runs only when its own stream is waited for, so code
// that uses the wrong stream, or leans on a wait that it did not make, gives wrong results.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace upsweep::emulator {

using graph = std::vector<std::function<void()>>;

// What this thread has asked of the run-time.
struct call_counts {
  int launches = 0;
  int allocations = 0;
  int fills = 0;
  int copies = 0;
  int waits = 0;
  int questions = 0;  // about pointers, streams and the device, which put nothing on a stream
};

inline thread_local call_counts calls;

// A null pointer is the default stream.
struct stream {
  static inline std::atomic<std::int64_t> made = 0;

  std::int64_t identity = ++made;
  graph pending;
  std::optional<graph> capture;
};

void enqueue(stream* on, std::function<void()> work);
void synchronize(stream* on);
bool is_capturing(stream* on);

// Stream-ordered: the memory holds garbage before the allocation and after the release.
void* allocate(stream* on, std::size_t bytes);
void release(stream* on, void* memory);
void* keep(stream* on, std::size_t bytes);

// The most scratch bytes that were held at once since the last call.
std::size_t take_scratch_peak();

// Makes the nth allocation from now throw, counting from 0.
void fail_allocation(int nth);

// Kernels reach only what has been made known.
void make_reachable(const void* memory, std::size_t bytes);
void make_unreachable(const void* memory);
bool reaches(const void* address);

}  // namespace upsweep::emulator
