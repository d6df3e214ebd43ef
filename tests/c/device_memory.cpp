// Compiled as CUDA, and for the emulator.

#include <deque>

#include "conformance/runners/gpu_rig.hpp"

extern "C" {
#include "device_memory.h"
}

namespace {

using namespace upsweep::conformance;

std::deque<device_array<char>> copies;

}  // namespace

void* copy_to_device(const void* memory, size_t bytes) {
  return copies.emplace_back(nullptr, std::span(static_cast<const char*>(memory), bytes)).begin();
}

void copy_from_device(void* memory, const void* on_device, size_t bytes) {
  platform::copy_to_host_and_wait(nullptr, memory, on_device, bytes);
}

int free_device_copies() {
  copies.clear();
#ifdef UPSWEEP_GPU_PLATFORM_HEADER
  const bool took_scratch = upsweep::emulator::take_scratch_peak() > 0;  // throws if any leaked
  return std::exchange(upsweep::emulator::calls, {}).launches <= 1 && !took_scratch ? 1 : 0;
#else
  return 1;
#endif
}
