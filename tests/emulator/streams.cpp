#include "tests/emulator/streams.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "tests/emulator/device.hpp"
#include "upsweep/core/errors.hpp"

namespace upsweep::emulator {
namespace {

struct scratch_block {
  explicit scratch_block(std::size_t size)
      : bytes(size), memory(::operator new(size, std::align_val_t{256})) {}
  scratch_block(const scratch_block&) = delete;
  scratch_block& operator=(const scratch_block&) = delete;
  ~scratch_block() { ::operator delete(memory, std::align_val_t{256}); }

  std::size_t bytes;
  void* memory;
};

std::recursive_mutex guard;
stream default_stream;
std::map<const char*, std::size_t, std::greater<>> reachable;
std::map<void*, std::shared_ptr<scratch_block>> unreleased;
std::vector<std::shared_ptr<scratch_block>> kept;
std::size_t scratch_peak = 0;
std::int64_t allocations_before_failure = -1;

stream& resolve(stream* on) { return on != nullptr ? *on : default_stream; }

// Holding the block keeps it alive for as long as a stream or a graph may run the work.
void enqueue_spoiling(stream* on, const std::shared_ptr<scratch_block>& block) {
  enqueue(on, [block] { fill_with_garbage(block->memory, block->bytes); });
}

std::shared_ptr<scratch_block> new_block(stream* on, std::size_t bytes) {
  ++calls.allocations;
  if (allocations_before_failure-- == 0) throw backend_error("out of memory");
  auto block = std::make_shared<scratch_block>(bytes);
  enqueue_spoiling(on, block);
  return block;
}

}  // namespace

void enqueue(stream* on, std::function<void()> work) {
  const std::scoped_lock lock(guard);
  stream& target = resolve(on);
  (target.capture ? *target.capture : target.pending).push_back(std::move(work));
}

void synchronize(stream* on) {
  const std::scoped_lock lock(guard);
  ++calls.waits;
  if (resolve(on).capture) throw backend_error("a stream cannot be waited for during capture");
  for (const auto& work : std::exchange(resolve(on).pending, {})) work();
}

bool is_capturing(stream* on) {
  const std::scoped_lock lock(guard);
  ++calls.questions;
  return resolve(on).capture.has_value();
}

void* allocate(stream* on, std::size_t bytes) {
  const std::scoped_lock lock(guard);
  const auto block = new_block(on, bytes);
  unreleased[block->memory] = block;
  std::size_t held = 0;
  for (const auto& [address, each] : unreleased) held += each->bytes;
  scratch_peak = std::max(scratch_peak, held);
  return block->memory;
}

void* keep(stream* on, std::size_t bytes) {
  const std::scoped_lock lock(guard);
  return kept.emplace_back(new_block(on, bytes))->memory;
}

void release(stream* on, void* memory) {
  const std::scoped_lock lock(guard);
  enqueue_spoiling(on, unreleased.at(memory));
  unreleased.erase(memory);
}

std::size_t take_scratch_peak() {
  const std::scoped_lock lock(guard);
  if (!unreleased.empty()) throw kernel_fault("scratch was never released");
  return std::exchange(scratch_peak, 0);
}

void fail_allocation(int nth) { allocations_before_failure = nth; }

void make_reachable(const void* memory, std::size_t bytes) {
  const std::scoped_lock lock(guard);
  reachable[static_cast<const char*>(memory)] = bytes;
}

void make_unreachable(const void* memory) {
  const std::scoped_lock lock(guard);
  reachable.erase(static_cast<const char*>(memory));
}

bool reaches(const void* address) {
  const std::scoped_lock lock(guard);
  ++calls.questions;
  const auto* byte = static_cast<const char*>(address);
  const auto found = reachable.lower_bound(byte);
  return found != reachable.end() && std::less<>{}(byte, found->first + found->second);
}

}  // namespace upsweep::emulator
